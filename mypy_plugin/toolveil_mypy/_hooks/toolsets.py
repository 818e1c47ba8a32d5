"""The hook on `Toolset(...)`."""

from mypy.plugin import FunctionContext
from mypy.types import Instance, Type, get_proper_type

from toolveil._facts.fields import toolset_fields
from toolveil_mypy import _compat
from toolveil_mypy._carry.hidden import make_hidden
from toolveil_mypy._compat import never_crashes
from toolveil_mypy._read.members import StaticMember


@never_crashes
def note_fields(ctx: FunctionContext) -> Type:
    """Puts the fields on the toolset's type, so that the daemon sees it change when they do."""
    toolset = get_proper_type(ctx.default_return_type)
    values = get_proper_type(toolset.args[0]) if isinstance(toolset, Instance) else None
    if not isinstance(toolset, Instance) or not isinstance(values, Instance):
        return ctx.default_return_type
    slots = toolset_fields(StaticMember(ctx.api, values))
    fields = make_hidden(ctx.api, {name: slot.annotation for name, slot in slots.items()}, ())
    return toolset.copy_modified(args=[_compat.attach(values, "toolveil fields", fields)])

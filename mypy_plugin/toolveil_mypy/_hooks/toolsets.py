"""The hook on `Toolset(...)`."""

from mypy.plugin import FunctionContext
from mypy.types import Instance, Type, get_proper_type

from toolveil_mypy import _compat
from toolveil_mypy._carry.hidden import make_hidden
from toolveil_mypy._compat import never_crashes
from toolveil_mypy._read.models import toolset_fields


@never_crashes
def note_fields(ctx: FunctionContext) -> Type:
    """Puts the fields on the toolset's type, so that the daemon sees it change when they do."""
    toolset = get_proper_type(ctx.default_return_type)
    values = get_proper_type(toolset.args[0]) if isinstance(toolset, Instance) else None
    if not isinstance(toolset, Instance) or not isinstance(values, Instance):
        return ctx.default_return_type
    fields = make_hidden(ctx.api, toolset_fields(values), ())
    return toolset.copy_modified(args=[_compat.attach(values, "toolveil fields", fields)])

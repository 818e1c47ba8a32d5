"""The hook on `Tool.limit`, which checks each name against the tool's parameters and fields."""

from mypy.nodes import CallExpr
from mypy.plugin import MethodContext
from mypy.types import Type

from toolveil.rules.exclude_unknown import of_limits
from toolveil_mypy import _compat
from toolveil_mypy._carry.hidden import details_of, hidden_of
from toolveil_mypy._compat import never_crashes
from toolveil_mypy._find.certainty import is_certain
from toolveil_mypy._find.functions import read_function
from toolveil_mypy._hooks.supplied import receiver_in


@never_crashes
def check_limit(ctx: MethodContext) -> Type:
    """Returns the tool's own type, with all that it carries."""
    call, hidden = ctx.context, hidden_of(ctx.type)
    if hidden is None or not isinstance(call, CallExpr):
        return ctx.default_return_type
    subject = read_function(ctx.api, ctx.type, None, None)
    if subject is None:
        return ctx.type
    given = {name: value for name, value in zip(call.arg_names, call.args, strict=True) if name}
    for finding in of_limits(given, subject.facts, hidden.items, details_of(ctx.type).aliases):
        if all(is_certain(ctx.api, tool) for tool in receiver_in(call)):
            _compat.report(ctx.api, finding, given[finding.name])
    return ctx.type

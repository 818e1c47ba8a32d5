"""The hooks on a tool that is a method, which becomes a new tool on each attribute access."""

from mypy.plugin import MethodContext
from mypy.types import Instance, NoneType, Parameters, Type, UninhabitedType, get_proper_type

from toolveil_mypy import _compat
from toolveil_mypy._carry.hidden import keep_hidden
from toolveil_mypy._compat import never_crashes


@never_crashes
def bind_tool(ctx: MethodContext) -> Type:
    """mypy leaves the parameters unsolved if the method has type variables of its own."""
    tool, bound = ctx.type, get_proper_type(ctx.default_return_type)
    if isinstance(bound, Instance) and isinstance(get_proper_type(bound.args[0]), UninhabitedType):
        bound = _without_receiver(tool) or bound
    if isinstance(get_proper_type(ctx.arg_types[0][0]), NoneType) and isinstance(tool, Instance):
        # Reached through its class, it stands for that of every instance, whatever their types.
        tool = tool.copy_modified(args=[*tool.args[:2], _compat.erase_all_variables(tool.args[2])])
    return keep_hidden(tool, bound)


@never_crashes
def bind_strands_tool(ctx: MethodContext) -> Type:
    return keep_hidden(ctx.type, ctx.default_return_type)


def _without_receiver(tool: Type) -> Instance | None:
    tool = get_proper_type(tool)
    if not isinstance(tool, Instance):
        return None
    signature = get_proper_type(tool.args[0])
    if not isinstance(signature, Parameters):
        return None
    rest = signature.copy_modified(
        arg_types=signature.arg_types[1:],
        arg_kinds=signature.arg_kinds[1:],
        arg_names=signature.arg_names[1:],
    )
    return tool.copy_modified(args=[rest, *tool.args[1:]])

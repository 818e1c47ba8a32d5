"""What `toolveil check` learns from calls of a project's own functions.

Callers import a function's module, so mypy checks them after it. To give an unannotated `mcp`
parameter the class that they pass, the command runs mypy again with what the last run recorded.
"""

from collections.abc import Mapping

from mypy.nodes import CallExpr, Decorator, Expression, FuncDef, NameExpr, TypeInfo
from mypy.plugin import FunctionContext
from mypy.types import AnyType, FunctionLike, Instance, NoneType, Type, get_proper_type

from toolveil_mypy import _compat
from toolveil_mypy._compat import Api, CallContext, never_crashes
from toolveil_mypy._hooks.check import Application
from toolveil_mypy._hooks.made import check_argument
from toolveil_mypy._program import Program
from toolveil_mypy._read import helpers, syntax
from toolveil_mypy._read.annotations import arms_of, is_untyped
from toolveil_mypy._read.entries import SITES, split
from toolveil_mypy._read.options import Options
from toolveil_mypy._read.source import current_source

# The classes that tools are registered on.
_OWNERS = {
    name.rpartition(".")[0]
    for name, site in SITES.items()
    if len(split(name)[1]) == 2 and name.endswith(("tool", ".register")) and not site.entry.is_ours
}


@never_crashes
def call_project(ctx: CallContext, program: Program) -> Type:
    api, call, result = ctx.api, ctx.context, ctx.default_return_type
    function = (
        _callee(api, call) if isinstance(call, CallExpr) and _compat.is_reported(api) else None
    )
    if function is None or not program.is_surveyed(function.fullname):
        return result
    given = {
        name: (arguments[0], types[0])
        for name, arguments, types in zip(
            ctx.callee_arg_names, ctx.args, ctx.arg_types, strict=True
        )
        if name and len(arguments) == 1
    }
    _record_servers(api, program, function, given)
    if any(_may_be_function(typ) for _, typ in given.values()):
        types = {name: typ for name, (_, typ) in given.items()}
        for name, site in helpers.registered_parameters(api, program.entries, function, types):
            application = Application(types[name], call, given[name][0])
            check_argument(api, program, application, Options(site.entry.fullname), result)
    if is_untyped(result):
        returned = helpers.class_returned(api, function)
        return _compat.any_instance(returned) if returned and _owner(returned) else result
    return result


def has_hints(function: FuncDef, hints: Mapping[str, str]) -> bool:
    """By its short name: it has no full name yet."""
    return any(f".{function.name}:" in parameter for parameter in hints)


@never_crashes
def apply_hints(ctx: FunctionContext, program: Program) -> Type:
    api = ctx.api
    hints = program.survey.receivers[_compat.current_module(api).fullname] if program.survey else {}
    for function in syntax.enclosing_functions(api, ctx.context.line)[-1:]:
        for argument in function.arguments:
            hint = hints.get(f"{function.fullname}:{argument.variable.name}")
            if info := _compat.loaded_class(api, hint) if hint else None:
                argument.variable.type = _compat.any_instance(info)
    return ctx.default_return_type


def _record_servers(
    api: Api, program: Program, function: FuncDef, given: Mapping[str, tuple[Expression, Type]]
) -> None:
    declared = getattr(function.type, "arg_types", None)
    for index, name in enumerate(function.arg_names):
        if name and name in given and (declared is None or _says_nothing(declared[index])):
            owners = (_owner(each) for each in _classes(api, *given[name]))
            if owner := next(filter(None, owners), None):
                program.record(api, "receiver", parameter=f"{function.fullname}:{name}", cls=owner)


def _classes(api: Api, argument: Expression, typ: Type) -> list[TypeInfo]:
    arms = [arm.type for arm in arms_of(typ)]
    is_unknown = all(isinstance(each, (AnyType, NoneType)) for each in arms)
    if is_unknown and isinstance(argument, NameExpr) and "." in argument.fullname:
        assigned = helpers.class_assigned(current_source(api), argument.name)  # `mcp = None`
        return [assigned] if assigned else []
    return [each.type for each in arms if isinstance(each, Instance)]


def _says_nothing(declared: Type) -> bool:
    return is_untyped(declared) or [a.ancestry for a in arms_of(declared)] == [["builtins.object"]]


def _may_be_function(typ: Type) -> bool:
    proper = get_proper_type(typ)
    is_joined = isinstance(proper, Instance) and proper.type.fullname == "builtins.function"
    return is_joined or isinstance(proper, FunctionLike)


def _owner(info: TypeInfo) -> str | None:
    return next((base.fullname for base in info.mro if base.fullname in _OWNERS), None)


def _callee(api: Api, call: CallExpr) -> FuncDef | None:
    node = getattr(call.callee, "node", None)
    if not isinstance(node, (FuncDef, Decorator, TypeInfo)):
        node = getattr(get_proper_type(_compat.inferred_type(api, call.callee)), "definition", None)
    if isinstance(node, TypeInfo):
        node = node.get_method("__init__")
    function = node.func if isinstance(node, Decorator) else node
    return function if isinstance(function, FuncDef) else None

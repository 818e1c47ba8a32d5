"""Gives an unannotated `mcp` parameter the class that its callers pass.

Callers import the function's module, so mypy checks them after it. Only `toolveil check` can use
what they show: it runs mypy again, with what the last run recorded.
"""

from collections.abc import Mapping

from mypy.nodes import CallExpr, Decorator, FuncDef, TypeInfo
from mypy.plugin import FunctionContext
from mypy.types import FunctionLike, Instance, Type, get_proper_type

from toolveil_mypy import _compat
from toolveil_mypy._compat import CallContext, never_crashes
from toolveil_mypy._program import Program
from toolveil_mypy._read import syntax
from toolveil_mypy._read.annotations import arms_of, is_untyped
from toolveil_mypy._read.entries import SITES, split

_OWNERS = {
    name.rpartition(".")[0]
    for name, site in SITES.items()
    if len(split(name)[1]) == 2 and name.endswith(("tool", ".register")) and not site.entry.is_ours
}


@never_crashes
def record_arguments(ctx: CallContext, program: Program) -> Type:
    passed = {
        name: owner
        for name, types in zip(ctx.callee_arg_names, ctx.arg_types, strict=True)
        for typ in types
        if name and (owner := _owner(typ))
    }
    function = _callee(ctx) if passed and _compat.is_reported(ctx.api) else None
    if function is not None:
        declared = getattr(function.type, "arg_types", None)
        for index, name in enumerate(function.arg_names):
            if name in passed and (declared is None or _says_nothing(declared[index])):
                parameter = f"{function.fullname}:{name}"
                program.record(ctx.api, "receiver", parameter=parameter, cls=passed[name])
    return ctx.default_return_type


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
            if info := hint and _compat.loaded_class(api, hint):
                argument.variable.type = _compat.any_instance(info)
    return ctx.default_return_type


def _says_nothing(declared: Type) -> bool:
    return is_untyped(declared) or [arm.ancestry for arm in arms_of(declared)] == [
        ["builtins.object"]
    ]


def _owner(passed: Type) -> str | None:
    classes = [arm.type.type for arm in arms_of(passed) if isinstance(arm.type, Instance)]
    return next(
        (base.fullname for each in classes for base in each.mro if base.fullname in _OWNERS), None
    )


def _callee(ctx: CallContext) -> FuncDef | None:
    if not isinstance(ctx.context, CallExpr):
        return None
    typ = get_proper_type(_compat.type_of(ctx.api, ctx.context.callee))
    node = getattr(ctx.context.callee, "node", None) or getattr(typ, "definition", None)
    if isinstance(typ, FunctionLike) and typ.is_type_obj():
        node = typ.type_object()
    if isinstance(node, TypeInfo):
        node = node.get_method("__init__")
    function = node.func if isinstance(node, Decorator) else node
    return function if isinstance(function, FuncDef) else None

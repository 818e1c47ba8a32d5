"""Picks the arguments of a registration that are functions, or lists of them."""

import ast
from itertools import chain

from mypy.nodes import (
    ARG_POS,
    ARG_STAR2,
    CallExpr,
    DictExpr,
    Expression,
    FuncDef,
    ListExpr,
    RefExpr,
    StrExpr,
    TupleExpr,
    TypeInfo,
    Var,
)
from mypy.types import CallableType, FunctionLike, NoneType, Type, get_proper_type

from toolveil._static.entries import Registrar
from toolveil._static.functions import parameters_of
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api, CallContext
from toolveil_mypy._read import syntax
from toolveil_mypy._read.source import first_value, source_of
from toolveil_mypy._read.types import mro_of, union_of


def functions_in(
    ctx: CallContext, call: CallExpr, registrar: Registrar
) -> list[tuple[Expression, Type]]:
    """Returns the arguments in a function's place, less a name or None that is given there."""
    candidates = []
    for argument, name, kind in zip(call.args, call.arg_names, call.arg_kinds, strict=True):
        if kind is ARG_POS:
            is_candidate = argument is call.args[0] or _takes_function(ctx, argument, registrar)
        else:
            is_candidate = name in registrar.framework.function_keywords
        if is_candidate:
            candidates.append(argument)
    # In `@tool("find")`, the function is the one below.
    if not candidates or syntax.decorator_at(ctx.api, call):
        return []
    inferred = dict(zip(chain(*ctx.args), chain(*ctx.arg_types), strict=True))
    typed = [(one, inferred.get(one) or _compat.type_of(ctx.api, one)) for one in candidates]
    if not syntax.call_of_result(ctx.api, call):
        return [(argument, typ) for argument, typ in typed if not _is_name_or_none(typ)]
    # In `tool(x)(f)`, x is an option unless it is a function. A team's wrapper may take one too.
    if registrar.is_wrapper:
        return []
    return [(one, typ) for one, typ in typed if isinstance(get_proper_type(typ), FunctionLike)]


def lists_in(ctx: CallContext, call: CallExpr, registrar: Registrar) -> list[Expression]:
    """Returns the arguments that are lists of tools."""
    keywords = (*registrar.framework.function_keywords, "tools")
    by_signature: list[Expression] = []
    for parameter, given in zip(ctx.callee_arg_names, ctx.args, strict=True):
        if parameter in keywords:
            by_signature += given
    found = []
    for argument, name, kind in zip(call.args, call.arg_names, call.arg_kinds, strict=True):
        # A team's wrapper may have any name for the parameter.
        is_a_wrappers = registrar.is_wrapper and isinstance(argument, (ListExpr, TupleExpr))
        if kind is ARG_STAR2:
            found += _unpacked_lists(ctx.api, argument, keywords)
        elif name in keywords or (kind is ARG_POS and (argument in by_signature or is_a_wrappers)):
            found.append(argument)
    return found


def forwards(api: Api, info: TypeInfo, registrar: Registrar) -> bool:
    """True if a subclass's own `__init__` hands its base the function, or the list, untouched.

    def __init__(self, tools, **options):
        super().__init__(tools=tools, **options)
    """
    method = info.get_method("__init__")
    if not isinstance(method, FuncDef) or not (source := source_of(api, method.fullname)):
        return False
    if (written := source.function(method.fullname, method.line)) is None:
        return False
    parameters = {parameter.arg for parameter in parameters_of(written.args)}
    keywords = (None, *registrar.framework.function_keywords)
    for call in ast.walk(written):
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(".__init__"):
            passed = [keyword.value for keyword in call.keywords if keyword.arg in keywords]
            if not registrar.entry.takes_list:
                passed += call.args[:1]
            names = {ast.unparse(argument).lstrip("*") for argument in passed}
            return bool(names) and names <= parameters
    return False


def _unpacked_lists(api: Api, mapping: Expression, keywords: tuple[str, ...]) -> list[Expression]:
    """Returns the lists in `Agent(**options)`, if this module writes that dict out."""
    if not isinstance(mapping, RefExpr) or not isinstance(mapping.node, Var):
        return []
    match first_value(api, mapping.node):
        case DictExpr(items=items) | CallExpr(analyzed=DictExpr(items=items)):
            return [
                held for key, held in items if isinstance(key, StrExpr) and key.value in keywords
            ]
    return []


def _takes_function(ctx: CallContext, argument: Expression, registrar: Registrar) -> bool:
    for name, given, types in zip(ctx.callee_arg_names, ctx.args, ctx.arg_types, strict=True):
        if argument in given:
            is_callable = isinstance(get_proper_type(types[0]), CallableType)
            if name in registrar.framework.function_keywords or (
                registrar.is_wrapper and is_callable
            ):
                return True
    return False


def _is_name_or_none(typ: Type) -> bool:
    members = union_of(typ)
    return all(isinstance(one, NoneType) or "builtins.str" in mro_of(one) for one in members)

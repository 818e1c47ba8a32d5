"""Reads `Annotated` metadata from the source text, because mypy's tree drops it."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from mypy.nodes import Decorator, FuncDef, OverloadedFuncDef, TypeAlias, TypeInfo, Var
from mypy.types import CallableType, Type, get_proper_type

from toolveil._facts.forms import FIELD_FUNCTIONS
from toolveil._facts.slots import Marker, metadata_from
from toolveil.rules.facts import ANYTHING, Metadata
from toolveil.rules.markers import MADE_BY, SKIP_JSON_SCHEMA
from toolveil_mypy._read.annotations import members_of
from toolveil_mypy._read.source import ModuleSource, assigned_value
from toolveil_mypy._read.values import value_in_source

_ANNOTATED = ("typing.Annotated", "typing_extensions.Annotated")
_LITERAL = ("typing.Literal", "typing_extensions.Literal")
_STANDARD = ("typing.", "typing_extensions.", "builtins.", "collections.")
_PLAIN = (ast.Constant, ast.JoinedStr, ast.BinOp, ast.List, ast.Tuple)

_Found = Iterator[tuple[ModuleSource, ast.expr, bool]]


class _UnreadableError(Exception):
    pass


def metadata_of(source: ModuleSource, annotation: ast.expr | None) -> Metadata | None:
    try:
        found = _walk(source, annotation, is_inside=False) if annotation else ()
        return metadata_from(Marker(_mro(home, note), is_inside) for home, note, is_inside in found)
    except (_UnreadableError, SyntaxError, RecursionError):
        return None


def notes_of(source: ModuleSource, annotation: ast.expr | None) -> list[object]:
    """Returns the values in the outermost `Annotated`, as far as they can be read."""
    notes = []
    with suppress(_UnreadableError, SyntaxError, RecursionError):
        for home, note, is_inside in _walk(source, annotation, False) if annotation else ():
            if not is_inside:
                notes.append(value_in_source(home, note))
    return notes


def class_of_value(source: ModuleSource, value: ast.expr) -> list[str]:
    """The full names of a marker's class and of its bases. Empty if they are unknown."""
    try:
        return _mro(source, value)
    except (_UnreadableError, RecursionError):
        return []


def _walk(
    source: ModuleSource, node: ast.expr, is_inside: bool, seen: tuple[object, ...] = ()
) -> _Found:
    """Yields each piece of metadata with its module, and whether it is inside another type."""
    if isinstance(node, ast.Constant):
        if isinstance(node.value, str):
            parsed = ast.parse(node.value.strip(), mode="eval").body
            yield from _walk(source, parsed, is_inside, seen)
        return
    if isinstance(node, ast.BinOp):
        yield from _walk(source, node.left, True, seen)
        yield from _walk(source, node.right, True, seen)
        return
    head, arguments = node, []
    if isinstance(node, ast.Subscript):
        head = node.value
        arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    symbol = source.symbol(head)
    fullname = symbol.fullname if symbol else ""
    if fullname in _ANNOTATED and arguments:
        yield from _walk(source, arguments[0], is_inside, seen)
        for item in arguments[1:]:
            yield source, item, is_inside
    elif fullname == SKIP_JSON_SCHEMA:  # for type checkers, it is an alias that drops itself
        yield source, head, is_inside
    elif isinstance(symbol, TypeAlias) and not fullname.startswith(_STANDARD):
        if (defined := assigned_value(source.api, symbol)) is None:
            raise _UnreadableError
        if symbol not in seen:
            yield from _walk(*defined, is_inside, (*seen, symbol))
    elif fullname.startswith(_STANDARD) or not isinstance(symbol, Var | None):
        for argument in () if fullname in _LITERAL else arguments:
            yield from _walk(source, argument, True, seen)
    elif not is_inside:
        raise _UnreadableError


def _mro(source: ModuleSource, item: ast.expr) -> list[str]:
    if isinstance(item, _PLAIN):
        return []
    if isinstance(item, ast.Dict):
        pairs = zip(item.keys, item.values, strict=True)
        return [getattr(key, "value", "") for key, value in pairs if ast.unparse(value) == "False"]
    symbol = source.symbol(item.func if isinstance(item, ast.Call) else item)
    if symbol and symbol.fullname == SKIP_JSON_SCHEMA:
        return [SKIP_JSON_SCHEMA]
    if isinstance(symbol, TypeInfo) and not symbol.fallback_to_any:
        return [base.fullname for base in symbol.mro]
    if isinstance(symbol, Var) and not isinstance(item, ast.Call):
        defined = assigned_value(source.api, symbol)
        return _mro(*defined) if defined else _mro_of_type(symbol.type)
    if isinstance(symbol, (FuncDef, OverloadedFuncDef, Decorator)):
        if symbol.fullname in FIELD_FUNCTIONS:
            return [symbol.fullname]
        if symbol.fullname in MADE_BY:
            return [MADE_BY[symbol.fullname]]
        signature = get_proper_type(symbol.type)
        if isinstance(signature, CallableType):
            return _mro_of_type(signature.ret_type)
    raise _UnreadableError


def _mro_of_type(typ: Type | None) -> list[str]:
    members = members_of(typ) if typ else []
    if len(members) != 1 or not members[0].mro or members[0].mro[0] == ANYTHING:
        raise _UnreadableError
    return list(members[0].mro)

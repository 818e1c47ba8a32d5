"""Translates `Annotated` metadata and defaults from the source, since mypy keeps neither."""

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress

from mypy.nodes import FuncDef, SymbolNode, TypeAlias, TypeInfo, Var
from mypy.types import CallableType, Type, get_proper_type

from toolveil._facts import values
from toolveil._facts.forms import Note, Place
from toolveil._facts.values import DATA, UNKNOWN, Call, Name, OneOf, Pairs
from toolveil.rules.facts import ANYTHING
from toolveil.rules.markers import SKIP_JSON_SCHEMA
from toolveil_mypy._read.source import ModuleSource, assigned_value
from toolveil_mypy._read.types import mro_of, mro_of_class, union_of

_STANDARD = ("typing.", "typing_extensions.", "builtins.", "collections.", "dataclasses.")
_QUALIFIERS = ("Required", "NotRequired", "ReadOnly", "Final", "InitVar")
_MAX_NESTING = 12


def notes_in(
    source: ModuleSource,
    annotation: ast.expr | None,
    place: Place = "outermost",
    aliases: tuple[SymbolNode, ...] = (),
) -> Iterator[Note]:
    """Yields each piece of metadata. `aliases` are those that the annotation is inside of."""
    head, arguments = _split(annotation)
    symbol = source.symbol(head) if head else None
    fullname = symbol.fullname if symbol else ""
    form = fullname.rpartition(".")[2] if fullname.startswith(_STANDARD) else None
    if form == "Annotated":
        yield from notes_in(source, next(iter(arguments), None), place, aliases)
        yield from (Note(value_in(source, note), place) for note in arguments[1:])
    elif fullname == SKIP_JSON_SCHEMA:  # for type checkers, it is an alias that drops itself
        yield Note(Call(fullname), place)
    elif form is None and isinstance(symbol, TypeAlias):
        if (defined := assigned_value(source.api, symbol)) is None:
            yield Note(UNKNOWN, place)
        elif symbol not in aliases:
            yield from notes_in(*defined, place, (*aliases, symbol))
    elif form is None and head and isinstance(symbol, Var | None):
        yield from [Note(UNKNOWN)] if place == "outermost" else ()
    elif form != "Literal":
        if isinstance(annotation, ast.BinOp) or form in ("Optional", "Union"):
            place = "union" if place == "outermost" else place
        elif head and form not in _QUALIFIERS:
            place = "argument"
        for argument in arguments:
            yield from notes_in(source, argument, place, aliases)


def value_in(
    source: ModuleSource, node: ast.expr, depth: int = 0, local: Collection[str] = ()
) -> object:
    """`local` has the names of the function that the expression is in."""

    def inner(part: ast.expr | None) -> object:
        if part is None or depth >= _MAX_NESTING:
            return UNKNOWN
        return value_in(source, part, depth + 1, local)

    match node:
        case ast.Constant(value):
            return value
        case ast.Dict(keys, held):
            return Pairs([*zip(map(inner, keys), map(inner, held), strict=True)])
        case ast.IfExp():
            return OneOf([inner(node.body), inner(node.orelse)])
        case ast.BoolOp():
            return OneOf([*map(inner, node.values)])
        case ast.Name(name) if name in local:
            return UNKNOWN
        case ast.Name() | ast.Attribute():
            return _named(source, source.symbol(node), depth)
        case ast.Call(callee) | ast.Subscript(callee):
            symbol = source.symbol(callee)
            if isinstance(node, ast.Call) and symbol and symbol.fullname.endswith(values.CALLEES):
                wanted = (None, *values.KEYWORDS)
                keywords = {k.arg: inner(k.value) for k in node.keywords if k.arg in wanted}
                return Call(symbol.fullname, [symbol.fullname], [*map(inner, node.args)], keywords)
            return _result_of(source, symbol, depth)
    return DATA


def _split(annotation: ast.expr | None) -> tuple[ast.expr | None, list[ast.expr]]:
    """Returns the name at the head of an annotation, if it has one, and the annotations inside."""
    match annotation:
        case ast.Name() | ast.Attribute():
            return annotation, []
        case ast.Subscript(head, inside):
            return head, inside.elts if isinstance(inside, ast.Tuple) else [inside]
        case ast.BinOp(left, _, right):
            return None, [left, right]
        case ast.Constant(str(text)):
            with suppress(SyntaxError):
                return None, [ast.parse(text.strip(), mode="eval").body]
    return None, []


def _named(source: ModuleSource, symbol: SymbolNode | None, depth: int) -> object:
    if symbol is None or (isinstance(symbol, TypeInfo) and symbol.fallback_to_any):
        return UNKNOWN
    if isinstance(symbol, TypeInfo):
        virtual = [values.ASYNC_CONTEXT] if symbol.get("__aenter__") else []
        return Name(symbol.fullname, [*mro_of_class(symbol), *virtual])
    if not isinstance(symbol, Var) or symbol.fullname == values.REQUIRED:
        return Name(symbol.fullname)
    defined = assigned_value(source.api, symbol) if depth < _MAX_NESTING else None
    return value_in(*defined, depth + 1) if defined else _declared(symbol, symbol.type)


def _result_of(source: ModuleSource, callee: SymbolNode | None, depth: int) -> object:
    if callee is None or isinstance(callee, TypeInfo):
        cls = _named(source, callee, depth)
        return Call(*cls) if isinstance(cls, Name) else UNKNOWN
    # As in `user: str = current_user()`, which may or may not return `Depends(...)`.
    is_here = isinstance(callee, FuncDef) and callee.fullname.startswith(source.module.fullname)
    function = source.definition(callee.fullname) if is_here and depth < _MAX_NESTING else None
    nodes = [*ast.walk(function)] if function else []
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    returned = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    results = [value_in(source, value, depth + 4, local) for value in returned]
    if results and UNKNOWN not in results:
        return results[0] if len(results) == 1 else OneOf(results)
    signature = get_proper_type(getattr(callee, "type", None))
    return _declared(callee, signature.ret_type if isinstance(signature, CallableType) else None)


def _declared(symbol: SymbolNode, typ: Type | None) -> Call:
    members = union_of(typ) if typ else []
    classes = mro_of(members[0]) if len(members) == 1 else ()
    is_telling = classes and classes[0] != ANYTHING
    return Call(symbol.fullname, classes if is_telling else (), is_only_declared=True)

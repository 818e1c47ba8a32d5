"""Reads a project's own helper functions: what one returns, and where it passes a function on."""

import ast
from collections.abc import Iterator, Mapping
from functools import lru_cache

from mypy.nodes import FuncDef, TypeInfo, Var
from mypy.types import Instance, Type

from toolveil_mypy._compat import Api
from toolveil_mypy._read.annotations import arms_of
from toolveil_mypy._read.entries import Entries, Site
from toolveil_mypy._read.source import FunctionSyntax, Source, source_of

_MAX_STEPS = 6


@lru_cache(maxsize=1024)
def class_returned(api: Api, function: FuncDef, steps: int = 0) -> TypeInfo | None:
    """The one class that an unannotated function returns an instance of."""
    source = source_of(api, function.fullname)
    written = source.function(function.fullname, function.line) if source else None
    if source is None or not isinstance(written, ast.FunctionDef):
        return None
    values = [node.value for node in _own_nodes(written) if isinstance(node, ast.Return)]
    return _one([_class_of(source, written, value, steps + 1) for value in values])


def class_assigned(source: Source, name: str) -> TypeInfo | None:
    """The one class that a module ever assigns to a name, apart from None."""
    return _class_of(source, source.tree, ast.Name(name), 0)


def registered_parameters(
    api: Api, entries: Entries, function: FuncDef, types: Mapping[str, Type]
) -> Iterator[tuple[str, Site]]:
    """Each parameter that the function registers as it is, with no option that a rule reads."""
    source = source_of(api, function.fullname)
    written = source.function(function.fullname, function.line) if source else None
    for call in _own_nodes(written) if written else ():
        match call:
            case ast.Call(args=[ast.Name(name), *_]) if source and written and name in types:
                with_options = call.func if isinstance(call.func, ast.Call) else call
                site = _site(source, entries, with_options.func, types)
                if site is None or site.entry.takes_list or site.entry.is_ours:
                    continue
                is_touched = _values_of(written, name) or f"{name}.__sig" in ast.unparse(written)
                keywords = {each.arg for each in with_options.keywords}
                if not is_touched and keywords.isdisjoint(_options_read(site)):
                    yield name, site


def _site(
    source: Source, entries: Entries, callee: ast.expr, types: Mapping[str, Type]
) -> Site | None:
    symbol = source.symbol(callee)
    if symbol and (site := entries.named(symbol.fullname)):
        return site
    match callee:
        case ast.Attribute(ast.Name(name) as receiver, method):
            variable = source.symbol(receiver)
            typ = types.get(name) or (variable.type if isinstance(variable, Var) else None)
            for arm in arms_of(typ) if typ else ():
                if isinstance(arm.type, Instance):
                    return entries.for_method(arm.type.type, method)
    return None


def _options_read(site: Site) -> list[str | None]:
    """None stands for `**options`."""
    row = site.framework
    options = (row.context_option, row.takes_context_option, row.strict_option, row.infer_option)
    return [None, *options, row.exclude_option, *row.schema_options]


def _class_of(
    source: Source, scope: ast.AST, value: ast.expr | None, steps: int
) -> TypeInfo | None:
    if steps > _MAX_STEPS:
        return None
    if isinstance(value, ast.Name):
        values = _values_of(scope, value.id) or _values_of(source.tree, value.id)
        return _one([_class_of(source, scope, each, steps + 1) for each in values])
    callee = source.symbol(value.func) if isinstance(value, ast.Call) else None
    if isinstance(callee, FuncDef):
        return class_returned(source.api, callee, steps)
    return callee if isinstance(callee, TypeInfo) else None


def _values_of(scope: ast.AST, name: str) -> list[ast.expr]:
    return [
        node.value
        for node in ast.walk(scope)
        if isinstance(node, ast.Assign)
        and any(getattr(target, "id", None) == name for target in node.targets)
        and ast.unparse(node.value) != "None"
    ]


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, FunctionSyntax | ast.ClassDef | ast.Lambda):
            yield child
            yield from _own_nodes(child)


def _one(classes: list[TypeInfo | None]) -> TypeInfo | None:
    return classes[0] if len({*classes}) == 1 else None

"""What the search for tools yields. Every report is made from one list of these."""

import ast
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from toolveil._check.project.scopes import Scope, Site
from toolveil._check.resolve.values import Written
from toolveil.rules.facts import Finding
from toolveil.rules.visibility import Visibility


class Place(NamedTuple):
    """A span of source. Columns count UTF-8 bytes from 0, as `ast` does."""

    path: str
    line: int
    column: int = 0
    end_line: int = 0
    end_column: int = 0


class Placed(NamedTuple):
    finding: Finding
    place: Place


class ToolSpec(NamedTuple):
    """One tool, as one registration makes it."""

    name: str
    framework: str
    defined: Place
    registered: Place
    parameters: Mapping[str, Visibility]
    paths: Mapping[str, Place]
    """Each dotted path that the model can set, and where its parameter is written."""
    findings: tuple[Placed, ...] = ()
    mentions: tuple[Place, ...] = ()
    """The other places that lead to the registration, such as the tool's line in a list."""
    absent: str | None = None
    """Its framework's distribution, if that is not installed."""
    sources: frozenset[str] = frozenset()
    """The files of the models and schemas that it shows."""
    is_whole: bool = True
    """All of its parameters are known, at any depth."""


class Unknown(NamedTuple):
    """A place that may register a tool, and could not be checked."""

    reason: Finding
    """It has the cause and the remedy."""
    place: Place
    is_whole_file: bool = False


Found = ToolSpec | Unknown


def place_of(node: ast.AST, scope: Scope) -> Place:
    """Returns a node's span. For a parameter or a definition, that of its name or first word."""
    if not isinstance(node, (ast.expr, ast.stmt, ast.arg, ast.alias)) or not hasattr(
        node, "lineno"
    ):
        return Place(scope.source.path, 1, 0, 1, 0)  # a module, or a node that was made up
    line, column = node.lineno, node.col_offset
    if isinstance(node, ast.arg):
        end = line, column + len(node.arg.encode())
    elif isinstance(node, ast.stmt):
        end = line, column + len("def")
    else:
        end = node.end_lineno or line, node.end_col_offset or column
    return Place(scope.source.path, line, column, *end)


def place_at(site: Site) -> Place:
    return place_of(site.node, site.scope)


def place_of_scope(definition: Scope) -> Place:
    return place_of(definition.node, definition)


def place_of_term(term: Written) -> Place:
    return place_of(term.node, term.frame.scope)


def is_within(place: Place, definition: Scope) -> bool:
    """True if a place is in a class or a function, from its `class` or `def` line on."""
    if place.path != definition.source.path:
        return False
    return place_of_scope(definition).line <= place.line <= definition.last_line


def tools_in(found: Iterable[Found]) -> list[ToolSpec]:
    return [tool for tool in found if isinstance(tool, ToolSpec)]


def doubts_in(found: Iterable[Found]) -> list[Unknown]:
    return [doubt for doubt in found if isinstance(doubt, Unknown)]


def spelling(node: ast.AST) -> str:
    """Returns short text for an expression, for a message."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=owner, attr=name):
            return f"{spelling(owner)}.{name}"
        case ast.Call(func=callee):
            return f"{spelling(callee)}(...)"
        case ast.Subscript(value=container):
            return f"{spelling(container)}[...]"
        case ast.ListComp() | ast.GeneratorExp():
            return f"[... for ... in {spelling(node.generators[0].iter)}]"
    return "..."


def with_twins(found: list[Found], twins: list[Found], by_name: bool = False) -> list[Found]:
    """Adds what `coroutine=` gives to what `func=` gave, so that the two are listed as one tool.

    In a list of several tools, twins are paired `by_name`.
    """
    joined = list(found)
    for twin in twins:
        for index, first in enumerate(joined[: len(found)]):
            if not isinstance(first, ToolSpec) or not isinstance(twin, ToolSpec):
                continue
            if not by_name or first.name == twin.name:
                joined[index] = _joined(first, twin)
                break
        else:
            joined.append(twin)
    return joined


def _joined(tool: ToolSpec, twin: ToolSpec) -> ToolSpec:
    """The model sees what either one shows."""
    shown = {name: state for name, state in twin.parameters.items() if state != "hidden"}
    more_paths = {path: place for path, place in twin.paths.items() if path not in tool.paths}
    return tool._replace(
        parameters={**tool.parameters, **shown},
        paths={**tool.paths, **more_paths},
        findings=tool.findings + twin.findings,
        mentions=tool.mentions + twin.mentions,
        sources=tool.sources | twin.sources,
        is_whole=tool.is_whole and twin.is_whole,
    )

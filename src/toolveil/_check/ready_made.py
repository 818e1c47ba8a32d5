"""Checks the tools that a library has made, where the project registers one.

    from strands_tools import shell

    Agent(tools=[shell])

A library's functions are not followed while the project is read. So the files of all such tools
are read afterwards, as a project of their own, and their findings are moved to the registrations.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import Scope, decorators_of
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    External,
    Function,
    Instance,
    Value,
    class_of,
    underlying,
)
from toolveil._check.specs import (
    Found,
    Place,
    Placed,
    ToolSpec,
    Unknown,
    place_of,
    place_of_scope,
    tools_in,
)
from toolveil.rules import unchecked


class ReadyMade(NamedTuple):
    """One registration of a library's tool."""

    spelling: str
    definitions: tuple[Scope, ...]
    """Its function, its module, or its class and that one's bases. Empty if it is not installed."""
    place: Place
    registered: Place


def definitions_of(resolver: Resolver, value: Value) -> tuple[Scope, ...]:
    inner = underlying(value)
    made_by = class_of(inner)
    if isinstance(made_by, External):
        installed = resolver.names.read(made_by)[0]
        # What a library's function returns is not followed.
        is_result = isinstance(inner, Instance) and not isinstance(installed, Class)
        is_missing = isinstance(installed, External)
        return () if is_missing or is_result else definitions_of(resolver, installed)
    match made_by:
        case Module():
            return tuple(resolver.modules.scopes_of(made_by))
        case Function(scope):
            return (scope,)
        case Class():
            return tuple(base.scope for base in resolver.hierarchy.read_mro(made_by))
    return ()


def checked(
    registrations: Sequence[ReadyMade], read: Callable[[list[str], Place], list[Found]]
) -> Iterator[Found]:
    """`read` finds the tools in some files, with the private names of a place in the project."""
    files = sorted({scope.source.path for tool in registrations for scope in tool.definitions[:1]})
    for ready_made in registrations:
        found = read(files, ready_made.place) if ready_made.definitions else []
        own = [one for one in found if _is_in(one, ready_made.definitions[0])]
        tools = tools_in(own)
        yield from (_moved(tool, ready_made) for tool in tools)
        if not tools or len(tools) < len(own):
            is_installed = bool(ready_made.definitions)
            yield Unknown(unchecked.ready_made(ready_made.spelling, is_installed), ready_made.place)


def _is_in(found: Found, definition: Scope) -> bool:
    # A module has no line of its own, and a function begins at its first decorator.
    starts = [place_of(node, definition).line for node in decorators_of(definition.node)]
    lines = range(min([place_of_scope(definition).line, *starts]), definition.last_line + 1)
    places = [found.place] if isinstance(found, Unknown) else [found.defined, found.registered]
    return any(place.path == definition.source.path and place.line in lines for place in places)


def _moved(tool: ToolSpec, ready_made: ReadyMade) -> ToolSpec:
    place = ready_made.place
    return tool._replace(
        defined=place,
        registered=ready_made.registered,
        paths=dict.fromkeys(tool.paths, place),
        findings=tuple(Placed(finding, place) for finding, _ in tool.findings),
        mentions=(),
        sources=frozenset(),
    )

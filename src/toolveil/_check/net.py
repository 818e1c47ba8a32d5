"""The net under the search: what is named like a registration ends as a tool, or is listed.

    @server.tool()  # `server` is an object of the project's, which passes this on to the real one
    def refund(order: str, user_id: str): ...

Such a place is passed over only if all that it calls has been read, and registers nothing.
"""

import ast
from collections.abc import Collection, Iterator, Sequence

from toolveil._check.doubts import REGISTERING, is_double
from toolveil._check.project.scopes import (
    Decoration,
    Scope,
    Site,
    arguments_in,
    callee_in,
    last_name,
)
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, Function, Unresolved, Written, innermost
from toolveil._check.specs import (
    Found,
    Unknown,
    doubts_in,
    place_at,
    place_of,
    place_of_scope,
    spelling,
    tools_in,
)
from toolveil.rules import unchecked

_MAX_CALLS_AWAY = 3


def caught(
    resolver: Resolver, registering: Collection[Site], found: Sequence[Found]
) -> Iterator[Unknown]:
    """`registering` are the calls that reach an entry point, and `found` is all that was found."""
    net = _Net(resolver, registering, found)
    index = resolver.modules.index
    by_name = (site for name in sorted(REGISTERING) for site in index.calls.get(name, ()))
    for site in (*by_name, *index.other_calls):
        written = _entry_like(site)
        if written and site not in registering and net.has_lost(site, written):
            yield Unknown(unchecked.lost_behind(spelling(written)), place_at(site))


def _entry_like(site: Site) -> ast.expr | None:
    """Returns the `x.tool` of `@x.tool`, `@x.tool()`, `x.tool()(f)` or `x.add_tool(f)`."""
    written = callee_in(site.call.func)
    return written if isinstance(written, ast.Attribute) and written.attr in REGISTERING else None


class _Net:
    def __init__(
        self, resolver: Resolver, registering: Collection[Site], found: Sequence[Found]
    ) -> None:
        self._resolver = resolver
        self._entry_calls = {site.node for site in registering}
        self._defined = {tool.defined for tool in tools_in(found)}
        self._explained = {doubt.place for doubt in doubts_in(found)}

    def has_lost(self, site: Site, written: ast.expr) -> bool:
        resolver, call = self._resolver, site.call
        is_first_half = call in resolver.modules.index.callees
        if is_first_half or place_of(call, site.scope) in self._explained:
            return False
        if resolver.names.is_inside_registrar(site.scope):
            return False
        own = self._definitions_passed(site)
        if own:
            if all(place_of_scope(definition) in self._defined for definition in own):
                return False
        elif not isinstance(call, Decoration):
            return False
        for callee in resolver.values(resolver.at(site, written)):
            if is_double(callee, site):
                continue
            match innermost(callee):
                case Unresolved():
                    return True
                case Function(scope) if self._may_register(scope):
                    return True
        return False

    def _definitions_passed(self, site: Site) -> list[Scope]:
        """Returns the project's functions and classes that a call is given."""
        found = []
        for argument in arguments_in(site.call):
            for value in self._resolver.nearby_with_items(self._resolver.at(site, argument)):
                inner = innermost(value)
                if isinstance(inner, Function | Class) and inner.scope.source.is_project:
                    found.append(inner.scope)
        return found

    def _may_register(self, function: Scope, calls_away: int = 0) -> bool:
        """True if a function of the project's, or one that it calls, has what may be an entry."""
        if not function.source.is_project or calls_away > _MAX_CALLS_AWAY:
            return False
        calls = [node for node in ast.walk(function.node) if isinstance(node, ast.Call)]
        if any(call in self._entry_calls or last_name(call.func) in REGISTERING for call in calls):
            return True
        frame = self._resolver.any_run(function)
        for call in calls:
            for callee in map(innermost, self._resolver.nearby(Written(call.func, frame))):
                if not isinstance(callee, Function) or callee.scope is function:
                    continue
                if self._may_register(callee.scope, calls_away + 1):
                    return True
        return False

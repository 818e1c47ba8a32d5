"""The net under the search: what is named like a registration ends as a tool, or is listed.

    @server.tool()  # `server` is an object of the project's, which passes this on to the real one
    def refund(order: str, user_id: str): ...

Such a place is passed over only if all that it calls has been read, and registers nothing.
"""

import ast
from collections.abc import Collection, Iterator, Sequence

from toolveil._check.doubts import REGISTERING, is_double
from toolveil._check.project.scopes import Decoration, Scope, Site, last_name
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, Function, Unresolved, Written, innermost
from toolveil._check.specs import Found, Place, ToolSpec, Unknown, place_of, spelling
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
        if (
            site not in registering
            and (written := _entry_like(site))
            and net.has_lost(site, written)
        ):
            yield Unknown(unchecked.lost_behind(spelling(written)), place_of(site.node, site.scope))


def _entry_like(site: Site) -> ast.expr | None:
    """Returns the `x.tool` of `@x.tool`, `@x.tool()`, `x.tool()(f)` or `x.add_tool(f)`."""
    callee = site.call.func
    written = callee.func if isinstance(callee, ast.Call) else callee
    return written if isinstance(written, ast.Attribute) and written.attr in REGISTERING else None


class _Net:
    def __init__(
        self, resolver: Resolver, registering: Collection[Site], found: Sequence[Found]
    ) -> None:
        self._resolver = resolver
        self._entry_calls = {site.node for site in registering}
        self._defined = {tool.defined for tool in found if isinstance(tool, ToolSpec)}
        self._explained: set[Place] = {item.place for item in found if isinstance(item, Unknown)}

    def has_lost(self, site: Site, written: ast.expr) -> bool:
        resolver, call = self._resolver, site.call
        is_first_half = call in resolver.modules.index.callees
        if is_first_half or place_of(call, site.scope) in self._explained:
            return False
        if resolver.names.is_inside_registrar(site.scope):
            return False
        frame = resolver.any_run(site.scope)
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        held = [
            value for node in given for value in resolver.nearby_with_items(Written(node, frame))
        ]
        definitions = [
            inner.scope for inner in map(innermost, held) if isinstance(inner, Function | Class)
        ]
        own = [scope for scope in definitions if scope.source.is_project]
        if all(place_of(scope.node, scope) in self._defined for scope in own) and (
            own or not isinstance(call, Decoration)
        ):
            return False
        callees = [
            innermost(callee)
            for callee in resolver.read(written, frame)
            if not is_double(callee, site)
        ]
        return any(
            isinstance(callee, Unresolved)
            or (isinstance(callee, Function) and self._may_register(callee.scope))
            for callee in callees
        )

    def _may_register(self, function: Scope, calls_away: int = 0) -> bool:
        """True if a function of the project's, or one that it calls, has what may be an entry."""
        if not function.source.is_project or calls_away > _MAX_CALLS_AWAY:
            return False
        calls = [node for node in ast.walk(function.node) if isinstance(node, ast.Call)]
        if any(call in self._entry_calls or last_name(call.func) in REGISTERING for call in calls):
            return True
        resolver, frame = self._resolver, self._resolver.any_run(function)
        callees = (
            innermost(callee)
            for call in calls
            for callee in resolver.nearby(Written(call.func, frame))
        )
        return any(
            isinstance(callee, Function)
            and callee.scope is not function
            and self._may_register(callee.scope, calls_away + 1)
            for callee in callees
        )

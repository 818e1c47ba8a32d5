"""Who calls a function, and so in which frames a line can run."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import Decoration, Scope, Site, last_name, scope_binding
from toolveil._check.resolve import containers
from toolveil._check.resolve.conditions import holds
from toolveil._check.resolve.values import (
    Class,
    External,
    Frame,
    Function,
    Instance,
    OneOf,
    Unresolved,
    Value,
    Values,
    Written,
    is_function,
)
from toolveil._static.entries import METHODS

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_MAX_FRAMES = 5_000
"""Past this many, the runs of a line are no longer told apart."""
_ROUNDS = 3
"""How many times a function may be handed on before it is called."""
_HOPS_TO_A_CALLEE = 2
_LOOPS = (ast.For, ast.AsyncFor, ast.comprehension)


class Callers:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._callers: defaultdict[Scope, dict[Site, None]] = defaultdict(dict)
        self.linked: dict[Site, list[Value]] = {}
        """What each call reaches, but for those of a plain method, which are found by its name."""

    def link(self, each_of: Callable[[list[Site]], Iterable[Site]] = iter) -> None:
        """Finds what each call reaches. Knowing one function's callers can reveal another's.

        `each_of` runs through the calls, and may show how far it has come.
        """
        index = self._resolver.modules.index
        sites = [each for each in index.other_calls if not _calls_a_builtin(each)]
        by_member = (
            site for name in sorted(index.member_names) for site in index.calls.get(name, ())
        )
        sites += [each for each in by_member if _passes_more_than_data(call_at(each))]
        for _ in range(_ROUNDS):
            self.linked |= {site: self.reached(site) for site in each_of(sites)}
            found = [
                (v.scope, site)
                for site in sites
                for v in self.linked[site]
                if isinstance(v, Function)
            ]
            if all(site in self._callers.get(scope, ()) for scope, site in found):
                break
            for scope, site in found:
                self._callers[scope][site] = None
            sites = [each for each in sites if self._may_reach_more(each)]
            self._resolver.forget()

    def of(self, function: Scope) -> list[Site]:
        """Returns the calls that may reach a function."""

        def by_function() -> dict[Scope, list[Site]]:
            grouped = defaultdict(list)
            for site in self._resolver.modules.index.calls.get(function.name, ()):
                for scope in self._reached(site):
                    grouped[scope].append(site)
            return grouped

        by_name: dict[Scope, list[Site]] = self._resolver.remembered(
            ("callers", function.name), by_function, {}
        )
        # What is known only by its annotation may be an instance of a subclass.
        methods = [function, *self._overridden_by(function)] if by_name else []
        named = (site for each in methods for site in by_name.get(each, ()))
        return [*self._callers.get(function, {}) | dict.fromkeys(named)]

    def _overridden_by(self, method: Scope) -> Iterator[Scope]:
        resolver, owner = self._resolver, method.parent
        if owner and owner.is_class and owner.parent and method.name != "__init__":
            for base in resolver.attributes.mro(Class(owner, resolver.any_run(owner.parent)))[1:]:
                members = base.scope.children.values() if isinstance(base, Class) else ()
                yield from (each for each in members if each.name == method.name)

    def calls_of(self, function: Scope, depth: int) -> list[Frame]:
        """Returns a frame for each call of a function, told apart up to `depth` callers back."""
        calls = self._resolver.calls

        def answer() -> list[Frame]:
            entered = (
                calls.enter(callee, arguments)
                for site in self.of(function)
                for frame in self.frames(_without_idle_loops(site), depth - 1)
                for callee, arguments in calls.targets(call_at(site), frame)
                if isinstance(callee, Function) and callee.scope is function
            )
            return list(islice(entered, _MAX_FRAMES + 1))

        return self._resolver.remembered(("calls", function, depth), answer, [])

    def frames(self, site: Site, depth: int) -> Iterator[Frame]:
        """Yields the frames in which a site runs: one for each caller and each turn of a loop."""
        scope, resolver = site.scope, self._resolver
        runs = self.calls_of(scope, depth) if depth and _runs_may_differ(scope) else []
        if not runs or len(runs) > _MAX_FRAMES:
            parents = list(self.frames(scope.site, depth)) if scope.site else [None]
            runs = [resolver.any_run(scope, each) for each in parents or [None]]
        return (turn for frame in runs for turn in self.turns(site, frame))

    def turns(self, site: Site, frame: Frame) -> list[Frame]:
        """Splits a frame by the loops around a site, and drops those that skip the site."""
        frames = [frame]
        for guard in site.guards:
            if isinstance(guard.clause, _LOOPS) and guard.clause not in frame.items:
                turns = (turn for each in frames for turn in self._turns_of(guard.clause, each))
                split = list(islice(turns, _MAX_FRAMES + 1))
                frames = split if len(split) <= _MAX_FRAMES else frames
            else:
                frames = [
                    each for each in frames if holds(self._resolver, guard, each) is not False
                ]
        return frames

    def _turns_of(
        self, loop: ast.For | ast.AsyncFor | ast.comprehension, frame: Frame
    ) -> list[Frame]:
        def answer() -> list[Frame]:
            iterated = partial(containers.iterated, self._resolver, Written(loop.iter, frame))
            items = self._resolver.aside(iterated)
            outside = frame.outside_loops or frame
            turns = [
                replace(frame, items={**frame.items, loop: each}, outside_loops=outside)
                for each in items
            ]
            return (
                turns
                if any(not isinstance(each, Unresolved | Instance) for each in items)
                else [frame]
            )

        return self._resolver.remembered(("turns", loop, frame), answer, [frame])

    def reached(self, site: Site) -> list[Value]:
        """Returns what a call reaches. This is asked of most calls, so it seldom looks far."""
        resolver = self._resolver
        call, frame = call_at(site), resolver.any_run(site.scope)
        answer = partial(resolver.calls.reached, call, frame)
        hops = _HOPS_TO_A_CALLEE if call.args or call.keywords else 0
        found: list[Value] = resolver.within(min(resolver.hops, hops), answer, [])
        is_known = found and not any(isinstance(each, Unresolved) for each in found)
        return found if is_known or not self._may_register(call, frame) else answer()

    def _may_register(self, call: ast.Call, frame: Frame) -> bool:
        if (
            isinstance(call, Decoration)
            or isinstance(call.func, ast.Call)
            or last_name(call.func) in METHODS
        ):
            return True
        given = OneOf(
            tuple(Written(each, frame) for each in (*call.args, *(k.value for k in call.keywords)))
        )
        return any(
            map(
                is_function,
                self._resolver.within(0, partial(self._resolver.values, given), Values()),
            )
        )

    def _reached(self, site: Site) -> list[Scope]:
        return [each.scope for each in self.reached(site) if isinstance(each, Function)]

    def _may_reach_more(self, site: Site) -> bool:
        """False if the callee is a definition under its own name, which no caller can change."""
        call = call_at(site)
        match self.linked[site]:
            case [Function(scope) | Class(scope)] if scope.name in (
                last_name(call.func),
                "__init__",
            ):
                return False
            case [External()]:
                return False
        return isinstance(call.func, ast.Name) or self._may_register(
            call, self._resolver.any_run(site.scope)
        )


def _runs_may_differ(scope: Scope) -> bool:
    """True for a function that has parameters, or that may use those of a function around it."""
    is_nested = scope.parent is not None and scope.parent.parent is not None
    firsts = (bindings[0].site.node for bindings in scope.bindings.values())
    return scope.is_function and (is_nested or any(isinstance(each, ast.arg) for each in firsts))


def _without_idle_loops(site: Site) -> Site:
    """Drops the loops around a call whose turns all pass it the same arguments."""
    call, bindings = call_at(site), site.scope.bindings
    given = (*call.args, *call.keywords)
    names = {node.id for each in given for node in ast.walk(each) if isinstance(node, ast.Name)}
    binding = {g for name in names for each in bindings.get(name, ()) for g in each.site.guards}
    guards = (g for g in site.guards if g in binding or not isinstance(g.clause, _LOOPS))
    return site._replace(guards=tuple(guards))


def _passes_more_than_data(call: ast.Call) -> bool:
    given = (*call.args, *(each.value for each in call.keywords))
    return not all(isinstance(each, ast.Constant | ast.JoinedStr) for each in given)


def _calls_a_builtin(site: Site) -> bool:
    callee = call_at(site).func
    return (
        isinstance(callee, ast.Name)
        and hasattr(builtins, callee.id)
        and not scope_binding(callee.id, site.scope)
    )


def call_at(site: Site) -> ast.Call:
    assert isinstance(site.node, ast.Call)
    return site.node

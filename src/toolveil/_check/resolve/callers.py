"""Who calls a function, and so in which frames a line can run.

    def add(function, name):
        server.tool(function, name=name)

    add(search, "find")
    add(refund, "undo")

The registration runs in two frames, and only they tell which name goes with which function.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import LOOPS, Guard, Loop, Scope, Site, arguments_in, names_in
from toolveil._check.resolve import containers
from toolveil._check.resolve.conditions import holds
from toolveil._check.resolve.values import (
    Frame,
    Function,
    Instance,
    Term,
    Unresolved,
    Written,
    distinct,
)
from toolveil._static.functions import parameters_of

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_MAX_FRAMES = 5_000
"""Past this many, the runs of a line are no longer told apart."""
_STEPS_FOR_EACH_CALLER = 8


class Callers:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._turns: dict[tuple[Frame, ast.AST, Term], Frame] = {}

    def of(self, function: Scope) -> list[Site]:
        """Returns the calls that may reach a function."""
        names = self._plain_names_of(function)
        by_callee: dict[Scope, list[Site]] = self._resolver.remembered(
            ("callers", function.name, names), lambda: self._calls_named(function.name, names), {}
        )
        sites = dict(self._resolver.links.callers.get(function, {}))
        # What is known only by its annotation may be an instance of a subclass.
        for method in (function, *self._overridden_by(function)) if by_callee else ():
            sites |= dict.fromkeys(by_callee.get(method, ()))
        return [*sites]

    def calls_of(self, function: Scope, depth: int) -> list[Frame]:
        """Returns a frame for each call of a function, told apart up to `depth` callers back."""

        def answer() -> list[Frame]:
            return list(islice(self._entered(function, depth), _MAX_FRAMES + 1))

        return self._resolver.remembered(("calls", function, depth), answer, [])

    def frames(self, site: Site, depth: int) -> Iterator[Frame]:
        """Yields the frames in which a site runs: one for each caller and each turn of a loop."""
        scope = site.scope
        runs = self.calls_of(scope, depth) if depth and _runs_may_differ(scope) else []
        if not runs or len(runs) > _MAX_FRAMES:
            # The scope's own runs are merged, but those of the scope around it may still differ.
            around = list(self.frames(scope.site, depth)) if scope.site else []
            runs = [self._resolver.any_run(scope, parent) for parent in around]
            runs = runs or [self._resolver.any_run(scope)]
        return (turn for frame in runs for turn in self.turns(site, frame))

    def turns(self, site: Site, frame: Frame) -> list[Frame]:
        """Splits a frame by the loops around a site, and drops those that skip the site."""
        frames = [frame]
        for guard in site.guards:
            if isinstance(guard.clause, LOOPS) and guard.clause not in frame.items:
                turns = (turn for outer in frames for turn in self._turns_of(guard.clause, outer))
                if len(split := list(islice(turns, _MAX_FRAMES + 1))) <= _MAX_FRAMES:
                    frames = split
            else:
                frames = [run for run in frames if holds(self._resolver, guard, run) is not False]
        return frames

    def by_receiver(self, frame: Frame) -> list[Frame]:
        """Splits a method's frame by the class of `self`, if it has no other parameter."""
        scope = frame.scope
        if frame.arguments is not None or not scope.is_function:
            return [frame]
        match parameters_of(scope.signature):
            case [ast.arg(name)] if receivers := self._resolver.variables.receivers(name, frame):
                return [replace(frame, arguments={name: receiver}) for receiver in receivers]
        return [frame]

    def _calls_named(self, method: str, plain_names: tuple[str, ...]) -> dict[Scope, list[Site]]:
        """Links the calls of `x.method(...)` and `name(...)` now, and groups them by callee."""
        links = self._resolver.links
        sites = [*self._resolver.modules.index.calls.get(method, ())]
        for name in plain_names:
            sites += links.filed.get(name, ())
        by_callee = defaultdict(list)
        for site in sites:
            for callee in links.reached(site):
                if isinstance(callee, Function):
                    by_callee[callee.scope].append(site)
        return by_callee

    def _plain_names_of(self, function: Scope) -> tuple[str, ...]:
        """Returns the names that call a function: its own, or its class's and subclasses'."""
        resolver = self._resolver
        cls = resolver.hierarchy.owner_of(function) if function.name == "__init__" else None
        if cls is None:
            return (function.name,)
        names = (member.scope.name for member in resolver.hierarchy.family(cls))
        return tuple(name for name in names if name in resolver.links.filed)

    def _overridden_by(self, method: Scope) -> Iterator[Scope]:
        hierarchy = self._resolver.hierarchy
        cls = hierarchy.owner_of(method) if method.name != "__init__" else None
        for base in hierarchy.read_mro(cls)[1:] if cls else ():
            for member in base.scope.children.values():
                if member.name == method.name:
                    yield member

    def _entered(self, function: Scope, depth: int) -> Iterator[Frame]:
        calls, sites = self._resolver.calls, self.of(function)
        self._resolver.answers.widen(_STEPS_FOR_EACH_CALLER * len(sites))
        for site in sites:
            for frame in self.frames(_without_idle_loops(site), depth - 1):
                for callee, arguments in calls.targets(site.call, frame):
                    if isinstance(callee, Function) and callee.scope is function:
                        yield calls.enter(callee, arguments)

    def _turns_of(self, loop: Loop, frame: Frame) -> list[Frame]:
        def answer() -> list[Frame]:
            listed = containers.iterated(self._resolver, Written(loop.iter, frame))
            items = distinct(_without_turns_of(loop, item) for item in listed)
            if all(isinstance(item, Unresolved | Instance) for item in items):
                return [frame]  # the turns would tell nothing
            return [self._turn(frame, loop, item) for item in items]

        return self._resolver.remembered(("turns", loop, frame), answer, [frame])

    def _turn(self, frame: Frame, loop: Loop, item: Term) -> Frame:
        # A cycle is answered until its values are the same, so one turn must have one frame.
        if (frame, loop, item) not in self._turns:
            items, outside = {**frame.items, loop: item}, frame.outside_loops or frame
            self._turns[frame, loop, item] = replace(frame, items=items, outside_loops=outside)
        return self._turns[frame, loop, item]


def _without_turns_of(loop: ast.AST, item: Term) -> Term:
    """Merges the turns in which a loop has itself added an item, since they would never end.

    for handler in list(queue):
        queue.append(wrap(handler))
    """
    if isinstance(item, Written) and item.frame.outside_loops and _is_in_turn_of(loop, item):
        return Written(item.node, item.frame.outside_loops)
    return item


def _is_in_turn_of(loop: ast.AST, item: Term) -> bool:
    if not isinstance(item, Written):
        return False
    turns = item.frame.items
    return loop in turns or any(_is_in_turn_of(loop, outer) for outer in turns.values())


def _runs_may_differ(scope: Scope) -> bool:
    """True for a function that has parameters, or that may use those of a function around it."""
    is_nested = scope.parent is not None and scope.parent.parent is not None
    return scope.is_function and (is_nested or bool(parameters_of(scope.signature)))


def _without_idle_loops(site: Site) -> Site:
    """Drops the loops around a call whose turns all pass it the same arguments.

    for attempt in range(3):
        add(search)
    """
    around_arguments: set[Guard] = set()
    for argument in arguments_in(site.call):
        for name in names_in(argument):
            for binding in site.scope.bindings.get(name, ()):
                around_arguments.update(binding.site.guards)
    kept = (g for g in site.guards if g in around_arguments or not isinstance(g.clause, LOOPS))
    return site._replace(guards=tuple(kept))

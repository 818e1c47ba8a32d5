"""Who calls a function, and so in which frames a line can run.

    def add(function, name):
        server.tool(function, name=name)

    add(search, "find")
    add(refund, "undo")

The registration runs in two frames, and only they tell which name goes with which function.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import (
    Decoration,
    Scope,
    Site,
    Variable,
    last_name,
    scope_binding,
)
from toolveil._check.resolve import containers
from toolveil._check.resolve.conditions import holds
from toolveil._check.resolve.values import (
    Class,
    External,
    Frame,
    Function,
    Instance,
    OneOf,
    Term,
    Unresolved,
    Value,
    Written,
    distinct,
    is_function,
)
from toolveil._static.entries import METHODS
from toolveil._static.functions import parameters_of

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_MAX_FRAMES = 5_000
"""Past this many, the runs of a line are no longer told apart."""
_ROUNDS = 3
"""How many times a function may be handed on before it is called."""
_HOPS_TO_A_CALLEE = 2
_STEPS_TO_A_CALLEE = 300
_STEPS_TO_AN_ENTRY = 4_000
_STEPS_FOR_EACH_CALLER = 8
_DEFINING = (ast.alias, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_READING = {*dir(str), "get", "items", "keys", "pop", "read", "sort", "values", "write"}
"""Methods that nearly always are those of a string, a collection or a file."""
_LOOPS = (ast.For, ast.AsyncFor, ast.comprehension)


class Callers:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._callers: defaultdict[Scope, dict[Site, None]] = defaultdict(dict)
        self._by_name: defaultdict[str, list[Site]] = defaultdict(list)
        """The calls that are not linked, and are looked at only if a function's callers matter."""
        self._turns: dict[tuple[Frame, ast.AST, Term], Frame] = {}
        self.linked: dict[Site, list[Value]] = {}
        """What each call reaches, but for those of a plain method, which are found by its name."""

    def link(self, each_of: Callable[[list[Site]], Iterable[Site]] = iter) -> None:
        """Finds what each call reaches. Knowing one function's callers can reveal another's.

        `each_of` runs through the calls, and may show how far it has come.
        """
        index = self._resolver.modules.index
        by_member = (
            site for name in sorted(index.member_names) for site in index.calls.get(name, ())
        )
        sites = [site for site in index.other_calls if not _calls_a_builtin(site)]
        sites = [site for site in sites if not self._leave_for_later(site)]
        sites += [site for site in by_member if self._is_worth_linking(site)]
        for _ in range(_ROUNDS):
            by_callee: dict[object, list[Value]] = {}
            for site in each_of(sites):
                call = call_at(site)
                callee = (_global_called_at(site) or site, bool(call.args or call.keywords))
                if not _are_known(by_callee.get(callee, [])):
                    by_callee[callee] = self.reached(site)
                self.linked[site] = by_callee[callee]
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
            self._resolver.answers.forget()

    def _leave_for_later(self, site: Site) -> bool:
        """Files a plain call under its callee's name, if it has nothing to do with tools."""
        if site.scope.source.speaks_of_tools or isinstance(site.node, Decoration):
            return False
        variable = _global_called_at(site)
        if variable is None or self._names_a_function(call_at(site)):
            return False
        definition = variable.scope.bindings[variable.name][0].site.node
        self._by_name[getattr(definition, "name", "")].append(site)
        return True

    def _is_worth_linking(self, site: Site) -> bool:
        """True if `owner.member(...)` may hand on a tool, or what one is made from."""
        call = call_at(site)
        member, members = last_name(call.func), self._resolver.modules.index.member_names
        if (site.scope.source.speaks_of_tools or members[member]) and member not in _READING:
            return _passes_more_than_data(call)
        return self._names_a_function(call)

    def _names_a_function(self, call: ast.Call) -> bool:
        """True if an argument, or an item of one, may be a function or a list of them."""
        names = self._resolver.modules.index.function_names
        given = (*call.args, *(keyword.value for keyword in call.keywords))
        parts = (part for node in given for part in getattr(node, "elts", [node]))
        return any(isinstance(part, ast.Lambda) or last_name(part) in names for part in parts)

    def of(self, function: Scope) -> list[Site]:
        """Returns the calls that may reach a function."""

        names = self._names_of(function)

        def by_function() -> dict[Scope, list[Site]]:
            grouped = defaultdict(list)
            methods = self._resolver.modules.index.calls.get(function.name, ())
            plain = (site for name in names for site in self._by_name.get(name, ()))
            for site in (*methods, *plain):
                for scope in self._reached(site):
                    grouped[scope].append(site)
            return grouped

        by_name: dict[Scope, list[Site]] = self._resolver.remembered(
            ("callers", function.name, names), by_function, {}
        )
        # What is known only by its annotation may be an instance of a subclass.
        methods = [function, *self._overridden_by(function)] if by_name else []
        named = (site for method in methods for site in by_name.get(method, ()))
        return [*self._callers.get(function, {}) | dict.fromkeys(named)]

    def _names_of(self, function: Scope) -> tuple[str, ...]:
        """Returns the plain names that call a function: its own, or its class's and subclasses'."""
        resolver, owner = self._resolver, function.parent
        if owner and owner.is_class and owner.parent and function.name == "__init__":
            family = resolver.attributes.family(Class(owner, resolver.any_run(owner.parent)))
            return tuple(cls.scope.name for cls in family if cls.scope.name in self._by_name)
        return (function.name,)

    def _overridden_by(self, method: Scope) -> Iterator[Scope]:
        resolver, owner = self._resolver, method.parent
        if owner and owner.is_class and owner.parent and method.name != "__init__":
            for base in resolver.attributes.mro(Class(owner, resolver.any_run(owner.parent)))[1:]:
                members = base.scope.children.values() if isinstance(base, Class) else ()
                yield from (member for member in members if member.name == method.name)

    def calls_of(self, function: Scope, depth: int) -> list[Frame]:
        """Returns a frame for each call of a function, told apart up to `depth` callers back."""
        calls = self._resolver.calls

        def answer() -> list[Frame]:
            sites = self.of(function)
            self._resolver.answers.widen(_STEPS_FOR_EACH_CALLER * len(sites))
            entered = (
                calls.enter(callee, arguments)
                for site in sites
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
            runs = [resolver.any_run(scope, parent) for parent in parents or [None]]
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
            listed = containers.iterated(self._resolver, Written(loop.iter, frame))
            items = distinct(_without_turns_of(loop, item) for item in listed)
            turns = [self._turn(frame, loop, item) for item in items]
            return (
                turns
                if any(not isinstance(item, Unresolved | Instance) for item in items)
                else [frame]
            )

        return self._resolver.remembered(("turns", loop, frame), answer, [frame])

    def _turn(self, frame: Frame, loop: ast.AST, item: Term) -> Frame:
        if (frame, loop, item) not in self._turns:
            items, outside = {**frame.items, loop: item}, frame.outside_loops or frame
            self._turns[frame, loop, item] = replace(frame, items=items, outside_loops=outside)
        return self._turns[frame, loop, item]

    def by_receiver(self, frame: Frame) -> list[Frame]:
        """Splits a method's frame by the class of `self`, if it has no other parameter."""
        scope, signature = frame.scope, getattr(frame.scope.node, "args", None)
        if frame.arguments is not None or signature is None or len(parameters_of(signature)) != 1:
            return [frame]
        name = next(iter(scope.bindings))
        receivers = self._resolver.variables.receivers(name, frame)
        return [replace(frame, arguments={name: receiver}) for receiver in receivers] or [frame]

    def reached(self, site: Site) -> list[Value]:
        """Returns what a call reaches. This is asked of most calls, so it seldom looks far."""
        resolver, answers = self._resolver, self._resolver.answers
        call, frame = call_at(site), resolver.any_run(site.scope)
        answer = partial(resolver.calls.reached, call, frame)
        nearby = partial(answers.within, _HOPS_TO_A_CALLEE if call.args or call.keywords else 0)
        found: list[Value] = answers.on_a_budget(_STEPS_TO_A_CALLEE, lambda: nearby(answer))
        if _are_known(found) or not self._may_register(call, frame):
            return found
        return answers.on_a_budget(_STEPS_TO_AN_ENTRY, answer)

    def _may_register(self, call: ast.Call, frame: Frame) -> bool:
        if isinstance(call, Decoration) or last_name(call.func) in METHODS:
            return True
        if isinstance(call.func, ast.Call):
            return bool(call.args) and _passes_more_than_data(call)
        given = OneOf(
            tuple(
                Written(argument, frame)
                for argument in (*call.args, *(k.value for k in call.keywords))
            )
        )
        return any(
            map(
                is_function,
                self._resolver.answers.within(0, partial(self._resolver.values, given)),
            )
        )

    def _reached(self, site: Site) -> list[Scope]:
        return [callee.scope for callee in self.reached(site) if isinstance(callee, Function)]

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


def _are_known(callees: list[Value]) -> bool:
    return bool(callees) and not any(isinstance(callee, Unresolved) for callee in callees)


def _global_called_at(site: Site) -> Variable | None:
    """Returns the variable that is called, if it is a definition or an import and nothing else."""
    callee = call_at(site).func
    owner = scope_binding(callee.id, site.scope) if isinstance(callee, ast.Name) else None
    if owner is None or owner.parent is not None:
        return None
    first, *others = owner.bindings[last_name(callee)]
    is_fixed = not others and isinstance(first.site.node, _DEFINING)
    return Variable(owner, last_name(callee)) if is_fixed else None


def _runs_may_differ(scope: Scope) -> bool:
    """True for a function that has parameters, or that may use those of a function around it."""
    is_nested = scope.parent is not None and scope.parent.parent is not None
    firsts = (bindings[0].site.node for bindings in scope.bindings.values())
    return scope.is_function and (is_nested or any(isinstance(first, ast.arg) for first in firsts))


def _without_idle_loops(site: Site) -> Site:
    """Drops the loops around a call whose turns all pass it the same arguments."""
    call, bindings = call_at(site), site.scope.bindings
    given = (*call.args, *call.keywords)
    names = {
        node.id for argument in given for node in ast.walk(argument) if isinstance(node, ast.Name)
    }
    binding = {g for name in names for each in bindings.get(name, ()) for g in each.site.guards}
    guards = (g for g in site.guards if g in binding or not isinstance(g.clause, _LOOPS))
    return site._replace(guards=tuple(guards))


def _passes_more_than_data(call: ast.Call) -> bool:
    given = (*call.args, *(keyword.value for keyword in call.keywords))
    return not all(isinstance(argument, ast.Constant | ast.JoinedStr) for argument in given)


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

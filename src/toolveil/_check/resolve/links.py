"""Links each call that may matter to what it reaches, before any registration is read.

    register = server.tool

    @register
    def refund(order): ...

Nothing in the decorator's name says that it is an entry, so every such call has to be followed. A
call that can have nothing to do with tools is only filed under its callee's name.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import (
    Decoration,
    Scope,
    Site,
    Variable,
    arguments_in,
    last_name,
    scope_binding,
)
from toolveil._check.resolve.values import (
    Class,
    External,
    Frame,
    Function,
    OneOf,
    Unresolved,
    Value,
    Written,
    is_function,
)
from toolveil._static.entries import METHODS

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

Tracked = Callable[[list[Site]], Iterable[Site]]
"""Runs through the calls, and may show how far it has come."""

_ROUNDS = 3
"""How many times a function may be handed on before it is called."""
_HOPS_TO_A_CALLEE = 2
_STEPS_TO_A_CALLEE = 300
_STEPS_TO_AN_ENTRY = 4_000
_DEFINING = (ast.alias, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_READING = {*dir(str), "get", "items", "keys", "pop", "read", "sort", "values", "write"}
"""Methods that nearly always are those of a string, a collection or a file."""


class Links:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self.callees: dict[Site, list[Value]] = {}
        """What each call reaches, but for those of a plain method, which are found by its name."""
        self.callers: defaultdict[Scope, dict[Site, None]] = defaultdict(dict)
        """The same, the other way round."""
        self.filed: defaultdict[str, list[Site]] = defaultdict(list)
        """The calls that are not linked, and are looked at only if a function's callers matter."""

    def link(self, tracked: Tracked) -> None:
        """Finds what each call reaches. Knowing one function's callers can reveal another's."""
        sites = self._sites_worth_linking()
        for _ in range(_ROUNDS):
            self._link_each(tracked(sites))
            if not self._note_callers(sites):
                break
            sites = [site for site in sites if self._may_reach_more(site)]
            self._resolver.answers.forget()

    def reached(self, site: Site) -> list[Value]:
        """Returns what a call reaches. This is asked of most calls, so it seldom looks far."""
        answers, call = self._resolver.answers, site.call
        frame = self._resolver.any_run(site.scope)
        answer = partial(self._resolver.calls.reached, call, frame)
        hops = _HOPS_TO_A_CALLEE if call.args or call.keywords else 0
        found: list[Value] = answers.on_a_budget(
            _STEPS_TO_A_CALLEE, lambda: answers.within(hops, answer)
        )
        if _are_known(found) or not self._may_register(call, frame):
            return found
        return answers.on_a_budget(_STEPS_TO_AN_ENTRY, answer)

    def _sites_worth_linking(self) -> list[Site]:
        index = self._resolver.modules.index
        sites = []
        for site in index.other_calls:
            if _calls_a_builtin(site):
                continue
            if (name := self._name_to_file_under(site)) is None:
                sites.append(site)
            else:
                self.filed[name].append(site)
        for member in sorted(index.member_names):
            sites += filter(self._may_hand_on_a_tool, index.calls.get(member, ()))
        return sites

    def _link_each(self, sites: Iterable[Site]) -> None:
        # All the calls of one global reach the same, so they share an answer.
        shared: dict[object, list[Value]] = {}
        for site in sites:
            call = site.call
            key = (_global_called_at(site) or site, bool(call.args or call.keywords))
            if not _are_known(shared.get(key, [])):
                shared[key] = self.reached(site)
            self.callees[site] = shared[key]

    def _note_callers(self, sites: list[Site]) -> bool:
        """Returns whether any function has gained a caller."""
        has_gained = False
        for site in sites:
            for callee in self.callees[site]:
                if isinstance(callee, Function) and site not in self.callers[callee.scope]:
                    self.callers[callee.scope][site] = None
                    has_gained = True
        return has_gained

    def _name_to_file_under(self, site: Site) -> str | None:
        """Returns the callee's own name, for a plain call that has nothing to do with tools."""
        if site.scope.source.speaks_of_tools or isinstance(site.node, Decoration):
            return None
        variable = _global_called_at(site)
        if variable is None or self._names_a_function(site.call):
            return None
        definition = variable.scope.bindings[variable.name][0].site.node
        assert isinstance(definition, _DEFINING)
        return definition.name

    def _may_hand_on_a_tool(self, site: Site) -> bool:
        """True if `owner.member(...)` may be given a tool, or what one is made from."""
        member = last_name(site.call.func)
        is_near_tools = self._resolver.modules.index.member_names[member]
        if (site.scope.source.speaks_of_tools or is_near_tools) and member not in _READING:
            return _passes_more_than_data(site.call)
        return self._names_a_function(site.call)

    def _names_a_function(self, call: ast.Call) -> bool:
        """True if an argument, or an item of one, may be a function or a list of them."""
        names = self._resolver.modules.index.function_names
        for argument in arguments_in(call):
            is_display = isinstance(argument, (ast.List, ast.Tuple, ast.Set))
            for part in ast.iter_child_nodes(argument) if is_display else [argument]:
                if isinstance(part, ast.Lambda) or last_name(part) in names:
                    return True
        return False

    def _may_register(self, call: ast.Call, frame: Frame) -> bool:
        if isinstance(call, Decoration) or last_name(call.func) in METHODS:
            return True
        if isinstance(call.func, ast.Call):  # tool(name="x")(f)
            return bool(call.args) and _passes_more_than_data(call)
        given = OneOf(tuple(Written(argument, frame) for argument in arguments_in(call)))
        values = self._resolver.answers.within(0, lambda: self._resolver.values(given))
        return any(map(is_function, values))

    def _may_reach_more(self, site: Site) -> bool:
        """False if the callee is a definition under its own name, which no caller can change."""
        call = site.call
        match self.callees[site]:
            case [External()]:
                return False
            case [Function(scope) | Class(scope)]:
                if scope.name in (last_name(call.func), "__init__"):
                    return False
        if isinstance(call.func, ast.Name):
            return True
        return self._may_register(call, self._resolver.any_run(site.scope))


def _are_known(callees: list[Value]) -> bool:
    return bool(callees) and not any(isinstance(callee, Unresolved) for callee in callees)


def _global_called_at(site: Site) -> Variable | None:
    """Returns the variable that is called, if it is a definition or an import and nothing else."""
    callee = site.call.func
    if not isinstance(callee, ast.Name):
        return None
    owner = scope_binding(callee.id, site.scope)
    if owner is None or owner.parent is not None:
        return None
    first, *others = owner.bindings[callee.id]
    is_fixed = not others and isinstance(first.site.node, _DEFINING)
    return Variable(owner, callee.id) if is_fixed else None


def _passes_more_than_data(call: ast.Call) -> bool:
    return not all(isinstance(node, (ast.Constant, ast.JoinedStr)) for node in arguments_in(call))


def _calls_a_builtin(site: Site) -> bool:
    callee = site.call.func
    return (
        isinstance(callee, ast.Name)
        and hasattr(builtins, callee.id)
        and not scope_binding(callee.id, site.scope)
    )

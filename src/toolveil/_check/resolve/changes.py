"""What the rest of the project does to the list, dict or function that a variable holds.

    tools = [search]
    tools.append(refund)
    add_admin_tools(tools)
    Agent(tools=tools)

`tools` holds its first items, and those that each change before this line has added.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import (
    END,
    Binding,
    Change,
    Scope,
    Variable,
    last_name,
    owner_in,
    scope_binding,
)
from toolveil._check.resolve.conditions import holds
from toolveil._check.resolve.edits import Edits, Made
from toolveil._check.resolve.values import (
    Class,
    Collection,
    External,
    Frame,
    Function,
    Instance,
    Value,
    Values,
    Written,
    is_function,
    is_text,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.calls import Target
    from toolveil._check.resolve.resolver import Resolver


class Changes:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._by_name: dict[str, dict[Variable, list[Change]]] = {}

    def to_variable(
        self,
        values: Values,
        variable: Variable,
        frame: Frame,
        since: tuple[int, int],
        until: tuple[int, int],
    ) -> Values:
        """Applies the changes made between two positions in its own scope, and all from others."""
        scope = variable.scope
        if not scope.source.is_project or not any(_can_change(v, variable) for v in values):
            return values
        changes = [
            change
            for change in self._of(variable)
            if change.site.scope is not scope
            or (since <= _start(change) and _end(change) <= until)
            or _is_from_last_turn(change, since, until)
        ]
        if not changes and scope.is_function:
            return values
        sure = frozenset(
            change.site.node for change in changes if self._is_sure(change, frame, until)
        )

        def answer() -> Values:
            if _are_mutable(values):
                made = [*self._made(changes, frame, {variable})]
            else:  # a string, which only `+=` changes, and only under its own name
                made = [(change, frame) for change in changes]
            shared = None if scope.parent else variable
            return Edits(self._resolver, made, sure).applied(values, shared)

        key = (variable, frame, values, len(changes), sure)
        return self._resolver.remembered(key, answer, values)

    def _is_sure(self, change: Change, frame: Frame, position: tuple[int, int]) -> bool:
        """True if every run that comes to a position has made the change."""
        if change.site.scope is not frame.scope or change.is_within or change.kind == "pass":
            return False
        return _end(change) <= position and all(
            position[0] in guard.lines or holds(self._resolver, guard, frame)
            for guard in change.site.guards
        )

    def to_attribute(
        self, values: Values, owner: Value, changes: list[Change], variable: Variable
    ) -> Values:
        """Applies changes such as `self.tools.append(f)`, unless they are to another instance."""
        made: list[Made] = []
        for change in changes:
            for frame in self._frames(change):
                if self._may_be(owner, owner_in(change.target), frame):
                    made += self._followed(change, frame, set())
        return Edits(self._resolver, made, sure=()).applied(values, variable)

    def stores_to(self, variable: Variable) -> list[Binding]:
        """Returns each `module.name = value` for a module's variable, but those of tests."""
        stores = self._resolver.modules.index.stores.get(variable.name, ())
        return [
            binding
            for owner, binding in stores
            if not binding.site.scope.source.is_test
            and self._home(ast.Attribute(owner, variable.name), binding.site.scope) == variable
        ]

    def _made(self, changes: Iterable[Change], frame: Frame, seen: set[Variable]) -> Iterator[Made]:
        """Yields each change with each frame in which it is made. `seen` ends a cycle of names."""
        callers = self._resolver.callers
        for change in changes:
            site = change.site
            if site.scope is frame.scope:
                frames = callers.turns(site, frame) if change.value else [frame]
            else:
                frames = self._frames(change)
            for run in frames:
                yield from self._followed(change, run, seen)

    def _frames(self, change: Change) -> list[Frame]:
        """Returns the frames of a change in another scope, one for each call that makes it."""
        resolver, site = self._resolver, change.site
        merged = [resolver.any_run(site.scope)]
        if change.kind in ("pass", "alias"):
            return merged
        return resolver.answers.further(2, lambda: list(resolver.callers.frames(site, 1)), merged)

    def _followed(self, change: Change, frame: Frame, seen: set[Variable]) -> Iterator[Made]:
        """Yields a change, or those that are made under the name which it hands the object to."""
        match change:
            case Change("alias", value=ast.Name(id=name), key=ast.Constant()):
                # `properties = schema["properties"]`, which is then edited.
                under = self._under(Variable(frame.scope, name), frame, seen)
                if any(edit.kind in ("add", "extend", "drop") for edit, _ in under):
                    yield change._replace(kind="add", value=None), frame
            case Change("alias", value=ast.Name(id=name)):  # `same = tools`
                yield from self._under(Variable(frame.scope, name), frame, seen)
            case Change("pass", site=site) if isinstance(site.node, ast.Call):  # `fill(tools)`
                yield from self._passed(change, site.node, frame, seen)
            case _:
                yield change, frame

    def _passed(
        self, change: Change, call: ast.Call, frame: Frame, seen: set[Variable]
    ) -> Iterator[Made]:
        """Yields what a callee does to the object that it is passed."""
        calls, argument = self._resolver.calls, Written(change.target, frame)
        answers = self._resolver.answers
        nearby = partial(answers.within, 1, partial(calls.targets, call, frame))
        targets: list[Target] = answers.further(1, nearby, [])
        for callee, arguments in targets:
            match callee, call.args:
                case Function(scope), _ if scope.source.is_project:
                    inside = calls.enter(callee, arguments)
                    for name, term in (inside.arguments or {}).items():
                        if term == argument:
                            yield from self._under(Variable(scope, name), inside, seen)
                case External("functools.update_wrapper"), [change.target, wrapped, *_]:
                    yield change._replace(value=wrapped), frame
                case External("builtins.setattr"), [change.target, key, value]:
                    yield change._replace(kind="set", key=key, value=value), frame

    def _under(self, variable: Variable, frame: Frame, seen: set[Variable]) -> Iterator[Made]:
        if variable not in seen and variable.name in variable.scope.bindings:
            yield from self._made(self._of(variable), frame, seen | {variable})

    def _may_be(self, owner: Value, written: ast.expr, frame: Frame) -> bool:
        """False only if the two are instances that different calls made."""
        own = _construction(owner)
        others = [_construction(value) for value in self._resolver.read(written, frame)]
        return own is None or not others or any(other in (own, None) for other in others)

    def _of(self, variable: Variable) -> list[Change]:
        """Returns the changes to a variable, under its own name or as a module's attribute."""
        name = variable.name
        if name not in self._by_name:
            grouped = self._by_name[name] = defaultdict(list)
            for change in self._resolver.modules.index.changes.get(name, ()):
                if isinstance(home := self._home(change.target, change.site.scope), Variable):
                    grouped[home].append(change)
        return self._by_name[name].get(variable, [])

    def _home(self, node: ast.expr, scope: Scope) -> Variable | Module | None:
        """Finds the variable that `name` or `module.name` is, through any imports."""
        modules = self._resolver.modules
        if isinstance(node, ast.Name):
            if owner := scope_binding(node.id, scope):
                return modules.home(Variable(owner, node.id))
            return modules.global_of(scope.module, node.id)
        outer = self._home(node.value, scope) if isinstance(node, ast.Attribute) else None
        return modules.member(outer, last_name(node)) if isinstance(outer, Module) else None


def _is_from_last_turn(change: Change, bound: tuple[int, int], read: tuple[int, int]) -> bool:
    """True for a change further down a loop, if the variable is bound outside of that loop."""
    return any(
        isinstance(guard.clause, ast.For | ast.AsyncFor | ast.While)
        and read[0] in guard.lines
        and bound[0] < guard.clause.lineno
        for guard in change.site.guards
    )


def _can_change(value: Value, variable: Variable) -> bool:
    # In `schema = Order.model_json_schema()`, the class stands for its schema, which is a dict.
    is_schema = isinstance(value, Class) and value.scope.name != variable.name
    return isinstance(value, Collection) or is_function(value) or is_text(value) or is_schema


def _are_mutable(values: Values) -> bool:
    return any(isinstance(value, Collection | Class) or is_function(value) for value in values)


def _construction(value: Value) -> ast.AST | None:
    return value.arguments.call.node if isinstance(value, Instance) and value.arguments else None


def _start(change: Change) -> tuple[int, int]:
    return change.target.lineno, change.target.col_offset


def _end(change: Change) -> tuple[int, int]:
    node = change.site.node
    return getattr(node, "end_lineno", END), getattr(node, "end_col_offset", 0)

"""What a variable holds at one point: the bindings that reach it, and a parameter's arguments.

    handler = search
    if is_admin():
        handler = refund
    server.tool(handler)

Both bindings reach the last line. Without the `if`, only the second would.
"""

import ast
import builtins
import typing
from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import (
    END,
    LOOPS,
    Binding,
    Guard,
    Scope,
    Variable,
    decorators_of,
    last_name,
)
from toolveil._check.resolve import containers
from toolveil._check.resolve.annotations import instances_of
from toolveil._check.resolve.conditions import holds
from toolveil._check.resolve.values import (
    Alias,
    Class,
    Collection,
    External,
    Frame,
    Instance,
    OneOf,
    Spread,
    Term,
    Unresolved,
    Value,
    Values,
    Written,
    distinct,
    is_function,
    is_own_class,
)
from toolveil._static.entries import framework_of

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

Position = tuple[int, int]
_HOPS_TO_CALLERS = 2
"""Finding every caller costs more than following one call."""
_TRIED = (ast.Try, ast.With)
_REPEATED = (ast.For, ast.AsyncFor, ast.While)


class Variables:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver

    def named(self, node: ast.Name, frame: Frame) -> Values:
        """Looks a name up as Python does, from the innermost scope outwards."""
        name, position, current = node.id, (node.lineno, node.col_offset), frame
        while True:
            scope = current.scope
            is_here = name in scope.bindings
            if is_here and scope.is_class:  # a class's names are not seen from its methods
                is_here = current is frame and _is_bound(scope, name, position)
            if is_here:
                return self.held(Variable(scope, name), current, position)
            if current.parent is None:
                return self._unbound(node, scope) or (Unresolved(node, frame.scope),)
            if scope.is_function:  # it runs at some later time
                position = (END, 0)
            current = current.parent

    def held(self, variable: Variable, frame: Frame, position: Position) -> Values:
        """Returns what a variable may hold at a position in its own scope."""
        resolver, (scope, name) = self._resolver, variable
        if not scope.is_function and (known := resolver.names.known(scope, name)):
            return (known,)
        bindings = self._reaching(variable, frame, position)
        if frame.outside_loops and not any(_is_in_loop(binding, frame) for binding in bindings):
            frame = frame.outside_loops  # so that each turn of the loop shares the answer
        values = _without_fallbacks(
            {binding: self.bound(binding, variable, frame) for binding in bindings}
        )
        if scope.parent is None and scope.source.is_project:
            values += self._put_in_its_place(variable, bindings)
        first = min((binding.after for binding in bindings), default=(0, 0))
        return resolver.changes.to_variable(values, variable, frame, first, position)

    def _put_in_its_place(self, variable: Variable, bindings: list[Binding]) -> Values:
        """Returns what `module.name = other`, or a later `import *`, may replace a global with."""
        resolver, (module, name) = self._resolver, variable
        found: list[Value] = []
        for binding in resolver.changes.stores_to(variable):
            stored = self.bound(binding, variable, resolver.any_run(binding.site.scope))
            found += (v for v in stored if is_function(v) or isinstance(v, Collection))
        last_line = bindings[-1].after[0]
        for star in module.star_imports:
            if star.lineno > last_line:
                imported = resolver.modules.imported(module.source, star.module or "", star.level)
                other = resolver.modules.member(imported, name, frozenset([variable]))
                if isinstance(other, Variable):
                    found += resolver.names.values(other)
        return tuple(found)

    def bound(self, binding: Binding, variable: Variable, frame: Frame) -> Values:
        """Returns what one binding gives. An annotation stands in for what cannot be told."""
        resolver = self._resolver
        if binding.site.scope is not frame.scope:  # under `global`, or `self.name = ...`
            frame = resolver.any_run(binding.site.scope)

        def read() -> Values:
            values = self._assigned(binding, variable, frame)
            if values or resolver.answers.may_still_grow():
                return values
            return (Unresolved(ast.Name(variable.name), frame.scope),)

        def answer() -> Values:
            annotation = binding.annotation
            if annotation and binding.value and last_name(annotation) == "TypeAlias":
                return (Alias(binding.value, frame),)
            if not binding.is_parameter:
                return self.refined(read, annotation, frame)
            # What all callers pass is seldom worth finding, if the annotation gives its class.
            return self.refined(read, annotation, frame.parent or frame, frame.arguments is None)

        return resolver.remembered((binding.site.node, variable, frame), answer, ())

    def refined(
        self,
        read: Callable[[], Values],
        annotation: ast.expr | None,
        frame: Frame,
        is_class_enough: bool = False,
    ) -> Values:
        """Reads values, and puts what their annotation says in place of any that is unresolved."""
        declared = instances_of(self._resolver, annotation, frame) if annotation else ()
        # `server: FastMCP` says all that matters.
        if declared and all(
            _is_frameworks(value) or (is_class_enough and _is_plain(value)) for value in declared
        ):
            return declared
        values = read()
        known = [value for value in values if not _is_vague(value)]
        return distinct([*known, *declared]) if declared and len(known) < len(values) else values

    def _reaching(self, variable: Variable, frame: Frame, position: Position) -> list[Binding]:
        """Returns the bindings that may be the latest at a position."""
        every = variable.scope.bindings[variable.name]
        if len(every) == 1:
            return every
        # One under `global` or `nonlocal` may have run at any time.
        found = [binding for binding in every if binding.site.scope is not variable.scope]
        branches: set[tuple[Guard, ...]] = set()
        for binding in reversed(every):
            if binding.site.scope is not variable.scope or binding.after > position:
                continue
            # A guard that the position is under too has been passed already.
            guards = [guard for guard in binding.site.guards if position[0] not in guard.lines]
            outcomes = [holds(self._resolver, guard, frame) for guard in guards]
            if False in outcomes:
                continue
            found.append(binding)
            undecided = [
                guard for guard, is_sure in zip(guards, outcomes, strict=True) if not is_sure
            ]
            if _covers_every_way(branches, undecided):
                break
        return [*found[::-1], *_from_last_turn(every, found, position)] or every

    def _assigned(self, binding: Binding, variable: Variable, frame: Frame) -> Values:
        resolver, node, value = self._resolver, binding.site.node, binding.value
        if isinstance(node, ast.alias):
            return resolver.names.values(resolver.modules.target_of(binding, frozenset([variable])))
        if isinstance(node, ast.arg):
            return self._parameter(node.arg, frame)
        if not isinstance(value, ast.expr):  # a `type` statement, or only an annotation
            return (Alias(value, frame),) if value else ()
        term: Term = Written(value, frame)
        if isinstance(node, LOOPS):
            term = frame.items.get(node) or Spread(term)
        for index in binding.indices:  # name, (function, _) = row
            term = containers.at_index(resolver, term, index, Unresolved(value, frame.scope))
        return resolver.values(term)

    def _parameter(self, name: str, frame: Frame) -> Values:
        resolver, scope = self._resolver, frame.scope
        if frame.arguments is not None:
            # Back in the caller, the hop that led here is free again.
            term = frame.arguments.get(name, OneOf(()))
            return resolver.answers.further(-1, lambda: resolver.values(term), ())
        if receivers := self.receivers(name, frame):
            return receivers
        unresolved = Unresolved(ast.Name(name), scope)

        def of_every_call() -> Values:
            calls = [run.arguments or {} for run in resolver.callers.calls_of(scope, depth=1)]
            return resolver.values(OneOf(tuple(given.get(name, unresolved) for given in calls)))

        return resolver.answers.further(_HOPS_TO_CALLERS, of_every_call, ())

    def receivers(self, name: str, frame: Frame) -> Values:
        """Returns what a method's first parameter holds: an instance of its class or a subclass."""
        scope, around = frame.scope, frame.parent
        if not (around and around.scope.is_class and around.parent):
            return ()
        decorators = [last_name(decorator) for decorator in decorators_of(scope.node)]
        if name != next(iter(scope.bindings)) or "staticmethod" in decorators:
            return ()
        classes = self._resolver.hierarchy.family(Class(around.scope, around.parent))
        is_class = "classmethod" in decorators or scope.name == "__init_subclass__"
        return classes if is_class else tuple(map(Instance, classes))

    def _unbound(self, node: ast.Name, module: Scope) -> Values:
        names, name = self._resolver.names, node.id
        if found := self._resolver.modules.global_of(module, name):
            return names.values(found)
        if hasattr(builtins, name):
            return (External(f"builtins.{name}"),)
        # What a star import of an unread library gives is known only for a few names.
        for statement in module.star_imports:
            fullname = f"{statement.module}.{name}"
            value = names.external(fullname)
            is_from_typing = statement.module == "typing" and name in typing.__all__
            if is_from_typing or value != External(fullname):
                return (value,)
        return ()


def _is_bound(cls: Scope, name: str, position: Position) -> bool:
    """True if a class's own name is meant. In `date: date = None`, the annotation's is not."""
    return any(binding.value and binding.after <= position for binding in cls.bindings[name])


def _is_in_loop(binding: Binding, frame: Frame) -> bool:
    return any(guard.clause in frame.items for guard in binding.site.guards)


def _from_last_turn(
    every: list[Binding], reaching: list[Binding], position: Position
) -> list[Binding]:
    """Returns the later bindings in a loop, unless each turn binds the name before reading it."""

    def loops_around(binding: Binding) -> set[Guard]:
        guards = binding.site.guards
        return {g for g in guards if isinstance(g.clause, _REPEATED) and position[0] in g.lines}

    renewing = loops_around(reaching[-1]) if reaching else set()
    return [later for later in every if later.after > position and loops_around(later) - renewing]


def _covers_every_way(branches: set[tuple[Guard, ...]], guards: Iterable[Guard]) -> bool:
    """Adds a binding's guards to those seen. True once some binding is sure to have run."""
    path = tuple(guard._replace(lines=range(0)) for guard in guards)
    # An `if` and its `else` together are as sure as the block around them.
    while path and (*path[:-1], path[-1]._replace(outcome=not path[-1].outcome)) in branches:
        path = path[:-1]
    branches.add(path)
    return not path


def _without_fallbacks(values: dict[Binding, Values]) -> Values:
    """Of `try: import a` and `except ImportError: ...`, keeps the import that would work."""
    if len(values) == 1:
        return next(iter(values.values()))
    imports = [binding for binding in values if binding.is_import]
    if imports and (_is_under(values, ast.ExceptHandler) or _is_under(imports, _TRIED)):
        for binding in imports:
            if values[binding] and not isinstance(values[binding][0], External):
                return values[binding]
        return values[imports[0]]
    return distinct(chain(*values.values()))


def _is_under(bindings: Iterable[Binding], clause: type | tuple[type, ...]) -> bool:
    return any(
        isinstance(guard.clause, clause) for binding in bindings for guard in binding.site.guards
    )


def _is_frameworks(value: Value) -> bool:
    """True for a framework's server or agent, whose class tells all that matters of it."""
    if not isinstance(value, Instance) or is_own_class(value.cls):
        return False
    return _is_plain(value) and framework_of(value.cls.fullname) is not None


def _is_plain(value: Value) -> bool:
    """True for an instance, unless it is a tool or a toolset, which is more than its class."""
    if not isinstance(value, Instance):
        return False
    return not value.cls.fullname.startswith("toolveil.") and not value.cls.fullname.endswith(
        "Tool"
    )


def _is_vague(value: Value) -> bool:
    """True for what is unresolved, and for the result of a call into an unread library."""
    if isinstance(value, Instance) and isinstance(value.cls, External) and value.arguments:
        name = value.cls.fullname
        return framework_of(name) is None and not name.endswith("Tool")
    return isinstance(value, Unresolved)

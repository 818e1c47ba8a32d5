"""What an instance of one of the project's classes has been given.

    class Shop:
        def __init__(self, tools):
            self.tools = tools

    shop = Shop([search])
    shop.tools.append(refund)

`shop.tools` holds the constructor's argument, with what has been added to it.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

from toolveil._check.project.scopes import Scope, Site, Variable, decorators_of, last_name
from toolveil._check.resolve.annotations import instances_of
from toolveil._check.resolve.values import (
    Class,
    Collection,
    Frame,
    Function,
    Instance,
    Unresolved,
    Value,
    Values,
    class_of,
    distinct,
    is_own_class,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.calls import Target
    from toolveil._check.resolve.resolver import Resolver

_Write = TypeVar("_Write")
"""A binding or a change, made to an attribute."""


class Instances:
    """In each method, `classes` are those of the receiver's MRO whose source has been read."""

    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver

    def attribute(
        self, receiver: Value, classes: list[Class], name: str, declared: Values
    ) -> Values:
        """Adds what is assigned to an attribute, or appended to it, to what the class declares."""
        assigned = [*self.stored(receiver, classes, name), *self._field(receiver, classes, name)]
        if assigned:  # so a bare annotation in the class's body is no doubt
            declared = tuple(value for value in declared if not isinstance(value, Unresolved))
        values = distinct([*assigned, *declared])
        if not any(isinstance(value, Collection) for value in values):
            return values
        written = (
            (change.target.value, change.site, change)
            for change in self._resolver.modules.index.changes.get(name, ())
            if isinstance(change.target, ast.Attribute)
        )
        changes = self._on_classes(("changes", name), written, classes)
        variable = Variable(classes[0].scope, name)
        return self._resolver.changes.to_attribute(values, receiver, changes, variable)

    def stored(self, receiver: Value, classes: list[Class], name: str) -> Iterator[Value]:
        """Yields what `self.name = ...`, or the like from outside the class, assigns."""
        resolver = self._resolver
        if not classes or not is_own_class(classes[0]):
            return
        stores = resolver.modules.index.stores.get(name, ())
        written = ((owner, binding.site, binding) for owner, binding in stores)
        for binding in self._on_classes(("stores", name), written, classes):
            scope = binding.site.scope
            for frame in self._constructing(receiver, scope) or [resolver.any_run(scope)]:
                yield from resolver.variables.bound(binding, Variable(scope, name), frame)

    def _constructing(self, receiver: Value, init: Scope) -> list[Frame]:
        """Returns the frames in which an `__init__` runs for this very instance, if they are known.

        It may be a base class's, which is given its arguments by `super().__init__("name")`.
        """
        if not isinstance(receiver, Instance) or init.name != "__init__":
            return []
        frames = self._first_initializers(receiver)
        for _ in self._resolver.hierarchy.mro(receiver.cls):
            if not frames or any(frame.scope is init for frame in frames):
                break
            frames = [inner for frame in frames for inner in self._of_base_class(frame)]
        return [frame for frame in frames if frame.scope is init]

    def _first_initializers(self, instance: Instance) -> list[Frame]:
        resolver = self._resolver
        if instance.arguments:
            return [*self._entered(resolver.calls.initializers(instance))]
        # Only an annotation tells of the instance, so any run of its class's `__init__` made it.
        for cls in resolver.hierarchy.read_mro(instance.cls):
            for method in cls.scope.children.values():
                if method.name == "__init__":
                    return [resolver.any_run(method)]
        return []

    def _of_base_class(self, init: Frame) -> Iterator[Frame]:
        """Yields the frames that `super().__init__(...)` enters."""
        definition = init.scope.node
        if not init.scope.source.is_project or isinstance(definition, ast.Lambda):
            return
        for statement in ast.iter_child_nodes(definition):
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(attr="__init__")) as call):
                    yield from self._entered(self._resolver.calls.targets(call, init))

    def _entered(self, targets: Iterable["Target"]) -> Iterator[Frame]:
        for callee, arguments in targets:
            if isinstance(callee, Function):
                yield self._resolver.calls.enter(callee, arguments)

    def _field(self, receiver: Value, classes: list[Class], name: str) -> Values:
        """Returns what a dataclass, a NamedTuple or a model was constructed with."""
        if not isinstance(receiver, Instance):
            return ()
        fields = _generated_parameters(classes)
        if name not in fields or self._is_class_attribute(receiver, classes, name):
            return ()
        if receiver.arguments is None:
            definer = next(cls for cls in classes if name in cls.scope.bindings)
            annotation = definer.scope.bindings[name][0].annotation
            frame = self._resolver.any_run(definer.scope, definer.closure)
            declared = instances_of(self._resolver, annotation, frame)
            return declared or (Unresolved(ast.Name(name), definer.scope),)
        by_position = dict(zip(fields, receiver.arguments.positional, strict=False))
        given = by_position | {**receiver.arguments.keywords}
        return self._resolver.values(given[name]) if name in given else ()

    def _is_class_attribute(self, instance: Instance, classes: list[Class], name: str) -> bool:
        """True if the name has a value in a plain class, for which nothing makes a constructor."""
        for base in self._resolver.hierarchy.mro(instance.cls):
            if not isinstance(base, Class):
                return False
        if any(decorators_of(cls.scope.node) or not is_own_class(cls) for cls in classes):
            return False
        return any(binding.value for cls in classes for binding in cls.scope.bindings.get(name, ()))

    def _on_classes(
        self,
        question: tuple[str, str],
        written: Iterable[tuple[ast.expr, Site, _Write]],
        classes: list[Class],
    ) -> list[_Write]:
        """Picks the stores or changes of `owner.name` whose owner may be of these classes."""
        resolver = self._resolver

        def by_class() -> dict[Scope, list[_Write]]:
            grouped = defaultdict(list)
            for owner, site, write in written:
                values = resolver.read(owner, resolver.any_run(site.scope))
                if last_name(owner) == "self":  # it is also every subclass, which the MRO covers
                    values = values[:1]
                for cls in map(class_of, values):
                    if isinstance(cls, Class):
                        grouped[cls.scope].append(write)
            return grouped

        def remembered() -> dict[Scope, list[_Write]]:
            return resolver.remembered(question, by_class, {})

        # An owner that is further to seek than `self`, a constructor or an annotation is missed.
        grouped = resolver.answers.within(0, remembered)
        return [*distinct(write for cls in classes for write in grouped.get(cls.scope, ()))]


def _generated_parameters(classes: list[Class]) -> list[str]:
    """Returns the annotated names, in the order that a generated `__init__` would take them."""
    names: dict[str, None] = {}
    for cls in filter(is_own_class, reversed(classes)):
        if "__init__" in cls.scope.bindings:
            return []
        for name, bindings in cls.scope.bindings.items():
            if any(binding.annotation for binding in bindings):
                names[name] = None
    return [*names]

"""What an attribute holds, and how classes are related.

    class Shop(Service):
        def __init__(self):
            self.server = FastMCP()

    Shop().server.tool(refund)

`server` is found among what the class declares, what its methods store, and its bases.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import (
    END,
    Binding,
    Scope,
    Site,
    Variable,
    decorators_of,
    last_name,
)
from toolveil._check.resolve.annotations import instances_of
from toolveil._check.resolve.names import TOOLSET
from toolveil._check.resolve.values import (
    Alias,
    Altered,
    Class,
    Collection,
    Constant,
    Descriptor,
    EntryPoint,
    External,
    Frame,
    Function,
    Instance,
    MadeTool,
    Method,
    Partial,
    Remover,
    Super,
    Unresolved,
    Value,
    Values,
    Wrapper,
    Wrapping,
    distinct,
    innermost,
    is_function,
)
from toolveil._static.entries import REGISTRARS, TOOL_CLASSES
from toolveil.frameworks.exports import base_of

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_T = TypeVar("_T")
Base = Class | External

UNKNOWN_BASE = External("")
"""Stands in an MRO for a base class that could not be told."""
_GIVING_TEXT = ("join", "format", "strip", "lower", "upper", "replace")
_STRUCTURAL = ("builtins.object", "typing.Generic")


class Attributes:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._orders: dict[Scope, Sequence[Base]] = {}
        self._subclasses: dict[Scope, list[Class]] | None = None

    def of(self, owner: Value, name: str, unresolved: Unresolved) -> Values:
        """Returns what `owner.name` holds, or else `unresolved`."""
        resolver = self._resolver
        match owner:
            case Module():
                return resolver.names.values(resolver.modules.member(owner, name))
            case External(fullname, libraries) if name != "__init__":
                return (resolver.names.external(f"{fullname}.{name}", libraries),)
            case Instance(External(fullname)) if fullname == TOOLSET and name not in (
                "tool",
                "__init__",
            ):
                return (Method(Constant(name), owner),)
            case Class() if (
                name in ("model_json_schema", "schema") and name not in owner.scope.bindings
            ):
                return (Method(Constant(name), owner),)
            case Instance() | Class() | External() | Super():
                found: Values = resolver.remembered(
                    (owner, name), lambda: self._member(owner, name), ()
                )
                return found or (unresolved,)
            case Alias(ast.Subscript(value=generic), frame):
                generics = resolver.read(generic, frame)
                return distinct(
                    value for cls in generics for value in self.of(cls, name, unresolved)
                )
            case Collection() | MadeTool():
                return (Method(Constant(name), owner),)  # `calls` knows these methods by name
            case Altered(attribute=attribute, value=value) if attribute == name:
                return resolver.values(value)
            case Function(scope) if name == "__name__":
                return (Constant(scope.name),)
            case Wrapper(function=inner) if name == "__wrapped__":
                return (inner,)
            case Constant(None):
                return ()
            case Constant(str()) if name in _GIVING_TEXT:
                return (External("builtins.str"),)
        if isinstance(owner, Wrapping):
            return self.of(owner.function, name, unresolved)
        return (unresolved,)

    def mro(self, cls: Base) -> Sequence[Base]:
        """Returns a class and its bases, each after all that derive from it."""
        if isinstance(cls, External):
            base = base_of(cls.fullname)
            return [cls, External(base)] if base else [cls]
        if cls.scope not in self._orders:
            self._orders[cls.scope] = [cls, UNKNOWN_BASE]  # for a class that is its own base
            bases = self._resolver.answers.on_its_own(lambda: [*self.bases(cls)])
            inherited = [each for base in bases for each in self.mro(base)]
            self._orders[cls.scope] = [cls, *distinct(reversed(inherited))[::-1]]
        return self._orders[cls.scope]

    def bases(self, cls: Class, is_read: bool = True) -> Iterator[Base]:
        """Yields a class's direct bases. With `is_read`, any library is read to find them."""
        resolver = self._resolver
        for node in cls.scope.bases:
            values = resolver.read(
                node.value if isinstance(node, ast.Subscript) else node, cls.closure
            )
            while values and isinstance(alias := values[0], Alias):
                inner = alias.node.value if isinstance(alias.node, ast.Subscript) else alias.node
                values = () if isinstance(inner, ast.BinOp) else resolver.read(inner, alias.frame)
                values = tuple(value for value in values if value != alias)
            if sum(isinstance(value, Base) for value in values) > 1:
                yield UNKNOWN_BASE  # which one it is depends on a condition, or on a caller
            if is_read and values and isinstance(values[0], External):
                values = resolver.names.read(values[0])
            base = next((value for value in values if isinstance(value, Base)), UNKNOWN_BASE)
            if base.fullname not in _STRUCTURAL:
                yield base

    def family(self, cls: Class) -> tuple[Class, ...]:
        """Returns a class and its subclasses in the project."""
        if self._subclasses is None:
            self._subclasses = {}  # until all are known, so that their order does not matter
            self._subclasses = self._resolver.answers.on_its_own(self._find_subclasses)
        found = [cls]
        for item in found:
            found += [sub for sub in self._subclasses.get(item.scope, ()) if sub not in found]
        return tuple(found)

    def _find_subclasses(self) -> dict[Scope, list[Class]]:
        subclasses = defaultdict(list)
        for cls in self.project_classes():
            for base in self.bases(cls, is_read=False):
                if isinstance(base, Class):
                    subclasses[base.scope].append(cls)
        self._resolver.answers.forget()  # they were given as if no class had a subclass
        return subclasses

    def project_classes(self) -> list[Class]:
        resolver = self._resolver
        scopes = resolver.modules.index.classes
        return [Class(scope, resolver.any_run(scope.parent)) for scope in scopes if scope.parent]

    def in_class(self, cls: Class, name: str) -> Values:
        """Returns what a class's own body gives a name, before any binding to an instance."""
        frame = self._resolver.any_run(cls.scope, cls.closure)
        return self._resolver.variables.held(Variable(cls.scope, name), frame, (END, 0))

    def _member(self, owner: Instance | Base | Super, name: str) -> Values:
        receiver = owner.instance if isinstance(owner, Super) else owner
        cls = receiver.cls if isinstance(receiver, Instance) else receiver
        order = self.mro(cls) if isinstance(cls, Base) else []
        if isinstance(owner, Super):
            scopes = [getattr(base, "scope", None) for base in order]
            if owner.cls.scope not in scopes:
                order, scopes = self.mro(owner.cls), [owner.cls.scope]
            order = order[scopes.index(owner.cls.scope) + 1 :]
        if entry_point := self._entry_point(order, name, receiver):
            return (entry_point,)
        classes = [base for base in order if isinstance(base, Class)]
        declared = self._declared(receiver, classes, name)
        is_method = bool(declared) and all(
            isinstance(innermost(item), Function) for item in declared
        )
        if not classes:
            return declared
        resolver = self._resolver
        if is_method:  # another function may be put in its place
            if name not in resolver.modules.index.stores:
                return declared
            stored = partial(Values, self.stored(receiver, classes, name))
            others = resolver.answers.further(1, stored, Values())
            functions = (
                other.function if isinstance(other, Descriptor) else other for other in others
            )
            return distinct([*declared, *filter(is_function, functions)])
        if not classes[0].scope.source.is_project:  # its defaults say nothing of an instance
            return tuple(item for item in declared if not isinstance(item, Constant | Collection))
        unresolved = Unresolved(ast.Name(name), classes[0].scope)
        return resolver.answers.further(
            1,
            lambda: self._state(receiver, classes, name, declared),
            declared or (unresolved,),
        )

    def _declared(self, receiver: Value, classes: list[Class], name: str) -> Values:
        definer = next((cls for cls in classes if name in cls.scope.bindings), None)
        values = self.in_class(definer, name) if definer else ()
        return distinct(bound for value in values for bound in self._bound(value, receiver))

    def _state(self, receiver: Value, classes: list[Class], name: str, declared: Values) -> Values:
        """Adds what is assigned to an attribute, or appended to it, to what the class declares."""
        assigned = [*self.stored(receiver, classes, name), *self._field(receiver, classes, name)]
        values = distinct(
            [
                *assigned,
                *(item for item in declared if not (assigned and isinstance(item, Unresolved))),
            ]
        )
        if not any(isinstance(value, Collection) for value in values):
            return values
        changes = self._resolver.modules.index.changes.get(name, ())
        written = (
            (getattr(change.target, "value", None), change.site, change) for change in changes
        )
        made = self._on_classes("changes", name, written, classes)
        return self._resolver.changes.to_attribute(
            values, receiver, made, Variable(classes[0].scope, name)
        )

    def _entry_point(self, order: Sequence[Base], name: str, receiver: Value) -> Value | None:
        """Finds the entry that a method is. A project's own override is followed instead."""
        names, is_inherited = self._resolver.names, False
        for base in order:
            found: Value | None
            if name == "__init__":
                registrar = None if base.fullname in TOOL_CLASSES else REGISTRARS.get(base.fullname)
                # A library's ready-made tool may derive from a class that takes a schema.
                is_meant = registrar and (registrar.entry.kind == "function" or not is_inherited)
                found = EntryPoint(registrar) if registrar and is_meant else None
            elif isinstance(base, Class):
                found = names.known(base.scope, name)
            else:
                found = names.external(f"{base.fullname}.{name}")
            if isinstance(found, EntryPoint | Remover):
                return replace(found, owner=receiver) if isinstance(found, EntryPoint) else found
            is_own = isinstance(base, Class) and base.scope.source.is_project
            if isinstance(base, Class) and is_own and name in base.scope.bindings:
                break
            is_inherited = is_inherited or not is_own
        return None

    def _bound(self, value: Value, receiver: Value) -> Values:
        """Does what Python does to a function that is reached through a class or an instance."""
        is_instance = isinstance(receiver, Instance)
        cls = receiver.cls if isinstance(receiver, Instance) else receiver
        match value:
            case Descriptor("staticmethod", function):
                return (function,)
            case Descriptor("classmethod", function):
                return (Method(function, cls),)
            case Descriptor("property", Function() as function) if is_instance:
                return self._resolver.calls.result_of_property(function, receiver)
            case Function(scope, closure) if _is_property(scope):  # a library's
                return instances_of(self._resolver, scope.returns, closure)
            case MadeTool(function=function) if is_instance and is_function(function):
                return (replace(value, function=Method(function, receiver)),)
        is_bound = is_instance and isinstance(innermost(value), Function)
        return (
            Method(value, receiver)
            if is_bound and not isinstance(value, Partial | Method)
            else value,
        )

    def stored(self, receiver: Value, classes: list[Class], name: str) -> Iterator[Value]:
        """Yields what `self.name = ...`, or the like from outside the class, assigns."""
        resolver = self._resolver
        stores = resolver.modules.index.stores.get(name, ())
        written = ((owner, binding.site, binding) for owner, binding in stores)
        is_own = bool(classes) and classes[0].scope.source.is_project
        for binding in self._on_classes("stores", name, written, classes) if is_own else ():
            scope = binding.site.scope
            frames = self._constructing(receiver, scope) or [resolver.any_run(scope)]
            for frame in frames:
                yield from resolver.variables.bound(binding, Variable(scope, name), frame)

    def _constructing(self, receiver: Value, init: Scope) -> list[Frame]:
        """Returns the frames in which an `__init__` runs for this very instance, if they are known.

        It may be a base class's, which is given its arguments by `super().__init__("name")`.
        """
        resolver = self._resolver
        if not isinstance(receiver, Instance) or init.name != "__init__":
            return []
        if receiver.arguments:
            targets = resolver.calls.initializers(receiver)
            frames = [
                resolver.calls.enter(callee, given)
                for callee, given in targets
                if isinstance(callee, Function)
            ]
        else:
            classes = (base.scope for base in self.mro(receiver.cls) if isinstance(base, Class))
            inits = (
                method
                for cls in classes
                for method in cls.children.values()
                if method.name == "__init__"
            )
            frames = [resolver.any_run(first) for first in islice(inits, 1)]
        for _ in self.mro(receiver.cls):
            if not frames or any(frame.scope is init for frame in frames):
                break
            frames = [inner for frame in frames for inner in self._of_base_class(frame)]
        return [frame for frame in frames if frame.scope is init]

    def _of_base_class(self, frame: Frame) -> Iterator[Frame]:
        calls = self._resolver.calls
        for statement in getattr(frame.scope.node, "body", ()):
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(attr="__init__")) as call) if (
                    frame.scope.source.is_project
                ):
                    for callee, arguments in calls.targets(call, frame):
                        if isinstance(callee, Function):
                            yield calls.enter(callee, arguments)

    def _field(self, receiver: Value, classes: list[Class], name: str) -> Values:
        """Returns what a dataclass, a NamedTuple or a model was constructed with."""
        if not isinstance(receiver, Instance):
            return ()
        own = [cls.scope for cls in classes if cls.scope.source.is_project]
        fields = distinct(
            key for base in own[::-1] for key, bound in base.bindings.items() if _is_field(bound)
        )
        if name not in fields or any("__init__" in base.bindings for base in own):
            return ()
        is_plain = all(isinstance(base, Class) for base in self.mro(receiver.cls)) and not any(
            decorators_of(cls.scope.node) or not cls.scope.source.is_project for cls in classes
        )
        if is_plain and self._has_value(classes, name):  # nothing makes a constructor for it
            return ()
        if receiver.arguments is None:
            definer = next(cls for cls in classes if name in cls.scope.bindings)
            annotation = definer.scope.bindings[name][0].annotation
            frame = self._resolver.any_run(definer.scope, definer.closure)
            return instances_of(self._resolver, annotation, frame) or (
                Unresolved(ast.Name(name), definer.scope),
            )
        given = {
            **dict(zip(fields, receiver.arguments.positional, strict=False)),
            **receiver.arguments.keywords,
        }
        return self._resolver.values(given[name]) if name in given else ()

    def _has_value(self, classes: list[Class], name: str) -> bool:
        return any(binding.value for cls in classes for binding in cls.scope.bindings.get(name, ()))

    def _on_classes(
        self,
        kind: str,
        name: str,
        written: Iterable[tuple[ast.expr | None, Site, _T]],
        classes: list[Class],
    ) -> list[_T]:
        """Picks the stores or changes of `owner.name` whose owner may be of these classes."""
        resolver = self._resolver

        def by_class() -> dict[Scope, list[_T]]:
            grouped = defaultdict(list)
            for owner, site, each in written:
                values = resolver.read(owner, resolver.any_run(site.scope)) if owner else ()
                # `self` is also every subclass, which the MRO covers.
                for value in values[:1] if owner and last_name(owner) == "self" else values:
                    if isinstance(
                        cls := value.cls if isinstance(value, Instance) else value, Class
                    ):
                        grouped[cls.scope].append(each)
            return grouped

        def nearby() -> dict[Scope, list[_T]]:
            return resolver.remembered((kind, name), by_class, {})

        # An owner that is further to seek than `self`, a constructor or an annotation is missed.
        grouped = resolver.answers.within(0, nearby)
        return list(distinct(each for cls in classes for each in grouped.get(cls.scope, ())))


def _is_field(bindings: list[Binding]) -> bool:
    return any(binding.annotation for binding in bindings)


def _is_property(function: Scope) -> bool:
    decorators = decorators_of(function.node)
    return any(last_name(decorator) in ("property", "cached_property") for decorator in decorators)

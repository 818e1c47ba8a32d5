"""What `owner.name` holds.

    class Shop(Service):
        @staticmethod
        def refund(order): ...

    Shop().server.tool(Shop.refund)

A name is looked up along the MRO, and a function is bound as Python would bind it. What an instance
has been assigned, as `server` has, is left to `instances`.
"""

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import END, Scope, Variable, decorators_of, last_name
from toolveil._check.resolve.annotations import instances_of
from toolveil._check.resolve.hierarchy import Base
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
    class_of,
    distinct,
    innermost,
    is_function,
    is_own_class,
)
from toolveil._static.entries import REGISTRARS, TOOL_CLASSES

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_GIVING_TEXT = ("join", "format", "strip", "lower", "upper", "replace")
_GIVING_A_SCHEMA = ("model_json_schema", "schema")
_ENTRIES_OF_A_TOOLSET = ("tool", "__init__")


class Attributes:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver

    def of(self, owner: Value, name: str, unresolved: Unresolved) -> Values:
        """Returns what `owner.name` holds, or else `unresolved`."""
        resolver = self._resolver
        if _is_known_by_name(owner, name):
            return (Method(Constant(name), owner),)
        match owner:
            case Module():
                return resolver.names.values(resolver.modules.member(owner, name))
            case External(fullname, libraries) if name != "__init__":
                return (resolver.names.external(f"{fullname}.{name}", libraries),)
            case Instance() | Class() | External() | Super():
                found: Values = resolver.remembered(
                    (owner, name), lambda: self._member(owner, name), ()
                )
                return found or (unresolved,)
            case Alias(ast.Subscript(value=generic), frame):  # Toolkit[Deps].register
                values: list[Value] = []
                for cls in resolver.read(generic, frame):
                    values += self.of(cls, name, unresolved)
                return distinct(values)
            case Altered(attribute=attribute, value=value) if attribute == name:
                return resolver.values(value)
            case Function(scope) if name == "__name__":
                return (Constant(scope.name),)
            case Wrapper(function=inner) if name == "__wrapped__":
                return (inner,)
            case Constant(None):  # a variable that is set later
                return ()
            case Constant(str()) if name in _GIVING_TEXT:
                return (External("builtins.str"),)
        if isinstance(owner, Wrapping):
            return self.of(owner.function, name, unresolved)
        return (unresolved,)

    def in_class(self, cls: Class, name: str) -> Values:
        """Returns what a class's own body gives a name, before any binding to an instance."""
        frame = self._resolver.any_run(cls.scope, cls.closure)
        return self._resolver.variables.held(Variable(cls.scope, name), frame, (END, 0))

    def _member(self, owner: Instance | Base | Super, name: str) -> Values:
        receiver = owner.instance if isinstance(owner, Super) else owner
        order = self._search_order(owner, receiver)
        if entry_point := self._entry_point(order, name, receiver):
            return (entry_point,)
        classes = [base for base in order if isinstance(base, Class)]
        if not classes:
            return ()
        declared = self._declared(receiver, classes, name)
        if declared and all(isinstance(innermost(value), Function) for value in declared):
            return distinct([*declared, *self._replacements(receiver, classes, name)])
        if not classes[0].scope.source.is_project:  # its defaults say nothing of an instance
            return tuple(v for v in declared if not isinstance(v, Constant | Collection))
        instances = self._resolver.instances
        return self._resolver.answers.further(
            1,
            lambda: instances.attribute(receiver, classes, name, declared),
            declared or (Unresolved(ast.Name(name), classes[0].scope),),
        )

    def _search_order(self, owner: Value, receiver: Value) -> Sequence[Base]:
        """Returns the receiver's MRO. For `super()`, it begins after the method's own class."""
        hierarchy, cls = self._resolver.hierarchy, class_of(receiver)
        order = hierarchy.mro(cls) if isinstance(cls, Base) else []
        if not isinstance(owner, Super):
            return order
        for index, base in enumerate(order):
            if isinstance(base, Class) and base.scope is owner.cls.scope:
                return order[index + 1 :]
        return hierarchy.mro(owner.cls)[1:]

    def _declared(self, receiver: Value, classes: list[Class], name: str) -> Values:
        definer = next((cls for cls in classes if name in cls.scope.bindings), None)
        bound: list[Value] = []
        for value in self.in_class(definer, name) if definer else ():
            bound += self._bound(value, receiver)
        return distinct(bound)

    def _replacements(self, receiver: Value, classes: list[Class], name: str) -> list[Value]:
        """Returns the functions that are put in a method's place, as by `self.run = other`."""
        resolver = self._resolver
        if name not in resolver.modules.index.stores:
            return []
        stored: Values = resolver.answers.further(
            1, lambda: tuple(resolver.instances.stored(receiver, classes, name)), ()
        )
        functions = (v.function if isinstance(v, Descriptor) else v for v in stored)
        return [*filter(is_function, functions)]

    def _entry_point(self, order: Sequence[Base], name: str, receiver: Value) -> Value | None:
        """Finds the entry that a method is. A project's own override is followed instead."""
        names, is_under_library = self._resolver.names, False
        for base in order:
            found: Value | None
            if name == "__init__":
                found = _constructor_of(base, is_under_library)
            elif isinstance(base, Class):
                found = names.known(base.scope, name)
            else:
                found = names.external(f"{base.fullname}.{name}")
            if isinstance(found, EntryPoint):
                return replace(found, owner=receiver)
            if isinstance(found, Remover):
                return found
            if not is_own_class(base):
                is_under_library = True
            elif name in base.scope.bindings:
                break
        return None

    def _bound(self, value: Value, receiver: Value) -> Values:
        """Does what Python does to a function that is reached through a class or an instance."""
        is_instance = isinstance(receiver, Instance)
        match value:
            case Descriptor("staticmethod", function):
                return (function,)
            case Descriptor("classmethod", function):
                return (Method(function, class_of(receiver)),)
            case Descriptor("property", Function() as function) if is_instance:
                return self._resolver.calls.result_of_property(function, receiver)
            # A library's decorators are not applied, so its property is still a function.
            case Function(scope, closure) if _is_property(scope):
                return instances_of(self._resolver, scope.returns, closure)
            case MadeTool(function=function) if is_instance and is_function(function):
                return (replace(value, function=Method(function, receiver)),)
            case Partial() | Method():
                return (value,)
        is_bound = is_instance and isinstance(innermost(value), Function)
        return (Method(value, receiver) if is_bound else value,)


def _is_known_by_name(owner: Value, name: str) -> bool:
    """True for a method whose result `calls` knows without its source."""
    if isinstance(owner, Instance):
        return owner.cls == External(TOOLSET) and name not in _ENTRIES_OF_A_TOOLSET
    if isinstance(owner, Class):
        return name in _GIVING_A_SCHEMA and name not in owner.scope.bindings
    return isinstance(owner, (Collection, MadeTool))


def _constructor_of(cls: Base, is_under_library: bool) -> EntryPoint | None:
    registrar = REGISTRARS.get(cls.fullname)
    if registrar is None or cls.fullname in TOOL_CLASSES:
        return None
    # A library's ready-made tool may derive from a class that takes a schema.
    if is_under_library and registrar.entry.kind != "function":
        return None
    return EntryPoint(registrar)


def _is_property(function: Scope) -> bool:
    decorators = decorators_of(function.node)
    return any(last_name(decorator) in ("property", "cached_property") for decorator in decorators)

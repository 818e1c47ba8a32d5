"""How classes are related: their bases, their MRO and their subclasses.

    class Service(FastMCP): ...
    class Shop(Service): ...

`Shop().tool` is an entry because of `Shop`'s MRO. In a method of `Service`, `self` may be a `Shop`.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import Scope
from toolveil._check.resolve.values import Alias, Class, External, Frame, Values, distinct
from toolveil.frameworks.exports import base_of

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

Base = Class | External

UNKNOWN_BASE = External("")
"""Stands in an MRO for a base class that could not be told."""
_STRUCTURAL = ("builtins.object", "typing.Generic")


class Hierarchy:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._orders: dict[Scope, Sequence[Base]] = {}
        self._subclasses: dict[Scope, list[Class]] | None = None

    def mro(self, cls: Base) -> Sequence[Base]:
        """Returns a class and its bases, each after all that derive from it."""
        if isinstance(cls, External):
            base = base_of(cls.fullname)
            return [cls, External(base)] if base else [cls]
        if cls.scope not in self._orders:
            self._orders[cls.scope] = [cls, UNKNOWN_BASE]  # for a class that is its own base
            inherited: list[Base] = []
            for direct in self._resolver.answers.on_its_own(lambda: [*self.bases(cls)]):
                inherited += self.mro(direct)
            # A base that several share stays at its last place.
            self._orders[cls.scope] = [cls, *distinct(reversed(inherited))[::-1]]
        return self._orders[cls.scope]

    def read_mro(self, cls: Base) -> list[Class]:
        """Returns the classes of an MRO whose source has been read."""
        return [base for base in self.mro(cls) if isinstance(base, Class)]

    def bases(self, cls: Class, reads_libraries: bool = True) -> Iterator[Base]:
        """Yields a class's direct bases."""
        for node in cls.scope.bases:
            values = self._without_aliases(node, cls.closure)
            if sum(isinstance(value, Base) for value in values) > 1:
                yield UNKNOWN_BASE  # which one it is depends on a condition, or on a caller
            if reads_libraries and values and isinstance(values[0], External):
                values = self._resolver.names.read(values[0])
            base = next((value for value in values if isinstance(value, Base)), UNKNOWN_BASE)
            if base.fullname not in _STRUCTURAL:
                yield base

    def family(self, cls: Class) -> tuple[Class, ...]:
        """Returns a class and its subclasses in the project."""
        if self._subclasses is None:
            self._subclasses = {}  # until all are known, so that their order does not matter
            self._subclasses = self._resolver.answers.on_its_own(self._find_subclasses)
        family = [cls]
        for member in family:  # it grows on the way
            for subclass in self._subclasses.get(member.scope, ()):
                if subclass not in family:
                    family.append(subclass)
        return tuple(family)

    def project_classes(self) -> list[Class]:
        resolver = self._resolver
        scopes = resolver.modules.index.classes
        return [Class(scope, resolver.any_run(scope.parent)) for scope in scopes if scope.parent]

    def owner_of(self, method: Scope) -> Class | None:
        """Returns the class in whose body a function is written."""
        body = method.parent
        if body is None or not body.is_class or body.parent is None:
            return None
        return Class(body, self._resolver.any_run(body.parent))

    def _without_aliases(self, base: ast.AST, frame: Frame) -> Values:
        """Reads a base through any aliases, and without its type arguments.

        Page = Generic[T]
        class Orders(Page[Order]): ...
        """
        values = self._resolver.read(_unsubscripted(base), frame)
        while values and isinstance(alias := values[0], Alias):
            inner = _unsubscripted(alias.node)
            if isinstance(inner, ast.BinOp):  # a union is no base
                return ()
            values = tuple(v for v in self._resolver.read(inner, alias.frame) if v != alias)
        return values

    def _find_subclasses(self) -> dict[Scope, list[Class]]:
        subclasses = defaultdict(list)
        for cls in self.project_classes():
            for base in self.bases(cls, reads_libraries=False):
                if isinstance(base, Class):
                    subclasses[base.scope].append(cls)
        self._resolver.answers.forget()  # they were given as if no class had a subclass
        return subclasses


def _unsubscripted(node: ast.AST) -> ast.AST:
    return node.value if isinstance(node, ast.Subscript) else node

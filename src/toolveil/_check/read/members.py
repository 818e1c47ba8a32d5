"""Reads an annotation's classes and metadata as the facts that the rules ask for."""

import ast
import importlib
import sys
from collections.abc import Collection, Mapping, MutableMapping, MutableSequence, Sequence, Set
from functools import cache, cached_property
from typing import Self

from toolveil._check.project.scopes import last_name
from toolveil._check.resolve import containers, values
from toolveil._check.resolve.annotations import ANY, Annotation, Member, Reading
from toolveil._check.resolve.attributes import Base
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    Constant,
    External,
    Instance,
    Term,
    Value,
)
from toolveil._facts.slots import Marker, metadata_from
from toolveil._live.annotations import LiveMember, Scope
from toolveil.rules.facts import ANYTHING, Metadata
from toolveil.rules.markers import MADE_BY
from toolveil.rules.members import is_container

# These define no more than classes when they are imported, so their own classes can be asked.
_IMPORTABLE = {
    *("builtins", "collections", "collections.abc", "datetime", "decimal", "enum", "fractions"),
    *("ipaddress", "numbers", "os", "pathlib", "re", "types", "typing", "uuid", "zoneinfo"),
}
_ABSTRACT = (Mapping, MutableMapping, Sequence, MutableSequence, Set)
_STANDS_FOR = {
    "builtins.NoneType": "types.NoneType",
    "typing.TypedDict": "builtins.dict",
    "typing.NamedTuple": "builtins.tuple",
}
_KNOWN_PACKAGES = {
    "pydantic",
    "pydantic_core",
    "annotated_types",
    "toolveil",
    *sys.stdlib_module_names,
}


class SourceMember:
    """`rules.facts.UnionMember` for an annotation in source."""

    def __init__(self, resolver: Resolver, member: Member) -> None:
        self._resolver = resolver
        self.cls, self.arguments = member

    @cached_property
    def bases(self) -> Sequence[Base]:
        return self._resolver.attributes.mro(self.cls) if self.cls else ()

    @cached_property
    def mro(self) -> Sequence[str]:
        parts = [_names_of(base, self._resolver.names.known_classes) for base in self.bases]
        # A library's class is known by its name. One of the project's may derive from anything.
        is_own = isinstance(self.cls, Class) and self.cls.scope.source.is_project
        if not parts or not parts[0] or (is_own and not all(parts)):
            return ()
        return [
            *dict.fromkeys(name for part in parts for name in part if name != ANYTHING),
            ANYTHING,
        ]

    def protocol_members(self) -> Collection[str] | None:
        if isinstance(self.cls, External):
            live = standard_class(self.cls.fullname)
            return live.protocol_members() if live else None
        if self.cls and External("typing.Protocol") in self._resolver.attributes.bases(self.cls):
            return {
                name
                for base in self.bases
                if isinstance(base, Class)
                for name in base.scope.bindings
            }
        return None

    def may_be_met_by(self, other: Self) -> bool:
        known: set[str] = set()
        for base in other.bases:
            if isinstance(base, Class):
                known |= {*base.scope.bindings, *map(last_name, ast.walk(base.scope.node))}
            elif live := standard_class(base.fullname):
                known |= {*dir(live.cls)}
            elif not base.fullname.startswith("toolveil.") and not is_container(self):
                return True
        return "__getattr__" in known or known.issuperset(self.protocol_members() or ())

    def items(self) -> Sequence["SourceMember"]:
        return members_of(self._resolver, self.arguments[0]) if self.arguments else []


def members_of(resolver: Resolver, annotation: Annotation) -> list[SourceMember]:
    return [SourceMember(resolver, member) for member in Reading(resolver, annotation).members]


def metadata_of(resolver: Resolver, annotation: Annotation) -> Metadata | None:
    """Returns the classes of an annotation's `Annotated` metadata, or None if one is unknown."""
    reading = Reading(resolver, annotation)
    markers = (
        Marker(classes_of(resolver, term), is_in_union, _is_a_class(resolver, term))
        for term, is_in_union in reading.markers
    )
    return None if reading.is_ambiguous else metadata_from(markers)


def _is_a_class(resolver: Resolver, term: Term) -> bool:
    return all(isinstance(value, Class | External) for value in resolver.values(term))


def classes_of(resolver: Resolver, term: Term) -> list[str] | None:
    """Returns the MRO of a marker, or of its class. For a dict, the keys that are False."""
    held = resolver.values(term)
    found = [_classes_of_value(resolver, value) for value in held]
    return found[0] if found and all(item == found[0] for item in found) else None


def _classes_of_value(resolver: Resolver, value: Value) -> list[str] | None:
    if isinstance(value, values.Collection):
        items = containers.items_of(resolver, value)
        keys = [
            resolver.constant(key)
            for held, key, is_sure in items
            if is_sure and resolver.constant(held) == Constant(False)
        ]
        return [str(key.value) for key in keys if key]
    cls: Value = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, External) and cls.fullname not in MADE_BY:
        cls = resolver.names.read(cls)[0]
        cls = External(cls.scope.fullname) if isinstance(cls, values.Function) else cls
    if isinstance(cls, External) and cls.fullname in MADE_BY:
        return [MADE_BY[cls.fullname]]
    if isinstance(cls, Class | External):
        return [*SourceMember(resolver, Member(cls)).mro] or None
    return [] if isinstance(value, Constant) else None


@cache
def standard_class(fullname: str) -> LiveMember | None:
    module, _, name = _STANDS_FOR.get(fullname, fullname).rpartition(".")
    found = getattr(importlib.import_module(module), name, None) if module in _IMPORTABLE else None
    member = None if found is None else LiveMember(found, Scope({}, {}))
    return member if member and member.cls else None


def _names_of(base: Base, known: Collection[str]) -> Sequence[str]:
    """Returns a base's name, with those of its own bases if it was not read. Empty if unknown."""
    name = base.fullname
    if isinstance(base, Class):
        return [name]
    if base == ANY:
        return [ANYTHING]
    if live := standard_class(name):
        assert live.cls
        # A dict is a Mapping, though that is not among its bases.
        abstract = [
            f"collections.abc.{each.__name__}" for each in _ABSTRACT if issubclass(live.cls, each)
        ]
        if issubclass(live.cls, Collection):
            abstract.append("typing.Collection")
        return [*live.mro, *abstract]
    return [name] if name in known or name.partition(".")[0] in _KNOWN_PACKAGES else []

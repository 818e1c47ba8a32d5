"""Reads a JSON schema that is written in the source, as the fields that it shows."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from toolveil._check.read.members import SourceMember, members_of
from toolveil._check.resolve import containers
from toolveil._check.resolve.annotations import Annotation
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    NONE,
    Alias,
    Class,
    Collection,
    Constant,
    External,
    Instance,
    Item,
    Term,
    Value,
    Written,
    one_of,
)
from toolveil._check.specs import place_of_term
from toolveil._facts.fields import fields_within, schema_of
from toolveil._static.entries import REGISTRARS
from toolveil.frameworks.schemas import SCHEMA_KEYS, SDK_TYPES
from toolveil.rules.facts import Field, Schema


class Keyed(NamedTuple):
    """One member of an object."""

    value: Term
    key: Term | None = None
    """The expression that is its key."""


Keys = Mapping[str, Keyed]

_ENVELOPES = ("json", *SCHEMA_KEYS)
_APPLICATORS = (
    *("items", "prefixItems", "additionalProperties", "unevaluatedProperties"),
    *("anyOf", "any_of", "oneOf", "allOf", "then", "else"),
)
_APPLICATORS_BY_KEY = ("patternProperties", "dependentSchemas")
_MAX_DEPTH = 20
_MAX_SUBSCHEMAS = 1_000


def read_schema(resolver: Resolver, value: Value, envelopes: int = 2) -> Schema | None:
    """Reads a model, a JSON schema, or a dict from names to types. None if it is none of them."""
    if isinstance(value, Class):
        return schema_of(SourceMember(resolver, value))
    reader = _Reader(resolver)
    keys = reader.keys(value)
    if keys is None:
        return None
    is_schema = reader.type_in(keys) is not None or "properties" in keys
    envelope = next((keys[key].value for key in _ENVELOPES if key in keys), None)
    # {"name": "find", "parameters": {...}}, or {"json": {...}}
    if envelope and envelopes and "properties" not in keys and ("name" in keys or len(keys) == 1):
        inner = resolver.values(envelope)
        return read_schema(resolver, inner[0], envelopes - 1) if len(inner) == 1 else None
    reader.root = keys
    fields = [*(reader.fields(value, (), 0) if is_schema else reader.properties(keys, (), 0))]
    return Schema(fields, reader.is_complete, is_json=True)


def is_providers_dict(fullname: str) -> bool:
    """True for the likes of `openai.types.FunctionDefinition`, unless the table has an entry."""
    return fullname.startswith(SDK_TYPES) and fullname not in REGISTRARS


def keys_of(resolver: Resolver, value: Value) -> Keys | None:
    return _Reader(resolver).keys(value)


class _Reader:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self.root: Keys = {}
        self.is_complete = True
        self._budget = _MAX_SUBSCHEMAS
        self._references: list[str] = []

    def keys(self, value: Value) -> Keys | None:
        """Reads a dict, or an SDK's object that has a schema's keywords, as `types.Schema` does."""
        if (
            isinstance(value, Instance)
            and value.arguments
            and (value.cls.fullname.endswith(".Schema") or is_providers_dict(value.cls.fullname))
        ):
            return {name: Keyed(term) for name, term in value.arguments.keywords.items()}
        if not isinstance(value, Collection) or not value.is_mapping:
            return None
        found: dict[str, list[Item]] = {}
        for item in containers.items_of(self._resolver, value):
            name = self._resolver.constant(item.key)
            self.is_complete &= name is not None
            if name and item.is_sure:  # it replaces those before it
                found[str(name.value)] = [item]
            elif name:
                found.setdefault(str(name.value), []).append(item)
        return {
            name: Keyed(one_of([item.value for item in items]), items[-1].key)
            for name, items in found.items()
        }

    def type_in(self, keys: Keys) -> Constant | None:
        return self._resolver.constant(keys["type"].value) if "type" in keys else None

    def _first_object(self, term: Term) -> Keys:
        return next((self.keys(value) or {} for value in self._resolver.values(term)), {})

    def fields(self, term: Term, path: tuple[str, ...], depth: int) -> Iterator[Field]:
        resolver = self._resolver
        for value in resolver.values(term):
            self._budget -= 1
            if self._budget < 0 or depth > _MAX_DEPTH:  # code that rewrites schemas has no end
                self.is_complete = False
                return
            keys = self.keys(value)
            if isinstance(value, Class):
                schema = schema_of(SourceMember(resolver, value))
                for field in schema.fields if schema else ():
                    yield field._replace(path=path + field.path)
            elif isinstance(value, Collection) and keys is None:  # the list of an `anyOf`
                for item in containers.iterated(resolver, value):
                    yield from self.fields(item, path, depth + 1)
            elif keys is None:
                self.is_complete &= isinstance(value, Constant | External)
            else:
                yield from self._of_object(keys, path, depth + 1)

    def properties(self, keys: Keys, path: tuple[str, ...], depth: int) -> Iterator[Field]:
        for name, (term, key) in keys.items():
            origin = place_of_term(key) if isinstance(key, Written) else None
            yield Field((*path, name), self._members(term), origin=origin)
            if isinstance(term, Written) and self._is_type(term):
                members = members_of(self._resolver, Annotation(term.node, term.frame))
                yield from fields_within(members, (*path, name))
            else:
                yield from self.fields(term, (*path, name), depth)

    def _of_object(self, keys: Keys, path: tuple[str, ...], depth: int) -> Iterator[Field]:
        for value in (
            self._resolver.values(keys["properties"].value) if "properties" in keys else ()
        ):
            properties = self.keys(value)
            self.is_complete &= properties is not None or value == NONE
            yield from self.properties(properties or {}, path, depth)
        for keyword in _APPLICATORS:
            if keyword in keys:
                yield from self.fields(keys[keyword].value, path, depth)
        for keyword in filter(keys.__contains__, _APPLICATORS_BY_KEY):
            for item in containers.items_of(self._resolver, keys[keyword].value):
                yield from self.fields(item.value, path, depth)
        if "$ref" in keys:
            yield from self._referred(keys["$ref"].value, path, depth)

    def _referred(self, term: Term, path: tuple[str, ...], depth: int) -> Iterator[Field]:
        reference = str(self._resolver.literal(term) or "")
        if reference in self._references:
            return
        keys, target = self.root, None
        for step in reference.split("/")[1:]:
            target = keys[step].value if step in keys else None
            keys = self._first_object(target or NONE)
        if target is None or not reference.startswith("#"):
            self.is_complete &= reference == "#"
            return
        self._references.append(reference)
        yield from self.fields(target, path, depth)
        self._references.pop()

    def _is_type(self, term: Term) -> bool:
        """True for the `list[str]` in `{"tags": list[str]}`."""
        return all(
            isinstance(value, Class | External | Alias) for value in self._resolver.values(term)
        )

    def _members(self, term: Term) -> list[SourceMember]:
        """An object that lists no properties is an open mapping."""
        keys = self._first_object(term)
        is_open = self.type_in(keys) == Constant("object") and "properties" not in keys
        return [SourceMember(self._resolver, External("builtins.dict"))] if is_open else []

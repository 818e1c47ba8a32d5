"""Translates a JSON schema into the neutral forms, so that it is walked as a type is."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, product
from math import prod
from typing import Any, NamedTuple

from toolveil._facts.forms import Form, Member, Note, Slot
from toolveil._facts.paths import Arguments
from toolveil._facts.values import ABSENT, ALIAS_CHOICES, FIELD, UNKNOWN, Call
from toolveil._schema.references import DEPENDENT, inline_reference, target_of
from toolveil._schema.walk import Schema
from toolveil.rules.facts import ANYTHING, NONE

_CLASSES = {
    "string": "builtins.str",
    "integer": "builtins.int",
    "number": "builtins.float",
    "boolean": "builtins.bool",
    "null": NONE,
    "array": "builtins.list",
    "object": "builtins.dict",
    "mapping": "builtins.dict",
}
_OF_ITEMS = ("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains")
_OF_VALUES = ("additionalProperties", "unevaluatedProperties")
_MAX_ALTERNATIVES = 200
_MAX_NESTING = 64


class Document(NamedTuple):
    """The whole schema that a part belongs to."""

    original: Schema
    """Where references are looked up."""
    is_edited: bool = False
    """The parts are of a copy, in which a reference is replaced by its target as it is met."""


class Parts(NamedTuple):
    """The schemas that one value must all meet."""

    own: tuple[Schema, ...] = ()
    """Those that apply to no other place, outermost first, and so may be edited."""
    shared: tuple[Schema, ...] = ()

    def every(self) -> tuple[Schema, ...]:
        return self.own + self.shared

    def inner(self, keywords: Sequence[str], key: str | None = None) -> "Parts":
        """Returns the schemas under these keywords, or under one key of theirs."""

        def inside(schemas: tuple[Schema, ...]) -> tuple[Schema, ...]:
            return tuple(inner for schema in schemas for inner in _held(schema, keywords, key))

        return Parts(inside(self.own), inside(self.shared))


class SchemaMember(Member):
    """A schema as a type. With a `kind`, it is one JSON type of it."""

    def __init__(
        self,
        parts: Parts,
        document: Document,
        kind: str | None = None,
        aliases: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """`aliases` has the other keys that each of its own properties is read from."""
        self.parts, self.document, self.kind, self.aliases = parts, document, kind, aliases
        self.mro = (_CLASSES.get(kind or "", ANYTHING),)
        if kind == "number":
            self.mro = ("builtins.float", "builtins.int")

    def form(self) -> Form:
        """Gives each form its `Parts` as its origin."""
        parts, document, kind = self.parts, self.document, self.kind
        # A reference says nothing of its own, so each mention of a definition is the same type.
        telling = (part for part in parts.every() if kind is None or "$ref" not in part)
        identity = (kind, *map(id, telling))
        if kind is None:
            union = [
                SchemaMember(alternative, document, name, self.aliases)
                for alternative in _alternatives(parts, document)
                for name in _kinds_of(alternative)
            ]
            return Form(identity, "root", contents=[union], origin=parts)
        if kind == "object":
            return Form(identity, "typed dict", [*_slots(self)], origin=parts)
        if kind not in ("array", "mapping"):
            return Form(identity, origin=parts)
        inner = parts.inner(_OF_ITEMS if kind == "array" else (*_OF_VALUES, "patternProperties"))
        apart = [
            *(Parts((part,)) for part in inner.own),
            *(Parts((), (part,)) for part in inner.shared),
        ]
        union = [SchemaMember(part, document) for part in apart or [Parts()]]
        return Form(
            identity, "sequence" if kind == "array" else "mapping", (), [union], origin=parts
        )


def arguments_of(
    schema: Schema, original: Schema | None = None, aliases: Mapping[str, Sequence[str]] = {}
) -> Arguments:
    """With an `original`, the schema is a copy of it that a path may open up, to edit it."""
    document = Document(original or schema, is_edited=original is not None)
    return Arguments(SchemaMember(Parts((schema,)), document, None, aliases))


def json_types_of(slot: Slot) -> Iterator[str]:
    """Yields each JSON type that a property may have."""
    for member in slot.members:
        for option in chain(*member.form().contents):
            if isinstance(option, SchemaMember) and option.kind:
                yield option.kind


def _slots(member: SchemaMember) -> Iterator[Slot]:
    every = member.parts.every()
    required = {key for part in every for key in _listed(part.get("required"))}
    for key in {key: None for part in every for key in part.get("properties", ())}:
        parts = member.parts.inner(["properties"], key)
        spellings = Call(ALIAS_CHOICES, positional=[key, *member.aliases.get(key, ())])
        stated = _with_targets(parts, member.document)
        choices = (
            part.get("enum", [part["const"]] if "const" in part else None) for part in stated
        )
        yield Slot(
            key,
            [SchemaMember(parts, member.document)],
            [Note(Call(FIELD, keywords={"validation_alias": spellings}))],
            default=ABSENT if key in required else UNKNOWN,
            origin=next((part["default"] for part in stated if "default" in part), ABSENT),
            choices=next(filter(None, choices), None),
        )


def _with_targets(parts: Parts, document: Document) -> list[Schema]:
    references = (part["$ref"] for part in parts.every() if "$ref" in part)
    targets = (target_of(reference, document.original) for reference in references)
    return [*parts.every(), *(target for target in targets if isinstance(target, dict))]


def _alternatives(parts: Parts, document: Document) -> list[Parts]:
    """Multiplies `anyOf` and `oneOf` out. Past a limit, all the options apply at once."""
    own = [_expanded(part, True, document) for part in parts.own]
    return _combined([*own, *(_expanded(part, False, document) for part in parts.shared)])


def _expanded(schema: Schema, is_own: bool, document: Document, depth: int = 0) -> list[Parts]:
    if is_own and document.is_edited:
        inline_reference(schema, document.original)
    factors = [[Parts((schema,)) if is_own else Parts((), (schema,))]]
    if depth < _MAX_NESTING:
        for keyword in filter(schema.__contains__, ("anyOf", "oneOf")):
            options = (option if isinstance(option, dict) else {} for option in schema[keyword])
            factors.append([p for o in options for p in _expanded(o, is_own, document, depth + 1)])
        target = target_of(schema["$ref"], document.original) if "$ref" in schema else None
        beside = [target, *_held(schema, ("allOf", "then", "else", *DEPENDENT))]
        for part in beside:
            if isinstance(part, dict):
                factors.append(_expanded(part, False, document, depth + 1))
    return _combined(factors)


def _combined(factors: Sequence[Sequence[Parts]]) -> list[Parts]:
    """Returns each way to pick one alternative of every factor."""
    combinations: Iterable[Iterable[Parts]] = product(*factors)
    if prod(map(len, factors)) > _MAX_ALTERNATIVES:
        combinations = [chain(*factors)]
    found = []
    for combination in combinations:
        own: tuple[Schema, ...] = ()
        shared: tuple[Schema, ...] = ()
        for parts in combination:
            own, shared = own + parts.own, shared + parts.shared
        found.append(Parts(own, shared))
    return found


def _kinds_of(parts: Parts) -> list[str]:
    """Returns the JSON types that a value may have. An object with free keys is a "mapping"."""
    every = parts.every()
    keywords = {keyword for part in every for keyword in part}
    kinds = {kind: None for part in every for kind in _listed(part.get("type"))}
    if not kinds:
        implied = {"object": ("properties", *_OF_VALUES), "array": _OF_ITEMS}
        kinds = {kind: None for kind, signs in implied.items() if keywords.intersection(signs)}
    if "object" in kinds and (
        "properties" not in keywords or parts.inner((*_OF_VALUES, "patternProperties")).every()
    ):
        kinds["mapping"] = None
    if "properties" not in keywords:
        kinds.pop("object", None)
    return [*kinds] or ["any"]


def _held(schema: Schema, keywords: Sequence[str], key: str | None = None) -> list[Schema]:
    found: list[Any] = []
    for keyword in filter(schema.__contains__, keywords):
        held = schema[keyword]
        if key is not None:
            found.append(held.get(key))
        elif keyword in ("patternProperties", *DEPENDENT):
            found += held.values()
        else:
            found += held if isinstance(held, list) else [held]
    return [part for part in found if isinstance(part, dict)]


def _listed(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else value if isinstance(value, list) else []

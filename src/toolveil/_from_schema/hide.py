"""Takes properties out of a JSON schema, and says so where it cannot be sure to have done it."""

from collections.abc import Iterator, Sequence
from typing import Any

from toolveil._from_schema.merge import Place, Step
from toolveil._schema import references
from toolveil._schema.references import (
    COMBINING,
    DEFINITIONS,
    DEPENDENT,
    applying,
    is_opaque,
    takes_null,
    target_of,
)
from toolveil._schema.walk import Schema, copied, subschemas
from toolveil.rules import exclude_unknown, exposed
from toolveil.rules.facts import Finding
from toolveil.rules.spelling import suggestion

Path = tuple[str, ...]

_SAMPLES = ("default", "example", "examples")
# What these hold is prose, or is about other values than the object's own keys.
_NAMING_NO_KEY = frozenset(
    (
        *("$comment", "$id", "$ref", "$schema", "description", "format", "title", "type"),
        *("additionalProperties", "items", "patternProperties", "unevaluatedProperties"),
        *DEFINITIONS,
        *COMBINING,
    )
)


class Hider:
    """Works on a copy of the schema. Call `hide` for each name, and then `finish`."""

    def __init__(self, original: Schema) -> None:
        self._original = original
        self.schema: Schema = copied(original)
        self.places: dict[str, Place] = {}
        self.findings: list[Finding] = []
        self.owners: list[tuple[Schema, str]] = []
        """Each object that has lost a property, with the property's name."""
        self._open(self.schema)
        self.schema.setdefault("type", "object")
        self.schema.setdefault("properties", {})
        self.declared = [*self.schema["properties"]]
        self._changed: dict[int, str] = {}

    def hide(self, name: str) -> None:
        path = (name,) if name in self.declared else tuple(name.split("."))
        self.places[name] = Place(tuple(map(Step, path)))
        if is_opaque(self._original):
            self.findings.append(_named_elsewhere(name))
            return
        owner = self.schema
        steps: list[Step] = []
        for depth, key in enumerate(path):
            parts = self._with_the_object(owner)
            owner = parts[-1]
            if finding := self._obstacle(name, owner, key):
                self.findings.append(finding)
                return
            for part in parts:
                self._changed[id(part)] = name
                _cut_from_samples(part, path[depth:])
            inner = owner["properties"][key]
            if steps:
                steps[-1] = steps[-1]._replace(default=_default_among(parts))
            steps.append(Step(key, frozenset(owner["properties"])))
            if depth == len(path) - 1:
                is_sent = key in owner.get("required", ()) or takes_null(inner, self._original)
                self.places[name] = Place(tuple(steps), takes_null=is_sent)
                _remove(owner, key)
                self.owners += [(part, key) for part in parts]
            others = applying(parts[0], self.schema)
            if any(self._constrains(other, owner, path[depth:]) for other in others):
                self.findings.append(_named_elsewhere(name))
                return
            owner = inner if isinstance(inner, dict) else {}

    def _obstacle(self, name: str, owner: Schema, key: str) -> Finding | None:
        """Returns why `key`, a step of the path `name`, cannot be taken from its object."""
        declared = owner.get("properties", ())
        if key not in declared:
            if any(_names(part, key) for part in applying(owner, self.schema)):
                return _named_elsewhere(name)
            return exclude_unknown.finding(name, suggestion(key, declared))
        return None

    def _require_parents(self, owner: Schema, steps: Sequence[Step]) -> bool:
        """Requires each parent that would be invalid with just the hidden value in it."""
        if len(steps) == 1 or steps[0].key not in owner.get("properties", ()):
            return False
        step, holder = steps[0], owner["properties"][steps[0].key]
        inner = self._with_the_object(holder)[-1]
        is_inner_required = self._require_parents(inner, steps[1:])
        made_up = {*(step.default or ()), *([] if is_inner_required else [steps[1].key])}
        if made_up.issuperset(inner.get("required", ())):
            return False
        owner["required"] = [*dict.fromkeys([*owner.get("required", ()), step.key])]
        _forbid_null(holder)
        return True

    def _check_case(self, name: str, steps: Sequence[Step]) -> None:
        """A server written in Go would read a visible `ID` as the hidden `id`."""
        owner = self.schema
        for step in steps:
            declared = self._with_the_object(owner)[-1].get("properties", {})
            for key in declared:
                if key != step.key and key.casefold() == step.key.casefold():
                    text = (
                        'Property "{name}" cannot be hidden, because a server that ignores case '
                        'would take "{key}" for it; hide that too'
                    )
                    self.findings.append(
                        Finding(exposed.CODE, name, text, {"key": key}, stops=True)
                    )
            owner = declared.get(step.key) or {}

    def finish(self) -> None:
        """Drops the definitions that are no longer used, and mends the references that remain."""
        if not self.places:
            return
        for name, place in self.places.items() if not self.findings else ():
            self._require_parents(self.schema, place.steps)
            self._check_case(name, place.steps)
        moved: dict[str, str] = {}
        pending = [self.schema]
        while pending:
            for part in list(subschemas(pending.pop())):
                is_lost = "$ref" in part and target_of(part["$ref"], self.schema) is None
                if is_lost and target_of(part["$ref"], self._original) is not None:
                    pending += self._move_target(part, moved)
        references.drop_unused_definitions(self.schema)
        for part in subschemas(self.schema):
            target = target_of(part["$ref"], self.schema) if "$ref" in part else None
            if id(target) in self._changed:  # the server would take the property there too
                self.findings.append(_named_elsewhere(self._changed[id(target)]))

    def _move_target(self, part: Schema, moved: dict[str, str]) -> list[Schema]:
        """Mends the likes of `{"$ref": "#/properties/user_id"}`, which zod writes for a repeat."""
        reference, new = part["$ref"], []
        if reference not in moved:
            definitions = self.schema.setdefault("$defs", {})
            name = f"Shared{len(definitions)}"
            while name in definitions:
                name += "_"
            target = copied(target_of(reference, self._original))
            if isinstance(target, dict):
                own = ("description", "title", *_SAMPLES)
                new.append(target := {k: each for k, each in target.items() if k not in own})
            definitions[name], moved[reference] = target, f"#/$defs/{name}"
        part["$ref"] = moved[reference]
        return new

    def _with_the_object(self, schema: Schema) -> list[Schema]:
        """Returns the schema, and after it the object, if that is one option beside null."""
        self._open(schema)
        options = schema.get("anyOf") or schema.get("oneOf") or ()
        others = [option for option in options if option != {"type": "null"}]
        if "properties" not in schema and len(others) == 1 and isinstance(others[0], dict):
            return [schema, *self._with_the_object(others[0])]
        return [schema]

    def _open(self, schema: Schema) -> None:
        """Puts a copy in place of a reference, since other properties may share its target."""
        while "properties" not in schema and "required" not in schema:
            if "$ref" in schema:
                keyword, inner = "$ref", target_of(schema["$ref"], self._original)
            elif len(schema.get("allOf", ())) == 1:
                keyword, inner = "allOf", schema["allOf"][0]
            else:
                return
            if not isinstance(inner, dict):
                return
            del schema[keyword]
            for key in (key for key in inner if key not in schema and key not in DEFINITIONS):
                schema[key] = copied(inner[key])

    def _constrains(self, part: Schema, owner: Schema, path: Path) -> bool:
        """Whether `part`, which applies to the same object as `owner`, names the property."""
        if len(path) == 1:
            return _names(part, path[0])
        inner = part.get("properties", {}).get(path[0]) if part is not owner else None
        return path[-1] in _words([inner, part.get("const"), part.get("enum")]) or (
            "$ref" in _words(inner)
        )


def _named_elsewhere(name: str) -> Finding:
    text = (
        'Property "{name}" cannot be hidden, because the schema names it in another place, as in '
        "anyOf, if or dependentRequired; give Tool.from_schema() a schema without that place"
    )
    return Finding(exposed.CODE, name, text, stops=True)


def _default_among(parts: Sequence[Schema]) -> Schema | None:
    return next((part["default"] for part in parts if isinstance(part.get("default"), dict)), None)


def _forbid_null(schema: Schema) -> None:
    for keyword in filter(schema.__contains__, ("anyOf", "oneOf")):
        schema[keyword] = [option for option in schema[keyword] if option != {"type": "null"}]
    if isinstance(schema.get("type"), list):
        schema["type"] = "object"
    schema.pop("nullable", None)
    schema.pop("default", None)


def _remove(owner: Schema, key: str) -> None:
    del owner["properties"][key]
    if isinstance(owner.get("required"), list):
        owner["required"] = [each for each in owner["required"] if each != key]
    for bound in filter(owner.get, ("minProperties", "maxProperties")):
        owner[bound] -= 1


def _cut_from_samples(schema: Schema, path: Path) -> None:
    pending = [(schema[keyword], path) for keyword in _SAMPLES if keyword in schema]
    while pending:
        sample, rest = pending.pop()
        if isinstance(sample, list):
            pending += [(each, rest) for each in sample]
        elif isinstance(sample, dict) and len(rest) == 1:
            sample.pop(rest[0], None)
        elif isinstance(sample, dict):
            pending.append((sample.get(rest[0]), rest[1:]))


def _names(schema: Schema, key: str) -> bool:
    """Whether the schema says anything of an object's `key`, by any keyword, a vendor's too."""
    for keyword, held in schema.items():
        if keyword == "properties":
            held = [*held]
        elif keyword in DEPENDENT:
            held = [
                [name, value if isinstance(value, list) else None] for name, value in held.items()
            ]
        elif keyword in _SAMPLES:
            samples = held if isinstance(held, list) else [held]
            held = [[*sample] for sample in samples if isinstance(sample, dict)]
        if keyword not in _NAMING_NO_KEY and key in _words(held):
            return True
    return False


def _words(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in (*data, *data.values()) if isinstance(data, dict) else data:
            yield from _words(each)

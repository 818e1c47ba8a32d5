"""Says what is wrong with arguments that a schema has refused.

The validator's own report lists every error under every option of an `anyOf`, which takes 400 MB
for 90 kB of input. So this goes down to the first wrong value, asking only `is_valid` on the way.
"""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from toolveil._arguments.refusal import problem_at, unknown_key
from toolveil._from_schema.validator import validator_of, validators_of
from toolveil._schema.references import applying, pointers_in, target_of
from toolveil._schema.walk import Schema

Path = tuple[str | int, ...]

# The keywords that judge a value without going into it.
_OWN = (
    *("type", "nullable", "const", "required", "dependentRequired", "multipleOf", "pattern"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
)


class _Step(NamedTuple):
    """A value, the schema that it must meet, and where in the arguments it is."""

    schema: Any
    value: Any
    path: Path


class Explainer:
    def __init__(self, schema: Schema) -> None:
        self._root = schema
        self._validators = validators_of(schema)
        self._pointers = pointers_in(schema)

    def is_valid(self, schema: Any, value: object) -> bool:
        """Whether a value meets this part of the schema."""
        if not isinstance(schema, dict):
            return schema is not False
        validator = self._validators.get(self._pointers.get(id(schema), ""))
        return validator is None or bool(validator.is_valid(value))

    def problems(self, schema: Any, value: object, most: int) -> list[str]:
        """Returns the first few problems of a value that does not meet the schema."""
        problems: dict[str, None] = {}
        # A stack, since the arguments may be nested more deeply than Python's calls can be.
        pending = [_Step(schema, value, ())]
        while pending and len(problems) < most:
            step = pending.pop()
            own = list(islice(self._own_problems(step), most))
            wrong = (inner for inner in self._inside(step) if not self.is_valid(*inner[:2]))
            further = list(islice(wrong, 1 if isinstance(step.value, list) else most))
            if not own and not further:
                own = [self._last_resort(step)]
            problems |= dict.fromkeys(problem_at(step.path, message) for message in own)
            pending += reversed(further)
        return list(problems)[:most]

    def _own_problems(self, step: _Step) -> Iterator[str]:
        schema, value, _ = step
        if not isinstance(schema, dict):
            return
        own = {keyword: schema[keyword] for keyword in ("$schema", *_OWN) if keyword in schema}
        if "$schema" in self._root:
            own["$schema"] = self._root["$schema"]
        yield from (error.message for error in validator_of(own).iter_errors(value))
        if "enum" in schema and not validator_of({"enum": schema["enum"]}).is_valid(value):
            yield f"Input is not one of {json.dumps(schema['enum'], ensure_ascii=False)}"
        is_closed = schema.get("additionalProperties") is False
        if isinstance(value, dict) and is_closed and "patternProperties" not in schema:
            declared = schema.get("properties", {})
            yield from (unknown_key(key, declared) for key in value if key not in declared)

    def _inside(self, step: _Step) -> Iterator[_Step]:
        """Yields what else must be valid, for this step to be."""
        schema, value, path = step
        if not isinstance(schema, dict):
            return
        beside = [target_of(schema.get("$ref", ""), self._root), *schema.get("allOf", ())]
        if "if" in schema:
            beside.append(schema.get("then" if self.is_valid(schema["if"], value) else "else"))
        options = self._options(schema)
        if options and not any(self.is_valid(option, value) for option in options):
            beside += self._nearest(options, value)
        yield from (_Step(part, value, path) for part in beside)
        if isinstance(value, dict):
            declared, other = schema.get("properties", {}), schema.get("additionalProperties")
            other = other if other and "patternProperties" not in schema else True
            for key, member in value.items():
                yield _Step(declared.get(key, other), member, (*path, key))
        elif isinstance(value, list):
            leading, other = schema.get("prefixItems", ()), schema.get("items")
            if isinstance(other, list):
                leading, other = other, schema.get("additionalItems")
            for index, item in enumerate(value):
                yield _Step(leading[index] if index < len(leading) else other, item, (*path, index))

    def _options(self, schema: Schema) -> list[Schema]:
        options = schema.get("anyOf") or schema.get("oneOf") or ()
        return [option for option in options if isinstance(option, dict)]

    def _nearest(self, options: list[Schema], value: object) -> list[Schema]:
        """Returns the option that the model most likely meant, if any is of the value's type."""
        fitting = []
        for option in options:
            types = self._types(option)
            if not types or validator_of({"type": types}).is_valid(value):
                fitting.append(option)
        return sorted(fitting, key=lambda option: -self._likeness(option, value))[:1]

    def _likeness(self, option: Schema, value: object) -> int:
        """Counts the keys that an option declares. One that tells options apart weighs more."""
        likeness = 0
        for part in applying(option, self._root) if isinstance(value, dict) else ():
            for key, declared in part.get("properties", {}).items():
                if isinstance(value, dict) and key in value:
                    is_tag = isinstance(declared, dict) and declared.keys() & {"const", "enum"}
                    likeness += (
                        (10 if self.is_valid(declared, value[key]) else -10) if is_tag else 1
                    )
        return likeness

    def _types(self, schema: Schema) -> list[str]:
        types: dict[str, None] = {}
        for part in applying(schema, self._root):
            named = part.get("type", ())
            types |= dict.fromkeys([named] if isinstance(named, str) else named)
        return sorted(types)

    def _last_resort(self, step: _Step) -> str:
        if not isinstance(step.schema, dict):
            return "No value is allowed here"
        options = self._options(step.schema)
        if options and not self._nearest(options, step.value):
            return f"Input is not of type {' or '.join(map(json.dumps, self._types(step.schema)))}"
        unexplained = {
            keyword: part
            for keyword, part in step.schema.items()
            if keyword not in (*_OWN, "properties", "$defs", "definitions", "description", "title")
        }
        return f"Input does not meet {json.dumps(unexplained, ensure_ascii=False)[:200]}"

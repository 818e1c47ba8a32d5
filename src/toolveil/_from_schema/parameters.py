"""Gives a schema's properties as a function's parameters, for `as_function()`.

Each annotation is a plain type, for the frameworks that read only that. To pydantic, it is also
the property's own schema, with a validator that refuses what the schema does and changes nothing.
"""

import inspect
import json
import keyword
from collections.abc import Callable
from functools import partial, reduce
from operator import or_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, create_model
from pydantic_core import CoreSchema, PydanticCustomError, core_schema

from toolveil._from_schema.read import SchemaReader
from toolveil._live.signature import EMPTY
from toolveil._schema.references import applying, target_of
from toolveil._schema.walk import ABSENT, Schema, copied, subschemas

# `float` alone would turn 42 into 42.0.
_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "null": type(None),
}
_MAX_REFERENCES = 200
_BOUNDS = (
    *("default", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "format", "minItems", "maxItems", "uniqueItems"),
)


class Parameters:
    """Raises a TypeError that says why, if no signature can stand for the schema."""

    def __init__(self, tool_name: str, schema: Schema, reader: SchemaReader) -> None:
        self._tool_name = tool_name
        self._reader = reader
        self._shown: dict[str, Schema] = {}
        declared = schema["properties"]
        for part in applying(schema, schema):
            for name in part.get("properties", ()):
                if not _is_plain_name(name):
                    raise self._refusal(f'"{name}" cannot be the name of a parameter')
                if name not in declared:
                    raise self._refusal(f'"{name}" is declared only under a keyword such as anyOf')
        self.listed = [self._parameter(name, schema) for name in declared]

    def docstring(self, description: str) -> str:
        """Returns the description with an entry for each parameter, which some frameworks need."""
        entries = []
        for name, shown in self._shown.items():
            bounds = [key for key in _BOUNDS if shown.get(key) is not None]
            facts = ", ".join(f"{key} {json.dumps(shown[key])}" for key in bounds)
            words = " ".join(str(shown.get("description", "")).split())
            if words or facts:
                entries.append(f"    {name}: {words} {f'({facts})' if facts else ''}".rstrip())
        if not entries or "\nArgs:" in description:
            return description
        return "\n".join([description or self._tool_name, "", "Args:", *entries])

    def _parameter(self, name: str, schema: Schema) -> inspect.Parameter:
        shown = _written_out(schema["properties"][name], schema)
        if shown is None:
            raise self._refusal(f'"{name}" is recursive, or has too many references')
        self._shown[name] = shown
        annotation, default = _plain_type(shown, f"{self._tool_name}_{name}"), EMPTY
        if name not in schema.get("required", ()):
            # Strict mode sends null for what it leaves out.
            annotation, default = annotation if annotation is Any else annotation | None, ABSENT
        note = _AsTheSchemaSays(shown, partial(self._check, name, default is ABSENT))
        return inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=default,
            annotation=Annotated[annotation, note],
        )

    def _check(self, name: str, is_optional: bool, value: Any) -> Any:
        is_left_out = is_optional and (value is None or value is ABSENT)
        if not is_left_out and (problems := self._reader.problems_of_property(name, value)):
            raise PydanticCustomError("json_schema", "{text}", {"text": "; ".join(problems)})
        return value

    def _refusal(self, cause: str) -> TypeError:
        return TypeError(
            f'Tool "{self._tool_name}" cannot be a function, because {cause}; '
            "use one of toolveil.adapters, or schema() and invoke()"
        )


class _AsTheSchemaSays:
    """Tells pydantic to show a property's own schema, and to validate with it."""

    def __init__(self, shown: Schema, check: Callable[[Any], Any]) -> None:
        self._shown = shown
        self._check = check

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, core_schema.any_schema())

    def __get_pydantic_json_schema__(self, schema: object, handler: object) -> Schema:
        return copied(self._shown)


def _is_plain_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("_")


def _written_out(schema: Any, root: Schema) -> Schema | None:
    """Returns a copy with no references, since a framework would not know where they lead."""
    whole: Schema = copied(schema) if isinstance(schema, dict) else {}
    count = 0
    for part in subschemas(whole):
        while "$ref" in part:
            if (count := count + 1) > _MAX_REFERENCES:
                return None
            target = target_of(part.pop("$ref"), root)
            part |= copied(target) | part if isinstance(target, dict) else {}
    return whole


def _plain_type(schema: Any, name: str) -> Any:
    """Returns the nearest Python type. `name` is for a model, if it takes one."""
    if not isinstance(schema, dict):
        return Any
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if values and all(isinstance(value, str | int | None) for value in values):
        listed = tuple(value for value in values if value is not None)
        literal: Any = Literal[listed] if listed else type(None)
        return literal | None if None in values or schema.get("nullable") else literal
    kinds = schema.get("type", ["object"] if "properties" in schema else [])
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if kinds:
        members = [_type_of_kind(kind, schema, name) for kind in kinds]
    else:
        options = schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf", ())[:1]
        members = [_plain_type(option, f"{name}_{n}") for n, option in enumerate(options, 1)]
    if not members or Any in members:
        return Any
    return reduce(or_, [*members, type(None)] if schema.get("nullable") else members)


def _type_of_kind(kind: str, schema: Schema, name: str) -> Any:
    if kind == "array":
        item = Any if "prefixItems" in schema else _plain_type(schema.get("items"), name)
        return list[item]  # type: ignore[valid-type]
    if kind != "object":
        return _TYPES.get(kind, Any)
    says_more = schema.keys() & {"properties", "anyOf", "oneOf", "allOf"}
    return _model(schema | {"type": "object"}, name) if says_more else dict[str, Any]


def _model(schema: Schema, name: str) -> type[BaseModel]:
    """Returns a model that shows an object's schema, and whose validation gives the dict itself.

    An instance would not remember which keys were absent, once a framework has dumped it.
    """

    class Shown(BaseModel):
        @classmethod
        def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> CoreSchema:
            return core_schema.dict_schema()

        @classmethod
        def __get_pydantic_json_schema__(cls, core: Any, handler: Any) -> Schema:
            return copied(schema)

    required = schema.get("required", ())
    fields: dict[str, Any] = {
        key: (_plain_type(member, f"{name}_{key}"), ... if key in required else None)
        for key, member in schema.get("properties", {}).items()
        if _is_plain_name(key) and not hasattr(BaseModel, key) and not key.startswith("model_")
    }
    return create_model(name, __base__=Shown, **fields)

"""Gives a schema as an annotation, for a framework that reads a function's signature.

Each annotation is a plain type, for the frameworks that read only that. To pydantic, it is also
the schema itself.
"""

import keyword
from collections.abc import Callable
from functools import reduce
from operator import or_
from typing import Any, Literal

from pydantic import BaseModel, create_model
from pydantic_core import CoreSchema, core_schema

from toolveil._schema.references import target_of
from toolveil._schema.walk import Schema, children, copied

# `float` alone would turn 42 into 42.0.
_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": int | float,
    "boolean": bool,
    "null": type(None),
}
_MAX_REFERENCES = 200


class ShownAs:
    """Tells pydantic to show this schema."""

    def __init__(self, shown: Schema) -> None:
        self._shown = shown

    def __get_pydantic_json_schema__(self, schema: object, handler: object) -> Schema:
        return copied(self._shown)


class ShownAndChecked(ShownAs):
    """Tells pydantic also to leave the value as it is, and only to pass it to `check`."""

    def __init__(self, shown: Schema, check: Callable[[Any], Any]) -> None:
        super().__init__(shown)
        self._check = check

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.no_info_after_validator_function(self._check, core_schema.any_schema())


class ShownAndValidatedAs(ShownAs):
    """Tells pydantic also to validate with another annotation than the one that this is on."""

    def __init__(self, shown: Schema, annotation: object) -> None:
        super().__init__(shown)
        self._annotation = annotation

    def __get_pydantic_core_schema__(self, source: object, handler: Any) -> Any:
        return handler.generate_schema(self._annotation)


def is_plain_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("_")


def written_out(schema: Any, root: Schema, may_cut: bool = False) -> Schema | None:
    """Returns a copy with no references, since a framework would not know where they lead.

    If it is recursive or too large, returns None. With `may_cut`, it takes any value there.
    """
    whole: Schema = copied(schema) if isinstance(schema, dict) else {}
    count = 0
    pending: list[tuple[Schema, tuple[str, ...]]] = [(whole, ())]
    for part, around in pending:
        while "$ref" in part:
            reference, count = part.pop("$ref"), count + 1
            if reference in around or count > _MAX_REFERENCES:
                if not may_cut:
                    return None
                break
            target, around = target_of(reference, root), (*around, reference)
            part |= copied(target) | part if isinstance(target, dict) else {}
        part.pop("discriminator", None)  # it has references too
        pending += [(child, around) for child in children(part)]
    return whole


def plain_type(schema: Any, name: str) -> Any:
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
        members = [plain_type(option, f"{name}_{n}") for n, option in enumerate(options, 1)]
    if not members or Any in members:
        return Any
    return reduce(or_, [*members, type(None)] if schema.get("nullable") else members)


def _type_of_kind(kind: str, schema: Schema, name: str) -> Any:
    if kind == "array":
        item = Any if "prefixItems" in schema else plain_type(schema.get("items"), name)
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
        key: (plain_type(member, f"{name}_{key}"), ... if key in required else None)
        for key, member in schema.get("properties", {}).items()
        if is_plain_name(key) and not hasattr(BaseModel, key) and not key.startswith("model_")
    }
    return create_model(name, __base__=Shown, **fields)

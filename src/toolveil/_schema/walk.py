"""Walks a JSON schema."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

import pydantic_core

from toolveil._markers import UNSET

Schema = dict[str, Any]
_Data = TypeVar("_Data")

ABSENT: Any = getattr(pydantic_core, "MISSING", UNSET)
"""The default of a parameter that may be left out. From 2.12, pydantic shows it in no schema."""

_BY_NAME = {
    *("properties", "patternProperties", "dependentSchemas", "dependencies"),
    *("$defs", "definitions"),
}
_DIRECT = {
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
}


def copied(data: _Data) -> _Data:
    """Returns a deep copy of JSON data."""
    if isinstance(data, list):
        return cast(_Data, [copied(item) for item in data])
    if not isinstance(data, dict):
        return data
    return cast(
        _Data, {key: part if type(part) is str else copied(part) for key, part in data.items()}
    )


def children(schema: Schema) -> list[Schema]:
    """Returns the schemas directly inside one. A default or an example is data, and is not."""
    found: list[Any] = []
    for keyword, held in schema.items():
        if keyword in _BY_NAME:
            found += held.values()
        elif keyword in _DIRECT:
            found += held if isinstance(held, list) else [held]
    return [part for part in found if isinstance(part, dict)]


def subschemas(schema: Schema) -> Iterator[Schema]:
    """Yields the schema and all that are inside it. Each may be changed as it is yielded."""
    pending = [schema]
    while pending:
        yield (part := pending.pop())
        pending += children(part)


def referred_to(schema: Schema) -> str:
    """Returns the name of the definition that a `$ref` points to."""
    return str(schema["$ref"]).rpartition("/")[2]


def recursive_definitions(
    definitions: Mapping[str, Schema], parts: Callable[[Schema], Iterable[Schema]] = subschemas
) -> list[str]:
    """Returns the names of the definitions that refer to themselves, by way of their `parts`."""
    uses = {}
    for name, schema in definitions.items():
        uses[name] = {referred_to(part) for part in parts(schema) if "$ref" in part}
    recursive = []
    for name in definitions:
        reached, pending = set[str](), [*uses[name]]
        while pending:
            if (used := pending.pop()) not in reached:
                reached.add(used)
                pending += uses.get(used, ())
        if name in reached:
            recursive.append(name)
    return recursive


def describe(schema: Schema, *facts: str) -> Schema:
    """Adds to the description, in words, what the schema no longer says in keywords."""
    if facts:
        schema["description"] = f"{schema.get('description', '')} ({', '.join(facts)})".lstrip()
    return schema

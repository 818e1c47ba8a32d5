"""Walks a JSON schema."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

Schema = dict[str, Any]

_BY_NAME = (
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependencies",
    "$defs",
    "definitions",
)
_DIRECT = (
    *("items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "contentSchema"),
    *("additionalProperties", "unevaluatedProperties", "propertyNames"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
)


def children(schema: Schema) -> list[Schema]:
    """Returns the schemas directly inside one. A default or an example is data, and is not."""
    found = [each for keyword in _BY_NAME for each in schema.get(keyword, {}).values()]
    for keyword in filter(schema.__contains__, _DIRECT):
        found += schema[keyword] if isinstance(schema[keyword], list) else [schema[keyword]]
    return [each for each in found if isinstance(each, dict)]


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
    uses = {
        name: {referred_to(part) for part in parts(schema) if "$ref" in part}
        for name, schema in definitions.items()
    }
    recursive = []
    for name in definitions:
        reached, latest = set[str](), uses[name]
        while latest:
            reached |= latest
            latest = {used for each in latest for used in uses.get(each, ())} - reached
        if name in reached:
            recursive.append(name)
    return recursive


def describe(schema: Schema, *facts: str) -> Schema:
    """Adds to the description, in words, what the schema no longer says in keywords."""
    if facts:
        schema["description"] = f"{schema.get('description', '')} ({', '.join(facts)})".lstrip()
    return schema

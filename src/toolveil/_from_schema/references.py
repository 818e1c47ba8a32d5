"""Follows `$ref` within one schema. Nothing is ever fetched."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from toolveil._schema.walk import Schema, subschemas

DEFINITIONS = ("$defs", "definitions")
COMBINING = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
DEPENDENT = ("dependentSchemas", "dependencies")


def steps_of(reference: str) -> list[str]:
    steps = unquote(reference).split("/")[1:]
    return [each.replace("~1", "/").replace("~0", "~") for each in steps]


def target_of(reference: str, root: Schema) -> Any:
    """Returns what a reference points to, or None if that is no part of `root`."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    found: Any = root
    try:
        for step in steps_of(reference):
            found = found[int(step) if isinstance(found, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return found if isinstance(found, dict | bool) else None


def beside(schema: Schema, root: Schema) -> list[Schema]:
    """Returns the schemas that `schema` applies to the same value as itself."""
    found = [target_of(schema["$ref"], root)] if "$ref" in schema else []
    for keyword in filter(schema.__contains__, COMBINING):
        found += schema[keyword] if isinstance(schema[keyword], list) else [schema[keyword]]
    found += [each for keyword in DEPENDENT for each in schema.get(keyword, {}).values()]
    return [each for each in found if isinstance(each, dict)]


def applying(schema: Schema, root: Schema) -> Iterator[Schema]:
    """Yields `schema`, and each that applies to the same value, once."""
    seen, pending = {id(schema)}, [schema]
    while pending:
        yield (part := pending.pop())
        further = {id(each): each for each in beside(part, root) if id(each) not in seen}
        seen |= further.keys()
        pending += further.values()


def drop_unused_definitions(root: Schema) -> None:
    used: set[tuple[str, ...]] = set()
    pending = [{key: each for key, each in root.items() if key not in DEFINITIONS}]
    while pending:
        for part in subschemas(pending.pop()):
            place = tuple(steps_of(part.get("$ref", ""))[:2])
            if len(place) == 2 and place[0] in DEFINITIONS and place not in used:
                used.add(place)
                pending.append({"not": root[place[0]][place[1]]})  # it may be a plain `true`
    for keyword in filter(root.__contains__, DEFINITIONS):
        root[keyword] = {name: v for name, v in root[keyword].items() if (keyword, name) in used}
        if not root[keyword]:
            del root[keyword]

"""Mends what providers refuse in any schema, strict or not."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain
from typing import Any

from toolveil._schema.references import applying, target_of
from toolveil._schema.walk import Schema, describe, recursive_definitions, subschemas


def describe_unportable_patterns(schema: Schema) -> None:
    r"""Moves patterns such as `\p{L}`, which only pydantic's engine reads, into descriptions."""
    for part in subschemas(schema):
        if "pattern" in part and not _compiles(part["pattern"]):
            describe(part, f"pattern: {part.pop('pattern')}")
        for pattern in [key for key in part.get("patternProperties", ()) if not _compiles(key)]:
            part["additionalProperties"] = part["patternProperties"].pop(pattern)
            describe(part, f"pattern of the keys: {pattern}")
        if part.get("patternProperties") == {}:
            del part["patternProperties"]


def flatten_top(schema: Schema) -> None:
    """Moves a top-level `anyOf`, `oneOf` or `allOf` into words. OpenAI and Anthropic refuse one.

    The properties under it are shown, and validation still enforces all of it.
    """
    keywords = [keyword for keyword in ("allOf", "anyOf", "oneOf") if keyword in schema]
    if not keywords:
        return
    forms: dict[str, list[Any]] = {}
    for part in list(applying(schema, schema))[1:]:
        for name, form in part.get("properties", {}).items():
            if name not in schema["properties"] and form not in forms.setdefault(name, []):
                forms[name].append(form)
    for keyword in keywords:
        branches = [branch for branch in schema.pop(keyword) if isinstance(branch, dict)]
        branches = [target_of(branch.get("$ref", ""), schema) or branch for branch in branches]
        required = [branch.get("required", []) for branch in branches if isinstance(branch, dict)]
        if keyword == "allOf":
            schema["required"] = [*dict.fromkeys(chain(schema.get("required", ()), *required))]
        elif required and all(required):
            choices = " or ".join(" with ".join(names) for names in required)
            describe(schema, f"give {choices}")
    for name, options in forms.items():
        schema["properties"][name] = options[0] if len(options) == 1 else {"anyOf": options}


def give_arrays_items(schema: Schema) -> None:
    """Adds `items` to a tuple, which has only `prefixItems`. OpenAI and Gemini insist on it."""
    for part in reversed(list(subschemas(schema))):
        if part.get("type") == "array" and not isinstance(part.get("items"), dict):
            items = part.get("prefixItems") or [{}]
            options = [item for index, item in enumerate(items) if item not in items[:index]]
            part["items"] = dict(options[0]) if len(options) == 1 else {"anyOf": options}


def suit_gemini(tool_name: str, schema: Schema) -> None:
    """Writes each `const` as an `enum`, and refuses a loop of required references."""
    for part in subschemas(schema):
        if "const" in part:
            part["enum"] = [part.pop("const")]
    for name in recursive_definitions(schema.get("$defs", {}), _required_parts):
        raise TypeError(
            f'Tool "{tool_name}" has no schema for Gemini, because {name} holds itself through '
            "required fields alone; give one of them a default"
        )


def _required_parts(schema: Schema) -> Iterator[Schema]:
    """Yields the parts that Gemini must expand: it can stop at null, or at an empty array."""
    yield schema
    properties = schema.get("properties", {})
    parts = [properties[key] for key in schema.get("required", ()) if key in properties]
    members = schema.get("anyOf") or schema.get("oneOf") or []
    if {"type": "null"} not in members:
        parts += members
    if schema.get("minItems"):
        parts.append(schema.get("items"))
    for part in (*parts, *schema.get("prefixItems", ()), *schema.get("allOf", ())):
        if isinstance(part, dict):
            yield from _required_parts(part)


def _compiles(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError):
        return False
    return True

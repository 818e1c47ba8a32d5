"""Accepts a schema from outside: it must be valid, whole and within the limits."""

import json
from collections.abc import Mapping
from typing import Any

from toolveil._from_schema.references import beside, target_of
from toolveil._schema.walk import Schema, subschemas

try:
    from jsonschema import Draft7Validator, Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "A tool from a schema needs jsonschema: install the extra toolveil[jsonschema]",
        name=error.name,
    ) from error

_MAX_BYTES = 1024 * 1024
_MAX_DEPTH = 64
_MAX_PARTS = 5000
_TOO_DEEP = f"is nested more than {_MAX_DEPTH} levels deep"


class _UnacceptableError(Exception):
    pass


def accepted(tool_name: str, given: Mapping[str, Any]) -> Schema:
    """Returns a copy of the schema, or raises a ValueError that names the tool."""
    try:
        schema = _copied(given)
        if not isinstance(schema, dict) or schema.get("type", "object") != "object":
            raise _UnacceptableError("does not describe an object")
        _check(schema)
    except _UnacceptableError as error:
        raise ValueError(f'The schema of tool "{tool_name}" {error}') from None
    return schema


def validator_class(schema: Schema) -> Any:
    """The draft that `$schema` names, or else 2020-12, as in MCP."""
    # Servers built on zod may leave `$schema` out, and write a tuple as only draft 7 does.
    has_old_tuple = any(isinstance(each.get("items"), list) for each in subschemas(schema))
    return validator_for(schema, default=Draft7Validator if has_old_tuple else Draft202012Validator)


def _copied(given: Any) -> Any:
    # The levels are counted first, since the given one may share its parts, or hold itself.
    level, count = [given], 0
    for _ in range(_MAX_DEPTH):
        containers = [each for each in level if isinstance(each, Mapping | list | tuple)]
        count += sum(map(len, containers))
        if count > _MAX_BYTES // 2:
            raise _UnacceptableError("is larger than 1 MiB")
        level = [x for c in containers for x in (c.values() if isinstance(c, Mapping) else c)]
    if level:
        raise _UnacceptableError(_TOO_DEEP)
    try:
        text = json.dumps(given, allow_nan=False, default=dict)
    except (TypeError, ValueError):
        raise _UnacceptableError("is not JSON data") from None
    if len(text) > _MAX_BYTES:
        raise _UnacceptableError("is larger than 1 MiB")
    return json.loads(text)


def _check(schema: Schema) -> None:
    try:
        parts = list(subschemas(schema))
        if len(parts) > _MAX_PARTS:
            raise _UnacceptableError(f"has more than {_MAX_PARTS:,} parts")
        # Formats are left out, because a pattern may be for another language's engine.
        validator_class(schema).check_schema(schema, format_checker=None)
        known = {id(each) for each in parts}
        for part in parts:
            _check_reference(part, schema, known)
        sizes: dict[int, int] = {}
        for part in parts:
            _size_in_place(part, schema, sizes, 0)
    except SchemaError as error:
        problem = f"at {error.json_path}: {error.message[:200]}"
        raise _UnacceptableError(f"is not valid JSON Schema ({problem})") from None
    except (AttributeError, TypeError):
        raise _UnacceptableError("is not valid JSON Schema") from None
    except RecursionError:
        raise _UnacceptableError(_TOO_DEEP) from None


def _check_reference(part: Schema, root: Schema, known: set[int]) -> None:
    for keyword in filter(part.__contains__, ("$ref", "$dynamicRef", "$recursiveRef")):
        target = target_of(part[keyword], root) if keyword == "$ref" else None
        if not isinstance(target, bool) and id(target) not in known:
            reference = str(part[keyword])[:200]
            raise _UnacceptableError(f'refers to "{reference}", which is no path to a part of it')


def _size_in_place(part: Schema, root: Schema, sizes: dict[int, int], depth: int) -> int:
    """Counts the schemas that one value must meet. A few references can make them millions."""
    if depth > _MAX_DEPTH:
        raise _UnacceptableError("has references that go in a circle, or on for too long")
    if id(part) not in sizes:
        further = (_size_in_place(each, root, sizes, depth + 1) for each in beside(part, root))
        sizes[id(part)] = 1 + sum(further)
    if sizes[id(part)] > _MAX_PARTS:
        raise _UnacceptableError(f"has more than {_MAX_PARTS:,} parts, counting its references")
    return sizes[id(part)]

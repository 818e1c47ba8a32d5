"""Accepts a schema from outside: it must be valid, whole and within the limits."""

import json
from collections.abc import Mapping
from typing import Any

from toolveil._from_schema.validator import SchemaError, validator_of
from toolveil._schema.references import beside, is_opaque, target_of
from toolveil._schema.walk import Schema, subschemas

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


def _copied(given: Any) -> Any:
    # The levels are counted first, since the given one may share its parts, or hold itself.
    level, count = [given], 0
    for _ in range(_MAX_DEPTH):
        containers = [part for part in level if type(part) is not str and _is_container(part)]
        count += sum(map(len, containers))
        if count > _MAX_BYTES // 2:
            raise _UnacceptableError("is larger than 1 MiB")
        level = []
        for container in containers:
            level += container.values() if isinstance(container, Mapping) else container
        if not level:
            break
    if level:
        raise _UnacceptableError(_TOO_DEEP)
    try:
        text = json.dumps(given, allow_nan=False, default=dict)
    except (TypeError, ValueError):
        raise _UnacceptableError("is not JSON data") from None
    if len(text) > _MAX_BYTES:
        raise _UnacceptableError("is larger than 1 MiB")
    return json.loads(text)


def _is_container(part: object) -> bool:
    return isinstance(part, list | tuple | Mapping)


def _check(schema: Schema) -> None:
    try:
        parts = list(subschemas(schema))
        if len(parts) > _MAX_PARTS:
            raise _UnacceptableError(f"has more than {_MAX_PARTS:,} parts")
        references = [part["$ref"] for part in parts if "$ref" in part]
        if references and not is_opaque(schema):
            _check_references(references, parts)
        validator_of(schema)
    except SchemaError as error:
        if error.kind.name == "$ref" or "resource" in error.message.lower():
            problem = f"refers to something that is no part of it ({error.message[:200]})"
            raise _UnacceptableError(problem) from None
        where = ".".join(map(str, ["$", *error.instance_path]))
        problem = f"is not valid JSON Schema (at {where}: {error.message[:200]})"
        raise _UnacceptableError(problem) from None
    except (AttributeError, TypeError):
        raise _UnacceptableError("is not valid JSON Schema") from None
    except RecursionError:
        raise _UnacceptableError(_TOO_DEEP) from None


def _check_references(references: list[str], parts: list[Schema]) -> None:
    root, known = parts[0], {id(part) for part in parts}
    for reference in references:
        target = target_of(reference, root)
        if not isinstance(target, bool) and id(target) not in known:
            raise _UnacceptableError(f'refers to "{reference[:200]}", which is no schema in it')
    sizes: dict[int, int] = {}
    for part in parts:
        _size_in_place(part, root, sizes, 0)


def _size_in_place(part: Schema, root: Schema, sizes: dict[int, int], depth: int) -> int:
    """Counts the schemas that one value must meet. A few references can make them millions."""
    if depth > _MAX_DEPTH:
        raise _UnacceptableError("has references that go in a circle, or on for too long")
    if id(part) not in sizes:
        further = (_size_in_place(other, root, sizes, depth + 1) for other in beside(part, root))
        sizes[id(part)] = 1 + sum(further)
    if sizes[id(part)] > _MAX_PARTS:
        raise _UnacceptableError(f"has more than {_MAX_PARTS:,} parts, counting its references")
    return sizes[id(part)]

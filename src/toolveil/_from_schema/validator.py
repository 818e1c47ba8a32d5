"""Compiles a schema with `jsonschema-rs`. Nothing is ever fetched."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from toolveil._schema.walk import Schema, copied, subschemas

try:
    import jsonschema_rs
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "A tool from a schema needs jsonschema-rs: install the extra toolveil[jsonschema]",
        name=error.name,
    ) from error

SchemaError = jsonschema_rs.ValidationError

_Compiled = TypeVar("_Compiled")
_DRAFT_7 = "http://json-schema.org/draft-07/schema#"
_KNOWN_DRAFT = re.compile(r"https?://json-schema\.org/draft(-0[467]|/2019-09|/2020-12)/schema#?")


def validator_of(schema: Schema) -> Any:
    """Returns an object with `is_valid` and `iter_errors`, or raises SchemaError."""
    return _compile(jsonschema_rs.validator_for, schema)


def validators_of(schema: Schema) -> Any:
    """Returns a validator for each part of the schema, by its JSON pointer."""
    return _compile(jsonschema_rs.validator_map_for, schema)


def _compile(make: Callable[..., _Compiled], schema: Schema) -> _Compiled:
    schema = _as_servers_mean_it(schema)
    options = {"validate_formats": False, "retriever": _refuse_to_fetch, "mask": "Input"}
    try:
        return make(schema, **options)
    except SchemaError as error:
        if "regex" not in error.message:
            raise
    return make(schema, **options, keywords={"pattern": _PatternOfAnyDialect})


def _as_servers_mean_it(original: Schema) -> Schema:
    schema = copied(original)
    if not _KNOWN_DRAFT.fullmatch(str(schema.get("$schema"))):
        schema.pop("$schema", None)  # so it is 2020-12, as in MCP
    for part in subschemas(schema):
        # Servers built on zod may leave `$schema` out, and write a tuple as only draft 7 does.
        if isinstance(part.get("items"), list):
            schema.setdefault("$schema", _DRAFT_7)
        # OpenAPI 3.0 writes {"type": "string", "nullable": true}.
        if part.get("nullable") is True and isinstance(part.get("type"), str):
            part["type"] = sorted({part["type"], "null"})
            if isinstance(part.get("enum"), list) and None not in part["enum"]:
                part["enum"].append(None)
    return schema


def _refuse_to_fetch(uri: str) -> Any:
    raise LookupError("toolveil fetches no schema")


class _PatternOfAnyDialect:
    r"""Checks `pattern` in a schema that has one such as `^\w+\Z`, which JSON Schema's does not."""

    def __init__(self, owner: Schema, pattern: str, path: object) -> None:
        self._pattern = pattern
        self._matches: Callable[[str], object] = lambda text: True  # the server will check it
        try:
            self._matches = jsonschema_rs.validator_for({"pattern": pattern}).is_valid
        except SchemaError:
            with suppress(re.error, OverflowError):
                self._matches = re.compile(pattern).search

    def validate(self, value: object) -> None:
        if isinstance(value, str) and not self._matches(value):
            raise ValueError(f'Input does not match "{self._pattern}"')

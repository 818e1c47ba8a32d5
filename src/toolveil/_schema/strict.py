"""Rewrites a JSON schema to the subset that a provider's strict mode accepts."""

import json
import re
from typing import Any, NamedTuple

from toolveil._schema.formats import Format
from toolveil._schema.references import takes_null, target_of
from toolveil._schema.walk import Schema, describe, referred_to

_NOTES = ("title", "description")
_BOUNDS = (
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems"),
)
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_LOOKAROUND = re.compile(r"\(\?<?[=!]")
_QUOTE_OR_CONTROL = re.compile(r'["\x00-\x1f]')
_NULL = {"type": "null"}


class _Dialect(NamedTuple):
    formats: tuple[str, ...]
    takes_bounds: bool
    takes_recursion: bool
    requires_every_key: bool
    types_literals: bool = True
    takes_any_literal: bool = True


_OPENAI = _Dialect(
    _FORMATS,
    takes_bounds=True,
    takes_recursion=True,
    requires_every_key=True,
    takes_any_literal=False,
)
_ANTHROPIC = _Dialect(
    (*_FORMATS, "uri"), takes_bounds=False, takes_recursion=False, requires_every_key=False
)
# Anthropic's own SDK sends no type beside an enum or a constant.
_DIALECTS = {"anthropic": _ANTHROPIC._replace(types_literals=False), "bedrock": _ANTHROPIC}


class _UnsupportedError(Exception):
    pass


def strict_schema(
    tool_name: str,
    schema: Schema,
    variadic: str | None,
    format: Format | None,
    null_is_a_value: bool,
) -> Schema:
    """Returns the strict form of a schema, or raises a TypeError that says why there is none.

    `variadic` is the name of the function's `**kwargs`. `null_is_a_value` is for a remote tool, to
    which null may mean "clear this field", and an absent key "leave it alone".
    """
    dialect = _DIALECTS.get(format or "", _OPENAI)
    rewriter = _Rewriter(schema, dialect, null_is_a_value)
    properties = {}
    name = f"**{variadic}"
    try:
        if schema.get("additionalProperties", False) is not False or "patternProperties" in schema:
            raise _UnsupportedError("arbitrary keys")
        for name in schema["properties"]:
            properties[name] = rewriter.member(schema, name)
    except _UnsupportedError as error:
        raise TypeError(
            f'Parameter "{name}" of tool "{tool_name}" has no strict schema, because it allows '
            f"{error}; give it a type with fixed fields, or use strict=False"
        ) from None
    definitions = {"$defs": rewriter.definitions} if rewriter.definitions else {}
    return {"type": "object", **rewriter.closed(schema, properties), **definitions}


class _Rewriter:
    def __init__(self, root: Schema, dialect: _Dialect, null_is_a_value: bool) -> None:
        self._root = root
        self._null_is_a_value = null_is_a_value
        self._names: dict[str, str] = {}
        self._dialect = dialect
        self.definitions: dict[str, Schema] = {}

    def member(self, owner: Schema, key: str) -> Schema:
        original = owner["properties"][key]
        schema = self._rewrite(original)
        if key in owner.get("required", ()):
            return schema
        notes: Schema = {note: schema.pop(note) for note in _NOTES if note in schema}
        options = schema["anyOf"] if schema.keys() == {"anyOf"} else [schema]
        if self._dialect.requires_every_key:  # so null stands for a key that is left out
            is_ambiguous = self._null_is_a_value and takes_null(original, self._root)
            if is_ambiguous and original.get("default", ...) is not None:
                raise _UnsupportedError(f'both null and no "{key}", which strict mode sends alike')
            return {"anyOf": options if _NULL in options else [*options, _NULL], **notes}
        # A request may hold only a few unions, and leaving the key out already gives None.
        if original.get("default", ...) is None:
            options = [option for option in options if option != _NULL] or options
        if len(options) > 1:
            return {"anyOf": options, **notes}
        return _described(
            options[0] | notes, *(option.get("description") for option in (notes, *options))
        )

    def closed(self, owner: Schema, properties: dict[str, Schema]) -> Schema:
        required = properties if self._dialect.requires_every_key else owner.get("required", ())
        return {"properties": properties, "required": list(required), "additionalProperties": False}

    def _rewrite(self, schema: Any) -> Schema:
        if not isinstance(schema, dict) or schema.keys() & {"allOf", "not", "if"}:
            raise _UnsupportedError("values that strict mode cannot describe")
        if schema.get("nullable") is True and isinstance(schema.get("type"), str):
            schema = schema | {"type": [schema["type"], "null"], "nullable": False}
        if isinstance(types := schema.get("type"), list):  # {"type": ["string", "null"]}
            notes = {key: schema[key] for key in _NOTES if key in schema}
            rest = {key: held for key, held in schema.items() if key not in notes}
            by_type = [_NULL if t == "null" else self._rewrite(rest | {"type": t}) for t in types]
            return {"anyOf": by_type, **notes}
        result = self._accepted_keywords(schema)
        if "$ref" in schema:
            reference = {"$ref": f"#/$defs/{self._define(schema)}"}
            if not self._dialect.requires_every_key:
                return _described(reference, result.get("description"))
            # No keyword may stand beside a reference.
            return {"anyOf": [reference], **result} if result else reference
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return {"anyOf": [self._rewrite(option) for option in options], **result}
        if schema.get("type") == "object":
            if "properties" not in schema or schema.get("additionalProperties", False) is not False:
                raise _UnsupportedError("arbitrary keys")
            members = {key: self.member(schema, key) for key in schema["properties"]}
            return result | self.closed(schema, members)
        if schema.get("type") == "array":
            items = [self._rewrite(item) for item in schema.get("prefixItems", ())]
            items = items or [self._rewrite(schema.get("items", {}))]
            if any(item != items[0] for item in items):
                raise _UnsupportedError("a different type at each position")
            return result | {"items": items[0]}  # a tuple of one type is an array of it
        if "type" in schema:
            if not self._dialect.types_literals and result.keys() & {"enum", "const"}:
                del result["type"]
            return result
        if values := result.pop("enum", None):
            return {"anyOf": [self._rewrite(_constant(value)) for value in values], **result}
        raise _UnsupportedError("values of any type")

    def _accepted_keywords(self, schema: Schema) -> Schema:
        """Validation still enforces what is dropped, so the model is told of it in words."""
        kept = {key: schema[key] for key in ("type", *_NOTES, "enum", "const") if key in schema}
        dropped = []
        for key in filter(schema.__contains__, (*_BOUNDS, "format", "uniqueItems", "default")):
            value = schema[key]
            if self._accepts(key, value):
                kept[key] = value
            elif value is not None:
                dropped.append(f"{key}: {value if key in ('pattern', 'format') else _json(value)}")
        literals = [kept["const"]] if "const" in kept else kept.get("enum", ())
        if kept.get("type") == "string" and not all(map(self._accepts_literal, literals)):
            del kept["const" if "const" in kept else "enum"]
            dropped.insert(0, f"one of: {_json(literals)}")
        return describe(kept, *dropped)

    def _accepts(self, keyword: str, value: Any) -> bool:
        if keyword == "format":
            return value in self._dialect.formats
        if keyword not in _BOUNDS or (keyword == "pattern" and _LOOKAROUND.search(value)):
            return False
        return self._dialect.takes_bounds or (keyword == "minItems" and value <= 1)

    def _accepts_literal(self, value: object) -> bool:
        return self._dialect.takes_any_literal or not _QUOTE_OR_CONTROL.search(str(value))

    def _define(self, schema: Schema) -> str:
        """Returns the name, among the definitions, of what a reference points to."""
        reference = schema["$ref"]
        if reference not in self._names:
            name = referred_to(schema).strip("#") or "Arguments"
            while name in self.definitions:
                name += "_"
            self._names[reference] = name
            self.definitions[name] = {}  # a recursive model refers to itself from here on
            self.definitions[name] = self._rewrite(target_of(reference, self._root))
        name = self._names[reference]
        if not self.definitions[name] and not self._dialect.takes_recursion:
            raise _UnsupportedError(f"a recursive model, {name}, which this provider refuses")
        return name


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _described(schema: Schema, *parts: str | None) -> Schema:
    description = " ".join(filter(None, parts))
    return schema | {"description": description} if description else schema


def _constant(value: object) -> Schema:
    if value is None:
        return {"type": "null"}
    json_types = {str: "string", bool: "boolean", int: "integer", float: "number"}
    if type(value) not in json_types:
        raise _UnsupportedError("constants that are not plain values")
    return {"type": json_types[type(value)], "enum": [value]}

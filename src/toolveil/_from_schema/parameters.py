"""Gives a schema's properties as a function's parameters, for `as_function()`.

Each annotation is a plain type, for the frameworks that read only that. To pydantic, it is also
the property's own schema, with a validator that refuses what the schema does and changes nothing.
"""

import inspect
import json
from functools import partial
from typing import Annotated, Any

from pydantic_core import PydanticCustomError

from toolveil._definition.signature import EMPTY
from toolveil._from_schema.read import SchemaReader
from toolveil._schema.plain_types import ShownAndChecked, is_plain_name, plain_type, written_out
from toolveil._schema.references import applying
from toolveil._schema.walk import ABSENT, Schema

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
                if not is_plain_name(name):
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
        shown = written_out(schema["properties"][name], schema)
        if shown is None:
            raise self._refusal(f'"{name}" is recursive, or has too many references')
        self._shown[name] = shown
        annotation, default = plain_type(shown, f"{self._tool_name}_{name}"), EMPTY
        if name not in schema.get("required", ()):
            # Strict mode sends null for what it leaves out.
            annotation, default = annotation if annotation is Any else annotation | None, ABSENT
        note = ShownAndChecked(shown, partial(self._check, name, default is ABSENT))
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

"""Gives a schema's properties as a function's parameters, for `as_function()`."""

import inspect
import keyword
from copy import deepcopy
from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from toolveil._from_schema.references import applying, target_of
from toolveil._live.definition import Omitted
from toolveil._live.signature import EMPTY
from toolveil._schema.walk import Schema, subschemas

_TYPES: dict[str, Any] = {
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "object": dict[str, Any],
}
_MAX_REFERENCES = 200


def parameters_of(tool_name: str, schema: Schema) -> list[inspect.Parameter]:
    """Raises a TypeError that says why, if no signature can stand for the schema."""

    def refuse(cause: str) -> TypeError:
        return TypeError(
            f'Tool "{tool_name}" cannot be a function, because {cause}; '
            "use one of toolveil.adapters, or schema() and invoke()"
        )

    declared = schema["properties"]
    for name in (name for part in applying(schema, schema) for name in part.get("properties", ())):
        if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
            raise refuse(f'"{name}" cannot be the name of a parameter')
        if name not in declared:
            raise refuse(f'"{name}" is declared only under a keyword such as anyOf')
    parameters = []
    for name, shown in declared.items():
        whole = _written_out(shown, schema)
        if whole is None:
            raise refuse(f'"{name}" is recursive, or has too many references')
        annotation, default = _nearest_type(whole), EMPTY
        if name not in schema.get("required", ()):
            default = whole.get("default")
            annotation, default = (
                (annotation | None, Omitted()) if default is None else (annotation, default)
            )
        notes = (Field(description=whole.get("description")), WithJsonSchema(whole))
        parameters.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=default,
                annotation=Annotated[annotation, *notes],
            )
        )
    return parameters


def _written_out(schema: Any, root: Schema) -> Schema | None:
    """Returns a copy with no references, since a framework would not know where they lead."""
    whole: Schema = deepcopy(schema) if isinstance(schema, dict) else {}
    count = 0
    for part in subschemas(whole):
        while "$ref" in part:
            if (count := count + 1) > _MAX_REFERENCES:
                return None
            target = target_of(part.pop("$ref"), root)
            part |= deepcopy(target) | part if isinstance(target, dict) else {}
    return whole


def _nearest_type(schema: Any) -> Any:
    """The type for frameworks that read the annotation alone. The schema is still enforced."""
    kind = schema.get("type") if isinstance(schema, dict) else None
    if kind == "array":
        return list[_nearest_type(schema.get("items"))]  # type: ignore[misc]
    return _TYPES.get(kind, Any) if isinstance(kind, str) else Any

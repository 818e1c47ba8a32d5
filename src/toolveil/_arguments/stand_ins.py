"""Shows a framework a function's parameters, where hidden fields or limits change their schemas."""

import inspect
from typing import Annotated, Any

from toolveil._definition.signature import EMPTY
from toolveil._live.annotations import Scope
from toolveil._live.members import members_of
from toolveil._live.values import is_field
from toolveil._schema.plain_types import (
    ShownAndChecked,
    ShownAndValidatedAs,
    ShownAs,
    plain_type,
    written_out,
)
from toolveil._schema.walk import ABSENT, Schema


def passing_json(
    parameter: inspect.Parameter, key: str, schema: Schema, name: str
) -> inspect.Parameter:
    """Returns a parameter that has none of the user's validators, and gives the model's JSON.

    `key` is the parameter's in the schema, and `name` is for the models that stand in.
    """
    shown = written_out(schema["properties"][key], schema, may_cut=True) or {}
    annotation, default = plain_type(shown, name), EMPTY
    if key not in schema["required"]:
        annotation, default = annotation if annotation is Any else annotation | None, ABSENT
    note = ShownAndChecked(shown, lambda value: value)
    return parameter.replace(annotation=Annotated[annotation, note], default=default)


def narrowed(parameter: inspect.Parameter, key: str, schema: Schema) -> inspect.Parameter:
    """Returns a parameter that is validated as before, and shows its limits."""
    shown = written_out(schema["properties"][key], schema, may_cut=True) or {}
    own = Any if parameter.annotation is EMPTY else parameter.annotation
    default = parameter.default
    if key in schema["required"] and default is not EMPTY:
        own = Annotated[own, *default.metadata] if is_field(default) and default.metadata else own
        default = EMPTY
    # Some frameworks read only the type, and can show an enum only as a `Literal`.
    plain = plain_type(shown, parameter.name) if _is_plain(own) else Any
    parts = (own, ShownAs(shown)) if plain is Any else (plain, ShownAndValidatedAs(shown, own))
    return parameter.replace(annotation=Annotated[parts], default=default)


def _is_plain(annotation: Any) -> bool:
    """True if a framework that converts nothing would pass the same for the plain type."""
    members = members_of(annotation, Scope({}, {}))
    items = [item for member in members if member.cls is list for item in member.items()]
    return all(member.cls in (str, int, bool, list, type(None)) for member in (*members, *items))

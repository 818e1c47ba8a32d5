"""What a loop is, and what it returns."""

from collections.abc import Callable
from typing import NamedTuple


class Exchange(NamedTuple):
    parameters: list[str]
    """The properties of the schema that the model was given."""
    required: list[str]
    definition: str
    """All that the model was told about the tool."""
    result: str


class Loop(NamedTuple):
    make: Callable
    run: Callable


SHOWN = []
"""Each schema that a loop has shown its model, even if the run then failed."""


def exchange(schema, definition, result):
    SHOWN.append(schema or {})
    properties, required = (
        list((schema or {}).get(key) or ()) for key in ("properties", "required")
    )
    return Exchange(properties, required, str(definition), str(result))

"""Looks into hidden values: for the texts that stand for them, and for pydantic's secrets."""

import dataclasses
import sys
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from typing import Any

_COLLECTIONS = (list, tuple, set, frozenset)


def is_secret(value: object) -> bool:
    """True for a `SecretStr`, a `SecretBytes` or a `Secret`, without importing pydantic to ask."""
    return isinstance(value, getattr(sys.modules.get("pydantic.types"), "_SecretBase", ()))


def fields_of(value: Any) -> dict[str, Any] | None:
    """Returns the fields of a dataclass's or a model's instance, and None for anything else."""
    if hasattr(type(value), "__pydantic_fields_set__"):
        return dict(value)
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return None


def secrets_in(values: Iterable[object]) -> list[str]:
    """Returns the text of each secret, also of one in a collection, a dataclass or a model."""
    return texts_of(leaf for leaf in _leaves(values) if is_secret(leaf))


def texts_of(values: Iterable[object]) -> list[str]:
    """Returns the ways in which a message may spell the values, or their parts."""
    return [text for leaf in _leaves(values) for text in _spellings(leaf)]


def revealed(value: Any) -> Any:
    """Returns the value with each secret in it opened, to be sent as JSON data."""
    if is_secret(value):
        return revealed(value.get_secret_value())
    if not secrets_in([value]):
        return value
    if isinstance(value, _COLLECTIONS):
        return [revealed(item) for item in value]
    if hasattr(value, "model_dump"):
        value = value.model_dump(by_alias=True)
    parts = value if isinstance(value, Mapping) else fields_of(value) or {}
    return {key: revealed(part) for key, part in parts.items()}


def _leaves(values: Iterable[object]) -> Iterator[Any]:
    pending = list(values)
    seen: dict[int, object] = {}  # holding each keeps its id from being used again
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, _COLLECTIONS):
            pending += value
        elif isinstance(value, dict):
            pending += value.values()
        elif (fields := fields_of(value)) is not None:
            pending += fields.values()
        else:
            yield value


def _spellings(value: Any) -> Iterator[str]:
    if is_secret(value):
        yield from texts_of([value.get_secret_value()])
    elif isinstance(value, Enum):
        yield from texts_of([value.value])
    elif isinstance(value, Mapping):
        yield from texts_of(value.values())
    elif isinstance(value, str):
        yield value
    elif isinstance(value, bytes):
        yield value.decode(errors="replace")
    # Stars in "must be true or false" would tell the value, and not hide it.
    elif value is not None and not isinstance(value, bool):
        text = str(value)
        if not text.startswith("<"):  # Python's own repr, which says only what class it is
            yield text
        if hasattr(value, "isoformat"):
            yield value.isoformat()

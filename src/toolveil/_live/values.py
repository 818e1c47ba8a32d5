"""Translates a live default, or a piece of `Annotated` metadata, into a neutral value."""

import sys
from typing import Any

import typing_extensions

from toolveil._facts import values
from toolveil._facts.values import ABSENT, Call, Name, Pairs
from toolveil._markers import REQUIRED, PerCall
from toolveil.rules.facts import ANYTHING


def value_of(value: Any) -> object:
    if value is ABSENT or isinstance(value, values.CONSTANTS):
        return value
    if value is REQUIRED:
        return Name(values.REQUIRED)
    if isinstance(value, PerCall):
        return Call(values.PER_CALL)
    if type(value) is dict:
        return Pairs([*value.items()])
    if is_field(value):
        return _field_call(values.FIELD, value, sys.modules["pydantic_core"].PydanticUndefined)
    classes = mro_of(value if isinstance(value, type) else type(value)) or (ANYTHING,)
    match classes[0]:
        case _ if isinstance(value, type):
            return Name(classes[0], classes)
        case "dataclasses.Field" if is_field(value.default):
            return value_of(value.default)
        case "dataclasses.Field":
            return _field_call("dataclasses.field", value, sys.modules["dataclasses"].MISSING)
        case values.ALIAS_CHOICES:
            return Call(values.ALIAS_CHOICES, classes, [*map(value_of, value.choices)])
        case values.ALIAS_PATH:
            return Call(values.ALIAS_PATH, classes, value.path)
    return Call(classes[0], classes)


def is_field(default: object) -> bool:
    """True for pydantic's `Field(...)`. It does not import pydantic to ask."""
    return isinstance(default, getattr(sys.modules.get("pydantic.fields"), "FieldInfo", ()))


def mro_of(cls: type) -> tuple[str, ...]:
    """Returns the full names of a class and of its bases. Empty if it derives from `Any`."""
    if cls.__mro__[-2:] == (Any, object):
        return ()
    names = [f"{base.__module__}.{base.__qualname__}" for base in cls.__mro__]
    if issubclass(cls, dict):
        # A TypedDict's bases are missing from its MRO.
        for base in vars(cls).get("__orig_bases__", ()):
            if typing_extensions.is_typeddict(base):
                names += mro_of(base)
    return tuple(names)


def _field_call(function: str, field: object, missing: object) -> Call:
    """`missing` is what the field holds for an option that was not given."""
    keywords: dict[str | None, object] = {}
    for keyword in values.KEYWORDS:
        given = getattr(field, keyword, missing)
        # An alias that was not given is None, and must not cancel one in `Annotated`.
        if given is not missing and (given is not None or keyword == "default"):
            keywords[keyword] = value_of(given)
    return Call(function, keywords=keywords)

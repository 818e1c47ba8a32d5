"""The neutral form of a value, and what it means as a default or as `Annotated` metadata.

A value is a constant, a list, a `Pairs`, a `Name`, a `Call`, a `OneOf`, or `UNKNOWN`.
"""

import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Final, NamedTuple

from toolveil.rules.facts import ANYTHING, Default
from toolveil.rules.markers import MADE_BY, SKIP_JSON_SCHEMA

UNKNOWN: Final = object()
"""The reader could not tell."""
ABSENT: Final = object()
"""None is written."""

CONSTANTS: Final = (str, int, float, type(None))

REQUIRED: Final = "toolveil._markers.REQUIRED"
PER_CALL: Final = "toolveil._values.per_call.per_call"
FIELD: Final = "pydantic.fields.Field"
FIELD_FUNCTIONS: Final = (FIELD, "pydantic.v1.fields.Field", "dataclasses.field")
ALIAS_CHOICES: Final = "pydantic.aliases.AliasChoices"
ALIAS_PATH: Final = "pydantic.aliases.AliasPath"
CONFIGS: Final = ("ConfigDict", "builtins.dict")
ASYNC_CONTEXT: Final = "contextlib.AbstractAsyncContextManager"
"""It counts among the bases of any class that has `__aenter__`."""

# No fact depends on the arguments of another call, or on another keyword, so none is translated.
CALLEES: Final = (*FIELD_FUNCTIONS, ALIAS_CHOICES, ALIAS_PATH, *CONFIGS)
"""The ends of full names."""
KEYWORDS: Final = (
    "alias",
    "validation_alias",
    "alias_generator",
    "init",
    "default",
    "default_factory",
)

_MAKING_DEPENDENCIES = ("fastmcp", "docket", "uncalled_for", "toolveil")


class Name(NamedTuple):
    """A class, a function or a sentinel, by the full name of its definition."""

    fullname: str
    classes: Sequence[str] = ()
    """The MRO, if it is a class."""


class Call(NamedTuple):
    """An object, as the call that makes it: `Field(alias="userId")`."""

    fullname: str
    classes: Sequence[str] = ()
    """The object's MRO. Empty if unknown."""
    positional: Sequence[object] = ()
    keywords: Mapping[str | None, object] = {}
    """The key None stands for `**options` that could not be told."""
    is_only_declared: bool = False
    """Nothing but an annotation tells its class."""


class Pairs(NamedTuple):
    """A dict. A key may be `UNKNOWN`, and so may a value."""

    items: Sequence[tuple[object, object]]


class OneOf(NamedTuple):
    """What `a if test else b` holds."""

    values: Sequence[object]


DATA: Final = Call(ANYTHING, [ANYTHING])
"""Some ordinary value, such as a sum or an f-string."""


def kind_of_default(value: object) -> Default:
    if isinstance(value, Name) and value.fullname == REQUIRED:
        return "required"
    if isinstance(value, Call) and value.fullname == PER_CALL:
        return "per call"
    if value is None:
        return "none"
    return "missing" if value is ABSENT else "other"


def classes_of(value: object) -> Collection[str] | None:
    """Returns the names by which a value may be a marker, or None if they are unknown."""
    if isinstance(value, OneOf):
        first, *others = map(classes_of, value.values)
        return first if all(other == first for other in others) else None
    if isinstance(value, Pairs):  # Annotated[str, {"include_in_function_choices": False}]
        return [key for key, held in value.items if isinstance(key, str) and held is False]
    if not isinstance(value, (Name, Call)):
        return None if value is UNKNOWN else ()
    fullname, classes = value.fullname, value.classes
    if fullname in MADE_BY or fullname in (*FIELD_FUNCTIONS, SKIP_JSON_SCHEMA):
        return [MADE_BY.get(fullname, fullname)]
    return classes or None


def may_be_dependency(value: object) -> bool:
    """False only for a default that is surely no marker such as `Depends(...)`."""
    if isinstance(value, OneOf):
        return any(map(may_be_dependency, value.values))
    if not isinstance(value, (Name, Call)):
        return value is UNKNOWN
    package = value.fullname.partition(".")[0]
    # def current_user() -> User:
    #     return Depends(load_user)
    if isinstance(value, Call) and value.is_only_declared:
        return package != "pydantic" and package not in sys.stdlib_module_names
    # FastMCP enters any asynchronous context manager.
    return package in _MAKING_DEPENDENCIES or ASYNC_CONTEXT in value.classes

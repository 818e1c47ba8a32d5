"""The neutral form of a value, an annotated name and a type.

A value is a constant, a list, a `Pairs`, a `Name`, a `Call`, or `UNKNOWN`.
"""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from enum import Enum
from typing import Any, Final, Literal, NamedTuple, Self

from toolveil.rules.facts import ANYTHING, Metadata, UnionMember


class _Missing(Enum):
    UNKNOWN = "the reader could not tell"
    ABSENT = "none is written"


UNKNOWN: Final = _Missing.UNKNOWN
ABSENT: Final = _Missing.ABSENT

REQUIRED: Final = "toolveil._markers.REQUIRED"
PER_CALL: Final = "toolveil._values.per_call.per_call"
FIELD: Final = "pydantic.fields.Field"
FIELD_FUNCTIONS: Final = (FIELD, "pydantic.v1.fields.Field", "dataclasses.field")
ALIAS_CHOICES: Final = "pydantic.aliases.AliasChoices"
ALIAS_PATH: Final = "pydantic.aliases.AliasPath"
QUALIFIERS: Final = ("ClassVar", "InitVar", "KW_ONLY")
KEYWORDS: Final = ("alias", "validation_alias", "init", "default", "default_factory")
"""The keywords that any fact depends on. A translator may leave the others out of a `Call`."""


class Name(NamedTuple):
    """A function, a class or a marker, by the full name of its definition."""

    fullname: str


class Call(NamedTuple):
    """An object, as the call that makes it: `Field(alias="userId")`."""

    callee: str
    positional: Sequence[object] = ()
    keywords: Mapping[str, object] = {}
    is_open: bool = False
    """It has `**options` that could not be told."""


class Pairs(NamedTuple):
    """A dict. A key may be `UNKNOWN`, and so may a value."""

    items: Sequence[tuple[object, object]]


class Slot(NamedTuple):
    """An annotated name: a function's parameter, or an attribute in a class's body."""

    name: str
    members: Sequence[UnionMember]
    metadata: Callable[[], Metadata | None]
    notes: Sequence[object] = ()
    """The values in its outermost `Annotated`."""
    default: object = ABSENT
    qualifier: str | None = None
    """One of `QUALIFIERS`, if the annotation is wrapped in it."""
    origin: object = None
    """Where it is written, in the reader's own terms."""
    is_sure: bool = True
    """False if something beside it may write part of the schema by hand."""
    choices: Collection[object] | None = None
    """The only values that it takes, if the reader lists them."""


Kind = Literal[
    "model", "dataclass", "typed dict", "named tuple", "sequence", "mapping", "root", "other"
]


class Form(NamedTuple):
    """What one member of a union is made of. A "root" is a wrapper, such as a `RootModel`."""

    identity: Hashable
    """The same for each mention of one type, so that a recursive one can be told."""
    kind: Kind = "other"
    slots: Sequence[Slot] = ()
    contents: Sequence[Sequence[UnionMember]] = ()
    """The union in each type argument of a sequence, a mapping or a root."""
    alias_generator: object = None
    may_have_more: bool = False
    """Its schema may have other properties than its slots."""
    origin: Any = None


class OpaqueMember:
    """The base of a `UnionMember` that is no Python type, and has only a form."""

    mro: Sequence[str] = (ANYTHING,)

    def protocol_members(self) -> Collection[str] | None:
        return None

    def may_be_met_by(self, other: Self) -> bool:
        return True

    def items(self) -> Sequence[Self]:
        return ()


FormOf = Callable[[Any], Form]
"""A reader's translator, which takes that reader's own kind of `UnionMember`."""

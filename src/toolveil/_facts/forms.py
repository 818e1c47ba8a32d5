"""The neutral form of an annotated name and of a type."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any, Literal, NamedTuple, Self

from toolveil._facts.values import ABSENT
from toolveil.rules.facts import ANYTHING

Kind = Literal[
    "model", "dataclass", "typed dict", "named tuple", "sequence", "mapping", "root", "other"
]
Place = Literal["outermost", "union", "argument"]
RECORDS = ("model", "dataclass", "typed dict", "named tuple")


class Note(NamedTuple):
    """One piece of `Annotated` metadata. It is `UNKNOWN` where the reader may have missed any."""

    value: object
    place: Place = "outermost"
    """It is on the whole type, on a member of its union, or on a type argument."""


class Slot(NamedTuple):
    """An annotated name: a function's parameter, or an attribute in a class's body."""

    name: str
    members: Sequence["Member"]
    notes: Sequence[Note] = ()
    default: object = ABSENT
    qualifiers: Collection[str] = ()
    """What the type is wrapped in, such as "ClassVar", "InitVar" or "Unpack"."""
    is_any: bool = False
    """It has no annotation, or one that spells out `Any`."""
    annotation: Any = None
    origin: object = None
    """Where it is written. This and `annotation` are in the reader's own terms."""
    is_sure: bool = True
    """False if something beside it may write part of the schema by hand."""
    choices: Collection[object] | None = None
    """The only values that it takes, if the reader lists them."""


class Form(NamedTuple):
    """What one member of a union is made of. A "root" is a wrapper, such as a `RootModel`."""

    identity: Hashable
    """The same for each mention of one type, so that a recursive one can be told."""
    kind: Kind = "other"
    slots: Sequence[Slot] = ()
    contents: Sequence[Sequence["Member"]] = ()
    """The union in each type argument of a sequence, a mapping or a root."""
    configs: Sequence[object] = ()
    """The value of each `model_config` along the MRO."""
    may_have_more: bool = False
    """Its schema may have other properties than its slots."""
    origin: Any = None


class Member:
    """The base of each reader's `rules.facts.UnionMember`. By itself, it is any value at all."""

    mro: Sequence[str] = (ANYTHING,)

    def form(self) -> Form:
        return Form(self)

    def properties(self) -> Iterable[Slot]:
        """Returns the class's properties, each with its return type."""
        return ()

    def is_opaque(self) -> bool:
        """True for a class that is known to give pydantic nothing to go by."""
        return False

    def protocol_members(self) -> Collection[str] | None:
        return None

    def may_be_met_by(self, other: Self) -> bool:
        return True

    def items(self) -> Sequence[Self]:
        return ()

"""The facts about fields and written schemas, which only the plugin and the command read."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from toolveil.rules.facts import Metadata, UnionMember


class Field(NamedTuple):
    """Something that the model fills in inside a parameter, or in a schema's class."""

    path: tuple[str, ...]
    members: Sequence[UnionMember]
    metadata: Callable[[], Metadata | None]
    alias: str | None = None
    origin: object = None
    """Where it is written, in the reader's own terms."""
    is_sure: bool = True
    """False if its name in the schema could not be told."""
    in_typed_dict: bool = False
    other_aliases: tuple[str, ...] = ()


class Schema(NamedTuple):
    """What is given in place of the schema which the signature would make."""

    fields: Sequence[Field]
    """At any depth."""
    is_complete: bool
    is_json: bool = False
    """It is a JSON schema, which most frameworks show and do not enforce."""

"""Translates a JSON schema into the neutral forms, so that it is walked as a type is."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from toolveil._facts import forms
from toolveil._facts.forms import ABSENT, Call, Form, Slot
from toolveil._schema.references import DEFINITIONS, beside
from toolveil._schema.walk import Schema, children
from toolveil.rules.facts import ANYTHING, NO_METADATA


class SchemaMember:
    """`rules.facts.UnionMember` for one part of a schema."""

    mro = (ANYTHING,)

    def __init__(self, schema: Any, root: Schema, aliases: Mapping[str, Sequence[str]] = {}):
        """`aliases` has the other keys that each of its own properties is read from."""
        self.schema: Schema = schema if isinstance(schema, dict) else {}
        self.root = root
        self.aliases = aliases

    def protocol_members(self) -> Collection[str] | None:
        return None

    def may_be_met_by(self, other: Self) -> bool:
        return True

    def items(self) -> Sequence[Self]:
        return ()


def form_of(member: SchemaMember) -> Form:
    schema, root = member.schema, member.root
    slots = []
    for key, inner in schema.get("properties", {}).items():
        choices = Call(forms.ALIAS_CHOICES, [key, *member.aliases.get(key, ())])
        notes = [Call(forms.FIELD, (), {"validation_alias": choices})]
        slots.append(Slot(key, [SchemaMember(inner, root)], lambda: NO_METADATA, notes, ABSENT))
    apart = ("properties", *DEFINITIONS)
    inside = children({keyword: part for keyword, part in schema.items() if keyword not in apart})
    contents = [SchemaMember(part, root) for part in (*inside, *beside(schema, root))]
    return Form(id(schema) if schema else None, "typed dict", slots, [contents])

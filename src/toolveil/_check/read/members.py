"""Translates an annotation in source, and the classes in it, into the neutral forms."""

import ast
from collections.abc import Collection, Sequence
from typing import Self

from toolveil._check.project.scopes import last_name
from toolveil._check.read import classes
from toolveil._check.read.bases import mro_of, standard_class
from toolveil._check.read.values import value_of
from toolveil._check.resolve.annotations import ANY, Annotation, Reading, adds_properties
from toolveil._check.resolve.hierarchy import Base
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, External, Written
from toolveil._facts.forms import Form, Kind, Member, Note, Slot
from toolveil._facts.values import ABSENT, UNKNOWN
from toolveil._static.classes import is_opaque
from toolveil.rules.facts import NONE
from toolveil.rules.members import is_container


class SourceMember(Member):
    def __init__(
        self, resolver: Resolver, cls: Base | None, arguments: Sequence[Annotation] = ()
    ) -> None:
        self._resolver = resolver
        self.cls, self.arguments = cls, arguments
        self._bases = resolver.hierarchy.mro(cls) if cls else ()
        self._standard = standard_class(cls.fullname) if isinstance(cls, External) else None
        self.mro = mro_of(resolver, cls) if cls else ()

    def form(self) -> Form:
        if self.arguments or not isinstance(self.cls, Class):
            return self._form()
        # Models that share models are met again on each of up to a thousand paths.
        return self._resolver.remembered(("form", self.cls), self._form, Form(self.cls))

    def properties(self) -> Sequence[Slot]:
        returns = classes.properties_of(self._resolver, self._bases)
        return [slot_of(self._resolver, name, returned) for name, returned in returns.items()]

    def is_opaque(self) -> bool:
        return bool(self.mro) and is_opaque(map(classes.with_statement, self._bases))

    def protocol_members(self) -> Collection[str] | None:
        if not isinstance(self.cls, Class):
            return self._standard.protocol_members() if self._standard else None
        if External("typing.Protocol") not in self._resolver.hierarchy.bases(self.cls):
            return None
        bodies = (base.scope for base in self._bases if isinstance(base, Class))
        return {name for body in bodies for name in body.bindings}

    def may_be_met_by(self, other: Self) -> bool:
        known: set[str] = set()
        for base in other._bases:
            if isinstance(base, Class):
                known |= {*base.scope.bindings, *map(last_name, ast.walk(base.scope.node))}
            elif live := standard_class(base.fullname):
                known |= {*dir(live.cls)}
            elif not base.fullname.startswith("toolveil.") and not is_container(self):
                return True
        return "__getattr__" in known or known.issuperset(self.protocol_members() or ())

    def items(self) -> Sequence["SourceMember"]:
        return members_of(self._resolver, self.arguments[0]) if self.arguments else []

    def _form(self) -> Form:
        resolver = self._resolver
        # A generic model may hold itself with other arguments, and an alias may hold itself.
        identity = (self.cls, *(argument.node for argument in self.arguments))
        if self._standard and hasattr(self._standard.cls, "__iter__"):
            kind: Kind = "mapping" if "collections.abc.Mapping" in self.mro else "sequence"
            return Form(identity, kind, (), [members_of(resolver, a) for a in self.arguments])
        kind = classes.kind_of(self._bases)
        declared = classes.declarations(resolver, self._bases, self.arguments, kind)
        slots = [slot_of(resolver, name, *parts) for name, parts in declared.items()]
        may_have_more = classes.may_have_more(self._bases, kind != "other" and bool(slots))
        if kind == "root":
            root = [slot.members for slot in slots if slot.name == "root"]
            return Form(identity, kind, (), root, may_have_more=may_have_more)
        configs = [
            value_of(resolver, config) for config in classes.configs_of(resolver, self._bases)
        ]
        return Form(identity, kind, slots, (), configs, may_have_more)


def members_of(resolver: Resolver, annotation: Annotation) -> list[SourceMember]:
    return [SourceMember(resolver, *member) for member in Reading(resolver, annotation).members]


def slot_of(
    resolver: Resolver,
    name: str,
    annotation: Annotation,
    default: Written | None = None,
    origin: object = None,
) -> Slot:
    reading = Reading(resolver, annotation)
    notes = [Note(value_of(resolver, term), place) for term, place in reading.notes]
    if reading.is_ambiguous:
        notes.append(Note(UNKNOWN))
    # An alias of Any most often stands in for a class that could not be imported.
    is_any = {member.cls for member in reading.members} - {External(NONE)} == {ANY} and (
        annotation.node is None or "Any" in ast.unparse(annotation.node)
    )
    return Slot(
        name,
        [SourceMember(resolver, *member) for member in reading.members],
        notes,
        value_of(resolver, default) if default else ABSENT,
        reading.qualifiers,
        is_any,
        annotation,
        origin,
        is_sure=not (default and adds_properties(default.node)),
    )

"""The details of a function that follow from its parameters' neutral forms."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from toolveil._facts.fields import class_without_schema, distinct_fields_within, fields_within
from toolveil._facts.forms import FIELD_FUNCTIONS, Form, OpaqueMember, Slot
from toolveil._facts.slots import default_of, is_field_call, keys_of
from toolveil.rules.facts import ANYTHING, Details, Field, Keys, Reach, UnionMember
from toolveil.rules.markers import SKIP_JSON_SCHEMA

if TYPE_CHECKING:
    from toolveil._facts.paths import Arguments


class _Whole(OpaqueMember):
    """Stands for all of a function's parameters."""


class DerivedDetails(Details, ABC):
    """A reader says what is written, in `slot` and `form_of`. The rest is worked out here."""

    @abstractmethod
    def slot(self, name: str) -> Slot:
        """Translates a parameter."""

    @abstractmethod
    def form_of(self, member: UnionMember) -> Form:
        """Translates one of this reader's union members."""

    @abstractmethod
    def unpacked_parameter(self) -> str | None:
        """Returns the name in `**name: Unpack[...]`, whose keys count as parameters."""

    def plain_name_of(self, member: UnionMember) -> str | None:
        """Names a class that gives pydantic nothing to go by, if this reader can tell one."""
        return None

    def has_ordinary_default(self, name: str) -> bool:
        slot = self.slot(name)
        if is_field_call(slot.default):
            return default_of(slot) != "missing"
        return not self.may_be_dependency(name)

    def class_without_schema(self, name: str) -> str | None:
        slot = self.slot(name)
        found = class_without_schema(slot.members, self.form_of, self.plain_name_of)
        metadata = slot.metadata() if found else None
        if metadata is None:
            return None
        # Any other metadata may be what gives the class a schema.
        markers = {*(metadata.outermost or ()), *metadata.inside_union}
        return found if markers <= {*FIELD_FUNCTIONS, ANYTHING} else None

    def keys(self, name: str) -> Keys:
        return keys_of(self.slot(name))

    def fields(self, name: str) -> Sequence[Field]:
        return fields_within(self.slot(name).members, self._path_of(name), self.form_of)

    def distinct_fields(self, name: str, along: Collection[str] = ()) -> Sequence[Field]:
        members, path = self.slot(name).members, self._path_of(name)
        return distinct_fields_within(members, path, self.form_of, along)

    def unpacked_keys(self) -> Collection[str]:
        name = self.unpacked_parameter()
        fields = self.distinct_fields(name) if name else ()
        return [field.path[0] for field in fields if len(field.path) == 1 and field.path != ("*",)]

    def arguments(self, parameters: Sequence[str]) -> "Arguments":
        """Returns these parameters as one object, where every path begins."""
        slots: list[Slot] = []
        for name in parameters:
            if name == self.unpacked_parameter():
                unpacked = self.form_of(self.slot(name).members[0])
                inner = [member for union in unpacked.contents for member in union]
                slots += (self.form_of(inner[0]) if inner else unpacked).slots
            else:
                slots.append(self.slot(name))
        whole = Form(_Whole, "typed dict", slots)
        from toolveil._facts.paths import Arguments  # most tools hide no path

        return Arguments([_Whole()], lambda m: whole if type(m) is _Whole else self.form_of(m))

    def reach(self, path: str, parameters: Sequence[str]) -> Reach:
        return self.arguments(parameters).reach(path.split("."))

    def skipped_paths(self, parameters: Sequence[str]) -> Sequence[str] | None:
        def is_skipped(field: Field) -> bool:
            metadata = field.metadata() if len(field.path) > 1 else None
            return metadata is not None and SKIP_JSON_SCHEMA in (metadata.outermost or ())

        paths = self.arguments(parameters).paths_of(is_skipped)
        if paths is None:
            return None
        outermost = (p for p in paths if not any(p[:end] in paths for end in range(len(p))))
        return [".".join(path) for path in outermost]

    def _path_of(self, name: str) -> tuple[str, ...]:
        return () if name == self.unpacked_parameter() else (name,)

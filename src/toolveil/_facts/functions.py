"""The facts about a function that follow from its parameters' slots."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from toolveil._facts.fields import Path, class_without_schema, distinct_fields_within, fields_within
from toolveil._facts.forms import Form, Member, Note, Slot
from toolveil._facts.slots import default_of, keys_of, metadata_of
from toolveil._facts.values import (
    ABSENT,
    CONSTANTS,
    FIELD_FUNCTIONS,
    classes_of,
    kind_of_default,
    may_be_dependency,
)
from toolveil.rules.facts import ANYTHING, Details, Field, Function, Kind, Parameter, Reach
from toolveil.rules.markers import is_skipped

if TYPE_CHECKING:
    from toolveil._facts.paths import Arguments


class DerivedDetails(Details):
    """Takes a reader's slots, each with its kind of parameter, and works out the rest."""

    def __init__(self, signature: Sequence[tuple[Slot, Kind]]) -> None:
        self._signature = signature
        self.slots = {slot.name: slot for slot, _ in signature}
        self.unpacked: Slot | None = None
        """The `**keys: Unpack[Keys]`, whose keys count as parameters."""
        for slot, kind in signature[-1:]:
            if kind == "**" and "Unpack" in slot.qualifiers:
                self.unpacked = slot

    def function(self, **facts: Any) -> Function:
        """Returns the function, with the other facts that the reader has."""
        named: list[Parameter] = []
        variadics: list[Parameter] = []
        for slot, kind in self._signature:
            parameter = _parameter_of(slot, kind, not (named or variadics))
            (variadics if kind in ("*", "**") else named).append(parameter)
        return Function(named, details=self, variadics=variadics, **facts)

    def class_without_schema(self, name: str) -> str | None:
        found = class_without_schema(self.slots[name].members)
        for note in self.notes_within(name) if found else ():
            # Any metadata but a Field may be what gives the class a schema.
            classes = classes_of(note.value)
            if classes is None or not {*classes} <= {*FIELD_FUNCTIONS, ANYTHING}:
                return None
        return found

    def notes_within(self, name: str) -> Iterable[Note]:
        """Returns a parameter's metadata, with that on its type arguments."""
        return self.slots[name].notes

    def has_default(self, name: str) -> bool:
        return default_of(self.slots[name]) != "missing"

    def fields(self, name: str, of_any_class: bool = False) -> Sequence[Field]:
        return fields_within(*self._start_of(name), of_any_class)

    def distinct_fields(self, name: str, along: Collection[str] = ()) -> Sequence[Field]:
        return distinct_fields_within(*self._start_of(name), along)

    def unpacked_keys(self) -> dict[str, Slot]:
        members = self.unpacked.members if self.unpacked else ()
        return {slot.name: slot for member in members for slot in member.form().slots}

    def arguments(self, names: Iterable[str]) -> "Arguments":
        """Returns these parameters as one object, where every path begins."""
        from toolveil._facts.paths import Arguments  # most tools hide no path

        slots: list[Slot] = []
        for name in names:
            slot = self.slots[name]
            slots += self.unpacked_keys().values() if slot is self.unpacked else [slot]
        return Arguments(_Made(Form(_Made, "typed dict", slots)))

    def reach(self, path: str, parameters: Sequence[str]) -> Reach:
        return self.arguments(parameters).reach(path.split("."))

    def skipped_paths(self, parameters: Sequence[str]) -> Sequence[str] | None:
        arguments = self.arguments(parameters)
        paths = arguments.paths_of(lambda field: len(field.path) > 1 and is_skipped(field.metadata))
        if paths is None:
            return None
        # One that is inside of another goes with that one.
        return [".".join(path) for path in paths if not _has_parent_in(paths, path)]

    def _start_of(self, name: str) -> tuple[Sequence[Member], Path]:
        slot = self.slots[name]
        if slot is self.unpacked:
            return [_Made(Form(_Made, "root", contents=[slot.members]))], ()
        return slot.members, (name,)


class _Made(Member):
    """A type that nobody has written, such as that of all the parameters together."""

    def __init__(self, form: Form) -> None:
        self._form = form

    def form(self) -> Form:
        return self._form


def _has_parent_in(paths: Collection[Path], path: Path) -> bool:
    return any(path[:end] in paths for end in range(len(path)))


def _parameter_of(slot: Slot, kind: Kind, is_first: bool) -> Parameter:
    default, is_untyped = kind_of_default(slot.default), slot.is_any and not slot.notes
    parameter = Parameter(slot.name, slot.members, default, kind, is_first, is_untyped)
    if not slot.notes and (slot.default is ABSENT or isinstance(slot.default, CONSTANTS)):
        return parameter  # it has no object that could be a marker or a `Field`
    return parameter._replace(
        metadata=metadata_of(slot),
        keys=keys_of(slot),
        default_classes=classes_of(slot.default) or (),
        may_be_dependency=may_be_dependency(slot.default),
    )

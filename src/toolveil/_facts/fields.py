"""The fields inside a type, at any depth, as pydantic would validate them."""

from collections.abc import Collection, Hashable, Iterable, Sequence

from toolveil._facts.forms import Form, Member, Slot
from toolveil._facts.slots import default_of, is_field, is_settable, keys_of, metadata_of
from toolveil.rules.facts import NONE, Field, Schema

Path = tuple[str, ...]

MAX_FIELDS = 1_000
_MAX_DEPTH = 100
_MAX_CONTAINERS = 5


def fields_within(
    members: Iterable[Member], path: Path = (), of_any_class: bool = False
) -> list[Field]:
    """Returns a field for each path. Past `MAX_FIELDS`, the last one is not sure.

    With `of_any_class`, the annotations of a plain class count as fields too.
    """
    return _Walk(None, of_any_class).fields(members, path)


def distinct_fields_within(
    members: Iterable[Member], path: Path = (), along: Collection[str] = ()
) -> list[Field]:
    """Returns each class's fields once, and once more on the way to each dotted path in `along`.

    Models that share models may have millions of paths, so a search by name uses this.
    """
    return _Walk(along, of_any_class=False).fields(members, path)


def own_slots(form: Form) -> list[Slot]:
    """Returns the names of a class that the model can set."""
    return [slot for slot in form.slots if form.kind != "other" and is_settable(slot, form)]


def field_of(slot: Slot, path: Path, owner: Form) -> Field:
    keys = keys_of(slot, owner.configs)
    return Field(
        (*path, slot.name),
        slot.members,
        metadata_of(slot),
        keys,
        slot.origin,
        is_sure=slot.is_sure and keys.is_known,
        in_typed_dict=owner.kind == "typed dict",
        default=default_of(slot),
    )


def schema_of(cls: Member) -> Schema | None:
    """Reads a class that is given as a tool's schema. None if it is no class with fields."""
    if cls.form().kind in ("sequence", "mapping", "other"):
        return None
    return Schema(fields_within([cls]), is_complete=bool(cls.mro))


def toolset_fields(cls: Member) -> dict[str, Slot]:
    """Returns what a toolset reads from an instance: its fields, and its public properties."""
    form = cls.form()
    stored = [slot for slot in form.slots if form.kind != "other" and is_field(slot, form)]
    fields = {slot.name: slot for slot in stored if "InitVar" not in slot.qualifiers}
    return fields | {slot.name: slot for slot in cls.properties() if slot.name[0] != "_"}


def class_without_schema(members: Sequence[Member], depth: int = 0) -> str | None:
    """Returns the name of a class that pydantic cannot describe, if it leaves no schema at all."""
    # pydantic leaves out of a union the members that it cannot describe.
    names = [_without_schema(member, depth) for member in members if NONE not in member.mro]
    return names[0] if names and all(names) else None


def _without_schema(member: Member, depth: int) -> str | None:
    if "collections.abc.Callable" in member.mro[:1] or member.is_opaque():
        return member.mro[0]
    form = member.form()
    if form.kind not in ("sequence", "mapping") or depth >= _MAX_CONTAINERS:
        return None
    for union in form.contents:
        if name := class_without_schema(union, depth + 1):
            return name
    return None


class _Walk:
    def __init__(self, along: Collection[str] | None, of_any_class: bool) -> None:
        """A class is read again on the way to each path in `along`. None stands for every path."""
        self._along = along
        self._of_any_class = of_any_class
        self._found: list[Field] = []
        self._seen: set[tuple[Hashable, Path | None]] = set()

    def fields(
        self, members: Iterable[Member], path: Path, around: tuple[Hashable, ...] = ()
    ) -> list[Field]:
        """`around` has the types that the members are inside of."""
        for member in members:
            form = member.form()
            if self._enters(form, path, around):
                self._add(form, path, (*around, form.identity))
        return self._found

    def _enters(self, form: Form, path: Path, around: tuple[Hashable, ...]) -> bool:
        """True if a type is to be read at this path. It is then noted as seen."""
        if self._along is None:
            if form.identity in around:
                return False
            if len(self._found) > MAX_FIELDS:
                self._found[-1] = self._found[-1]._replace(is_sure=False)
                return False
            is_apart = True
        else:
            prefix = "".join(f"{step}." for step in path)
            is_apart = any(dotted.startswith(prefix) for dotted in self._along)
        visit = (form.identity, path if is_apart else None)
        is_new = visit not in self._seen and len(around) <= _MAX_DEPTH
        if is_new:
            self._seen.add(visit)
        return is_new

    def _add(self, form: Form, path: Path, around: tuple[Hashable, ...]) -> None:
        contents = [member for union in form.contents for member in union]
        if form.may_have_more or not all(member.mro for member in contents):
            self._found.append(Field((*path, "*"), is_sure=False))  # it stands for those unknown
        self.fields(contents, path, around)
        if self._of_any_class and form.kind == "other":
            form = form._replace(kind="dataclass")
        for slot in own_slots(form):
            self._found.append(field_of(slot, path, form))
            self.fields(slot.members, (*path, slot.name), around)

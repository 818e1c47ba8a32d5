"""The fields inside a type, at any depth, as pydantic would validate them."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence

from toolveil._facts.forms import Form, FormOf, Slot
from toolveil._facts.slots import default_of, is_field, is_settable, keys_of
from toolveil.rules.facts import NO_METADATA, NONE, Field, UnionMember

Path = tuple[str, ...]

MAX_FIELDS = 1_000
_MAX_DEPTH = 100
_MAX_CONTAINERS = 5


def fields_within(members: Iterable[UnionMember], path: Path, form_of: FormOf) -> list[Field]:
    """Returns a field for each path. Past `MAX_FIELDS`, the last one is not sure."""
    return _Walk(form_of, lambda _: True, MAX_FIELDS).fields(members, path)


def distinct_fields_within(
    members: Iterable[UnionMember], path: Path, form_of: FormOf, along: Collection[str]
) -> list[Field]:
    """Returns each class's fields once, and once more on the way to each dotted path in `along`.

    Models that share models may have millions of paths, so a search by name uses this.
    """

    def is_on_the_way(path: Path) -> bool:
        return any(dotted.startswith(f"{'.'.join(path)}.") or not path for dotted in along)

    return _Walk(form_of, is_on_the_way, None).fields(members, path)


def own_slots(form: Form) -> list[Slot]:
    """Returns the names of a class that the model can set."""
    return [slot for slot in form.slots if is_settable(slot, form)]


def attribute_names(form: Form) -> list[str]:
    """Returns the fields that an instance keeps, as a toolset reads them."""
    return [slot.name for slot in form.slots if is_field(slot, form) and slot.qualifier is None]


def field_of(slot: Slot, path: Path, owner: Form | None = None) -> Field:
    keys = keys_of(slot, owner.alias_generator if owner else None)
    return Field(
        (*path, slot.name),
        slot.members,
        slot.metadata,
        keys,
        slot.origin,
        is_sure=slot.is_sure and keys.is_known,
        in_typed_dict=owner is not None and owner.kind == "typed dict",
        default=default_of(slot),
    )


class _Walk:
    def __init__(self, form_of: FormOf, is_apart: Callable[[Path], bool], limit: int | None):
        """A class is read again at each path that `is_apart`, and once for all the others."""
        self._form_of = form_of
        self._is_apart = is_apart
        self._limit = limit
        self._found: list[Field] = []
        self._seen: set[tuple[Hashable, Path | None]] = set()

    def fields(self, members: Iterable[UnionMember], path: Path) -> list[Field]:
        for member in members:
            self._add(member, path, ())
        return self._found

    def _add(self, member: UnionMember, path: Path, around: tuple[Hashable, ...]) -> None:
        form = self._form_of(member)
        visit = (form.identity, path if self._is_apart(path) else None)
        is_recursive = form.identity in around and self._limit is not None
        if visit in self._seen or is_recursive or len(around) > _MAX_DEPTH:
            return
        if self._limit is not None and len(self._found) > self._limit:
            self._found[-1] = self._found[-1]._replace(is_sure=False)
            return
        self._seen.add(visit)
        around = (*around, form.identity)
        for union in form.contents:
            for inner in union:
                if not inner.mro:
                    self._found.append(_unknown_under(path))
                self._add(inner, path, around)
        if form.may_have_more:
            self._found.append(_unknown_under(path))
        for slot in own_slots(form):
            self._found.append(field_of(slot, path, form))
            for inner in slot.members:
                self._add(inner, (*path, slot.name), around)


def _unknown_under(path: Path) -> Field:
    """Stands for the fields under a path that could not be told."""
    return Field((*path, "*"), (), lambda: NO_METADATA, is_sure=False)


def class_without_schema(
    members: Sequence[UnionMember],
    form_of: FormOf,
    plain_name_of: Callable[..., str | None],
    depth: int = 0,
) -> str | None:
    """Returns the name of a class that pydantic cannot describe, if it leaves no schema at all.

    `plain_name_of` names a member whose class and bases give pydantic nothing to go by.
    """

    def of_member(member: UnionMember) -> str | None:
        if member.mro[:1] and member.mro[0] == "collections.abc.Callable":
            return "Callable"
        form = form_of(member)
        if form.kind not in ("sequence", "mapping"):
            return plain_name_of(member)
        for union in form.contents if depth < _MAX_CONTAINERS else ():
            if name := class_without_schema(union, form_of, plain_name_of, depth + 1):
                return name
        return None

    first = None
    for member in members:
        if NONE not in member.mro:
            # pydantic leaves out of a union the members that it cannot describe.
            if (name := of_member(member)) is None:
                return None
            first = first or name
    return first

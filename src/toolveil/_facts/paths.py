"""The one walk over a dotted path: the way from a tool's arguments to one field.

    tickets.tenant_id    in    tickets: list[Ticket | Draft] | None

A path passes through sequences, mappings' values and unions with no mark of its own, so the way
may fork. A step is a field's name or any of its aliases.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from toolveil._facts.fields import (
    MAX_FIELDS,
    Path,
    distinct_fields_within,
    field_of,
    fields_within,
    own_slots,
)
from toolveil._facts.forms import RECORDS, Form, Member, Slot
from toolveil._facts.slots import default_of
from toolveil.rules.facts import ANYTHING, NONE, Field, Reach
from toolveil.rules.value import loosely

_MAX_NESTING = 100
_MAX_TYPES = 20_000


class Shape(NamedTuple):
    """An object, as far as it takes to tell it from the other members of its union."""

    declared: frozenset[str]
    required: tuple[frozenset[str], ...]
    """The spellings of each field that must be there."""
    choices: tuple[tuple[str, Collection[object]], ...]
    """The keys that take only some values, as a union's discriminator does."""


class Branch(NamedTuple):
    """An object that has the next step of the path."""

    form: Form
    shape: Shape
    slot: Slot
    field: Field
    spellings: tuple[str, ...]
    """Each key that the field is read from. The first is the one in the schema."""
    inner: "Route | None"
    """None at the last step."""


class Route(NamedTuple):
    """What a value may be, at one point on the way."""

    branches: tuple[Branch, ...] = ()
    others: tuple[Shape, ...] = ()
    """The objects that lack the step."""
    items: "Route | None" = None
    values: "Route | None" = None
    """What is in a mapping."""
    kinds: frozenset[str] = frozenset()
    """What else it may be: "sequence", "mapping" or "scalar"."""
    forms: tuple[Form, ...] = ()
    """Every form here, wrappers too."""

    def leaves(self, written: Path = (), shown: Path = ()) -> Iterator[tuple[Path, Path, Branch]]:
        """Yields each last step, with its path as the source and as the schema spell it."""
        for branch in self.branches:
            paths = (*written, branch.slot.name), (*shown, branch.spellings[0])
            yield from branch.inner.leaves(*paths) if branch.inner else [(*paths, branch)]
        for inner in filter(None, (self.items, self.values)):
            yield from inner.leaves(written, shown)


class Arguments(NamedTuple):
    """All that a model can send to one tool."""

    whole: Member

    def route(self, steps: Sequence[str]) -> Route | None:
        """Returns the way to a field, or None if there is none."""
        return _Follower(str).route([self.whole], steps)

    def reach(self, steps: Sequence[str], spelled: Callable[[str], str] = str) -> Reach:
        """Tells which fields a path reaches. Steps match if they are `spelled` alike."""
        follower = _Follower(spelled)
        route = follower.route([self.whole], steps)
        if route is None:
            return Reach("unknown" if follower.has_met_unknown else "missing", near=follower.near)
        paths = tuple(dict.fromkeys(written for written, _, _ in route.leaves()))
        if any(self._holds_itself(form) for form in follower.passed):
            return Reach("recursive", paths)
        is_positional = any(form.kind == "named tuple" for form in follower.passed)
        return Reach("positional" if is_positional else "found", paths)

    def paths_of(self, is_wanted: Callable[[Field], bool]) -> list[Path] | None:
        """Returns the path of each such field, at any depth. None if there are too many paths."""
        if not any(map(is_wanted, distinct_fields_within([self.whole]))):
            return []
        fields = fields_within([self.whole])
        if not fields[-1].is_sure and len(fields) > MAX_FIELDS:
            return None
        return [*dict.fromkeys(field.path for field in fields if is_wanted(field))]

    def paths_named(self, name: str) -> list[Path] | None:
        """Returns what a limit's name stands for: one dotted path, or every field so named."""
        wanted = loosely(name)
        named = self.paths_of(lambda field: wanted in map(loosely, field.spellings()))
        return [*self.reach(name.split("."), loosely).paths] if named == [] else named

    def names(self) -> set[str]:
        """Returns the name of every field, at any depth."""
        fields = distinct_fields_within([self.whole])
        return {field.path[-1] for field in fields} - {"*"}

    def _holds_itself(self, start: Form) -> bool:
        seen: set[Hashable] = set()
        pending = [start]
        while pending:
            form = pending.pop()
            unions = (*form.contents, *(slot.members for slot in own_slots(form)))
            for inner in (member.form() for union in unions for member in union):
                if inner.identity == start.identity:
                    return True
                if inner.identity not in seen and len(seen) < _MAX_TYPES:
                    seen.add(inner.identity)
                    pending.append(inner)
        return False


class _Follower:
    def __init__(self, spelled: Callable[[str], str]) -> None:
        self._spelled = spelled
        self.passed: list[Form] = []
        """Each form that the way leads through."""
        self.near: list[str] = []
        """The fields that stand where a step was not found."""
        self.has_met_unknown = False

    def route(
        self,
        members: Iterable[Member],
        steps: Sequence[str],
        around: tuple[Hashable, ...] = (),
    ) -> Route | None:
        """`around` has the containers that have been entered since the last step."""
        branches: list[Branch] = []
        others: list[Shape] = []
        kinds: set[str] = set()
        contents: dict[str, list[Member]] = {"sequence": [], "mapping": []}
        forms = []
        for member, form in self._unwrapped(members, around):
            forms.append(form)
            self.has_met_unknown |= form.may_have_more or not member.mro
            if form.kind in RECORDS:
                own = self._branches(form, steps)
                branches += own
                others += [] if own else [_shape_of(form)]
            elif form.kind in contents:
                kinds.add(form.kind)
                contents[form.kind] += [inner for union in form.contents for inner in union]
            elif form.kind != "root":
                kinds |= _kinds_of(member)
        around += tuple(form.identity for form in forms if form.contents)
        items, values = (
            self.route(inside, steps, around) if inside else None for inside in contents.values()
        )
        if items or values:
            self.passed += [form for form in forms if form.kind in contents]
        if not (branches or items or values):
            return None
        return Route(tuple(branches), tuple(others), items, values, frozenset(kinds), tuple(forms))

    def _unwrapped(
        self, members: Iterable[Member], around: tuple[Hashable, ...]
    ) -> Iterator[tuple[Member, Form]]:
        """Yields each member, and what is inside each that is only a wrapper."""
        for member in members if len(around) < _MAX_NESTING else ():
            form = member.form()
            if form.identity not in around:
                yield member, form
                for union in form.contents if form.kind == "root" else ():
                    yield from self._unwrapped(union, (*around, form.identity))

    def _branches(self, form: Form, steps: Sequence[str]) -> list[Branch]:
        found = []
        fields = [(slot, field_of(slot, (), form)) for slot in own_slots(form)]
        for slot, field in fields:
            self.has_met_unknown |= not field.keys.is_known
            if self._spelled(steps[0]) in map(self._spelled, field.spellings()):
                inner = self.route(slot.members, steps[1:]) if steps[1:] else None
                if inner or not steps[1:]:
                    found.append(
                        Branch(form, _shape_of(form), slot, field, field.spellings(), inner)
                    )
        if found:
            self.passed.append(form)
        elif not self.near:
            self.near = [slot.name for slot, _ in fields if slot.name != steps[0]]
        return found


def _shape_of(form: Form) -> Shape:
    declared: set[str] = set()
    required, choices = [], []
    for slot in own_slots(form):
        spellings = field_of(slot, (), form).spellings()
        declared.update(spellings)
        if default_of(slot) == "missing":
            required.append(frozenset(spellings))
        if slot.choices is not None:
            choices.append((spellings[0], slot.choices))
    return Shape(frozenset(declared), tuple(required), tuple(choices))


def _kinds_of(member: Member) -> set[str]:
    """Tells what a member with no known contents may be."""
    if not member.mro or member.mro[0] == ANYTHING:
        return {"sequence", "mapping", "scalar"}
    if "builtins.dict" in member.mro:
        return {"mapping"}
    if {"builtins.list", "builtins.tuple", "builtins.set"}.intersection(member.mro):
        return {"sequence"}
    return set() if NONE in member.mro else {"scalar"}

"""Finds what a limit's name stands for in one tool, and whether the limit can fit there."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolveil._definition.definition import Definition
from toolveil._facts.forms import Member
from toolveil._facts.paths import Route
from toolveil._limits.kinds import Choices, Limit
from toolveil.rules.facts import ANYTHING

_MAX_CONTAINERS = 20
_BARE_SEQUENCES = ("builtins.list", "builtins.tuple", "builtins.set", "builtins.frozenset")
_CLOSED = ("builtins.", "pathlib.", "uuid.", "datetime.", "decimal.")
"""The modules whose classes validate into instances of themselves, and nothing else."""


class Target(NamedTuple):
    """One visible parameter or field."""

    path: tuple[str, ...]
    route: Route
    classes: frozenset[str] | None
    """The names of the classes that it, or each of its items, may have. None is any."""
    choices: Limit | None
    """The values that its own type lists."""
    only_key: str | None
    """Its key, if it is a parameter that is read from no other."""

    def fitted(self, limit: Limit, is_json: bool) -> Limit | None:
        """Returns the limit in the terms of what the body gets, or None if it cannot fit."""
        if is_json:
            limit = limit.as_json()
        if self.classes is None or not limit.classes:
            return limit
        takes_only_floats = "builtins.float" in self.classes and "builtins.int" not in self.classes
        if takes_only_floats and int in limit.classes:
            return limit.as_floats if isinstance(limit, Choices) else limit
        for cls in limit.classes:
            for base in (cls,) if cls is bool else cls.__mro__:  # True is not 1
                if f"{base.__module__}.{base.__qualname__}" in self.classes:
                    return limit
        return None


def targets_of(definition: Definition, name: str) -> list[Target]:
    """Raises TypeError if a limit could not be held to at every place that has the name."""
    arguments = definition.arguments
    paths = arguments.paths_named(name)
    hidden = [path for route in definition.routes.values() for path, _, _ in route.leaves()]
    hidden += [(parameter,) for parameter in definition.hidden]
    targets = []
    for path in paths or ():
        route = arguments.route(path)
        if route is None or any(path[: len(other)] == other for other in hidden):
            continue
        slots = [leaf.slot for _, _, leaf in route.leaves()]
        if arguments.reach(path).outcome == "recursive":
            raise _unlimitable(definition, name, "is inside of a recursive type")
        if any("InitVar" in slot.qualifiers for slot in slots):
            raise _unlimitable(definition, name, "is an InitVar, which the body does not get")
        members = [member for slot in slots for member in slot.members]
        classes = [*_classes_of(members, 0)]
        listed = [slot.choices for slot in slots if slot.choices is not None]
        values = [v for choices in listed for v in choices if not isinstance(v, list | dict)]
        is_sole_key = not definition.is_from_schema or all(
            len(b.spellings) == 1 for b in route.branches
        )
        targets.append(
            Target(
                path,
                route,
                None if None in classes else frozenset(filter(None, classes)),
                Choices(values) if len(listed) == len(slots) and values else None,
                path[0] if len(path) == 1 and is_sole_key else None,
            )
        )
    if paths is None:
        raise _unlimitable(definition, name, "is in a type that has too many paths")
    return targets


def _classes_of(members: Sequence[Member], depth: int) -> Iterator[str | None]:
    for member in members:
        form = member.form()
        if form.kind in ("sequence", "root"):
            for union in form.contents if depth < _MAX_CONTAINERS else ():
                yield from _classes_of(union, depth + 1)
        elif form.kind != "other":
            yield form.kind  # an object, which no limit fits
        elif (
            not member.mro
            or member.mro[0] in (ANYTHING, *_BARE_SEQUENCES)
            or "enum.Enum" in member.mro
            or not member.mro[0].startswith(_CLOSED)
        ):
            yield None
        else:
            # To Python a bool is an int, and to JSON an int is a number.
            own = member.mro[:1] if "builtins.bool" in member.mro else member.mro
            yield from (name for name in own if name != ANYTHING)


def _unlimitable(definition: Definition, name: str, cause: str) -> TypeError:
    return TypeError(f'"{name}" of tool "{definition.name}" cannot be limited, because it {cause}')

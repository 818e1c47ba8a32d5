"""Holds one call's arguments to a limit, so that there is no way round it."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from toolveil._arguments.objects import SEQUENCES, unwrapped, value_in
from toolveil._facts.paths import Branch, Route
from toolveil._facts.values import ABSENT
from toolveil._limits.kinds import Limit
from toolveil._markers import UNSET
from toolveil._schema.places import closest, free_keys, rivals_in

Location = tuple[str | int, ...]


class BreachError(Exception):
    def __init__(self, location: Location, problem: str, is_missing: bool = False) -> None:
        self.location, self.problem, self.is_missing = location, problem, is_missing


class Judge(NamedTuple):
    """All the limits on one path."""

    path: tuple[str, ...]
    limits: Sequence[Limit]
    fills_defaults: bool
    """The arguments are JSON, in which a property that is left out gets its schema's default."""

    def allows(self, value: object) -> bool:
        for limit in self.limits:  # noqa: SIM110, since `all` would double the cost of a call
            if not limit.allows(value):
                return False
        return True

    def passed(self, route: Route | None, value: Any, at: Location = ()) -> Any:
        """Returns the value, with defaults filled in, or raises BreachError.

        `route` is the rest of the way to the limited field, and None at that field.
        """
        inner = unwrapped(value)
        if inner is None or (route is None and not isinstance(inner, SEQUENCES)):
            if not self.allows(inner):
                raise self._breach(route, at, "Must be")
            return value
        if isinstance(inner, SEQUENCES) and not hasattr(inner, "_fields"):
            if route is None or route.items:
                return self._items(route and route.items, value, inner, at)
            kind = "sequence"
        elif route and isinstance(inner, Mapping):
            return self._members(route, value, inner, at)
        elif route and (self._attributes(route, inner, at) or _is_other_object(route, inner)):
            return value
        else:
            kind = "scalar"
        # A server may find an object in a string, so only what the type allows is passed over.
        if route is None or kind not in route.kinds:
            raise self._breach(route, at, "Must be")
        return value

    def _items(self, route: Route | None, value: Any, items: Any, at: Location) -> Any:
        if not items:
            raise self._breach(route, at, "Must not be empty, and each item must be")
        passed = [self.passed(route, item, (*at, index)) for index, item in enumerate(items)]
        return passed if self.fills_defaults else value

    def _members(self, route: Route, value: Any, members: Mapping[Any, Any], at: Location) -> Any:
        self._refuse_rivals(route, members, at)
        passed = dict(members)
        present = [(b, key) for b in route.branches for key in b.spellings if key in members]
        for branch, key in present:
            passed[key] = self.passed(branch.inner, members[key], (*at, key))
        if not present:
            steps = [key for branch in route.branches for key in branch.spellings]
            for branch in closest(route, members, steps):
                passed[branch.spellings[0]] = self._default_of(branch, at)
        if route.values:
            if not members:
                raise self._breach(route, at, "Must not be empty, and each value must be")
            for key in free_keys(route, members):
                passed[key] = self.passed(route.values, members[key], (*at, str(key)))
        elif not (route.branches or route.others or "mapping" in route.kinds):
            raise self._breach(route, at, "Must be")
        return passed if self.fills_defaults else value

    def _attributes(self, route: Route, owner: object, at: Location) -> bool:
        """Judges an object that has the next step, and returns whether it has."""
        self._refuse_rivals(route, getattr(owner, "__pydantic_extra__", None) or (), at)
        held = [(branch, value_in(owner, branch.slot.name)) for branch in route.branches]
        for branch, inner in held:
            if inner is not UNSET:
                self.passed(branch.inner, inner, (*at, branch.spellings[0]))
        return any(inner is not UNSET for _, inner in held)

    def _default_of(self, branch: Branch, at: Location) -> Any:
        location, default = (*at, branch.spellings[0]), branch.slot.origin
        if self.fills_defaults and default is not ABSENT:
            try:
                return self.passed(branch.inner, deepcopy(default), location)
            except BreachError:
                pass
        breach = self._breach(branch.inner, location, "Is required, and must be")
        breach.is_missing = True
        raise breach

    def _refuse_rivals(self, route: Route, keys: Any, at: Location) -> None:
        for key in rivals_in(route, keys):
            raise BreachError((*at, key), "Unknown argument")

    def _breach(self, route: Route | None, at: Location, opening: str) -> BreachError:
        allowed = " and ".join(limit.sentence for limit in self.limits)
        if route is not None:
            allowed = f'something whose "{self.path[-1]}" is {allowed}'
        return BreachError(at, f"{opening} {allowed}")


def _is_other_object(route: Route, value: object) -> bool:
    return bool(route.others) and not isinstance(value, str | bytes | int | float)

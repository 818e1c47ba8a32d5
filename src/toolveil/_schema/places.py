"""Takes a hidden field out of a model's JSON arguments, and puts the application's value in."""

from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

from toolveil._facts.paths import Branch, Route, Shape
from toolveil._facts.values import ABSENT
from toolveil.rules.value import loosely


class Place(NamedTuple):
    """Where a hidden value goes."""

    route: Route
    supplied: Collection[str] = ()
    """The keys of all of the tool's hidden fields, which the model's objects will lack."""
    takes_null: bool = True
    """If not, the field is optional, and a value of None leaves it out."""
    makes_parents: bool = True
    """A parent that the model has left out is made, from its default if it has one."""

    def cleared(self, arguments: Any) -> Any:
        """Returns the arguments less the field and its rivals. Only what changes is copied."""
        return cleared(self.route, arguments)

    def filled(self, arguments: Any, value: object) -> Any:
        """Returns the arguments with the value at each place. What is on the way is copied."""
        return self._filled(self.route, arguments, value)

    def _filled(self, route: Route, data: Any, value: object) -> Any:
        if isinstance(data, list | tuple) and route.items:
            return [self._filled(route.items, item, value) for item in data]
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for key in free_keys(route, data) if route.values else ():
            assert route.values
            data[key] = self._filled(route.values, data[key], value)
        for branch in closest(route, data, self.supplied):
            if branch.inner:
                self._fill_parent(branch, branch.inner, data, value)
            elif value is not None or self.takes_null:
                _set(branch, data, value)
            else:
                data.pop(branch.spellings[0], None)  # a parent's default may have had it
        return data

    def _fill_parent(
        self, branch: Branch, inner: Route, data: dict[str, Any], value: object
    ) -> None:
        for key in [key for key in branch.spellings if key in data] or branch.spellings[:1]:
            parent = data.get(key)
            if self.makes_parents and not is_expected(inner, parent):
                default = branch.slot.origin
                made_up: object = {} if inner.branches else ABSENT
                parent = deepcopy(default) if is_expected(inner, default) else made_up
            if parent is ABSENT and data.get(key) is not None:
                del data[key]  # the server might read a string as JSON
            elif parent is not None and parent is not ABSENT:
                data[key] = self._filled(inner, parent, value)


def cleared(route: Route, data: Any) -> Any:
    if isinstance(data, list) and route.items:
        items = [cleared(route.items, item) for item in data]
        return data if all(new is old for new, old in zip(items, data, strict=True)) else items
    if not isinstance(data, dict):
        return data
    dropped, kept = rivals_in(route, data), data
    inside = [(key, route.values) for key in free_keys(route, data)] if route.values else []
    for branch in route.branches:
        for key in filter(data.__contains__, branch.spellings):
            if branch.inner:
                inside.append((key, branch.inner))
            else:
                dropped.append(key)
    for key, inner in inside:
        if (value := cleared(inner, kept[key])) is not kept[key]:
            kept = dict(kept) if kept is data else kept
            kept[key] = value
    return {key: value for key, value in kept.items() if key not in dropped} if dropped else kept


def rivals_in(route: Route, keys: Iterable[Any]) -> list[str]:
    """Returns the undeclared keys that a server may read as a step, as Go reads `USER_ID`."""
    further = free_keys(route, keys) if route.branches else []
    if not further:
        return further
    steps = {loosely(key) for branch in route.branches for key in branch.spellings}
    return [key for key in further if isinstance(key, str) and loosely(key) in steps]


def free_keys(route: Route, keys: Iterable[Any]) -> list[Any]:
    """Returns the keys that no object on the way declares."""
    free = list(keys)
    for branch in route.branches:
        free = [key for key in free if key not in branch.shape.declared]
    return free


def closest(route: Route, data: Mapping[str, Any], supplied: Collection[str]) -> list[Branch]:
    """Returns the branches of the object that `data` is most like. None, if that has no step."""
    if len(route.branches) == 1 and not route.others and "mapping" not in route.kinds:
        return [*route.branches]
    scores = [_likeness(branch.shape, data, supplied) for branch in route.branches]
    rivals = [_likeness(shape, data, supplied) for shape in route.others]
    if "mapping" in route.kinds:
        rivals.append(0)
    best = max([*scores, *rivals], default=0)
    return [branch for branch, score in zip(route.branches, scores, strict=True) if score == best]


def is_expected(route: Route, data: object) -> bool:
    """True for a value, other than null, of a kind that the schema allows here."""
    if isinstance(data, dict):
        return bool(route.branches or route.others) or "mapping" in route.kinds
    if isinstance(data, list | tuple):
        return "sequence" in route.kinds
    return data is not None and data is not ABSENT and "scalar" in route.kinds


def _likeness(shape: Shape, data: Mapping[str, Any], supplied: Collection[str]) -> int:
    """Counts the keys that an object declares. It is -1 if the data cannot be such an object."""
    for spellings in shape.required:
        if spellings.isdisjoint(data) and spellings.isdisjoint(supplied):
            return -1
    for key, choices in shape.choices:
        if key in data and key not in supplied and data[key] not in choices:
            return -1
    return len(shape.declared.intersection(data))


def _set(branch: Branch, data: dict[str, Any], value: object) -> None:
    keys = branch.field.keys
    *parents, key = branch.spellings[:1] if keys.shown or not keys.others else keys.others
    for parent in parents:  # of an `AliasPath`
        data[parent] = data = {}
    data[key] = value

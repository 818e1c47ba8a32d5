"""Merges hidden values into the model's arguments."""

from copy import deepcopy
from typing import Any, NamedTuple

from toolveil.rules.value import loosely


class Step(NamedTuple):
    """One key on the way to a hidden property."""

    key: str
    declared: frozenset[str] = frozenset()
    """The keys that its object declares, which are no rivals of it."""
    default: Any = None
    """What the model was told that it gets, if it leaves this parent out."""

    def rivals_in(self, members: dict[str, Any]) -> list[str]:
        """Returns the other keys that a server may read as this one, as Go reads `USER_ID`."""
        name = loosely(self.key)
        further = members.keys() - self.declared
        return [key for key in further if key != self.key and loosely(key) == name]


class Place(NamedTuple):
    """Where a hidden value goes."""

    steps: tuple[Step, ...]
    takes_null: bool = True
    """If not, the property is optional, and a value of None leaves it out."""

    def put(self, arguments: dict[str, Any], value: object) -> None:
        """Sets the value. Each object on the way is copied, or made if the model left it out."""
        if value is None and not self.takes_null:
            return
        for step in self.steps[:-1]:
            inner = arguments.get(step.key)
            inner = dict(inner) if isinstance(inner, dict) else deepcopy(step.default) or {}
            arguments[step.key] = arguments = inner
        arguments[self.steps[-1].key] = value

    def cleared(self, arguments: Any, depth: int = 0) -> Any:
        """Returns the arguments less the property and its rivals. Only what changes is copied."""
        if not isinstance(arguments, dict):
            return arguments
        step = self.steps[depth]
        dropped, changed = step.rivals_in(arguments), {}
        if step.key in arguments and depth == len(self.steps) - 1:
            dropped.append(step.key)
        elif step.key in arguments:
            inner = self.cleared(arguments[step.key], depth + 1)
            changed = {} if inner is arguments[step.key] else {step.key: inner}
        if not dropped and not changed:
            return arguments
        return {key: value for key, value in (arguments | changed).items() if key not in dropped}

"""The four kinds of limit: what each allows, and how it is told to a model."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence, Set
from enum import Enum
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from pydantic_core import to_jsonable_python

from toolveil._schema.walk import Schema, describe

_MAX_LISTED = 20
_MAX_LENGTH = 150
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "null": (type(None),),
}
_ONLY_IN_PYTHON = re.compile(r"\(\?(?![:=!]|<[=!])|\\[AZ]|[*+?}]\+")


class Limit(ABC):
    given: object
    """What it was made from, for a pickle."""
    classes: frozenset[type]
    """The classes of the values that it may allow. A parameter must be able to hold one."""
    choices: Collection[object] | None = None
    """Every value that it allows, if they are listed."""

    @abstractmethod
    def allows(self, value: Any) -> bool: ...

    @property
    @abstractmethod
    def sentence(self) -> str:
        """What follows "must be", in a few hundred characters at most."""

    def show_in(self, schema: Schema) -> None:
        """Adds the limit to the schema of one JSON type."""
        describe(schema, f"must be {self.sentence}")

    def as_json(self) -> "Limit":
        """Returns the limit for a tool that gets JSON, and no Python objects."""
        return self


class Choices(Limit):
    choices: Collection[object]

    def __init__(self, values: Collection[object]) -> None:
        self.given = ordered = (*values,) if isinstance(values, Sequence) else frozenset(values)
        self.choices = [*map(_plain, ordered)]
        self._typed = {(type(value), value) for value in self.choices}
        self.classes = frozenset(cls for cls, _ in self._typed)

    def allows(self, value: Any) -> bool:
        if type(value) is not str:
            value = _plain(value)
        try:
            return (type(value), value) in self._typed
        except TypeError:  # it is not hashable
            return False

    @cached_property
    def shown(self) -> list[Any]:
        """The values as JSON, in an order that is the same in every process."""
        typed = dict.fromkeys((type(value), value) for value in self.choices)  # True is not 1
        values = [to_jsonable_python(value) for _, value in typed]
        return values if isinstance(self.given, tuple) else sorted(values, key=_order)

    @cached_property
    def sentence(self) -> str:
        texts = (json.dumps(value, ensure_ascii=False) for value in self.shown[:_MAX_LISTED])
        listed: list[str] = []
        for text in texts:
            if not listed or sum(map(len, listed)) + len(text) < _MAX_LENGTH:
                listed.append(text)
        more = len(self.shown) - len(listed)
        return f"one of {', '.join(listed)}" + (f", or {more:,} more" if more else "")

    def show_in(self, schema: Schema) -> None:
        kinds = schema.get("type", list(_JSON_TYPES))
        kinds = [kinds] if isinstance(kinds, str) else kinds
        classes = {cls for kind in kinds for cls in _JSON_TYPES.get(kind, ())}
        earlier = schema.get("enum", [schema.pop("const")] if "const" in schema else None)
        narrower = None if earlier is None else Choices([v for v in earlier if not _is_nested(v)])
        values = (value for value in self.shown if type(value) in classes)
        schema["enum"] = [value for value in values if narrower is None or narrower.allows(value)]

    def as_json(self) -> Limit:
        return self if self.classes <= {str, int, float, bool, type(None)} else self._as_json

    @cached_property
    def as_floats(self) -> "Choices":
        """The same for a parameter whose validation turns 1 into 1.0."""
        return Choices([float(value) if type(value) is int else value for value in self.choices])

    @cached_property
    def _as_json(self) -> "Choices":
        return Choices(self.shown)


class Whole(Limit):
    """The whole numbers of a range."""

    classes = frozenset({int})

    def __init__(self, numbers: range) -> None:
        self.given = self.numbers = numbers

    def allows(self, value: Any) -> bool:
        if type(value) is not int:
            value = _plain(value)
            if type(value) is float and value.is_integer():
                value = int(value)
        return type(value) is int and value in self.numbers

    @property
    def sentence(self) -> str:
        return f"a whole number from {self.numbers.start} to {self.numbers.stop - 1}"

    def show_in(self, schema: Schema) -> None:
        lowest, highest = self.numbers.start, self.numbers.stop - 1
        schema["type"] = "integer"
        schema["minimum"] = max(lowest, schema.get("minimum", lowest))
        schema["maximum"] = min(highest, schema.get("maximum", highest))


class Matching(Limit):
    classes = frozenset({str})

    def __init__(self, pattern: re.Pattern[str]) -> None:
        self.given = self._pattern = pattern

    def allows(self, value: Any) -> bool:
        value = _plain(value)
        return isinstance(value, str) and self._pattern.fullmatch(value) is not None

    @property
    def sentence(self) -> str:
        return f"text that matches {self._pattern.pattern} in full"

    def show_in(self, schema: Schema) -> None:
        text = self._pattern.pattern
        if self._pattern.flags != re.UNICODE or _ONLY_IN_PYTHON.search(text) or "pattern" in schema:
            super().show_in(schema)
        else:
            schema["pattern"] = f"^(?:{text})$"


class Under(Limit):
    """A folder, and the absolute paths in it."""

    classes = frozenset({str, Path, PurePath})

    def __init__(self, folder: PurePath) -> None:
        self.given = self._folder = folder

    def allows(self, value: Any) -> bool:
        if not isinstance(value, str | PurePath) or "\0" in str(value):
            return False
        path = type(self._folder)(value)
        if ".." in path.parts or not path.is_relative_to(self._folder):
            return False
        if not (isinstance(path, Path) and isinstance(self._folder, Path)):
            return True
        try:
            return path.resolve().is_relative_to(self._folder.resolve())
        except (OSError, RuntimeError, ValueError):  # as for a loop of links
            return False

    @property
    def sentence(self) -> str:
        return f'{self._folder} or an absolute path in it, with no ".."'


class Either(Limit):
    """What any of several limits allows, as repeats of one of the proxy's options do."""

    def __init__(self, limits: Sequence[Limit]) -> None:
        self.given = self
        self._limits = limits
        self.classes = frozenset(cls for limit in limits for cls in limit.classes)

    def allows(self, value: Any) -> bool:
        return any(limit.allows(value) for limit in self._limits)

    @property
    def sentence(self) -> str:
        return ", or ".join(limit.sentence for limit in self._limits)


def limit_from(name: str, given: object) -> Limit:
    """Raises TypeError for what is no limit."""
    hint = "a list, a tuple or a set, a range with step 1, a compiled pattern, or an absolute path"
    if isinstance(given, Limit):
        return given
    if isinstance(given, list | tuple | Set):
        try:
            return Choices(given)
        except TypeError:
            hint = "values that can be hashed, such as strings and numbers"
    elif isinstance(given, range) and given.step == 1:
        return Whole(given)
    elif isinstance(given, re.Pattern) and isinstance(given.pattern, str):
        return Matching(given)
    elif isinstance(given, PurePath) and given.is_absolute() and ".." not in given.parts:
        return Under(given)
    raise TypeError(
        f'limit() got a {type(given).__name__} for "{name}" that it cannot use; give {hint}'
    )


def allows_nothing(limits: Sequence[Limit]) -> bool:
    """True if no value could meet them all, as far as lists and ranges tell."""
    for limit in limits:
        if limit.choices is not None:
            return not any(all(other.allows(value) for other in limits) for value in limit.choices)
    ranges = [limit.numbers for limit in limits if isinstance(limit, Whole)]
    return bool(ranges) and max(r.start for r in ranges) >= min(r.stop for r in ranges)


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    # `str(value)` would call a subclass's own `__str__`.
    return "".join(value) if isinstance(value, str) and type(value) is not str else value


def _is_nested(value: object) -> bool:
    return isinstance(value, list | dict)


def _order(value: object) -> tuple[str, Any]:
    return type(value).__name__, value if isinstance(value, int | float) else str(value)

"""The names that users write in a tool's signature."""

from collections.abc import Callable
from typing import Any, Final, Self


class Agent:
    """An empty base class for an application's own agent."""

    __slots__ = ()


class PerCall:
    """What `per_call` returns: a hidden value that is yet to be made."""

    __slots__ = ("factory",)

    def __init__(self, factory: Callable[[], Any]) -> None:
        self.factory = factory

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return "per_call(...)"


class _Sentinel:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name

    def __reduce__(self) -> str:
        return self._name


REQUIRED: Final[Any] = _Sentinel("REQUIRED")
"""The default of a hidden parameter that has no safe fallback."""

UNSET: Final[Any] = _Sentinel("UNSET")

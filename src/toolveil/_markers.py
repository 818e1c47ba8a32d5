"""The names that users write in a tool's signature."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any, Final, Self


class Agent:
    """An empty base class for an application's own agent.

    Example:
        class Support(Agent): ...

        @tool
        def escalate(reason: str, agent: Support) -> None: ...
    """

    __slots__ = ()


class PerCall:
    """What `per_call` returns: a hidden value that is yet to be made."""

    def __init__(self, factory: Callable[..., Any]) -> None:
        self.factory = factory

    @cached_property
    def call_parameter(self) -> inspect.Parameter | None:
        """The factory's one required parameter, which gets the `Call`."""
        try:
            parameters = inspect.signature(self.factory).parameters.values()
        except (TypeError, ValueError):  # some built-in classes have no signature
            return None
        required = [
            parameter
            for parameter in parameters
            if parameter.default is parameter.empty
            and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        ]
        return required[0] if len(required) == 1 else None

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

"""`Call`: what a hook or a factory is told about one call."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Generic

from typing_extensions import TypeVar

V = TypeVar("V", covariant=True, default=Any)


class Call(Generic[V]):
    """One call of a tool, as an `around` hook or a `per_call` factory gets it.

    Example:
        def audit(call: Call[Request]) -> None:
            log.info("%s ran %s with %s", call.values.user_id, call.name, call.arguments)
    """

    __slots__ = ("_arguments", "_name", "_values")

    def __init__(self, name: str, arguments: Mapping[str, Any], values: V) -> None:
        self._name = name
        self._arguments = MappingProxyType(arguments)
        self._values = values

    @property
    def name(self) -> str:
        """The tool's name."""
        return self._name

    @property
    def arguments(self) -> Mapping[str, Any]:
        """The model's arguments, validated and read-only."""
        return self._arguments

    @property
    def values(self) -> V:
        """The instance that the toolset is bound to or provided with. Without one, None."""
        return self._values

    def __repr__(self) -> str:
        return f"<Call of {self._name} with {dict(self._arguments)}>"

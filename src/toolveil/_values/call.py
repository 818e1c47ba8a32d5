"""`Call`: what a hook or a factory is told about one call."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any, Generic

from typing_extensions import TypeVar

V = TypeVar("V", covariant=True, default=Any)


class Call(Generic[V]):
    """One call of a tool, as a hook, a `per_call` factory or `on_refusal` gets it.

    Example:
        def audit(call: Call[Request]) -> Iterator[None]:
            yield
            log.info("%s ran %s and got %s", call.values.user_id, call.name, call.result)
    """

    __slots__ = ("_arguments", "_name", "_result", "_values")

    def __init__(
        self, name: str, arguments: Mapping[str, Any], values: V, result: Sequence[Any] = ()
    ) -> None:
        self._name = name
        self._arguments = MappingProxyType(arguments)
        self._values = values
        self._result = result  # empty until the body has returned

    @property
    def name(self) -> str:
        """The tool's name."""
        return self._name

    @property
    def arguments(self) -> Mapping[str, Any]:
        """The visible arguments that the body will get, defaults included. Read-only.

        For a refused call, they are what the model sent, if that was an object.
        """
        return self._arguments

    @property
    def values(self) -> V:
        """The instance that the toolset is bound to or provided with. Without one, None."""
        return self._values

    @property
    def result(self) -> Any:
        """What the body returned. Until it has, reading this raises AttributeError."""
        if not self._result:
            raise AttributeError(f'This call of "{self._name}" has no result: it has not returned')
        return self._result[0]

    def __repr__(self) -> str:
        return f"<Call of {self._name} with {dict(self._arguments)}>"

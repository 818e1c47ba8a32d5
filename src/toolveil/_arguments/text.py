"""Reads what a model sent as a JSON object, within the limits of size and depth."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from pydantic_core import from_json, to_json

from toolveil._arguments.refusal import refusal
from toolveil._errors import ArgumentError

MAX_BYTES = 8 * 1024 * 1024
SURELY_FITS = MAX_BYTES // 4  # characters, of up to four bytes each
TOO_DEEP = "The arguments are nested more than 200 levels deep"  # pydantic's parser sets the limit
TOO_COSTLY = "The arguments are too deep or too large for their type; send less at a time"


class BaseReader(ABC):
    def __init__(self, tool_name: str) -> None:
        self._tool_name = tool_name

    @abstractmethod
    def read(self, arguments: Any, decodes: bool = True) -> dict[str, Any]:
        """Returns the validated arguments, or raises ArgumentError.

        With `decodes`, a list or an object that was sent inside a string is taken out of it. That
        must be off if an approval policy may have judged the arguments as they were sent.
        """

    def _text(self, arguments: object) -> str:
        if arguments is None:  # MCP's way to send no arguments
            return "{}"
        try:
            if isinstance(arguments, Mapping):
                arguments = to_json(dict(arguments), fallback=_plain_mapping)
            elif isinstance(arguments, str):
                arguments = arguments[: MAX_BYTES + 1].encode()
            if not isinstance(arguments, (bytes, bytearray)):
                raise self._refuse("The arguments must be a JSON object")
            if len(arguments) > MAX_BYTES:
                raise self._refuse("The arguments are larger than 8 MiB")
            return arguments.decode()
        except ArgumentError:
            raise
        except UnicodeError:
            raise self._refuse("The arguments are not valid UTF-8") from None
        except ValueError as error:
            is_deep = "depth exceeded" in str(error) or "Circular reference" in str(error)
            problem = TOO_DEEP if is_deep else "The arguments are not JSON data"
            raise self._refuse(problem) from None

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            sent = from_json(text.removeprefix("\ufeff").strip().encode() or b"{}")
        except ValueError as error:
            problem = f"The arguments are not valid JSON ({error})"
            raise self._refuse(TOO_DEEP if "recursion" in problem else problem) from None
        if not isinstance(sent, dict):
            raise self._refuse("The arguments must be a JSON object")
        return sent

    def _refuse(self, problem: str) -> ArgumentError:
        return refusal(self._tool_name, [problem])


def _plain_mapping(value: object) -> dict[Any, Any]:
    if isinstance(value, Mapping):
        return dict(value)
    raise ValueError("not JSON data")

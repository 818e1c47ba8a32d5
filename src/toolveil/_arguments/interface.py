"""What a model meets of one definition. Bound copies of a tool share it."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from toolveil._live.definition import Definition, Omitted
from toolveil._live.signature import by_keyword_too

if TYPE_CHECKING:
    from toolveil._arguments.text import BaseReader
    from toolveil._schema.view import View


class Interface:
    """The schema that the model sees, and the reader of what it sends.

    Each is loaded and made on first use, so that defining a tool does not import pydantic.
    """

    __slots__ = ("__dict__", "definition", "read")

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        # Every call begins here, and Python finds a plain attribute faster than a cached property.
        self.read: Callable[[Any], dict[str, Any]] = self._read_for_the_first_time
        """Returns the model's arguments, validated, or raises ArgumentError."""

    @cached_property
    def view(self) -> "View":
        from toolveil._schema.view import View

        return View(self.definition)

    @cached_property
    def reader(self) -> "BaseReader":
        from toolveil._arguments.read import Reader

        return Reader(self.definition, self.view.inputs)

    def function_parameters(self) -> tuple[list[inspect.Parameter], str]:
        """Returns the parameters and the docstring that a framework is shown."""
        parameters = []
        for parameter in self.definition.visible_parameters():
            if isinstance(parameter.default, Omitted):
                parameter = parameter.replace(default=None)
            parameters.append(by_keyword_too(parameter))
        return parameters, self.view.whole_docstring

    def _read_for_the_first_time(self, arguments: Any) -> dict[str, Any]:
        self.read = self.reader.read
        return self.read(arguments)

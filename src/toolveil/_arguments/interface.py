"""What a model meets of one definition. Bound copies of a tool share it."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from toolveil._definition.definition import Definition, Omitted
from toolveil._definition.signature import by_keyword_too, in_valid_order

if TYPE_CHECKING:
    from toolveil._arguments.nested import Builder
    from toolveil._arguments.text import BaseReader
    from toolveil._schema.view import View

Supplied = Callable[[Iterable[str]], Mapping[str, Any]]
"""Returns those of the named hidden values that the application has given."""


class Interface:
    """The schema that the model sees, and the reader of what it sends.

    Each is loaded and made on first use, so that defining a tool does not import pydantic.
    """

    named: Sequence[tuple[str, Any]] = ()
    """The tool's limits, each with its name."""
    allows_nothing = False

    __slots__ = ("__dict__", "definition", "has_more", "read")

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        # Every call begins here, and Python finds a plain attribute faster than a cached property.
        self.read: Callable[[Any], dict[str, Any]] = self._read_for_the_first_time
        """Returns the model's arguments, validated, or raises ArgumentError."""
        self.has_more = bool(definition.paths)
        """What has been read must still be `admitted`: the tool has hidden fields, or limits."""

    def redefined(self, definition: Definition) -> "Interface":
        return type(self)(definition)

    @cached_property
    def view(self) -> "View":
        from toolveil._schema.view import View

        return View(self.definition)

    @cached_property
    def reader(self) -> "BaseReader":
        from toolveil._arguments.read import Reader

        self.has_more = bool(self.definition.routes)  # a class may have been defined since
        return Reader(self.definition, self.view.inputs)

    @cached_property
    def builder(self) -> "Builder":
        from toolveil._arguments.nested import Builder

        return Builder(self.definition, self.view.inputs)

    @cached_property
    def by_limit_name(self) -> dict[str, Any]:
        """What each name that has been limited stands for, so that it is sought only once."""
        return {}

    def admitted(self, values: dict[str, Any], supplied: Supplied, decodes: bool) -> dict[str, Any]:
        """Returns a model's validated arguments as the body will get them, or refuses them."""
        return self.builder.built(values, supplied(self.definition.paths), decodes)

    def admitted_directly(self, values: dict[str, Any], bound: Mapping[str, Any]) -> dict[str, Any]:
        """Does the same for the application's own call, whose objects are already built."""
        from toolveil._arguments.nested import refuse_other_values

        refuse_other_values(self.definition, values, bound)
        return values

    def function_parameters(self, shows_limits: bool = True) -> tuple[list[inspect.Parameter], str]:
        """Returns the parameters and the docstring that a framework is shown."""
        return self.parameters_showing(self.view, shows_limits)

    def parameters_showing(
        self, view: "View", shows_limits: bool
    ) -> tuple[list[inspect.Parameter], str]:
        """`view` is this interface's own, or that with limits."""
        parameters = []
        for parameter in self.definition.visible_parameters():
            if isinstance(parameter.default, Omitted):
                parameter = parameter.replace(default=None)
            parameters.append(by_keyword_too(parameter))
        self.has_more = bool(self.definition.routes)
        if self.has_more or view is not self.view:
            parameters = self._standing_in(parameters, view if shows_limits else self.view)
        return parameters, self.view.whole_docstring

    def _standing_in(
        self, parameters: list[inspect.Parameter], view: "View"
    ) -> list[inspect.Parameter]:
        from toolveil._arguments.stand_ins import narrowed, passing_json

        own, shown, keys = self.view.parameters, view.parameters, self.view.inputs.keys
        built = self.builder.names if self.has_more else ()
        for index, parameter in enumerate(parameters):
            name, key = parameter.name, keys.get(parameter.name, "")
            if name in built:
                parameters[index] = passing_json(
                    parameter, key, shown, f"{self.definition.name}_{name}"
                )
            elif own["properties"].get(key) != shown["properties"].get(key):
                parameters[index] = narrowed(parameter, key, shown)
        return in_valid_order(parameters)

    def _read_for_the_first_time(self, arguments: Any) -> dict[str, Any]:
        self.read = self.reader.read
        return self.read(arguments)

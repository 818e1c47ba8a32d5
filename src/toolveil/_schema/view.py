"""All that the model is told about one definition. Each part is built on first use."""

import json
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any

from toolveil._definition.definition import Definition
from toolveil._schema.formats import Format, render

if TYPE_CHECKING:
    from toolveil._schema.build import Inputs
    from toolveil._schema.docstring import Docstring


class View:
    def __init__(self, definition: Definition) -> None:
        self._definition = definition

    @cached_property
    def docstring(self) -> "Docstring":
        return self.without_hidden(self._definition.docstring())

    @property
    def description(self) -> str:
        override = self._definition.options.description
        return self.docstring.description if override is None else override

    @property
    def whole_docstring(self) -> str:
        override = self._definition.options.description
        if override is None:
            return self.docstring.text
        return f"{override}\n\n{self.docstring.sections}".strip()

    @cached_property
    def inputs(self) -> "Inputs":
        from toolveil._schema.build import build_inputs

        return build_inputs(self._definition, self.docstring.parameters)

    @property
    def parameters(self) -> dict[str, Any]:
        """The JSON schema of what the model may send. It is shared, and must not be changed."""
        return self.inputs.schema

    @property
    def less_hidden(self) -> dict[str, Any]:
        """The same, before anything is changed to suit the providers."""
        return self.parameters

    def without_hidden(self, text: str) -> "Docstring":
        from toolveil._schema.docstring import read_docstring

        definition = self._definition
        return read_docstring(text, definition.visible_names(), definition.hidden_names)

    def schema(self, format: Format | None, strict: bool) -> dict[str, Any]:
        definition = self._definition
        parameters: dict[str, Any] = json.loads(json.dumps(self.parameters))  # a fast deep copy
        if definition.is_from_schema and (strict or format not in (None, "mcp", "gemini")):
            from toolveil._schema.providers import flatten_top

            flatten_top(parameters)
        if strict and format != "gemini":  # Gemini has no strict subset
            from toolveil._schema.strict import strict_schema

            variadic = next(reversed(definition.signature.parameters), None)
            null_is_a_value = definition.is_from_schema
            parameters = strict_schema(
                definition.name, parameters, variadic, format, null_is_a_value
            )
        rendered = render(format, definition.name, self.description, parameters, strict)
        return (
            rendered | deepcopy(dict(definition.options.metadata)) if format == "mcp" else rendered
        )

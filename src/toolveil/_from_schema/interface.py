"""What a model meets of a tool from a schema. This is all that sets it apart from a function."""

import inspect
import re
from collections.abc import Collection
from functools import cached_property, partial
from typing import Any

from toolveil._arguments.interface import Interface
from toolveil._definition.options import Options
from toolveil._definition.signature import Signature
from toolveil._from_schema.accept import accepted
from toolveil._from_schema.definition import Adopted, SchemaDefinition, SchemaSource
from toolveil._from_schema.read import SchemaReader
from toolveil._schema.docstring import Docstring
from toolveil._schema.providers import describe_unportable_patterns
from toolveil._schema.view import View
from toolveil._schema.walk import Schema, copied
from toolveil._values.binding import Binding

_EXAMPLE_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|\[[^\[\]]*\]|\{[^{}]*\}|[^\s,()]+)"""


class SchemaView(View):
    _definition: SchemaDefinition

    @property
    def description(self) -> str:
        """The whole text: the schema is not ours to move the entries into."""
        override = self._definition.options.description
        return self.docstring.text if override is None else override

    @cached_property
    def less_hidden(self) -> Schema:
        """The schema as it was given, but for what is hidden."""
        definition, hider = self._definition, self._definition.hider
        definition.refuse_if_stopped()
        schema: Schema = copied(hider.schema)
        if "description" in schema:
            schema["description"] = self.without_hidden(schema["description"]).text
        return schema

    @cached_property
    def parameters(self) -> Schema:
        schema: Schema = copied(self.less_hidden)
        describe_unportable_patterns(schema)
        return schema

    def without_hidden(self, text: str) -> Docstring:
        return super().without_hidden(_without_keywords(text, self._definition.hidden_names))


class SchemaInterface(Interface):
    definition: SchemaDefinition

    @cached_property
    def view(self) -> SchemaView:
        return SchemaView(self.definition)

    @cached_property
    def reader(self) -> SchemaReader:
        return SchemaReader(self.definition)

    def parameters_showing(
        self, view: View, shows_limits: bool
    ) -> tuple[list[inspect.Parameter], str]:
        from toolveil._from_schema.parameters import Parameters

        self.definition.refuse_if_bound_to_framework()
        parameters = Parameters(self.definition.name, view.parameters, self.reader)
        return parameters.listed, parameters.docstring(self.view.description)


def binding_from_schema(source: SchemaSource, options: Options) -> Binding:
    """Defines a tool from a schema that has yet to be accepted."""
    if not callable(source.call):
        raise TypeError(f"from_schema() takes a function, not {type(source.call).__name__}")
    parameters = accepted(source.name, source.parameters)
    source = source._replace(parameters=parameters, description=source.description or "")
    return load_binding_from_schema(source, options, "")


def load_binding_from_schema(source: tuple[Any, ...], options: Options, home: str) -> Binding:
    call, *rest = source
    # Version 3 holds an adopted tool as `partial(adapter._call, original, ...)`.
    if isinstance(call, partial) and isinstance(call.func, type) and issubclass(call.func, Adopted):
        call = call.func(call.args[0])
    definition = SchemaDefinition(Signature(SchemaSource(call, *rest)), options, home)
    return Binding(SchemaInterface(definition), {})


def _without_keywords(text: str, hidden: Collection[str]) -> str:
    """Takes the hidden arguments out of example calls, as in `search(user_id='me', query='q')`."""
    for name in (name for name in hidden if name in text):
        keyword = rf"{re.escape(name)} ?= ?{_EXAMPLE_VALUE}"
        text = re.sub(rf",\s*+{keyword}(?=\s*+[,)])", "", text)
        text = re.sub(rf"(\w\(\s*+){keyword}\s*+(?:,\s*+|(?=\)))", r"\1", text)
    return text

"""What a model meets of a tool from a schema. This is all that sets it apart from a function."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from toolveil._arguments.interface import Interface
from toolveil._from_schema.accept import accepted
from toolveil._from_schema.definition import SchemaDefinition, Source
from toolveil._from_schema.read import SchemaReader
from toolveil._live.definition import Options
from toolveil._live.signature import Signature
from toolveil._schema.docstring import read_docstring
from toolveil._schema.providers import describe_unportable_patterns
from toolveil._schema.view import View
from toolveil._values.binding import Binding


class _SchemaView(View):
    _definition: SchemaDefinition

    @property
    def description(self) -> str:
        """The whole text: the schema is not ours to move the entries into."""
        override = self._definition.options.description
        return self.docstring.text if override is None else override

    @cached_property
    def parameters(self) -> dict[str, Any]:
        definition, hider = self._definition, self._definition.hider
        definition.refuse_if_stopped()
        if "description" in hider.schema:
            hider.schema["description"] = self.without_hidden(hider.schema["description"]).text
        for owner, name in hider.owners:
            if "description" in owner:
                visible = owner.get("properties", ())
                owner["description"] = read_docstring(owner["description"], visible, [name]).text
        describe_unportable_patterns(hider.schema)
        return hider.schema


class _SchemaInterface(Interface):
    definition: SchemaDefinition

    @cached_property
    def view(self) -> View:
        return _SchemaView(self.definition)

    @cached_property
    def reader(self) -> SchemaReader:
        return SchemaReader(self.definition, self.view.parameters)


def binding_from_schema(
    call: Callable[[dict[str, Any]], Any],
    name: str,
    parameters: Mapping[str, Any],
    description: str,
    excluded: tuple[str, ...],
    objects: tuple[str, ...] = (),
) -> Binding:
    if not callable(call):
        raise TypeError(f"from_schema() takes a function, not {type(call).__name__}")
    source = (call, name, accepted(name, parameters), description or "", objects)
    return load_binding_from_schema(source, Options(excluded), "")


def load_binding_from_schema(source: tuple[Any, ...], options: Options, home: str) -> Binding:
    definition = SchemaDefinition(Signature(Source(*source)), options, home)
    return Binding(_SchemaInterface(definition), {})

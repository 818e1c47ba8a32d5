"""A schema and a function with their options: which properties are hidden, and how to call."""

import inspect
from collections.abc import Awaitable, Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from toolveil._from_schema.hide import Hider
from toolveil._from_schema.merge import put_at
from toolveil._from_schema.references import DEFINITIONS, applying, beside
from toolveil._live.definition import Definition, Host, Options
from toolveil._live.lookalikes import Part, first_lookalike
from toolveil._live.signature import Signature, inner_kind_of, kind_of
from toolveil._markers import REQUIRED
from toolveil._masking.values import revealed
from toolveil._schema.walk import Schema, children
from toolveil._values.binding import not_set_up
from toolveil.rules.value import captured_property, unknown_fields


class Source(NamedTuple):
    """What `Tool.from_schema` was given. Pickles hold these by position."""

    call: Callable[[dict[str, Any]], Any]
    name: str
    parameters: Schema
    description: str
    objects: tuple[str, ...] = ()
    """The hidden properties whose values stay in this process, and so are not made JSON."""

    def __call__(self, /, **arguments: object) -> Any:
        return self.call(arguments)


class SchemaDefinition(Definition):
    def __init__(
        self,
        signature: Signature,
        options: Options,
        home: str,
        host: Host = Host(),  # noqa: B008
        has_receiver: bool = False,
    ) -> None:
        # To the base class, this is a function that takes any keyword and hides none.
        super().__init__(
            signature, Options(around=options.around, on_refusal=options.on_refusal), home
        )
        self.is_from_schema = True
        self.source: Source = signature.source
        self.options = options
        self.name = options.name or self.source.name
        self.function = self._call
        self.kind = inner_kind_of(self.source.call)
        self.starts_plain = kind_of(self.source.call) == "plain"
        self.is_async_def = self.kind == "coroutine" and not self.starts_plain

        self.hider = hider = Hider(self.source.parameters)
        fields, mapped = options.toolset_fields, options.fields
        captured = [name for name in hider.declared if name in fields and name not in mapped]
        by_chance = [
            captured_property(name)
            for name in captured
            if name not in options.excluded and self._has_default(hider.schema["properties"][name])
        ]
        for name in dict.fromkeys((*options.excluded, *captured)):
            hider.hide(name)
        hider.finish()
        self.roles = dict.fromkeys(hider.paths, "value")
        self.hidden = frozenset(hider.paths)
        self.required = [*hider.paths]
        self.unfinished_defaults = dict.fromkeys(hider.paths, REQUIRED)
        self.findings = hider.findings + by_chance + unknown_fields(mapped, fields)
        if fields and not self.findings:
            self.findings = first_lookalike([Part(None, hider.schema)], self._parts, fields, mapped)

    def docstring(self) -> str:
        return self.source.description

    @cached_property
    def hidden_names(self) -> frozenset[str]:
        names = {*self.hidden, *self.options.toolset_fields} - self.options.fields.keys()
        names |= {path[-1] for path in self.hider.paths.values()}
        return frozenset(names - self.visible_names())

    def visible_names(self) -> set[str]:
        return {*self.hider.schema["properties"]}

    def visible_parameters(self) -> list[inspect.Parameter]:
        from toolveil._from_schema.parameters import parameters_of

        self.refuse_if_stopped()
        return parameters_of(self.name, self.hider.schema)

    def _has_default(self, schema: Any) -> bool:
        parts = applying(schema, self.source.parameters) if isinstance(schema, dict) else ()
        return any(part.get("default") is not None for part in parts)

    def _parts(self, schema: Any) -> Iterator[Part]:
        if isinstance(schema, dict):
            yield from (Part(*member) for member in schema.get("properties", {}).items())
            apart = ("properties", *DEFINITIONS)
            inside = children({key: each for key, each in schema.items() if key not in apart})
            yield from (Part(None, each) for each in (*inside, *beside(schema, self.hider.schema)))

    def _call(self, /, **arguments: Any) -> Any:
        hidden = {
            path: self._as_json(name, arguments.pop(name))
            for name, path in self.hider.paths.items()
        }
        for path, value in hidden.items():
            put_at(arguments, path, value)
        result = self.source.call(arguments)
        # As a coroutine, a Future's errors are screened too.
        is_future = hasattr(result, "__await__") and not inspect.iscoroutine(result)
        return _awaited(result) if is_future else result

    def _as_json(self, name: str, value: object) -> object:
        if type(value) is str or name in self.source.objects:
            return value
        try:
            return to_jsonable_python(revealed(value))
        except ValueError as error:
            detail = f'The value for "{name}" of tool "{self.name}" has no JSON form.'
            raise not_set_up(self.name, (name,), detail, error) from error


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result

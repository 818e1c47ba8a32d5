"""A schema and a function with their options: which properties are hidden, and how to call."""

import copy
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, Self

from pydantic_core import to_jsonable_python

from toolveil._definition.callables import Kind, inner_kind_of, kind_of
from toolveil._definition.definition import Definition, Host
from toolveil._definition.options import Options
from toolveil._definition.signature import Signature
from toolveil._errors import not_set_up
from toolveil._facts.fields import distinct_fields_within
from toolveil._facts.paths import Arguments, Route
from toolveil._markers import REQUIRED, PerCall
from toolveil._masking.values import revealed
from toolveil._schema.forms import arguments_of
from toolveil._schema.hide import Hider
from toolveil._schema.references import applying
from toolveil._schema.walk import Schema
from toolveil.rules.value import captured_property, first_lookalike, loosely, unknown_fields


class Adopted:
    """A framework's own tool. Calling it with one dict runs the tool outside its framework."""

    adapter = ""
    """The module of `toolveil.adapters` that it came through."""

    def __init__(self, original: Any) -> None:
        self.original = original

    async def __call__(self, arguments: dict[str, Any]) -> Any:
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return load_adopted, (self.adapter, self.original)

    def source(self) -> "SchemaSource":
        raise NotImplementedError

    def metadata(self) -> dict[str, Any]:
        """Returns the rest of its MCP listing, if its framework keeps one."""
        return {}

    def obstacle(self) -> str | None:
        """Returns what only its own framework's loop would honour, as in "has a timeout"."""
        return None

    def validated(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Returns what the body would get for these arguments, or raises if they are wrong."""
        return arguments

    def aliases(self) -> Mapping[str, Sequence[str]]:
        """Returns the other keys that the tool reads each top-level property from."""
        return {}

    def not_portable(self, name: str, obstacle: str) -> TypeError:
        return TypeError(
            f'Tool "{name}" {obstacle}, which only its own framework\'s loop would honour; '
            f"give it to that framework through toolveil.adapters.{self.adapter}"
        )


def load_adopted(adapter: str, original: object) -> Adopted:
    adopted: Adopted = import_module(f"toolveil.adapters.{adapter}")._call(original)
    return adopted


load_adopted.__module__ = "toolveil._pickling"


class SchemaSource(NamedTuple):
    """What `Tool.from_schema` was given. Pickles hold these by position."""

    call: Callable[..., Any]
    name: str
    parameters: Schema
    description: str
    objects: tuple[str, ...] = ()
    """The hidden properties whose values stay in this process, and so are not made JSON."""
    optional: tuple[str, ...] = ()
    """The hidden properties that are left out if they have no value."""
    beside: tuple[str, ...] = ()
    """The hidden parameters that `call` gets in a second dict, such as MCP's `_meta`."""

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
        hooks = Options(around=options.around, on_refusal=options.on_refusal)
        super().__init__(signature, hooks, home, Host(rules=()))
        self.is_from_schema = True
        self.source: SchemaSource = signature.source
        self.adopted = self.source.call if isinstance(self.source.call, Adopted) else None
        self.has_own_validators = self.adopted is not None
        self.options = options
        self.name = options.name or self.source.name
        self._call_with(self._call, inner_kind_of(self.source.call), kind_of(self.source.call))
        self._hide()

    def calling(self, function: Callable[..., Any], kind: Kind) -> Self:
        """Returns a copy that calls `function` with the visible and hidden values, as keywords."""
        other = copy.copy(self)
        other._call_with(function, kind, kind)
        return other

    def docstring(self) -> str:
        return self.source.description

    @cached_property
    def hidden_names(self) -> frozenset[str]:
        names = {*self.hidden, *self.options.toolset_fields} - self.options.fields.keys()
        names |= {key for place in self.hider.places.values() for key in place.supplied}
        return frozenset((names | self.hidden) - self.visible_names())

    @property
    def visible_schema(self) -> Schema:
        """What the model's arguments must meet. With nothing hidden, it is the schema as given."""
        return self.hider.schema if self.hider.places else self.source.parameters

    @cached_property
    def arguments(self) -> Arguments:
        return arguments_of(
            self.hider.schema, aliases=self.adopted.aliases() if self.adopted else {}
        )

    @cached_property
    def routes(self) -> dict[str, Route]:
        """None: a schema's hidden fields are merged into JSON, and no object is built."""
        return {}

    def visible_names(self) -> set[str]:
        return {*self.hider.schema["properties"]}

    def visible_parameters(self) -> list[inspect.Parameter]:
        raise TypeError(f'Tool "{self.name}" has a schema, and no signature')

    def refuse_if_bound_to_framework(self) -> None:
        """Raises TypeError if the tool would lose a guard, or its context, on any other route."""
        if self.adopted and (obstacle := self.adopted.obstacle()):
            raise self.adopted.not_portable(self.name, obstacle)

    def without_rivals(self, sent: dict[str, Any]) -> dict[str, Any]:
        """Returns the arguments less each key that could stand for a hidden one."""
        for place in self.hider.places.values():
            sent = place.cleared(sent)
        further = sent.keys() - self._declared if self._guarded_names else ()
        rivals = [key for key in further if loosely(str(key)) in self._guarded_names]
        return {key: value for key, value in sent.items() if key not in rivals} if rivals else sent

    def merged(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Moves each hidden value from under its parameter's name to its place in the arguments."""
        hidden = {name: arguments.pop(name) for name in self.hidden if name in arguments}
        if self.hides_nested or not arguments.keys() <= self._declared:
            for place in self.hider.places.values():  # a direct call has met no reader
                arguments = place.cleared(arguments)
        for name, place in self.hider.places.items():
            if name in hidden:
                arguments = place.filled(arguments, self._as_json(name, hidden[name]))
        return arguments

    def call_arguments(
        self, values: dict[str, Any], args: Sequence[Any], hidden: Mapping[str, Any]
    ) -> dict[str, Any]:
        arguments = super().call_arguments(values, args, hidden)
        if not self.adopted:
            return arguments
        # A hook must judge what the body will get: `True`, where the model has sent "true".
        made = {name: value for name, value in hidden.items() if type(value) is not PerCall}
        with suppress(Exception):  # the tool itself will refuse them, in its own words
            validated = self.adopted.validated(self.merged(copy.deepcopy(arguments) | made))
            return self.without_rivals(validated)
        return arguments

    def _call_with(self, function: Callable[..., Any], kind: Kind, outer_kind: Kind) -> None:
        self.function, self.kind = function, kind
        self.starts_plain = outer_kind == "plain"
        self.is_async_def = kind == "coroutine" and not self.starts_plain

    def _hide(self) -> None:
        options, source = self.options, self.source
        self.hider = hider = Hider(source.parameters)
        fields, mapped = options.toolset_fields, options.fields
        named = (*options.excluded, *source.beside)
        captured = [name for name in hider.declared if name in fields and name not in mapped]
        self.findings = [
            captured_property(name)
            for name in captured
            if name not in named and self._has_default(hider.schema["properties"][name])
        ]
        names = dict.fromkeys((*named, *captured))
        for name in names:
            if name in hider.declared or name not in source.beside:
                hider.hide(name)
        hider.finish()
        self.roles = dict.fromkeys(names, "value")
        self.hidden = frozenset(names)
        self.hides_nested = not hider.places.keys() <= {*hider.declared}
        self._declared = frozenset(hider.schema["properties"])
        self.required = [name for name in names if name not in source.optional]
        self.unfinished_defaults = dict.fromkeys(self.required, REQUIRED)
        self.findings = hider.findings + self.findings + unknown_fields(mapped, fields)
        if fields and not self.findings:
            visible = distinct_fields_within([self.arguments.whole], along=mapped)
            self.findings = first_lookalike(visible, fields, mapped)

    @cached_property
    def _guarded_names(self) -> set[str]:
        """The names that could reach the tool only as further keys, loosely spelled."""
        fields = self.options.fields
        names = {*self.source.beside, *self.options.toolset_fields}
        names -= {name for name, field in fields.items() if not field}
        aliases = self.adopted.aliases() if self.adopted else {}
        names.update(alias for name in self.hidden for alias in aliases.get(name, ()))
        return {*map(loosely, names)} - {*map(loosely, self._declared)}

    def _has_default(self, schema: Any) -> bool:
        parts = applying(schema, self.source.parameters) if isinstance(schema, dict) else ()
        return any(part.get("default") is not None for part in parts)

    def _call(self, /, **arguments: Any) -> Any:
        source = self.source
        if self.adopted:
            self.refuse_if_bound_to_framework()
        if source.beside:
            apart = {name: self._as_json(name, arguments[name]) for name in source.beside}
            result = source.call(self.merged(arguments), apart)
        else:
            result = source.call(self.merged(arguments))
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

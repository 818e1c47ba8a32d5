"""A named collection of tools that share the application's values."""

from collections.abc import (
    AsyncIterable,
    Awaitable,
    Callable,
    Collection,
    Iterable,
    Iterator,
    Mapping,
)
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeAlias, TypeVar, get_origin, overload

from toolveil._arguments.refusal import unknown_tool
from toolveil._definition.options import Hook, Options, excluded_names, listing_metadata
from toolveil._errors import ArgumentError
from toolveil._markers import UNSET
from toolveil._schema.formats import Format
from toolveil._tool.decorator import Names, ToolDecorator, make_tool
from toolveil._tool.pickling import Stored, joined, needs_call, split_factories, stored
from toolveil._tool.tool import Arguments, Limits, Tool
from toolveil._values.binding import Binding, Instances
from toolveil._values.blocks import Block
from toolveil._values.call import Call
from toolveil._values.choice import chosen_values
from toolveil.rules.roles import context_name
from toolveil.rules.spelling import suggestion

if TYPE_CHECKING:
    from toolveil._arguments.interface import Interface
    from toolveil._limits.interface import Named
    from toolveil._tool.refusals import RefusedCall

V = TypeVar("V")
P = ParamSpec("P")
R = TypeVar("R")

# A type cannot say "anything but a bool", so this lists what a hook may return.
_Entered: TypeAlias = (
    AbstractContextManager[object, Any]
    | AbstractAsyncContextManager[object, Any]
    | Iterable[object]
    | AsyncIterable[object]
    | None
)


class Toolset(Generic[V]):
    """Tools in which every parameter that is named like a field of `values` is hidden.

    `values` is a dataclass, a pydantic model or a NamedTuple. Its public properties count as
    fields. Each hook in `around` is entered around every call that the model makes.
    `on_refusal(call, error)` is told of each call that is refused with an `ArgumentError`.

    Example:
        tools = Toolset(Request, around=[audit])

        @tools.tool
        def refund(order: int, user_id: str = REQUIRED) -> str: ...

        tools.bind(Request(user_id="ann")).invoke("refund", '{"order": 3}')
    """

    __slots__ = (
        "__weakref__",
        "_around",
        "_class",
        "_fields",
        "_instance",
        "_limits",
        "_on_refusal",
        "_properties",
        "_tools",
        "_values",
        "_whole",
    )

    def __init__(
        self,
        values: type[V],
        /,
        *,
        around: Iterable[Callable[[Call[V]], _Entered | Awaitable[_Entered]]] = (),
        on_refusal: Callable[[Call[V], ArgumentError], object] | None = None,
    ) -> None:
        self._around = tuple(around)
        if not all(map(callable, self._around)):
            raise TypeError("around= takes a list of functions")
        if on_refusal is not None and not callable(on_refusal):
            raise TypeError("on_refusal= takes a function")
        self._on_refusal: tuple[Callable[..., object], ...] = (
            () if on_refusal is None else (on_refusal,)
        )
        self._class: type[V] = get_origin(values) or values
        self._fields = _field_names(self._class)
        self._properties = _property_names(self._class)
        self._instance: V | None = None
        self._tools: dict[str, Tool] = {}
        self._values: dict[str, Any] = {}
        self._limits: Named = ()
        self._whole: tuple[Interface, ...] = ()
        """The tools that have been left out, against which a limit's name is matched too."""

    @overload
    def tool(
        self,
        func: Callable[P, R],
        /,
        *,
        exclude_params: Names = (),
        fields: Mapping[str, str | None] | None = None,
        context: bool | str = False,
        agent_type: type | None = None,
        name: str | None = None,
        description: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Tool[P, R]: ...

    @overload
    def tool(
        self,
        /,
        *,
        exclude_params: Names = (),
        fields: Mapping[str, str | None] | None = None,
        context: bool | str = False,
        agent_type: type | None = None,
        name: str | None = None,
        description: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> ToolDecorator: ...

    def tool(
        self,
        func: Callable[..., Any] = UNSET,
        /,
        *,
        exclude_params: Names = (),
        fields: Mapping[str, str | None] | None = None,
        context: bool | str = False,
        agent_type: type | None = None,
        name: str | None = None,
        description: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Tool | ToolDecorator:
        """`toolveil.tool`, with the fields excluded. Adds the tool to this set, and returns it.

        `fields={"theirs": "ours"}` hides the parameter `theirs`, and gives it the field `ours`.
        `fields={"theirs": None}` leaves it to the model.
        """
        mapped = dict(fields or {})
        excluded = excluded_names(exclude_params) + tuple(filter(mapped.get, mapped))
        options = Options(excluded, context_name(context), agent_type, name, description)._replace(
            toolset_fields=self._fields + self._properties,
            fields=mapped,
            metadata=listing_metadata(metadata),
            around=tuple((hook, self._class) for hook in self._around),
            on_refusal=tuple((listener, self._class) for listener in self._on_refusal),
        )

        def decorate(func: Callable[P, R], /) -> Tool[P, R]:
            made = make_tool(func, options)
            if made.name in self._tools:
                raise ValueError(f'The toolset already has a tool named "{made.name}"; pass name=')
            if self._instance is not None:
                self._values |= self._property_values(self._instance, [made])
            if self._values:
                made = self._bound(made)
            if self._limits:
                made = _limited(made, self._limits)
            if made._toolveil_binding.interface.allows_nothing and self._limits:
                self._whole += (made._toolveil_binding.interface,)
            else:
                self._tools[made.name] = made
            return made

        return decorate if func is UNSET else decorate(func)

    def bind(self, instance: V, /) -> "Toolset[V]":
        """A new toolset whose tools have the instance's values. This one is unchanged."""
        bound = self._empty_copy(instance, self._values_of(instance))
        bound._tools = {name: bound._bound(tool) for name, tool in self._tools.items()}
        return bound

    def limit(self, /, **limits: Limits) -> "Toolset[V]":
        """A new toolset in which the model may set these names only within bounds.

        Each name applies to every tool that has it, as in `Tool.limit`. A tool for which nothing
        is allowed is left out.

        Example:
            run = tools.bind(request).limit(repo=request.repos, rows=range(1, 101))
        """
        from toolveil._limits.interface import check_names, named_limits

        named = named_limits(limits.items())
        interfaces = [tool._toolveil_binding.interface for tool in self._tools.values()]
        check_names(limits, [*interfaces, *self._whole], "the toolset")
        new = self._empty_copy(self._instance, {**self._values})
        new._limits = (*self._limits, *named)
        for name, tool in self._tools.items():
            narrower = _limited(tool, named)
            if narrower._toolveil_binding.interface.allows_nothing:
                new._whole += (tool._toolveil_binding.interface,)
            else:
                new._tools[name] = narrower
        return new

    def only(self, *names: str) -> "Toolset[V]":
        """A new toolset with just these tools, bound if this one is.

        Example:
            reader = tools.bind(request).only("search", "read")
        """
        return self._subset(self._known(names))

    def without(self, *names: str) -> "Toolset[V]":
        """A new toolset with all but these tools, bound if this one is."""
        return self._subset(self._tools.keys() - self._known(names))

    def provide(self, instance: V, /) -> AbstractContextManager[None]:
        """Supplies the instance's values to calls inside the block. They end with it."""
        values, bindings = self._values_of(instance), (tool._toolveil_binding for tool in self)
        offers = [(binding, _offer(binding, values)) for binding in bindings]
        return Block(offers, {self._class: instance, object: instance})

    @overload
    def schemas(self, format: None = None, *, strict: bool = False) -> list[dict[str, Any]]: ...

    @overload
    def schemas(self, format: Format | None, *, strict: bool = False) -> list[Any]: ...

    def schemas(self, format: Format | None = None, *, strict: bool = False) -> list[Any]:
        """Each tool's `schema`, in the order of definition."""
        return [tool.schema(format, strict=strict) for tool in self]

    def as_functions(self) -> list[Any]:
        """Each tool's `as_function()`, in the order of definition."""
        return [tool.as_function() for tool in self]

    def invoke(
        self, name: str, arguments: Arguments, /, *, agent: object = UNSET, context: object = UNSET
    ) -> Any:
        """`invoke` on the tool that the model names. An unknown name is an `ArgumentError`."""
        if not isinstance(name, str) or name not in self._tools:
            self._unknown(name, arguments).report_now()
        return self._tools[name].invoke(arguments, agent=agent, context=context)

    async def ainvoke(
        self, name: str, arguments: Arguments, /, *, agent: object = UNSET, context: object = UNSET
    ) -> Any:
        """`ainvoke` on the tool that the model names. An unknown name is an `ArgumentError`."""
        if not isinstance(name, str) or name not in self._tools:
            await self._unknown(name, arguments).report()
        return await self._tools[name].ainvoke(arguments, agent=agent, context=context)

    def __getitem__(self, name: str, /) -> Tool:
        return self._tools[name]

    def __contains__(self, name_or_tool: object, /) -> bool:
        return any(name_or_tool in pair for pair in self._tools.items())

    def __iter__(self) -> Iterator[Tool]:
        return iter(self._tools.values())

    def __len__(self) -> int:
        return len(self._tools)

    def __reduce__(self) -> tuple[Any, ...]:
        is_taken = any(needs_call(tool._toolveil_binding) for tool in self)
        instance = self._instance if is_taken or self._around or self._on_refusal else None
        state = ({**self._tools}, *split_factories(self._values), instance, *self._on_refusal)
        if self._limits:
            limits = [(name, limit.given) for name, limit in self._limits]
            return load_limited_toolset, (limits, self._class, *self._around), state
        return load_toolset, (self._class, *self._around), state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._tools, values, factories = state[:3]
        self._instance = next(iter(state[3:]), None)  # version 2 has none
        self._on_refusal = state[4:]
        self._values = joined(values, factories)

    def __repr__(self) -> str:
        return f"<Toolset of {self._class.__name__}: {', '.join(self._tools) or 'empty'}>"

    def _bound(self, tool: Tool[P, R]) -> Tool[P, R]:
        binding = tool._toolveil_binding
        return Tool(binding.bind(_renamed(binding, self._values), self._instance))

    def _known(self, names: Collection[str]) -> Collection[str]:
        for name in names:
            if name not in self._tools:
                hint = suggestion(str(name), self._tools)
                raise KeyError(f'The toolset has no tool named "{name}"{hint}')
        return names

    def _subset(self, names: Collection[str]) -> "Toolset[V]":
        subset = self._empty_copy(self._instance, {**self._values})
        subset._tools = {name: tool for name, tool in self._tools.items() if name in names}
        left_out = (tool for name, tool in self._tools.items() if name not in names)
        subset._whole += tuple(tool._toolveil_binding.interface for tool in left_out)
        return subset

    def _empty_copy(self, instance: V | None, values: dict[str, Any]) -> "Toolset[V]":
        """Makes a toolset of the same class and hooks, without reading the class again."""
        new: Toolset[V] = object.__new__(Toolset)
        new._around, new._on_refusal, new._class = self._around, self._on_refusal, self._class
        new._fields, new._properties = self._fields, self._properties
        new._limits, new._whole = self._limits, self._whole
        new._instance, new._values, new._tools = instance, values, {}
        return new

    def _unknown(self, name: object, sent: object) -> "RefusedCall":
        from toolveil._tool.refusals import RefusedCall

        bindings = [tool._toolveil_binding for tool in self]

        def offered_by(block: Block) -> Mapping[type, object]:
            listed = (listed for listed, _ in block.offers)
            is_ours = any(ours.descends_from(theirs) for theirs in listed for ours in bindings)
            return block.instances if is_ours or not bindings else {}

        listeners = [Hook(listener, self._class) for listener in self._on_refusal]
        provided = chosen_values(offered_by, set(), ()) if listeners else {}
        instances = Instances([self._instance], provided)
        return RefusedCall(unknown_tool(name, self._tools), str(name), sent, listeners, instances)

    def _values_of(self, instance: object) -> dict[str, Any]:
        if not isinstance(instance, self._class):
            raise TypeError(
                f"The toolset takes an instance of {self._class.__name__}, "
                f"not {type(instance).__name__}"
            )
        values = {name: getattr(instance, name) for name in self._fields}
        return values | self._property_values(instance, self)

    def _property_values(self, instance: object, tools: Iterable[Tool]) -> dict[str, Any]:
        """Evaluates only the properties that these tools take: another may be slow, or raise."""
        definitions = (tool._toolveil_binding.definition for tool in tools if self._properties)
        taken = {
            definition.options.fields.get(name) or name
            for definition in definitions
            for name in definition.hidden
        }
        return {name: getattr(instance, name) for name in self._properties if name in taken}


def _limited(tool: Tool[P, R], named: "Named") -> Tool[P, R]:
    binding = tool._toolveil_binding
    interface = _limits().limited(binding.interface, named)
    return tool if interface is binding.interface else Tool(binding.through(interface))


@cache
def _limits() -> Any:
    """Loads the module once. An import statement in each tool's turn would cost more than it."""
    from toolveil._limits import interface

    return interface


def _renamed(binding: Binding, values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Adds the values that a tool takes under other names, as its `fields=` says."""
    renamed = values
    for name, field in binding.definition.options.fields.items():
        if field and field in values:
            renamed = {**renamed, name: values[field]}
    return renamed


def _offer(binding: Binding, values: Mapping[str, Any]) -> dict[str, Any]:
    values, hidden = _renamed(binding, values), binding.definition.hidden
    return {name: values[name] for name in hidden if name in values}


@stored
def load_toolset(cls: type, *around: Callable[..., Any]) -> Toolset[Any]:
    return Toolset(cls, around=around)


@stored
def load_limited_toolset(limits: Stored, cls: type, *around: Callable[..., Any]) -> Toolset[Any]:
    toolset: Toolset[Any] = Toolset(cls, around=around)
    toolset._limits = _limits().named_limits(limits)
    return toolset


def _property_names(cls: type) -> tuple[str, ...]:
    members = {
        name: member
        for base in reversed(cls.__mro__)
        if not base.__module__.startswith("pydantic.")
        for name, member in vars(base).items()
    }
    return tuple(
        name
        for name, member in members.items()
        if isinstance(member, (property, cached_property)) and not name.startswith("_")
    )


def _field_names(cls: Any) -> tuple[str, ...]:
    if isinstance(cls, type):
        if hasattr(cls, "__dataclass_fields__"):
            import dataclasses

            return tuple(field.name for field in dataclasses.fields(cls))
        for attribute in ("__pydantic_fields__", "_fields"):
            if hasattr(cls, attribute):
                return tuple(getattr(cls, attribute))
    given = cls.__name__ if isinstance(cls, type) else f"an instance of {type(cls).__name__}"
    raise TypeError(f"Toolset() takes a dataclass, a pydantic model or a NamedTuple, not {given}")

"""The Tool object."""

import copy
from collections.abc import Awaitable, Callable, Iterable, Mapping, Set
from inspect import cleandoc
from types import MappingProxyType
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    NoReturn,
    Protocol,
    Self,
    TypeAlias,
    cast,
    overload,
)

from typing_extensions import ParamSpec, TypeVar

from toolveil._definition.definition import Definition
from toolveil._definition.options import Options, excluded_names, listing_metadata
from toolveil._errors import ArgumentError
from toolveil._markers import UNSET
from toolveil._tool.call import run, run_directly, run_off_the_loop
from toolveil._tool.pickling import Stored, joined, load_binding, reduce_tool, stored, with_limits
from toolveil._tool.warn import warn
from toolveil._values.binding import Binding, check_names

if TYPE_CHECKING:
    from pathlib import PurePath
    from re import Pattern

    from toolveil._schema.formats import Format
    from toolveil._tool.refusals import RefusedCall

P = ParamSpec("P", default=...)
R = TypeVar("R", covariant=True, default=Any)
H = TypeVar("H", covariant=True, default=Any)
"""The hidden parameters. The mypy plugin fills this in, as a TypedDict."""

_Rest = ParamSpec("_Rest")
_Owner = TypeVar("_Owner")
_Result = TypeVar("_Result")

Arguments = str | bytes | Mapping[str, Any] | None
Limits: TypeAlias = "list[Any] | tuple[Any, ...] | Set[Any] | range | Pattern[str] | PurePath"


class ToolFunction(Protocol[P, R, H]):
    """The static type of what `Tool.as_function()` returns. P and H are for the plugin."""

    __name__: str
    __qualname__: str

    def __call__(self, *args: Any, **kwargs: Any) -> R: ...


class _VisibleDocstring:
    """A tool's `__doc__`, which leaves the class its own."""

    def __init__(self, of_class: str | None) -> None:
        self._of_class = of_class

    def __get__(self, tool: "Tool | None", owner: type) -> str | None:
        if tool is None:
            return self._of_class
        return tool._toolveil_binding.interface.view.whole_docstring


class Tool(Generic[P, R, H]):
    """A function that a model can call, with some of its parameters hidden. Made by `tool`.

    Example:
        for_ann = orders.bind(user_id="ann")
        definition = for_ann.schema("anthropic")  # has no `user_id`
        result = for_ann.invoke('{"status": "open"}')
    """

    __doc__ = _VisibleDocstring(__doc__)
    __slots__ = ("__weakref__", "_toolveil_binding")

    def __init__(self, binding: Binding, /) -> None:
        self._toolveil_binding = binding

    @staticmethod
    def from_schema(
        call: Callable[[dict[str, Any]], _Result],
        *,
        name: str,
        parameters: Mapping[str, Any],
        description: str = "",
        exclude_params: Iterable[str] = (),
        metadata: Mapping[str, Any] | None = None,
    ) -> "Tool[..., _Result]":
        """Makes a tool from a JSON schema and a function, plain or async, that takes one dict.

        `call` gets the model's arguments, merged with the hidden values. A name in
        `exclude_params` is a property, or a dotted path to one. It needs the `jsonschema` extra.

        Example:
            search = Tool.from_schema(
                post, name="search", parameters=schema, exclude_params=["user_id"]
            )
            search.bind(user_id="ann").invoke('{"query": "errors"}')

        Raises:
            ValueError: The schema is invalid, or past the limit of size or depth.
        """
        from toolveil._from_schema.definition import SchemaSource
        from toolveil._from_schema.interface import binding_from_schema

        options = Options(excluded_names(exclude_params), metadata=listing_metadata(metadata))
        binding = binding_from_schema(
            SchemaSource(call, name, cast(Any, parameters), description), options
        )
        for finding in binding.definition.findings:
            warn(finding)
        return Tool(binding)

    @property
    def name(self) -> str:
        return self._toolveil_binding.definition.name

    __name__ = name

    @property
    def description(self) -> str:
        return self._toolveil_binding.interface.view.description

    @property
    def metadata(self) -> Mapping[str, Any]:
        """The rest of the tool's MCP listing, such as `title` and `annotations`. Read-only."""
        return MappingProxyType(copy.deepcopy(self._toolveil_binding.definition.options.metadata))

    @property
    def hidden(self) -> frozenset[str]:
        """The parameters, and dotted paths to fields, that the model can neither see nor set."""
        return self._toolveil_binding.definition.hidden

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        """Calls the function, unvalidated. The caller may pass hidden parameters, if unbound."""
        return run_directly(self._toolveil_binding, args, kwargs)  # type: ignore[no-any-return]

    @overload
    def schema(self, format: None = None, *, strict: bool = False) -> dict[str, Any]: ...

    # Each provider's SDK wants its own TypedDict, which no dict type is.
    @overload
    def schema(self, format: "Format | None", *, strict: bool = False) -> Any: ...

    def schema(self, format: "Format | None" = None, *, strict: bool = False) -> Any:
        """What the model is told about the tool, as a fresh dict in a provider's `format`.

        `strict` keeps to the subset of JSON Schema that the provider's strict mode accepts.
        """
        from toolveil.rules import name as name_rule

        view = self._toolveil_binding.interface.view
        schema, keys = view.schema(format, strict), view.parameters["properties"]
        for finding in name_rule.check(self.name, keys, format) if format else ():
            warn(finding)
        return schema

    def invoke(
        self, arguments: Arguments, /, *, agent: object = UNSET, context: object = UNSET
    ) -> R:
        """Validates a model's arguments, adds the hidden values, and calls the function.

        Raises:
            ArgumentError: The arguments are wrong. The function has not run.
            MissingValueError: A hidden parameter has no value. The function has not run.
        """
        binding = self._toolveil_binding
        try:
            values = (interface := binding.interface).read(arguments)
            if interface.has_more:
                values = interface.admitted(values, binding.supplied, True)
        except ArgumentError as error:
            self._refused(arguments, error).report_now()
        if agent is context is UNSET:
            hidden = binding.ready or binding.resolve(None)
        else:
            hidden = binding.resolve(binding.of_invocation(agent, context))
        return run(binding.definition, values, hidden)  # type: ignore[no-any-return]

    @overload
    async def ainvoke(
        self: "Tool[..., Awaitable[_Result]]",
        arguments: Arguments,
        /,
        *,
        agent: object = ...,
        context: object = ...,
    ) -> _Result: ...

    # mypy gives up on overloads that differ in `self` once the tool's type holds an Any, as every
    # coroutine's does. It does not if the last one takes `self` through a star.
    @overload
    async def ainvoke(
        *arguments: "Tool | Arguments", agent: object = ..., context: object = ...
    ) -> R: ...

    async def ainvoke(  # type: ignore[misc]
        self, arguments: Arguments, /, *, agent: object = UNSET, context: object = UNSET
    ) -> Any:
        """Like `invoke`, but awaits a coroutine, and runs a plain function in a thread."""
        binding = self._toolveil_binding
        definition = binding.definition
        try:
            values = (interface := binding.interface).read(arguments)
            if interface.has_more:
                values = interface.admitted(values, binding.supplied, True)
        except ArgumentError as error:
            await self._refused(arguments, error).report()
        if agent is context is UNSET:
            hidden = binding.ready or binding.resolve(None)
        else:
            hidden = binding.resolve(binding.of_invocation(agent, context))
        if definition.is_async_def:
            return await run(definition, values, hidden)
        return await run_off_the_loop(definition, values, hidden)

    def _refused(self, sent: object, error: ArgumentError) -> "RefusedCall":
        from toolveil._tool.refusals import refused

        return refused(self._toolveil_binding, sent, error)

    def bind(self, /, **values: Any) -> Self:
        """Returns a new tool with these hidden values fixed. This one is unchanged.

        Example:
            for_ann = orders.bind(user_id="ann")
        """
        binding = self._toolveil_binding
        if not binding.definition.hidden.issuperset(values):
            check_names("bind", values, [binding])
        return type(self)(binding.bind(values))

    def limit(self, /, **limits: Limits) -> Self:
        """Returns a new tool in which the model may set these names only within bounds.

        A limit is a list, a tuple or a set of values, a `range`, a compiled pattern, or a folder.
        A name stands for every visible parameter or field so named, and a dotted path for one.

        Example:
            for_ann = search.limit(repo=["ann/site", "ann/notes"], rows=range(1, 101))

        Raises:
            TypeError: A name matches nothing, or its limit is of another kind or cannot fit.
        """
        from toolveil._limits.interface import check_names, limited, named_limits

        binding, named = self._toolveil_binding, named_limits(limits.items())
        check_names(limits, [binding.interface], f'tool "{self.name}"')
        return type(self)(binding.through(limited(binding.interface, named)))

    def as_function(self) -> ToolFunction[P, R, H]:
        """Returns a real function with only what the model may see, for a framework's decorator.

        Example:
            server.tool()(orders.bind(user_id="ann").as_function())
        """
        from toolveil._tool.as_function import as_function

        return as_function(self._toolveil_binding)

    @overload
    def __get__(  # type: ignore[misc]
        self: Callable[Concatenate[type[_Owner], _Rest], object],
        instance: _Owner | None,
        owner: type[_Owner],
        /,
    ) -> "Tool[_Rest, R, H]": ...

    @overload
    def __get__(self, instance: None, owner: type, /) -> Self: ...

    @overload
    def __get__(
        self: Callable[Concatenate[_Owner, _Rest], object],
        instance: _Owner,
        owner: type | None = None,
        /,
    ) -> "Tool[_Rest, R, H]": ...

    @overload
    def __get__(*arguments: object) -> "Tool[P, R, H]": ...  # for the star, see ainvoke

    def __get__(self, instance: object, owner: type | None = None, /) -> Any:  # type: ignore[misc]
        binding = self._toolveil_binding
        source = binding.definition.signature.source
        if isinstance(source, classmethod):
            instance = owner or type(instance)
        if instance is None or isinstance(source, staticmethod):
            return self
        return type(self)(binding.on_instance(instance))

    def __set_name__(self, owner: type, name: str) -> None:
        """Only now is it known what a method overrides, and that its first parameter is `self`."""
        binding = self._toolveil_binding
        definition = binding.definition
        signature, options = definition.signature, definition.options
        if not definition.receiver and definition.positional and signature.is_method_of(owner):
            options = options._replace(receiver=definition.positional[0])
        overridden = [getattr(base, name, None) for base in owner.__mro__[1:] if name in vars(base)]
        if overridden and not signature.docstring():
            docstrings = (method.__doc__ for method in overridden if callable(method))
            options = options._replace(
                inherited_docstring=cleandoc(next(filter(None, docstrings), ""))
            )
        if options != definition.options:
            redefined = Definition(signature, options, definition.home)
            self._toolveil_binding = binding.copy(binding.values, redefined)

    @property
    def __signature__(self) -> NoReturn:
        """Stops frameworks, which all begin with the signature.

        A filtered signature would not do: some pass on any key that the model sends, and a
        direct call accepts hidden names.
        """
        raise TypeError(
            f'Tool "{self.name}" is not a plain function; give a framework its as_function(), '
            "or use one of toolveil.adapters"
        )

    def __dir__(self) -> list[str]:
        # inspect.getmembers and Mock(spec=...) read every attribute that is listed.
        return [name for name in super().__dir__() if name != "__signature__"]

    def __copy__(self) -> Self:
        return self.bind() if self._toolveil_binding.values else self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        binding = self._toolveil_binding
        if not binding.values:
            return self
        twin = memo[id(self)] = self.bind()
        twin._toolveil_binding = binding.copy(copy.deepcopy(binding.values, memo))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        is_from_schema = self._toolveil_binding.definition.is_from_schema
        return reduce_tool(self, load_schema_tool if is_from_schema else load_tool)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        """The values come after the tool itself, so that they may refer to it."""
        self._toolveil_binding = self._toolveil_binding.copy(joined(*state[:2]))
        self._toolveil_binding.instances = state[2:]

    def __repr__(self) -> str:
        return f"<Tool {self.name}>"


@stored
def load_tool(
    reference: str | None, source: object, options: dict[str, Any], home: str, limits: Stored = ()
) -> Tool:
    return Tool(with_limits(load_binding(reference, source, Options(**options), home), limits))


@stored
def load_schema_tool(
    reference: str | None,
    source: tuple[Any, ...] | None,
    options: dict[str, Any],
    home: str,
    limits: Stored = (),
) -> Tool:
    from toolveil._from_schema.interface import load_binding_from_schema

    if source is None:
        return load_tool(reference, source, options, home, limits)
    return Tool(with_limits(load_binding_from_schema(source, Options(**options), home), limits))


class ToolInModel(Tool):
    """A tool in the body of a pydantic model, until the class is made.

    pydantic takes any attribute for a field, unless it is a method of one of the built-in kinds.
    """

    __slots__ = ()
    # pydantic asks `isinstance`, which believes `__class__`, and leaves a static method alone.
    __class__ = staticmethod  # type: ignore[assignment]

    def __set_name__(self, owner: type, name: str) -> None:
        # The attribute above hides the real `__class__`, so `object`'s own setter is needed.
        vars(object)["__class__"].__set__(self, Tool)
        Tool.__set_name__(self, owner, name)

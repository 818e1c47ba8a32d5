"""The decorator: defines a tool, and warns about what the rules find."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from toolveil._arguments.interface import Interface
from toolveil._definition.definition import Definition, Host
from toolveil._definition.options import Options, excluded_names, listing_metadata
from toolveil._definition.signature import Signature
from toolveil._markers import UNSET
from toolveil._tool.tool import Tool, ToolInModel
from toolveil._tool.warn import frame_defining, user_frames, warn
from toolveil._values.binding import Binding
from toolveil.frameworks import TOOLVEIL
from toolveil.rules.roles import context_name
from toolveil.rules.value import loosely

P = ParamSpec("P")
R = TypeVar("R")


class _NameCollection(Protocol):
    """Any collection of strings but a lone string, whose `__contains__` takes only strings."""

    def __iter__(self) -> Iterator[str]: ...
    def __contains__(self, name: object, /) -> bool: ...


# Checkers match the common cases much faster by name than by structure.
Names = list[str] | tuple[str, ...] | Iterator[str] | _NameCollection


class ToolDecorator(Protocol):
    """The static type of `tool(...)` with options."""

    def __call__(self, func: Callable[P, R], /) -> Tool[P, R]: ...


@overload
def tool(
    func: Callable[P, R],
    /,
    *,
    exclude_params: Names = (),
    context: bool | str = False,
    agent_type: type | None = None,
    name: str | None = None,
    description: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Tool[P, R]: ...


@overload
def tool(
    *,
    exclude_params: Names = (),
    context: bool | str = False,
    agent_type: type | None = None,
    name: str | None = None,
    description: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> ToolDecorator: ...


def tool(
    func: Callable[..., Any] = UNSET,
    /,
    *,
    exclude_params: Names = (),
    context: bool | str = False,
    agent_type: type | None = None,
    name: str | None = None,
    description: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> Tool | ToolDecorator:
    """Makes a function into a tool that a model can call, with some parameters hidden.

    Three names are reserved, and always hidden. `agent` receives the invoking agent, so its
    annotation must be able to hold one. `self` and `cls` are a method's first parameter.
    Also hidden are a parameter annotated with a framework's context type, one whose default is
    `REQUIRED` or a `per_call`, one with another library's hiding marker, and a keyword fixed by
    a partial. A mistake gives a `ToolWarning`. One that would leak also stops the tool.

    Args:
        func: A function, method, coroutine, generator, partial or callable object.
        exclude_params: Further parameters to hide. Each needs a default, or `REQUIRED`.
        context: The parameter that receives `invoke`'s context. True means `tool_context`.
        agent_type: The class of the invoking agent. By default, `toolveil.Agent` or any
            framework's agent.
        name: The name that the model sees, in place of the function's.
        description: The description that the model sees, in place of the docstring's.
        metadata: The rest of an MCP listing, such as `title` and `annotations`.

    Example:
        @tool(exclude_params=["user_id"])
        def orders(status: str, user_id: str = REQUIRED) -> list[str]: ...

        orders.bind(user_id="ann").invoke('{"status": "open"}')
    """
    excluded = excluded_names(exclude_params)
    options = Options(
        excluded,
        context_name(context),
        agent_type,
        name,
        description,
        metadata=listing_metadata(metadata),
    )

    def decorate(func: Callable[P, R], /) -> Tool[P, R]:
        return make_tool(func, options)

    return decorate if func is UNSET else decorate(func)


def function_schema(
    func: Callable[..., object],
    *,
    exclude_params: Names = (),
    context: bool | str = False,
    agent_type: type | None = None,
    name: str | None = None,
    description: str | None = None,
    metadata: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Returns what the model would be told about `func`, as `tool(func, ...).schema()` does.

    Example:
        function_schema(orders, exclude_params=["user_id"])["parameters"]
    """
    return tool(
        func,
        exclude_params=exclude_params,
        context=context,
        agent_type=agent_type,
        name=name,
        description=description,
        metadata=metadata,
    ).schema()


def make_tool(source: Callable[P, R], options: Options) -> Tool[P, R]:
    binding = define(source, options, Host())
    signature = binding.definition.signature
    body = frame_defining(signature.innermost) if signature.is_in_class() else None
    is_in_model = body and type(body.f_locals).__module__.startswith("pydantic.")
    return cast(Tool[P, R], ToolInModel(binding)) if is_in_model else Tool(binding)


def define(source: object, options: Options, host: Host) -> Binding:
    """Defines a tool from a function, or from a tool whose options these add to."""
    home = next(user_frames()).f_globals.get("__name__", "")
    if isinstance(source, Tool):
        original = source._toolveil_binding
        earlier = original.definition
        options = _merged(earlier.options, options, host)
        has_receiver = earlier.receiver in original.values
        definition = type(earlier)(earlier.signature, options, home, host, has_receiver)
        binding = original.copy(original.values, definition)
        earlier_findings = earlier.findings
    else:
        definition = Definition(Signature(source), options, home, host)
        binding, earlier_findings = Binding(Interface(definition), {}), []
    reported = {finding.name for finding in earlier_findings}
    for finding in definition.findings:
        if finding.name not in reported or (finding.stops and finding not in earlier_findings):
            warn(finding, frame_defining(definition.signature.innermost))
    return binding


def _without_repeats(outer: tuple[Any, ...], inner: tuple[Any, ...]) -> tuple[Any, ...]:
    """Joins two toolsets' hooks. One that both have is entered once."""
    return outer + tuple(hook for hook in inner if hook not in outer)


def _merged(earlier: Options, later: Options, host: Host) -> Options:
    changes = {field: value for field, value in later._asdict().items() if value is not None}
    changes["excluded"] = earlier.excluded + later.excluded
    changes["toolset_fields"] = earlier.toolset_fields + later.toolset_fields
    changes["around"] = _without_repeats(later.around, earlier.around)
    changes["on_refusal"] = _without_repeats(later.on_refusal, earlier.on_refusal)
    # What one toolset has left to the model, another may have a value for.
    names = {loosely(field) for field in later.toolset_fields}
    changes["fields"] = {
        path: field
        for path, field in earlier.fields.items()
        if field or loosely(path.rpartition(".")[2]) not in names
    } | {**later.fields}
    changes["metadata"] = {**earlier.metadata, **later.metadata}
    changes["inherited_docstring"] = earlier.inherited_docstring
    if host.framework is not TOOLVEIL:
        changes["agent_type"] = None  # an adapter supplies its framework's agent
    return earlier._replace(**changes)

"""Strands' `tool` with `exclude_params`, and one of Strands' tools as a `Tool`."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import partial
from typing import Any, ParamSpec, Protocol, TypedDict, TypeVar, Unpack, cast, overload

from toolveil._arguments.refusal import refusal
from toolveil._definition.definition import Host
from toolveil._definition.options import Options, excluded_names
from toolveil._definition.signature import VARIADIC
from toolveil._errors import ArgumentError
from toolveil._results import whole_of
from toolveil._tool.as_function import make_wrapper, without_omitted
from toolveil._tool.call import run_directly, run_for_framework, runner_on_the_loop
from toolveil._tool.decorator import Names, define
from toolveil._tool.refusals import refused
from toolveil._tool.tool import Tool
from toolveil._values.binding import Binding
from toolveil.adapters._supply import (
    CONTEXT,
    adopted_tool,
    context_parameters,
    invoke_for_model,
    naming_the_culprit,
    needing_extra,
    prepare_to_serve,
    refuse_unknown_keys,
)
from toolveil.adapters.strands._adopted import AdoptedFromStrands
from toolveil.adapters.strands._content import to_strands
from toolveil.frameworks.strands import STRANDS
from toolveil.rules.catalog import RULES
from toolveil.rules.roles import context_name

with needing_extra("strands", "strands"):
    import strands
    from strands.tools.decorator import DecoratedFunctionTool
    from strands.types.tools import AgentTool

__all__ = ["adopt", "tool"]

_call = AdoptedFromStrands  # the name that pickles have for it

_P = ParamSpec("_P")
_R = TypeVar("_R")
_REFUSED = "_toolveil_refused"


class _Keywords(TypedDict, total=False):
    description: str | None
    inputSchema: dict[str, Any] | None
    name: str | None
    context: bool | str
    typed_input: bool


class _Decorator(Protocol):
    def __call__(self, func: Callable[_P, _R], /) -> DecoratedFunctionTool[_P, _R]: ...


@overload
def tool(
    func: Callable[_P, _R], *, exclude_params: Names = (), **keywords: Unpack[_Keywords]
) -> DecoratedFunctionTool[_P, _R]: ...


@overload
def tool(*, exclude_params: Names = (), **keywords: Unpack[_Keywords]) -> _Decorator: ...


def tool(
    func: Callable[..., Any] | None = None, *, exclude_params: Names = (), **keywords: Any
) -> DecoratedFunctionTool[..., Any] | _Decorator:
    """Makes a Strands tool from a function or a `Tool`, with `exclude_params` hidden.

    The other keywords are those of `strands.tool`. `agent` receives the invoking agent. The
    parameter that `context=` names, and any annotated `ToolContext`, receives the context. A tool
    that was adopted from Strands comes back as a copy of the original, with all that it could do.

    Example:
        @tool(exclude_params=["user_id"])
        def orders(status: str, user_id: str = REQUIRED) -> list[str]: ...
    """
    options = Options(excluded_names(exclude_params), context_name(keywords.pop("context", False)))
    if options.context_name == "":
        raise ValueError("context= names a parameter, so it cannot be empty")

    def decorate(func: Callable[_P, _R], /) -> DecoratedFunctionTool[_P, _R]:
        # A Tool's body expects its annotated types, where Strands would pass dicts.
        defaults: dict[str, Any] = {"typed_input": True} if isinstance(func, Tool) else {}
        binding = define(func, options, Host(STRANDS, RULES))
        if isinstance(func, DecoratedFunctionTool):
            description = binding.interface.view.without_hidden(func.tool_spec["description"])
            defaults = {"name": func.tool_name, "description": description.text}
        if binding.definition.is_from_schema:
            return cast("DecoratedFunctionTool[_P, _R]", _of_schema(binding, keywords))
        given = defaults | keywords
        if given.get("inputSchema"):
            given["inputSchema"] = _less_hidden(given["inputSchema"], binding.definition.hidden)
        elif binding.interface.named or binding.definition.routes:
            # Strands drops what an annotation says to pydantic, so it is given the schema.
            given["inputSchema"] = {"json": _by_parameter_names(binding)}
        make = strands.tool(context=CONTEXT, **given)
        made: DecoratedFunctionTool[_P, _R] = naming_the_culprit(
            binding, STRANDS, lambda shown: make(_for_strands(binding, shown)), shows_limits=False
        )
        _keep_listing(made, binding)
        if given.get("typed_input"):
            _pass_shadowed_names(made)
        if binding.definition.on_refusal:
            _report_refusals(made, binding)
        return made

    return decorate if func is None else decorate(func)


def adopt(ready_made: AgentTool, /) -> Tool[..., Coroutine[Any, Any, Any]]:
    """Makes a `Tool` from one of Strands'.

    One that takes the agent or a `ToolContext`, or that ends the run, runs only under `tool`.

    Example:
        tools.tool(adopt(vendor_tool), fields={"workspace": "tenant"})
    """
    if not isinstance(ready_made, AgentTool):
        raise TypeError(f"adopt() takes a Strands tool, not {type(ready_made).__name__}")
    return adopted_tool(AdoptedFromStrands(ready_made))


def _of_schema(binding: Binding, keywords: dict[str, Any]) -> Any:
    source = Tool(binding)
    if keywords.get("inputSchema"):
        raise TypeError(
            f'Tool "{source.name}" has a schema already, so it takes no inputSchema=; '
            "give yours to Tool.from_schema()"
        )
    made: DecoratedFunctionTool[..., Any]
    if isinstance(adopted := getattr(binding.definition, "adopted", None), AdoptedFromStrands):
        from toolveil.adapters.strands._veiled import veiled

        changes = {key: keywords[key] for key in ("name", "description") if keywords.get(key)}
        made = veiled(adopted.original, binding, changes)
    else:
        prepare_to_serve(binding, keywords.get("name"))
        options: dict[str, Any] = {"description": source.description or source.name} | keywords
        options["inputSchema"] = {"json": source.schema()["parameters"]}
        made = strands.tool(context=CONTEXT, **options)(_from_schema(binding))
    _keep_listing(made, binding)
    return made


def _keep_listing(made: AgentTool, binding: Binding) -> None:
    """Puts a listing's hints where Strands' own MCP client does."""
    listing = Tool(binding).metadata
    if "annotations" in listing:
        made.tool_spec["annotations"] = listing["annotations"]
    if "outputSchema" in listing:
        made.tool_spec.setdefault("outputSchema", {"json": listing["outputSchema"]})


def _pass_shadowed_names(made: DecoratedFunctionTool[..., Any]) -> None:
    """With `typed_input`, Strands would pass BaseModel's own `model_extra` for that argument."""
    model = made._metadata.input_model
    for name in model.model_fields:
        if isinstance(inspect.getattr_static(model, name, None), property):
            setattr(model, name, property(partial(_field_of, name)))


def _field_of(name: str, instance: object) -> object:
    return vars(instance)[name]


def _from_schema(binding: Binding) -> Callable[..., Any]:
    """Reads the model's arguments from the context, since not every name can be a parameter."""

    def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if CONTEXT not in kwargs:
            return run_directly(binding, args, kwargs, run_for_framework)
        sent, runner = kwargs[CONTEXT].tool_use["input"], runner_on_the_loop(binding.definition)
        result = invoke_for_model(binding, sent, {}, runner)
        return _on_the_loop(_later(result)) if inspect.isawaitable(result) else _converted(result)

    context = inspect.Parameter(CONTEXT, inspect.Parameter.KEYWORD_ONLY)
    return make_wrapper(call, binding, inspect.Signature([context]))


def _converted(result: Any) -> Any:
    whole = whole_of(result)
    return result if whole is None else to_strands(whole)


async def _later(result: Awaitable[Any]) -> Any:
    return _converted(await result)


def _by_parameter_names(binding: Binding) -> dict[str, Any]:
    """Returns the tool's schema without the parameters' aliases, which Strands does not read."""
    schema: dict[str, Any] = Tool(binding).schema()["parameters"]
    names = {key: name for name, key in binding.interface.view.inputs.keys.items()}
    schema["properties"] = {names[key]: part for key, part in schema["properties"].items()}
    schema["required"] = [names[key] for key in schema["required"]]
    schema.pop("additionalProperties", None)
    return schema


def _less_hidden(schema: dict[str, Any], hidden: frozenset[str]) -> dict[str, Any]:
    """Copies a schema that the user wrote, without the hidden properties."""
    if "json" in schema:  # Strands takes it in Bedrock's envelope too
        return schema | {"json": _less_hidden(schema["json"], hidden)}
    copy = {**schema}
    if "properties" in schema:
        copy["properties"] = {k: v for k, v in schema["properties"].items() if k not in hidden}
    if "required" in schema:
        copy["required"] = [name for name in schema["required"] if name not in hidden]
    return copy


def _for_strands(binding: Binding, visible: list[inspect.Parameter]) -> Callable[..., Any]:
    """Strands calls one function for both the model and the application.

    That is safe, because it passes on only the arguments that the signature shows.
    """
    definition = binding.definition
    contexts = context_parameters(definition, STRANDS)
    # Only a call from the loop has a context, and only such a call runs the hooks.
    supplied = ["agent"] if definition.takes_agent else []
    if contexts or definition.hooks or "agent" in binding.values or binding.interface.has_more:
        supplied.append(CONTEXT)
    parameters = [parameter for parameter in visible if parameter.kind not in VARIADIC]
    parameters += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in supplied]

    def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if _REFUSED in kwargs:
            return _on_the_loop(kwargs[_REFUSED].report())
        kwargs = without_omitted(definition, kwargs)
        if CONTEXT not in kwargs:
            return run_directly(binding, args, kwargs, run_for_framework)
        context = kwargs.pop(CONTEXT)
        try:
            kwargs = binding.admitted(kwargs)
        except ArgumentError as error:
            return _on_the_loop(refused(binding, context.tool_use["input"], error).report())
        kwargs |= dict.fromkeys(contexts, context)
        runner = runner_on_the_loop(definition)
        return _on_the_loop(run_directly(binding, args, kwargs, runner, is_the_models=True))

    return make_wrapper(call, binding, inspect.Signature(parameters))


def _report_refusals(made: DecoratedFunctionTool[..., Any], binding: Binding) -> None:
    """Has what Strands refuses, or would drop, reach the function, which can await `on_refusal`."""
    validate = made._metadata.validate_input
    shown = made.tool_spec["inputSchema"]["json"].get("properties", ())

    def validate_input(sent: dict[str, Any]) -> dict[str, Any]:
        try:
            refuse_unknown_keys(made.tool_name, sent, shown)
            return validate(sent)
        except ArgumentError as error:
            return {_REFUSED: refused(binding, sent, error)}
        except ValueError as error:
            return {_REFUSED: refused(binding, sent, refusal(made.tool_name, [str(error)]))}

    vars(made._metadata)["validate_input"] = validate_input


def _on_the_loop(result: Any) -> Any:
    return _Awaitable(result) if inspect.iscoroutine(result) else result


class _Awaitable:
    """Takes a coroutine out of Strands' thread, where a plain function would run it to its end."""

    def __init__(self, coroutine: Coroutine[Any, Any, Any]) -> None:
        self._coroutine = coroutine

    def __await__(self) -> Generator[Any, Any, Any]:
        return self._coroutine.__await__()

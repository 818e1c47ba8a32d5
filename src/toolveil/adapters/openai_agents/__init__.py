"""OpenAI Agents' `function_tool` with `exclude_params`, and one of its tools as a `Tool`."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import wraps
from typing import Any, Protocol, TypedDict, Unpack, cast, overload

from toolveil._arguments.refusal import refusal
from toolveil._definition.definition import Host
from toolveil._definition.options import Options, excluded_names
from toolveil._errors import ArgumentError, ToolError
from toolveil._tool.as_function import Shown, call_for_model, make_wrapper
from toolveil._tool.call import run_off_the_loop, runner_on_the_loop
from toolveil._tool.decorator import Names, define
from toolveil._tool.refusals import as_object, refused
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
from toolveil.frameworks.openai_agents import OPENAI_AGENTS
from toolveil.rules.catalog import RULES

with needing_extra("openai-agents", "agents"):
    import agents
    from agents import AgentBase, FunctionTool, RunContextWrapper
    from agents import tool as sdk
    from agents.function_schema import DocstringStyle
    from agents.tool_context import ToolContext

    from toolveil.adapters.openai_agents._adopted import AdoptedFromOpenAIAgents
    from toolveil.adapters.openai_agents._content import to_sdk
    from toolveil.adapters.openai_agents._invoker import (
        Invoke,
        as_failure,
        inner_invoke,
        set_inner_invoke,
    )

__all__ = ["adopt", "function_tool"]

_call = AdoptedFromOpenAIAgents  # the name that pickles have for it


class _Keywords(TypedDict, total=False):
    name_override: str | None
    description_override: str | None
    docstring_style: DocstringStyle | None
    use_docstring_info: bool
    failure_error_function: sdk.ToolErrorFunction | None
    strict_mode: bool
    is_enabled: bool | Callable[[RunContextWrapper[Any], AgentBase], Awaitable[bool] | bool]
    needs_approval: bool | Callable[[RunContextWrapper[Any], dict[str, Any], str], Awaitable[bool]]
    tool_input_guardrails: list[agents.ToolInputGuardrail[Any]] | None
    tool_output_guardrails: list[agents.ToolOutputGuardrail[Any]] | None
    timeout: float | None
    timeout_behavior: sdk.ToolTimeoutBehavior
    timeout_error_function: sdk.ToolErrorFunction | None
    defer_loading: bool
    custom_data_extractor: sdk.FunctionToolCustomDataExtractor | None
    allowed_callers: list[sdk.ToolCaller] | None
    output_type: Any
    output_json_schema: dict[str, Any] | None


class _Decorator(Protocol):
    def __call__(self, func: Callable[..., Any], /) -> FunctionTool: ...


@overload
def function_tool(
    func: Callable[..., Any], *, exclude_params: Names = (), **keywords: Unpack[_Keywords]
) -> FunctionTool: ...


@overload
def function_tool(*, exclude_params: Names = (), **keywords: Unpack[_Keywords]) -> _Decorator: ...


def function_tool(
    func: Callable[..., Any] | None = None, *, exclude_params: Names = (), **keywords: Any
) -> FunctionTool | _Decorator:
    """Makes a `FunctionTool` from a function or a `Tool`, with `exclude_params` hidden.

    The other keywords are those of `agents.function_tool`. `agent` receives the invoking agent.
    A parameter annotated `RunContextWrapper` or `ToolContext` receives the context. Unless
    `failure_error_function` is given, the model gets the text of a `ToolError`. A tool that was
    adopted from the SDK comes back as a copy of the original, with all of its guards.

    Example:
        @function_tool(exclude_params=["user_id"])
        def orders(status: str, user_id: str = REQUIRED) -> list[str]: ...
    """
    options = Options(excluded_names(exclude_params))

    def decorate(func: Callable[..., Any], /) -> FunctionTool:
        binding = define(
            func, options, Host(OPENAI_AGENTS, RULES, keywords.get("strict_mode", True))
        )
        adopted = getattr(binding.definition, "adopted", None)
        if isinstance(adopted, AdoptedFromOpenAIAgents):
            from toolveil.adapters.openai_agents._veiled import veiled

            made = veiled(adopted.original, binding, keywords)
        else:
            make = _of_schema if binding.definition.is_from_schema else _of_function
            made = make(binding, keywords)
            if "failure_error_function" not in keywords:
                set_inner_invoke(made, _with_readable_errors(inner_invoke(made)))
        _keep_listing(made, Tool(binding).metadata)
        return made

    return decorate if func is None else decorate(func)


def adopt(ready_made: FunctionTool, /) -> Tool[..., Coroutine[Any, Any, Any]]:
    """Makes a `Tool` from a `FunctionTool`.

    One that has a guard, such as approval or a timeout, or that takes the run's context, runs only
    under `function_tool`.

    Example:
        tools.tool(adopt(vendor_tool), fields={"workspace": "tenant"})
    """
    if not isinstance(ready_made, FunctionTool):
        raise TypeError(f"adopt() takes a FunctionTool, not {type(ready_made).__name__}")
    return adopted_tool(AdoptedFromOpenAIAgents(ready_made))


def _of_function(binding: Binding, keywords: dict[str, Any]) -> FunctionTool:
    make: _Decorator = agents.function_tool(**keywords)
    made = naming_the_culprit(binding, OPENAI_AGENTS, lambda shown: make(_for_sdk(binding, shown)))
    if binding.definition.on_refusal:
        set_inner_invoke(made, _reporting_refusals(made, binding))
    return made


def _of_schema(binding: Binding, keywords: dict[str, Any]) -> FunctionTool:
    """Gives the SDK's tool a written schema, and toolveil's validation in place of its own."""
    prepare_to_serve(binding, keywords.get("name_override"))
    source, is_strict = Tool(binding), keywords.get("strict_mode", False)

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        return to_sdk(await invoke_for_model(binding, arguments, {}, run_off_the_loop))

    async def nothing() -> None: ...

    options = {"name_override": source.name, "description_override": source.description}
    options |= {
        keyword: value for keyword, value in keywords.items() if value or keyword not in options
    }
    make: _Decorator = agents.function_tool(**cast(Any, options))
    made = make(nothing)
    schema = binding.interface.view.schema("openai-responses", is_strict)
    made.params_json_schema = schema["parameters"]
    made.strict_json_schema = is_strict
    set_inner_invoke(made, invoke)
    vars(made)["_toolveil_binding"] = binding  # for provide()
    return made


def _keep_listing(made: FunctionTool, listing: Mapping[str, Any]) -> None:
    """Puts a listing's hints where the SDK's own MCP client does."""
    annotations = listing.get("annotations")
    made._mcp_title = listing.get("title") or (annotations or {}).get("title") or made._mcp_title
    if annotations:
        from mcp.types import ToolAnnotations

        made._mcp_annotations = ToolAnnotations.model_validate(annotations)


def _with_readable_errors(inner: Invoke) -> Invoke:
    @wraps(inner)
    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        try:
            return await inner(context, arguments)
        except (ArgumentError, ToolError) as error:
            return as_failure(error, context)

    return invoke


def _reporting_refusals(made: FunctionTool, binding: Binding) -> Invoke:
    """Tells `on_refusal` of the arguments that the SDK refuses, or would drop."""
    inner = inner_invoke(made)

    @wraps(inner)
    async def invoke(context: ToolContext[Any], sent: str) -> Any:
        try:
            refuse_unknown_keys(made.name, as_object(sent), made.params_json_schema["properties"])
        except ArgumentError as error:
            await refused(binding, sent, error).report()
        try:
            return await inner(context, sent)
        except agents.ModelBehaviorError as error:
            if not str(error).startswith(f"Invalid JSON input for tool {context.tool_name}"):
                raise  # it is from an agent that the body runs
            await refused(binding, sent, refusal(made.name, [str(error)])).report()

    return invoke


def _for_sdk(binding: Binding, parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """A function that always takes the context, which is also the way to the agent."""
    definition = binding.definition
    contexts = context_parameters(definition, OPENAI_AGENTS)
    visible = Shown(inspect.Signature(parameters))
    runner = runner_on_the_loop(definition)

    def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        context, *args_of_model = args
        given = dict.fromkeys(contexts, context)
        if definition.takes_agent and getattr(context, "agent", None) is not None:
            given["agent"] = context.agent
        return call_for_model(binding, visible, args_of_model, kwargs, given, runner)

    first = inspect.Parameter(CONTEXT, inspect.Parameter.POSITIONAL_ONLY, annotation=ToolContext)
    signature = inspect.Signature([first, *parameters])
    return make_wrapper(
        call, binding, signature, "coroutine" if runner is run_off_the_loop else None
    )

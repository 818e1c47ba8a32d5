"""The OpenAI Agents SDK's `function_tool`, with `exclude_params`."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypedDict, Unpack, overload

from toolveil._live.definition import Host, Options
from toolveil._tool.as_function import Shown, call_for_model, make_wrapper
from toolveil._tool.decorator import Names, define, excluded_names
from toolveil._values.binding import Binding
from toolveil.adapters._supply import CONTEXT, context_parameters, naming_the_culprit
from toolveil.frameworks.openai_agents import OPENAI_AGENTS
from toolveil.rules.catalog import RULES

try:
    import agents
    from agents import AgentBase, FunctionTool, RunContextWrapper
    from agents import tool as sdk
    from agents.function_schema import DocstringStyle
    from agents.tool_context import ToolContext
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "toolveil.adapters.openai_agents needs openai-agents: install the extra "
        "toolveil[openai-agents]",
        name=error.name,
    ) from error

__all__ = ["function_tool"]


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
    A parameter annotated `RunContextWrapper` or `ToolContext` receives the context.
    """
    options = Options(excluded_names(exclude_params))

    def decorate(func: Callable[..., Any], /) -> FunctionTool:
        binding = define(
            func, options, Host(OPENAI_AGENTS, RULES, keywords.get("strict_mode", True))
        )
        make: _Decorator = agents.function_tool(**keywords)
        return naming_the_culprit(
            binding, OPENAI_AGENTS, lambda shown: make(_for_sdk(binding, shown))
        )

    return decorate if func is None else decorate(func)


def _for_sdk(binding: Binding, parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    """A function that always takes the context, which is also the way to the agent."""
    definition = binding.definition
    contexts = context_parameters(definition, OPENAI_AGENTS)
    visible = Shown(inspect.Signature(parameters))

    def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        context, *args_of_model = args
        given = dict.fromkeys(contexts, context)
        if definition.takes_agent and getattr(context, "agent", None) is not None:
            given["agent"] = context.agent
        return call_for_model(binding, visible, args_of_model, kwargs, given)

    first = inspect.Parameter(CONTEXT, inspect.Parameter.POSITIONAL_ONLY, annotation=ToolContext)
    return make_wrapper(call, binding, inspect.Signature([first, *parameters]))

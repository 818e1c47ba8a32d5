"""OpenAI Agents' `function_tool` with `exclude_params`, and one of its tools as a `Tool`."""

import copy
import dataclasses
import inspect
import json
import logging
from collections.abc import Awaitable, Callable, Coroutine
from functools import partial, wraps
from typing import Any, Protocol, TypedDict, Unpack, overload
from uuid import uuid4

from toolveil._arguments.refusal import refusal
from toolveil._errors import ArgumentError, ToolError
from toolveil._live.definition import Host, Options, excluded_names
from toolveil._live.signature import Signature
from toolveil._tool.as_function import Shown, call_for_model, make_wrapper
from toolveil._tool.call import run_for_framework, run_off_the_loop
from toolveil._tool.decorator import Names, define
from toolveil._tool.refusals import as_object, refused
from toolveil._tool.tool import Tool
from toolveil._values.binding import Binding
from toolveil.adapters._supply import (
    CONTEXT,
    context_parameters,
    naming_the_culprit,
    not_adoptable,
    refuse_unknown_keys,
)
from toolveil.frameworks.openai_agents import OPENAI_AGENTS
from toolveil.rules.catalog import RULES
from toolveil.rules.members import context_type

try:
    import agents
    from agents import AgentBase, FunctionTool, RunContextWrapper
    from agents import tool as sdk
    from agents.function_schema import DocstringStyle
    from agents.tool_context import ToolContext
except ModuleNotFoundError as error:
    if error.name != "agents":  # it is installed, and its own import is broken
        raise
    raise ModuleNotFoundError(
        "toolveil.adapters.openai_agents needs openai-agents: install the extra "
        "toolveil[openai-agents]",
        name=error.name,
    ) from error

__all__ = ["adopt", "function_tool"]


_Errors = tuple[type[Exception], ...]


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
    `failure_error_function` is given, the model gets the text of a `ToolError`.

    Example:
        @function_tool(exclude_params=["user_id"])
        def orders(status: str, user_id: str = REQUIRED) -> list[str]: ...
    """
    options = Options(excluded_names(exclude_params))

    def decorate(func: Callable[..., Any], /) -> FunctionTool:
        binding = define(
            func, options, Host(OPENAI_AGENTS, RULES, keywords.get("strict_mode", True))
        )
        make: _Decorator = agents.function_tool(**keywords)
        readable = () if "failure_error_function" in keywords else (ArgumentError, ToolError)
        if binding.definition.is_from_schema:
            made = make(_for_sdk(binding, [], readable))
            return _with_schema(made, binding, keywords.get("strict_mode", False), readable)
        made = naming_the_culprit(
            binding, OPENAI_AGENTS, lambda shown: make(_for_sdk(binding, shown, readable))
        )
        if binding.definition.on_refusal:
            _report_refusals(made, binding, readable)
        return made

    return decorate if func is None else decorate(func)


def adopt(ready_made: FunctionTool, /) -> Tool[..., Coroutine[Any, Any, Any]]:
    """Makes a `Tool` from a `FunctionTool`.

    Example:
        tools.tool(adopt(vendor_tool), fields={"workspace": "tenant"})

    Raises:
        TypeError: The tool has approval, guardrails, `is_enabled` or a timeout, or takes a context.
    """
    if not isinstance(ready_made, FunctionTool):
        raise TypeError(f"adopt() takes a FunctionTool, not {type(ready_made).__name__}")
    function = getattr(ready_made, "__wrapped__", None)
    signature = Signature(function) if function else None
    guards = {
        "has needs_approval": ready_made.needs_approval is not False,
        "has guardrails": ready_made.tool_input_guardrails or ready_made.tool_output_guardrails,
        "has is_enabled": ready_made.is_enabled is not True,
        "has a timeout": ready_made.timeout_seconds is not None,
        "has allowed_callers": ready_made.allowed_callers,
        "is an agent, and so needs the run's context": ready_made._is_agent_tool,
        "takes the run's context": signature
        and any(context_type(signature.members(name)) for name in signature.parameters),
    }
    for cause in filter(guards.get, guards):
        raise not_adoptable(ready_made.name, cause)
    # The SDK would hand a failure back as an ordinary string.
    raising = copy.copy(ready_made)
    sdk.set_function_tool_failure_error_function(raising, None)
    return Tool.from_schema(
        partial(_call, ready_made, raising),
        name=ready_made.name,
        parameters=ready_made.params_json_schema,
        description=ready_made.description,
    )


class _NoRun(ToolContext[Any]):
    """The context of an adopted tool. One that is written by hand may still ask for the run's."""

    @property
    def context(self) -> Any:
        raise not_adoptable(self.tool_name, "reads the run's context")

    @context.setter
    def context(self, _: object) -> None:
        pass


async def _call(ready_made: FunctionTool, raising: FunctionTool, arguments: dict[str, Any]) -> Any:
    text = json.dumps(arguments)
    context = _NoRun(None, tool_name=raising.name, tool_call_id=uuid4().hex, tool_arguments=text)
    try:
        return await raising.on_invoke_tool(context, text)
    except Exception as error:
        word = sdk.resolve_function_tool_failure_error_function(ready_made)
        if word is None or isinstance(error, ToolError) or not hasattr(ready_made, "__wrapped__"):
            raise
        logging.getLogger("toolveil").exception('Tool "%s" failed', ready_made.name)
        worded = word(RunContextWrapper(None), error)
        raise ToolError(await worded if inspect.isawaitable(worded) else worded) from error


def _with_schema(
    made: FunctionTool, binding: Binding, strict: bool, readable: _Errors
) -> FunctionTool:
    """Gives the SDK's tool a written schema, and `ainvoke` in place of its own validation."""
    source = Tool(binding)

    async def invoke(context: ToolContext[Any], arguments: str) -> Any:
        return await _or_text(source.ainvoke(arguments), readable)

    made = dataclasses.replace(
        made,
        params_json_schema=source.schema("openai-responses", strict=strict)["parameters"],
        strict_json_schema=strict,
        on_invoke_tool=sdk.with_function_tool_failure_error_handler(invoke, lambda *_: None),
    )
    vars(made)["_toolveil_binding"] = binding  # for provide()
    return made


def _report_refusals(made: FunctionTool, binding: Binding, readable: _Errors) -> None:
    """Tells `on_refusal` of the arguments that the SDK refuses, or would drop."""
    invoker: Any = made.on_invoke_tool
    of_sdk = invoker._invoke_tool_impl

    @wraps(of_sdk)
    async def invoke(context: ToolContext[Any], sent: str) -> Any:
        try:
            refuse_unknown_keys(made.name, as_object(sent), made.params_json_schema["properties"])
        except ArgumentError as error:
            return await _or_text(report(sent, error), readable)
        try:
            return await of_sdk(context, sent)
        except agents.ModelBehaviorError as error:
            if not str(error).startswith(f"Invalid JSON input for tool {context.tool_name}"):
                raise  # it is from an agent that the body runs
            return await _or_text(report(sent, refusal(made.name, [str(error)])), readable)

    async def report(sent: str, error: ArgumentError) -> None:
        await refused(binding, sent, error).report()

    invoker._invoke_tool_impl = invoke


async def _or_text(result: Awaitable[Any], readable: _Errors) -> Any:
    try:
        return await result
    except readable as error:
        return str(error)


def _for_sdk(
    binding: Binding, parameters: list[inspect.Parameter], readable: _Errors
) -> Callable[..., Any]:
    """A function that always takes the context, which is also the way to the agent."""
    definition = binding.definition
    contexts = context_parameters(definition, OPENAI_AGENTS)
    visible = Shown(inspect.Signature(parameters))
    # Any hook may turn out to be asynchronous, and must then wait on the run's own loop.
    is_awaited = definition.hooks and definition.kind == "plain"
    runner = run_off_the_loop if is_awaited else run_for_framework

    def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        context, *args_of_model = args
        given = dict.fromkeys(contexts, context)
        if definition.takes_agent and getattr(context, "agent", None) is not None:
            given["agent"] = context.agent
        try:
            result = call_for_model(binding, visible, args_of_model, kwargs, given, runner)
        except readable as error:
            return str(error)
        return _or_text(result, readable) if inspect.iscoroutine(result) else result

    first = inspect.Parameter(CONTEXT, inspect.Parameter.POSITIONAL_ONLY, annotation=ToolContext)
    signature = inspect.Signature([first, *parameters])
    return make_wrapper(call, binding, signature, "coroutine" if is_awaited else None)

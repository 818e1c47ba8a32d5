"""A copy of a `FunctionTool`, with another schema and the hidden values merged in."""

import copy
import dataclasses
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Any, cast

import agents
from agents import FunctionTool
from agents.tool_context import ToolContext

from toolveil._arguments.refusal import refusal
from toolveil._errors import ArgumentError, ToolError
from toolveil._results import plain_result
from toolveil._values.binding import Binding
from toolveil._values.screen import Screen
from toolveil.adapters._veil import Outcome, Reported, Veil
from toolveil.adapters.openai_agents._adopted import AdoptedFromOpenAIAgents
from toolveil.adapters.openai_agents._invoker import (
    PREPARE,
    as_failure,
    inner_invoke,
    is_made_by_sdk,
    set_inner_invoke,
)

_GUARDRAILS = ("tool_input_guardrails", "tool_output_guardrails")
# The fields that a keyword of `function_tool` sets, where they are not named as it is.
_FIELDS = {
    "name_override": ("name",),
    "description_override": ("description",),
    "failure_error_function": ("_failure_error_function", "_use_default_failure_error_function"),
    "strict_mode": ("strict_json_schema",),
    "timeout": ("timeout_seconds",),
    "output_type": ("output_json_schema", "_output_type_adapter"),
    "docstring_style": (),
    "use_docstring_info": (),
}


def veiled(original: FunctionTool, binding: Binding, keywords: Mapping[str, Any]) -> FunctionTool:
    veil = Veil(binding)
    made = copy.copy(original)
    made.name, made.description = veil.definition.name, veil.description
    if veil.hides:
        made.params_json_schema = veil.schema
    _apply(keywords, made)
    if made.strict_json_schema and not original.strict_json_schema:
        made.params_json_schema = binding.interface.view.schema(None, True)["parameters"]
    call = _Call(veil, original)
    set_inner_invoke(made, call.for_sdk())
    if veil.hides:
        call.show_guards_the_values(made)
    vars(made)["_toolveil_binding"] = binding  # for provide()
    return copy.copy(made)  # which checks the fields, and gives the invoker its new tool


def _apply(keywords: Mapping[str, Any], tool: FunctionTool) -> None:
    """Sets what the keywords say. A guard is added to the tool's own, and never replaces it."""

    async def nothing() -> None: ...

    given = agents.function_tool(**keywords)(nothing)
    for keyword, value in keywords.items():
        for field in _FIELDS.get(keyword, (keyword,)):
            if value is not None or keyword == "failure_error_function":
                setattr(tool, field, _stricter(field, getattr(tool, field), getattr(given, field)))


def _stricter(field: str, own: Any, given: Any) -> Any:
    if field == "needs_approval":
        return _either(own, given, deciding=True)
    if field == "is_enabled":
        return _either(own, given, deciding=False)
    if own is None:
        return given
    if field == "allowed_callers":
        return [caller for caller in own if caller in given]
    if field == "timeout_seconds":
        return min(own, given)
    return [*own, *given] if field in _GUARDRAILS else given


def _either(own: Any, given: Any, deciding: bool) -> Any:
    """Combines two policies, each a bool or a function. If either gives `deciding`, that holds."""
    if own is deciding or given is (not deciding):
        return own
    if given is deciding or own is (not deciding):
        return given

    async def both(*arguments: Any) -> bool:
        for policy in (own, given):
            if bool(await _settled(policy(*arguments))) is deciding:
                return deciding
        return not deciding

    return both


class _Call:
    """Stands between the SDK and the original's call and guards."""

    def __init__(self, veil: Veil, original: FunctionTool) -> None:
        self._veil = veil
        self._original = original
        self._adopted = cast(AdoptedFromOpenAIAgents, veil.definition.adopted)

    def for_sdk(self) -> Callable[..., Any]:
        async def invoke(context: ToolContext[Any], arguments: str) -> Any:
            return await self._invoke(context, arguments)

        # Without this, a policy would judge arguments that validation then changes.
        if prepare := getattr(inner_invoke(self._original), PREPARE, None):
            vars(invoke)[PREPARE] = lambda text, name: prepare(self._for_guard(text)[0], name)
        return invoke

    def show_guards_the_values(self, tool: FunctionTool) -> None:
        policy, extractor = tool.needs_approval, tool.custom_data_extractor
        if callable(policy) or tool.tool_input_guardrails or tool.tool_output_guardrails:
            self._veil.refuse_per_call(self._veil.binding.values)
        if callable(policy):
            tool.needs_approval = lambda context, sent, call_id: policy(
                context, self._veil.for_guard(sent)[0], call_id
            )
        for field in _GUARDRAILS:
            if guardrails := getattr(tool, field):
                setattr(tool, field, [self._guardrail(guardrail) for guardrail in guardrails])
        if extractor:
            self._veil.refuse_per_call(self._veil.binding.values)
            tool.custom_data_extractor = lambda data: extractor(
                dataclasses.replace(data, tool_context=self._for_context(data.tool_context)[0])
            )

    async def _invoke(self, context: ToolContext[Any], text: str) -> Any:
        sent, outcome, outputs = _parsed(text), Outcome(), []

        async def body(merged: dict[str, Any], screen: Screen) -> Any:
            arguments = text if sent is None or not self._veil.hides else _as_text(merged)
            inner = context if arguments is text else _with_arguments(context, arguments)
            try:
                with outcome:
                    output, of_server = await self._adopted.invoke(inner, arguments)
            finally:
                vars(context).update(vars(inner), tool_arguments=context.tool_arguments)
            if of_server and of_server.get("isError"):
                outputs.append(screen.failure(output))
                try:
                    plain_result(of_server)
                except ToolError as error:
                    raise Reported(str(error)) from None
            return screen.failure(output) if self._adopted.hides_failures else output

        try:
            # The SDK refuses what is no JSON object. A parser that is written by hand may not.
            if sent is None and self._veil.hides and not is_made_by_sdk(self._original):
                problem = refusal(context.tool_name, ["The arguments must be a JSON object"])
                await self._veil.refuse(text, problem)
            return await self._veil.call(sent or {}, body, "coroutine")
        except Reported:
            return outputs[0]
        except (ArgumentError, ToolError) as error:
            if outcome.has_failed:
                raise
            return as_failure(error, context)

    def _for_guard(self, text: str) -> tuple[str, Screen]:
        sent = _parsed(text)
        if sent is None or not self._veil.hides:
            return text, Screen(self._veil.definition, {})
        merged, screen = self._veil.for_guard(sent)
        return _as_text(merged), screen

    def _for_context(self, context: ToolContext[Any]) -> tuple[ToolContext[Any], Screen]:
        arguments, screen = self._for_guard(context.tool_arguments)
        return _with_arguments(context, arguments), screen

    def _guardrail(self, guardrail: Any) -> Any:
        async def judge(data: Any) -> Any:
            context, screen = self._for_context(data.context)
            with screen:
                verdict = await guardrail.run(dataclasses.replace(data, context=context))
            # The model reads why it was rejected.
            return dataclasses.replace(verdict, behavior=screen.failure(verdict.behavior))

        if isinstance(guardrail, agents.ToolInputGuardrail):
            return agents.ToolInputGuardrail(judge, guardrail.get_name())
        return agents.ToolOutputGuardrail(judge, guardrail.get_name())


def _parsed(text: str) -> dict[str, Any] | None:
    """Reads arguments as the SDK does. None stands for anything but an object."""
    try:
        sent = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    return sent if isinstance(sent, dict) else None


def _as_text(arguments: dict[str, Any]) -> str:
    return json.dumps(arguments, separators=(",", ":"))


def _with_arguments(context: ToolContext[Any], arguments: str) -> ToolContext[Any]:
    inner = copy.copy(context)
    inner.tool_arguments = arguments
    return inner


async def _settled(answer: Any) -> Any:
    return await answer if inspect.isawaitable(answer) else answer

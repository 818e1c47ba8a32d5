"""The loops of the frameworks that have environments of their own. See `loops`."""

import asyncio
import functools
import inspect
import json

from support.exchange import Loop, exchange


def _autogen_make(function):
    from autogen_core.tools import FunctionTool

    return FunctionTool(function, "Probe.")


async def _autogen_run(tool, arguments):
    from autogen_agentchat.agents import AssistantAgent
    from autogen_core import FunctionCall
    from autogen_core.models import ChatCompletionClient, CreateResult, RequestUsage

    shown = []

    class Scripted(ChatCompletionClient):
        model_info = capabilities = {"function_calling": True, "vision": False}  # noqa: RUF012

        async def create(self, messages, *, tools=(), **kwargs):
            shown.append(getattr(tools[0], "schema", tools[0]))
            call = FunctionCall("call", json.dumps(arguments), shown[0]["name"])
            usage = RequestUsage(0, 0)
            return CreateResult(
                finish_reason="function_calls", content=[call], usage=usage, cached=False
            )

        create_stream = close = actual_usage = total_usage = None
        count_tokens = remaining_tokens = None

    result = await AssistantAgent("caller", Scripted(), tools=[tool]).run(task="go")
    return exchange(shown[0]["parameters"], shown[0], result.messages[-1].content)


def _semantic_kernel_make(function):
    from semantic_kernel.functions import kernel_function

    return kernel_function(function)


async def _semantic_kernel_run(function, arguments):
    from semantic_kernel import Kernel
    from semantic_kernel.connectors.ai import FunctionChoiceBehavior, PromptExecutionSettings
    from semantic_kernel.connectors.ai.chat_completion_client_base import ChatCompletionClientBase
    from semantic_kernel.connectors.ai.function_calling_utils import (
        update_settings_from_function_call_configuration as show_tools,
    )
    from semantic_kernel.contents import ChatHistory, ChatMessageContent, FunctionCallContent

    seen = []

    class Settings(PromptExecutionSettings):
        tools: list | None = None
        tool_choice: str | None = None

    class Scripted(ChatCompletionClientBase):
        SUPPORTS_FUNCTION_CALLING = True

        def get_prompt_execution_settings_class(self):
            return Settings

        def _update_function_choice_settings_callback(self):
            return show_tools

        async def _inner_get_chat_message_contents(self, history, settings):
            shown = settings.tools[0]["function"]
            seen.append(exchange(shown["parameters"], shown, history[-1].items[0]))
            call = FunctionCallContent(id="c", name=shown["name"], arguments=json.dumps(arguments))
            return [ChatMessageContent(role="assistant", items=[call] * (len(seen) == 1))]

    kernel, model, history = Kernel(), Scripted(ai_model_id="scripted"), ChatHistory()
    kernel.add_service(model)
    kernel.add_function("plugin", function)
    history.add_user_message("go")
    settings = Settings(function_choice_behavior=FunctionChoiceBehavior.Auto())
    await model.get_chat_message_contents(history, settings, kernel=kernel)
    return seen[-1]


def _agent_framework_make(function):
    from agent_framework import tool

    return tool(function)


async def _agent_framework_run(tool, arguments):
    import agent_framework as af

    seen = []

    class Scripted(af.FunctionInvocationLayer, af.BaseChatClient):
        async def _inner_get_response(self, *, messages, options, **kwargs):
            shown = options["tools"][0].to_json_schema_spec()["function"]
            seen.append(exchange(shown["parameters"], shown, messages[-1].contents[0].result))
            call = af.Content.from_function_call("call", shown["name"], arguments=dict(arguments))
            reply = af.Message("assistant", [call if len(seen) == 1 else "done"])
            return af.ChatResponse(messages=[reply])

    await af.Agent(Scripted(), tools=[tool]).run("go")
    return seen[-1]


def _haystack_make(function):
    from haystack.tools import tool

    return tool(function)


async def _haystack_run(tool, arguments):
    from haystack import component
    from haystack.components.agents import Agent
    from haystack.dataclasses import ChatMessage, ToolCall

    seen = []

    @component
    class Scripted:
        @component.output_types(replies=list[ChatMessage])
        def run(self, messages: list[ChatMessage], tools: object = None):
            shown = tools[0].tool_spec
            seen.append(exchange(shown["parameters"], shown, messages[-1].tool_call_result))
            calls = [ToolCall(shown["name"], dict(arguments))] * (len(seen) == 1)
            return {"replies": [ChatMessage.from_assistant("done", tool_calls=calls)]}

    agent = Agent(chat_generator=Scripted(), tools=[tool], state_schema={"user": {"type": str}})
    await agent.run_async(messages=[ChatMessage.from_user("go")], user="application")
    return seen[-1]


def _smolagents_make(function):
    from smolagents import tool

    return tool(function)


async def _smolagents_run(tool, arguments):
    from smolagents import ChatMessage, Model, ToolCallingAgent
    from smolagents.models import get_tool_json_schema

    seen = []

    class Scripted(Model):
        def generate(self, messages, tools_to_call_from=None, **kwargs):
            shown = get_tool_json_schema(tools_to_call_from[0])["function"]
            seen.append(exchange(shown["parameters"], shown, messages[-1].content))
            function = {"name": shown["name"], "arguments": dict(arguments)}
            if len(seen) > 1:
                function = {"name": "final_answer", "arguments": {"answer": "done"}}
            call = {"id": "call", "type": "function", "function": function}
            return ChatMessage(role="assistant", content="", tool_calls=[call])

    await asyncio.to_thread(ToolCallingAgent([tool], Scripted(), verbosity_level=-1).run, "go")
    return seen[-1]


def _crewai_make(function):
    from crewai.tools import tool

    return tool(function)


async def _crewai_run(tool, arguments):
    from crewai import Agent, BaseLLM, Task

    seen = []

    class Scripted(BaseLLM):
        def supports_function_calling(self):
            return True

        def call(self, messages, tools=None, *args, **kwargs):
            if not tools:
                return "done"
            shown = tools[0]["function"]
            results = [each["content"] for each in messages if each["role"] == "tool"]
            seen.append(exchange(shown["parameters"], shown, results))
            function = {"name": shown["name"], "arguments": json.dumps(arguments)}
            return [{"id": "call", "function": function}] if len(seen) == 1 else "done"

    agent = Agent(role="r", goal="g", backstory="b", llm=Scripted(model="scripted"), tools=[tool])
    await asyncio.to_thread(agent.execute_task, Task(description="go", expected_output="done"))
    return seen[-1]


def _livekit_make(function):
    from livekit.agents import function_tool

    @functools.wraps(function)
    async def awaitable(*args, **kwargs):  # LiveKit awaits every tool
        return function(*args, **kwargs)

    return function_tool(function if inspect.iscoroutinefunction(function) else awaitable)


async def _livekit_run(tool, arguments):
    from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, Agent, AgentSession, llm

    seen, failures = [], []

    class Stream(llm.LLMStream):
        async def _run(self):
            try:
                shown = llm.utils.build_legacy_openai_schema(self._tools[0])["function"]
            except Exception as error:
                return failures.append(error)
            result = getattr(self._chat_ctx.items[-1], "output", None)
            seen.append(exchange(shown["parameters"], shown, result))
            sent = json.dumps(arguments)
            calls = [llm.FunctionToolCall(name=shown["name"], arguments=sent, call_id="call")]
            delta = llm.ChoiceDelta(content="done", tool_calls=calls * (len(seen) == 1))
            return self._event_ch.send_nowait(llm.ChatChunk(id="reply", delta=delta))

    class Scripted(llm.LLM):
        def chat(self, *, chat_ctx, tools, **kwargs):
            options = DEFAULT_API_CONNECT_OPTIONS
            return Stream(self, chat_ctx=chat_ctx, tools=tools, conn_options=options)

    agent = tool if isinstance(tool, Agent) else Agent(instructions="", tools=[tool])
    async with AgentSession(llm=Scripted(), vad=None, turn_detection="manual") as session:
        await session.start(agent, record=False)
        await session.run(user_input="go")
    if failures:
        raise failures[0]
    return seen[-1]


FURTHER_LOOPS = {
    "autogen": Loop(_autogen_make, _autogen_run),
    "semantic_kernel": Loop(_semantic_kernel_make, _semantic_kernel_run),
    "agent_framework": Loop(_agent_framework_make, _agent_framework_run),
    "haystack": Loop(_haystack_make, _haystack_run),
    "smolagents": Loop(_smolagents_make, _smolagents_run),
    "crewai": Loop(_crewai_make, _crewai_run),
    "livekit": Loop(_livekit_make, _livekit_run),
}

"""Each framework's real loop or client, with a scripted model that calls one tool once.

`LOOPS[name].make(function)` applies the framework's own decorator. `await LOOPS[name].run(tool,
arguments)` returns what the model was sent. Frameworks are imported on first use.
"""

import asyncio
import json
from importlib.metadata import version

from support.exchange import Loop, exchange


def is_before(distribution, *release):
    return tuple(map(int, version(distribution).split(".")[: len(release)])) < release


def strands_agent(tool, arguments):
    from strands import Agent
    from strands.models import Model

    class Scripted(Model):
        specs = result = None

        def update_config(self, **config): ...

        def get_config(self):
            return {}

        def structured_output(self, *args, **kwargs):
            raise NotImplementedError

        async def stream(self, messages, tool_specs=None, *args, **kwargs):
            self.specs = tool_specs
            self.result = messages[-1]["content"][0].get("toolResult")
            yield {"messageStart": {"role": "assistant"}}
            if self.result:
                yield {"contentBlockDelta": {"delta": {"text": "done"}}}
            else:
                use = {"toolUseId": "call", "name": tool_specs[0]["name"]}
                yield {"contentBlockStart": {"start": {"toolUse": use}}}
                yield {
                    "contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(arguments)}}}
                }
            yield {"contentBlockStop": {}}
            yield {"messageStop": {"stopReason": "end_turn" if self.result else "tool_use"}}

    return Agent(model=Scripted(), tools=[tool], callback_handler=None)


def _strands_make(function):
    import strands

    return strands.tool(function)


async def _strands_run(tool, arguments):
    agent = strands_agent(tool, arguments)
    await agent.invoke_async("go")
    spec = agent.model.specs[0]
    return exchange(spec["inputSchema"]["json"], spec, agent.model.result["content"])


def openai_agent(tool, arguments):
    from agents import Agent
    from agents.testing import ScriptedModel, assistant_message, function_call

    steps = [[function_call(tool.name, arguments, call_id="call")], [assistant_message("done")]]
    return Agent(name="caller", model=ScriptedModel(steps), tools=[tool])


def _openai_make(function):
    import agents

    return agents.function_tool(function)


async def _openai_run(tool, arguments):
    from agents import Agent, Model, ModelResponse, Runner, Usage
    from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

    seen = []

    class Scripted(Model):
        async def get_response(self, system_instructions, input, model_settings, tools, *_, **__):
            shown = tools[0]
            definition = (shown.name, shown.description, shown.params_json_schema)
            seen.append(exchange(shown.params_json_schema, definition, input[-1].get("output")))
            call = ResponseFunctionToolCall(
                type="function_call", name=tool.name, call_id="c", arguments=json.dumps(arguments)
            )
            text = {"type": "output_text", "text": "done", "annotations": []}
            done = ResponseOutputMessage(
                id="m", type="message", role="assistant", status="completed", content=[text]
            )
            return ModelResponse([call if len(seen) == 1 else done], Usage(), None)

        stream_response = None

    await Runner.run(Agent(name="caller", model=Scripted(), tools=[tool]), "go")
    return seen[-1]


def _langchain_make(function):
    from langchain_core.tools import tool

    return tool(function)


def langchain_model(name, arguments, shown=None):
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult
    from langchain_core.utils.function_calling import convert_to_openai_tool

    class Scripted(BaseChatModel):
        @property
        def _llm_type(self):
            return "scripted"

        def bind_tools(self, tools, **kwargs):
            if shown is not None:
                shown.append(convert_to_openai_tool(tools[0])["function"])
            return self

        def _generate(self, messages, *args, **kwargs):
            call = {"name": name or shown[0]["name"], "args": dict(arguments), "id": "call"}
            reply = AIMessage("done", tool_calls=[call] if len(messages) == 1 else [])
            return ChatResult(generations=[ChatGeneration(message=reply)])

    return Scripted()


async def _langchain_run(tool, arguments):
    shown = []
    scripted = langchain_model(None, arguments, shown)
    if is_before("langchain-core", 1):  # there is no loop without LangGraph
        model = scripted.bind_tools([tool])
        try:
            result = (await tool.ainvoke(model.invoke("go").tool_calls[0])).content
        except ValueError as error:
            result = error
        return exchange(shown[0]["parameters"], shown[0], result)

    from langchain.agents import create_agent

    state = await create_agent(scripted, [tool]).ainvoke({"messages": ["go"]})
    return exchange(shown[0]["parameters"], shown[0], state["messages"][-2].content)


def _pydantic_ai_make(function):
    from pydantic_ai import Tool

    return Tool(function)


async def _pydantic_ai_run(tool, arguments):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    seen = []

    def model(messages, info):
        shown = info.function_tools[0]
        seen.append(exchange(shown.parameters_json_schema, shown, messages[-1].parts[0].content))
        part = ToolCallPart(shown.name, dict(arguments)) if len(seen) == 1 else TextPart("done")
        return ModelResponse(parts=[part])

    agent = tool if isinstance(tool, Agent) else Agent(tools=[tool])
    await agent.run("go", model=FunctionModel(model))
    return seen[-1]


def _mcp_make(function):
    if is_before("mcp", 2):
        from mcp.server.fastmcp import FastMCP as MCPServer
    else:
        from mcp.server import MCPServer

    server = MCPServer("test")
    server.tool()(function)
    return server


async def _mcp_run(server, arguments):
    if is_before("mcp", 2):
        from mcp.shared.memory import create_connected_server_and_client_session as Client

        server = server._mcp_server
    else:
        from mcp import Client

    async with Client(server) as client:
        shown = (await client.list_tools()).tools[0]
        result = await client.call_tool(shown.name, arguments)
    return exchange(shown.model_dump(by_alias=True)["inputSchema"], shown, result.content)


def _fastmcp_make(function):
    from fastmcp import FastMCP

    server = FastMCP("test")
    server.tool(function)
    return server


async def _fastmcp_run(server, arguments):
    from fastmcp import Client

    async with Client(server) as client:
        shown = (await client.list_tools())[0]
        result = await client.call_tool(shown.name, arguments, raise_on_error=False)
    return exchange(shown.model_dump(by_alias=True)["inputSchema"], shown, result.content)


def _anthropic_make(function):
    from anthropic import beta_tool

    return beta_tool(function)


async def _anthropic_run(tool, arguments):
    import httpx2
    from anthropic import Anthropic

    requests = []

    def respond(request):
        requests.append(json.loads(request.content))
        use = {"type": "tool_use", "id": "call", "name": tool.name, "input": arguments}
        is_first = len(requests) == 1
        message = {
            "id": "m",
            "type": "message",
            "role": "assistant",
            "model": "scripted",
            "content": [use if is_first else {"type": "text", "text": "done"}],
            "stop_reason": "tool_use" if is_first else "end_turn",
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }
        return httpx2.Response(200, json=message)

    http = httpx2.Client(transport=httpx2.MockTransport(respond))
    runner = Anthropic(api_key="unused", http_client=http).beta.messages.tool_runner(
        model="scripted", max_tokens=1, tools=[tool], messages=[{"role": "user", "content": "go"}]
    )
    await asyncio.to_thread(runner.until_done)
    shown = requests[0]["tools"][0]
    return exchange(shown["input_schema"], shown, requests[-1]["messages"][-1]["content"])


def _adk_make(function):
    from google.adk.tools import FunctionTool

    return FunctionTool(function)


async def _adk_run(tool, arguments):
    from google.adk.agents import LlmAgent
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.genai import types

    seen = []

    class Scripted(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            shown = llm_request.config.tools[0].function_declarations[0]
            result = llm_request.contents[-1].parts[0].function_response
            schema = shown.parameters.model_dump() if shown.parameters else None
            schema = schema or shown.parameters_json_schema
            seen.append(exchange(schema, shown, result and result.response))
            call = types.Part.from_function_call(name=shown.name, args=dict(arguments))
            part = types.Part(text="done") if result else call
            yield LlmResponse(content=types.Content(role="model", parts=[part]))

    agent = LlmAgent(name="caller", model=Scripted(model="scripted"), tools=[tool])
    runner = InMemoryRunner(agent)
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
    message = types.Content(role="user", parts=[types.Part(text="go")])
    async for _ in runner.run_async(user_id="u", session_id=session.id, new_message=message):
        pass
    return seen[-1]


def _llama_index_make(function):
    from llama_index.core.tools import FunctionTool

    return FunctionTool.from_defaults(function, name="named")


async def _llama_index_run(tool, arguments):
    from llama_index.core.agent.workflow import FunctionAgent
    from llama_index.core.base.llms.types import ChatMessage, ToolCallBlock
    from llama_index.core.llms.mock import MockFunctionCallingLLM

    seen = []

    def model(messages, tools, **kwargs):
        shown = tools[0].metadata.to_openai_tool()["function"]
        seen.append(exchange(shown["parameters"], shown, messages[-1].content))
        call = ToolCallBlock(tool_call_id="call", tool_name=shown["name"], tool_kwargs=arguments)
        return ChatMessage([call] if len(seen) == 1 else "done", role="assistant")

    llm = MockFunctionCallingLLM(response_generator=model, is_chat_model=True)
    await FunctionAgent(tools=[tool], llm=llm, streaming=False).run("go")
    return seen[-1]


def _agno_make(function):
    from agno.tools import tool

    return tool(function)


async def _agno_run(tool, arguments):
    from agno.agent import Agent
    from agno.models.base import Model
    from agno.models.response import ModelResponse

    seen = []

    class Scripted(Model):
        async def ainvoke(self, messages, tools, **kwargs):
            shown = tools[0]["function"]
            seen.append(exchange(shown["parameters"], shown, messages[-1].content))
            function = {"name": shown["name"], "arguments": json.dumps(arguments)}
            calls = [{"id": "call", "type": "function", "function": function}]
            return ModelResponse(role="assistant", content="", tool_calls=calls * (len(seen) == 1))

        invoke = invoke_stream = ainvoke_stream = None
        _parse_provider_response = _parse_provider_response_delta = None

    values = {"session_state": {"user": "application"}, "dependencies": {"user": "application"}}
    await Agent(model=Scripted(id="scripted"), tools=[tool], telemetry=False, **values).arun("go")
    return seen[-1]


LOOPS = {
    "strands": Loop(_strands_make, _strands_run),
    "openai_agents": Loop(_openai_make, _openai_run),
    "langchain": Loop(_langchain_make, _langchain_run),
    "pydantic_ai": Loop(_pydantic_ai_make, _pydantic_ai_run),
    "mcp": Loop(_mcp_make, _mcp_run),
    "fastmcp": Loop(_fastmcp_make, _fastmcp_run),
    "anthropic": Loop(_anthropic_make, _anthropic_run),
    "adk": Loop(_adk_make, _adk_run),
    "llama_index": Loop(_llama_index_make, _llama_index_run),
    "agno": Loop(_agno_make, _agno_run),
}

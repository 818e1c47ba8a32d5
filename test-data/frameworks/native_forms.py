"""The ways of reaching a framework's own decorator. toolveil is not there at run time."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

if TYPE_CHECKING:
    import agents
    import agno.agent
    import anthropic
    import fastmcp
    import google.adk.agents
    import pydantic_ai
    import strands
    from agno.media import File, Image
    from agno.team import Team
    from agno.tools import tool as agno_tool
    from fastmcp.dependencies import Depends
    from google.adk.tools.function_tool import FunctionTool
    from langchain_core import tools as langchain
    from langchain_core.callbacks import CallbackManagerForToolRun
    from langchain_core.runnables import RunnableConfig
    from llama_index.core.tools import FunctionTool as LlamaTool
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context as SdkContext
    from not_installed import Mystery  # type: ignore[import-not-found]
    from pydantic import BaseModel

    import toolveil

    def logged(function: Callable[P, R]) -> Callable[P, R]:
        return function

    def erased(function: Callable[..., Any]) -> Callable[..., Any]:
        return function

    class Arguments(BaseModel):
        args: list[str]

    class TeamServer(fastmcp.FastMCP[Any]): ...

    class TracedTool(FunctionTool): ...

    options: dict[str, Any] = {}
    with_context = strands.tool(context=True)
    named = langchain.tool("named")
    server, sdk_server = TeamServer(), MCPServer("sdk")
    assistant = pydantic_ai.Agent()

    # fmt: off
    @strands.tool(name="delegate")
    async def delegate(
        task: str,
        agent: Literal["reviewer", "explorer"] = "reviewer",  # E: tool-agent (mypy only)
    ) -> None: ...
    @strands.tool(name="stacked")
    @logged
    def stacked(agent: str) -> None: ...  # E: tool-agent (mypy only)
    @with_context
    def stored(tool_context: str) -> None: ...  # E: tool-context (mypy only)
    @named
    def stored_too(config: str) -> None: ...  # E: tool-reserved (mypy only)
    @server.tool(name="other")
    def on_subclass(ctx: SdkContext) -> None: ...  # E: tool-context (mypy only)
    @agno_tool(name="named")
    def paths(files: list[str]) -> None: ...  # E: tool-reserved (mypy only)

    @strands.tool(name="erased")
    @erased
    def unknown_signature(agent: str) -> None: ...  # E: tool-agent (command only)
    @strands.tool(**options)
    def unknown_options(ctx: strands.ToolContext) -> None: ...
    @strands.tool(context="agent")
    def context_called_agent(agent: strands.ToolContext) -> None: ...
    @strands.tool
    def unresolved(agent: Mystery) -> None: ...
    @langchain.tool
    def unresolved_too(config: Mystery, runtime: Mystery) -> None: ...
    @langchain.tool
    def idiom(run_manager: CallbackManagerForToolRun | None = None) -> None: ...
    @langchain.tool(args_schema=Arguments)
    def own_schema(args: list[str]) -> None: ...
    @langchain.tool
    def described(query: Annotated[str, "text"] | None = None) -> None: ...
    @agno_tool
    def media(files: Sequence[File] | None, images: list[Image], team: Team | None) -> None: ...
    @server.tool
    def injected(config: RunnableConfig = Depends(RunnableConfig)) -> None: ...

    def takes_config(config: str) -> str: return ""
    def late_context(query: str, ctx: pydantic_ai.RunContext[None]) -> None: ...
    def takes_team(team: str, tool_context: str) -> None: ...
    def two_contexts(a: SdkContext, b: SdkContext) -> None: ...
    # fmt: on

    class Service:
        @strands.tool
        def method(self, query: str) -> None: ...

    def local() -> None:
        factory = strands.tool(context="ctx")

        @factory
        def inner(ctx: int) -> None: ...  # E: tool-context (mypy only)

    langchain.tool(takes_config)  # E: tool-reserved (mypy only)
    langchain.tool("name")(takes_config)  # E: tool-reserved (mypy only)
    named(takes_config)  # E: tool-reserved (mypy only)
    langchain.StructuredTool.from_function(func=takes_config)  # E: tool-reserved (mypy only)
    pydantic_ai.Tool(late_context)  # E: tool-context (mypy only)
    pydantic_ai.Tool[None](function=late_context)  # E: tool-context (mypy only)
    pydantic_ai.Agent(tools=[late_context, takes_config])  # E: tool-context (mypy only)
    FunctionTool(takes_team)  # E: tool-reserved (mypy only)
    TracedTool(func=takes_team)  # E: tool-reserved (mypy only)
    FunctionTool(functools.partial(takes_config, config="x"))
    google.adk.agents.Agent(name="a", tools=[takes_team])  # E: tool-reserved (mypy only)
    agno.agent.Agent(tools=[takes_team, media])  # E: tool-reserved (mypy only)
    sdk_server.add_tool(two_contexts)  # E: tool-context (mypy only)

    veiled = toolveil.tool(takes_config)
    strands.tool(veiled)  # E: tool-exposed (mypy only)
    strands.Agent(tools=[veiled])  # E: tool-exposed (mypy only)
    strands.Agent(tools=[strands.tool(veiled.as_function()), late_context, "path/to/tool.py"])
    agents.function_tool(veiled)  # E: tool-exposed (mypy only)
    langchain.tool(veiled.bind())  # E: tool-exposed (mypy only)
    assistant.tool_plain(veiled)  # E: tool-exposed (mypy only)
    sdk_server.tool()(veiled)  # E: tool-exposed (mypy only)
    server.tool(veiled)  # E: tool-exposed (mypy only)
    anthropic.beta_tool(veiled)  # E: tool-exposed (mypy only)
    FunctionTool(veiled)  # E: tool-exposed (mypy only)
    LlamaTool.from_defaults(fn=veiled)  # E: tool-exposed (mypy only)
    agno_tool(veiled)  # E: tool-exposed (mypy only)
    agno.agent.Agent(tools=[veiled])  # E: tool-exposed (mypy only)

    @server.tool(name="stacked")  # E: tool-exposed (mypy only)
    @toolveil.tool(exclude_params=["user"])
    def stacked_on_a_tool(user: int = 0) -> None: ...

    function = veiled.as_function()
    strands.tool(function)
    agents.function_tool(function)
    assistant.tool_plain(function)
    sdk_server.tool()(function)
    server.tool(function)
    anthropic.beta_tool(function)
    FunctionTool(function)
    LlamaTool.from_defaults(function)
    agno_tool(function)
    assistant.tool(toolveil.tool(late_context).as_function())
    langchain.tool(function)  # E: tool-reserved (mypy only)
    langchain.tool(toolveil.tool(late_context).as_function())  # E: tool-context (mypy only)
    langchain.tool(toolveil.tool(functools.partial(takes_config, config="x")).as_function())

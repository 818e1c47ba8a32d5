"""Every way in which a function reaches a framework."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    import anthropic.lib.tools
    import listed_elsewhere
    import pydantic_ai
    from agno.agent import Agent
    from agno.team import Team
    from agno.tools import Function, Toolkit, tool
    from fastmcp import FastMCP, FastMCPApp
    from fastmcp.server.providers import LocalProvider
    from google.adk.tools import FunctionTool
    from google.adk.tools.authenticated_function_tool import AuthenticatedFunctionTool
    from langchain_core.language_models import BaseChatModel
    from langchain_core.tools import BaseTool, StructuredTool
    from langchain_core.utils.function_calling import convert_to_openai_tool
    from langgraph.prebuilt import create_react_agent
    from listed_elsewhere import FINE, TOOLS, alias, fine, required, wrong
    from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
    from llama_index.core.tools.tool_spec.base import BaseToolSpec
    from mcp.server.mcpserver.tools import Tool
    from pydantic import BaseModel
    from pydantic_ai.capabilities import Capability

    # fmt: off
    def private(tenant_id: int) -> str: return ""
    def with_credential(credential: Callable[[], str]) -> None: ...
    class Arguments(BaseModel):
        tenant_id: int

    def entries(model: BaseChatModel, agent: Agent, team: Team) -> None:
        create_react_agent(model, [private])  # E: tool-private (mypy only)
        model.bind_tools([private, Arguments])  # E: tool-private (mypy only)
        convert_to_openai_tool(private)  # E: tool-private (mypy only)
        StructuredTool(name="n", func=private, args_schema=Arguments)  # E: tool-private (mypy only)
        Toolkit(async_tools=[(private, "name")])  # E: tool-private (mypy only)
        agent.add_tool(private)  # E: tool-private (mypy only)
        team.set_tools([private])  # E: tool-private (mypy only)
        Function(name="n", entrypoint=private)  # E: tool-private (mypy only)
        FunctionAgent(tools=[private])  # E: tool-private (mypy only)
        ReActAgent(tools=[private])  # E: tool-private (mypy only)
        AgentWorkflow.from_tools_or_functions([private])  # E: tool-private (mypy only)
        FastMCP(tools=[private])  # E: tool-private (mypy only)
        LocalProvider().tool(private)  # E: tool-private (mypy only)
        FastMCPApp("app").tool()(private)  # E: tool-private (mypy only)
        Tool.from_function(private)  # E: tool-private (mypy only)
        Capability[None](tools=[private])  # E: tool-private (mypy only)
        pydantic_ai.Agent().override(tools=[private])  # E: tool-private (mypy only)
        AuthenticatedFunctionTool(func=private)  # E: tool-private (mypy only)
        AuthenticatedFunctionTool(func=with_credential)
        anthropic.lib.tools.BetaFunctionTool(private)  # E: tool-private (mypy only)

    def lists(is_wanted: bool, server: FastMCP[Any]) -> None:
        tools: list[Any] = [fine]
        Agent(tools=tools)
        if is_wanted:
            tools.append(wrong)  # E: tool-reserved (mypy only)
        tools += [private]  # E: tool-private (mypy only)
        Agent(tools=tools + FINE)
        tools = [private]
        Agent(tools=list(FINE) if is_wanted else None)
        Agent(tools=cast(Any, TOOLS))  # E: tool-reserved (command only)
        Agent(tools=[*listed_elsewhere.TOOLS, required])  # E: tool-exposed (mypy only)
        for function in (fine, private):  # E: tool-private (mypy only)
            server.tool()(function)
        pairs: list[tuple[str, Any]] = [("a", fine), ("b", private)]  # E: tool-private (mypy only)
        for name, paired in pairs:
            server.tool(paired, name=name)
        by_name: dict[str, Any] = {"b": private}  # E: tool-private (mypy only)
        print([server.tool(each, name=name) for name, each in by_name.items()])

    class Kit(Toolkit):
        def __init__(self, is_wanted: bool, **options: Any) -> None:
            self.chosen: list[Any] = [self.decorated, *self.more()]
            if is_wanted:
                self.chosen.append(self.method)  # E: tool-reserved (mypy only)
            super().__init__(name="kit", tools=[*self.chosen, private], **options)  # E: tool-private (mypy only)
            self.register(self.registered)  # E: tool-private (mypy only)

        def more(self) -> list[Any]:
            return [private]  # E: tool-private (mypy only)

        def method(self, team: str) -> None: ...
        def registered(self, tenant_id: int) -> None: ...
        @tool
        def decorated(self, query: str) -> None: ...

    class Forwarding(Agent):
        def __init__(self, **options: Any) -> None:
            super().__init__(name="forwarding", **options)

    class Rewriting(FunctionTool):
        def __init__(self, function: Callable[..., Any]) -> None:
            super().__init__(lambda: function(1))

    class Server(FastMCP[Any]):
        def tool(self, *args: Any, **options: Any) -> Any:
            return super().tool(*args, **options)

    Forwarding(tools=[private])  # E: tool-private (mypy only)
    Rewriting(private)
    @Server().tool(name="n")
    def overridden(tenant_id: int) -> None: ...  # E: tool-private (mypy only)
    @alias
    def aliased(tenant_id: int) -> None: ...  # E: tool-private (mypy only)
    @alias(name="n")
    def aliased_with_options(tenant_id: int) -> None: ...  # E: tool-private (mypy only)

    class Spec(BaseToolSpec):
        spec_functions = ["listed", ("fine", "twin")]  # noqa: RUF012
        def listed(self, tenant_id: int) -> None: ...  # E: tool-private (mypy only)
        def fine(self, query: str) -> None: ...
        async def twin(self, _query: str) -> None: ...  # E: tool-signature (mypy only)
        def unlisted(self, tenant_id: int) -> None: ...

    class Abstract(BaseTool):
        def _run(self, tenant_id: int) -> None: ...
        async def _arun(self, tenant_id: int) -> None: ...

    class Concrete(Abstract):  # E: tool-private (mypy only)
        name: str = "concrete"
        args_schema: type[BaseModel] = Arguments

    class Nested(BaseTool):
        class Inner(BaseModel):
            tenant_id: int
        name: str = "nested"
        args_schema: type[BaseModel] = Inner
        def _run(self, tenant_id: int) -> None: ...  # E: tool-private (mypy only)

    class NamedLater(BaseTool):
        def __init__(self) -> None:
            super().__init__(name="later", description="Named later.")
        def _run(self, tenant_id: int) -> None: ...  # E: tool-private (mypy only)

    class Explicit(Toolkit):
        def __init__(self) -> None:
            Toolkit.__init__(self, tools=[private])  # E: tool-private (mypy only)

    unpacked: dict[str, Any] = {"tools": [private]}  # E: tool-private (mypy only)
    Agent(**unpacked)

    class Dynamic(BaseTool):
        name: str = "dynamic"
        def __init__(self, schema: Any) -> None:
            super().__init__(args_schema=schema)
        def _run(self, tenant_id: int) -> None: ...

"""The frameworks in this environment, and how a test's source begins under each."""

from contextlib import suppress
from importlib.metadata import distributions
from importlib.util import find_spec
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from support.further_loops import FURTHER_LOOPS
from support.loops import LOOPS
from support.mypy_runs import ROOT

EVERY_LOOP = LOOPS | FURTHER_LOOPS


class Framework(NamedTuple):
    distribution: str
    imports: tuple[str, ...]
    """A line that ends in a comment is for the releases that the comment gives."""
    context_name: str = "ctx"


# Each defines `tool`, and `Context` if the framework has one.
FRAMEWORKS = {
    "strands": Framework("strands-agents", (
        "from strands import Agent, tool",
        "from strands import ToolContext, ToolContext as Context  # >=1.15",
        "class Sub(ToolContext): ...  # >=1.15",
        "from agents import RunContextWrapper",
    ), "tool_context"),
    "openai_agents": Framework("openai-agents", (
        "from agents import RunContextWrapper as Ctx, RunContextWrapper as Context, function_tool as tool",
        "from agents.tool_context import ToolContext",
        "from agents.decorators import tool as alias  # >=0.28",
        "class Sub(Ctx[Any]): ...",
    )),
    "langchain": Framework("langchain-core", (
        "from langchain_core.tools import BaseTool, InjectedToolArg, InjectedToolCallId, tool",
        "from langchain_core.callbacks import Callbacks",
        "from langchain_core.runnables import RunnableConfig, RunnableConfig as Context",
        "from langgraph.prebuilt import InjectedState, ToolRuntime  # >=1",
        "CallId = Annotated[str, InjectedToolCallId]",
        "Hidden = Annotated[str, InjectedToolArg]",
        "class Wider(Model): other: str",
        "class Unmarked(Model): user: str = 'app'",
    )),
    "pydantic_ai": Framework("pydantic-ai-slim", (
        "from pydantic_ai import Agent, RunContext as Ctx, RunContext as Context, Tool as tool",
        "from pydantic_ai.toolsets import FunctionToolset",
        "class Sub(Ctx[Any]): ...",
        "toolset: FunctionToolset[Any] = FunctionToolset()",
        "server: Agent[Any, str] = Agent(toolsets=[toolset])",
    )),
    "mcp": Framework("mcp", (
        "from mcp.server import MCPServer  # >=2",
        "from mcp.server.mcpserver import Context  # >=2",
        "from mcp.server.context import ServerRequestContext  # >=2",
        "from mcp.server.fastmcp import Context, FastMCP as MCPServer  # <2",
        "from mcp.shared.context import RequestContext as ServerRequestContext  # <2",
        "from fastmcp import Context as Other  # >=1.10",
        "server = MCPServer('test')",
        "tool = server.tool()",
    )),
    "fastmcp": Framework("fastmcp", (
        "from fastmcp import Context, FastMCP",
        "from fastmcp.dependencies import Depends",
        "from mcp.server.mcpserver import Context as Other  # >=4",
        "from mcp.server.fastmcp import Context as Other  # <4",
        "class Server(FastMCP[Any]): ...",
        "server = Server('test')",
        "tool = server.tool",
    )),
    "adk": Framework("google-adk", (
        "from google.adk.tools import FunctionTool as tool, ToolContext, ToolContext as Context",
        "from google.adk.agents import LiveRequestQueue",
        "from google.adk.agents.readonly_context import ReadonlyContext",
        "class Sub(ToolContext): ...",
        "QUEUE: Any = 0",
    ), "tool_context"),
    "agno": Framework("agno", (
        "from agno.agent import Agent",
        "from agno.media import Image",
        "from agno.run.base import RunContext, RunContext as Context  # >=2.2",
        "from agno.tools import tool",
    ), "run_context"),
    "llama_index": Framework("llama-index-core", (
        "from llama_index.core.tools import FunctionTool",
        "from llama_index.core.workflow import Context",
        "tool = FunctionTool.from_defaults",
    )),
    "anthropic": Framework("anthropic", ("from anthropic import beta_tool as tool",)),
    "autogen": Framework("autogen-agentchat", (
        "from autogen_core import CancellationToken as Context",
        "from autogen_core.tools import FunctionTool as tool",
    ), "cancellation_token"),
    "livekit": Framework("livekit-agents", (
        "from livekit.agents import RunContext as Context, function_tool as tool",
        "class Sub(Context[Any]): ...",
    )),
    "crewai": Framework("crewai", ("from crewai.tools import BaseTool, tool",)),
    "smolagents": Framework("smolagents", ("from smolagents import Tool as BaseTool, tool",)),
    "semantic_kernel": Framework("semantic-kernel", (
        "from semantic_kernel.functions import kernel_function as tool",
    )),
    "agent_framework": Framework("agent-framework-core", (
        "from agent_framework import FunctionInvocationContext as Context, tool",
        "class Sub(Context): ...",
    )),
    "haystack": Framework("haystack-ai", (
        "from haystack.components.agents.state import State as Context",
        "from haystack.tools import tool",
        "class Sub(Context): ...",
    )),
}  # fmt: skip

_VERSIONS = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
RELEASES = {
    name: _VERSIONS[each.distribution]
    for name, each in FRAMEWORKS.items()
    if each.distribution in _VERSIONS
}
if "fastmcp" not in RELEASES and "strands" not in RELEASES:
    RELEASES.pop("mcp", None)  # it only came with another framework
if "deepagents" in _VERSIONS:  # so did these
    RELEASES.clear()


def is_importable(module):
    with suppress(ImportError):
        return find_spec(module) is not None
    return False


def is_in(framework, releases):
    return RELEASES[framework] in SpecifierSet(releases)


def is_earlier(framework):
    """Whether pyproject.toml pins another release of it."""
    pins = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    pin = f'"{FRAMEWORKS[framework].distribution}=='
    return pin in pins and f'{pin}{RELEASES[framework]}"' not in pins


def imports(framework):
    lines = (line.partition("  # ") for line in FRAMEWORKS[framework].imports)
    return [code for code, _, releases in lines if is_in(framework, releases)]

"""What each framework does with a tool's parameters, as one file of data each. Not public API.

`table` gathers them. This module has the little that `toolveil.tool` needs, so that the decorator
loads no other. A test keeps the two lists of classes in step with the table.
"""

from typing import Final

from toolveil.frameworks.model import Entry, Framework

CONTEXT_TYPES: Final = frozenset(
    {
        "agent_framework._middleware.FunctionInvocationContext",
        "agents.run_context.RunContextWrapper",
        "agents.tool_context.ToolContext",
        "agno.run.base.RunContext",
        "autogen_core._cancellation_token.CancellationToken",
        "fastmcp.server.context.Context",
        "google.adk.agents.context.Context",
        "google.adk.tools.tool_context.ToolContext",
        "haystack.components.agents.state.state.State",
        "langchain_core.runnables.config.RunnableConfig",
        "langgraph.prebuilt.tool_node.ToolRuntime",
        "livekit.agents.voice.events.RunContext",
        "mcp.server.fastmcp.server.Context",
        "mcp.server.mcpserver.context.Context",
        "pydantic_ai._run_context.RunContext",
        "strands.types.tools.ToolContext",
        "workflows.context.context.Context",
    }
)
_AGENT_TYPES = (
    "strands.agent.agent.Agent",
    "strands.bidi.agent.agent.BidiAgent",
    "strands.types.agent.LocalAgent",
    "agents.agent.Agent",
    "pydantic_ai.agent.Agent",
    "agno.agent.agent.Agent",
)

TOOLVEIL: Final = Framework(
    "toolveil",
    distribution="toolveil",
    entries=(
        Entry("toolveil.tool", "toolveil._tool.decorator.tool", is_ours=True),
        Entry("toolveil.function_schema", "toolveil._tool.decorator.function_schema", is_ours=True),
        Entry("toolveil.Toolset.tool", "toolveil._tool.toolset.Toolset.tool", is_ours=True),
    ),
    agent_types=("toolveil._markers.Agent", *_AGENT_TYPES),
    context_option="context",
)

"""The exceptions with which frameworks steer a run. They are no failures of a factory."""

from toolveil._live.values import mro_of

_FOR_THE_APPLICATION = frozenset(
    {
        "agents.exceptions.InputGuardrailTripwireTriggered",
        "agents.exceptions.OutputGuardrailTripwireTriggered",
        "agents.exceptions.ToolInputGuardrailTripwireTriggered",
        "agents.exceptions.ToolOutputGuardrailTripwireTriggered",
        "agno.exceptions.RunCancelledException",
        "langgraph.errors.GraphBubbleUp",
        "livekit.agents.llm.tool_context.StopResponse",
        "mcp.shared.exceptions.UrlElicitationRequiredError",
        "pydantic_ai.exceptions.ApprovalRequired",
        "pydantic_ai.exceptions.CallDeferred",
        "pydantic_ai.exceptions.RunCancelled",
        "pydantic_ai.exceptions.SkipToolExecution",
        "strands.interrupt.InterruptException",
        "workflows.runtime.types.results.WaitingForEvent",
    }
)
_FOR_THE_MODEL = frozenset(
    {
        "agno.exceptions.AgentRunException",
        "anthropic.lib.tools._beta_functions.ToolError",
        "fastmcp.exceptions.ToolError",
        "langchain_core.tools.base.ToolException",
        "livekit.agents.llm.tool_context.ToolError",
        "mcp.server.fastmcp.exceptions.ToolError",
        "mcp.server.mcpserver.exceptions.ToolError",
        "pydantic_ai.exceptions.ModelRetry",
        "pydantic_ai.exceptions.ToolFailed",
        "toolveil._errors.ToolError",
    }
)


def pauses_or_ends_the_run(error: BaseException) -> bool:
    """True for the likes of an interrupt, which the application gets and the model does not."""
    return not _FOR_THE_APPLICATION.isdisjoint(mro_of(type(error)))


def is_deliberate(error: BaseException) -> bool:
    """True for those too, and for an error whose text was written for the model."""
    return pauses_or_ends_the_run(error) or not _FOR_THE_MODEL.isdisjoint(mro_of(type(error)))

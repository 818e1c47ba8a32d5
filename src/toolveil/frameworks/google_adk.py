from toolveil.frameworks.model import Entry, Framework
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    AT_RUN,
    EMPTY,
    LEFT_TO_MODEL,
    LOST,
    METHOD,
    Context,
    Evaluates,
    Limit,
    Reserved,
    Shows,
)

_TOOL = "google.adk.tools.function_tool.FunctionTool"
_FILLS_BY_TYPE = f"{_TOOL}._context_param_name"
_USES_PYDANTIC = "google.adk.agents.base_agent.BaseNode"
_SINCE_2 = Releases(since=_USES_PYDANTIC)
_BEFORE_2 = Releases(until=_USES_PYDANTIC)
_CONTEXT = "google.adk.agents.context.Context"

GOOGLE_ADK = Framework(
    "Google ADK",
    distribution="google-adk",
    entries=(
        Entry("google.adk.tools.FunctionTool", _TOOL),
        Entry(
            "google.adk.tools.LongRunningFunctionTool",
            "google.adk.tools.long_running_tool.LongRunningFunctionTool",
        ),
        Entry(
            "google.adk.tools.authenticated_function_tool.AuthenticatedFunctionTool",
            "google.adk.tools.authenticated_function_tool.AuthenticatedFunctionTool",
            hides=("credential",),
        ),
        Entry("google.adk.Agent", "google.adk.agents.llm_agent.LlmAgent", takes_list=True),
        Entry(
            "google.adk.tools.AgentTool",
            "google.adk.tools.agent_tool.AgentTool",
            kind="schema",
            schema_options=("agent.input_schema",),
            positional=("agent",),
        ),
    ),
    function_keywords=("func", "tools"),
    hiding="read it from the state of a ToolContext",
    contexts=(
        Context(
            (_CONTEXT,),
            LEFT_TO_MODEL,
            only_once=True,
            in_union=True,
            name="tool_context",
            releases=Releases(since=_FILLS_BY_TYPE),
        ),
        Context(
            ("google.adk.tools.tool_context.ToolContext", _CONTEXT),
            LEFT_TO_MODEL,
            only_by_name=True,
            before_major=2,
            name="tool_context",
            releases=Releases(until=_FILLS_BY_TYPE),
        ),
    ),
    lookalikes=(
        "google.adk.agents.readonly_context.ReadonlyContext",
        "google.adk.agents.invocation_context.InvocationContext",
    ),
    reserved=(
        Reserved(
            "input_stream",
            "hides it from the model and keeps it for a live session's queue",
            (
                "google.adk.live.live_request_queue.LiveRequestQueue",
                "google.adk.agents.live_request_queue.LiveRequestQueue",
            ),
        ),
    ),
    limits=(
        METHOD,
        Limit("underscore", LOST, releases=_SINCE_2),
        Limit("name", AT_RUN, "model_config", releases=_SINCE_2),
        Limit("positional-only", AT_RUN, releases=_BEFORE_2),
        Limit("no schema", AT_RUN),
    ),
    evaluates=(
        Evaluates(EMPTY, context=EMPTY, releases=_SINCE_2),
        Evaluates(AT_RUN, releases=_BEFORE_2),
        Evaluates(
            None, AT_RUN, AT_RUN, AT_RUN, Releases(f"{_TOOL}._preprocess_args", _USES_PYDANTIC)
        ),
    ),
    shows=(
        Shows(False, False, default_alias=True, releases=_SINCE_2),
        Shows(False, False, models="by name", releases=_BEFORE_2),
    ),
    reshaping_members=("_ignore_params", "_get_declaration"),
    opaque_bases=("google.adk.tools.base_tool.BaseTool",),
)

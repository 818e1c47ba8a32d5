from toolveil.frameworks.model import Entry, Framework, schema_entry
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    ALIASES,
    AT_DEFINITION,
    DEMANDED,
    EVERY_ANNOTATION,
    MODEL_CONFIG,
    NO_SCHEMA,
    UNDERSCORE,
    Context,
    Limit,
    Shows,
)

_READS_FIELDS = "agents.decorators.tool"  # the first release that is known to
_ADAPTER = "toolveil.adapters.openai_agents.function_tool"

OPENAI_AGENTS = Framework(
    "OpenAI Agents",
    distribution="openai-agents",
    entries=(
        Entry("agents.function_tool", "agents.tool.function_tool"),
        Entry("agents.decorators.tool", "agents.decorators.tool"),
        Entry(_ADAPTER, _ADAPTER, is_ours=True),
        Entry("agents.Agent", "agents.agent.Agent", takes_list=True, only_made_tools=True),
        schema_entry(
            "agents.FunctionTool",
            "agents.tool.FunctionTool",
            "params_json_schema",
            own_schema=True,
            positional=("name", "description", "params_json_schema"),
        ),
        schema_entry(
            "agents.Agent.as_tool",
            "agents.agent.Agent.as_tool",
            "parameters",
            positional=("tool_name",),
        ),
        schema_entry("agents.handoff", "agents.handoffs.handoff", "input_type"),
    ),
    name_keyword="name_override",
    hiding=f"read it from a RunContextWrapper, or exclude it under {_ADAPTER}",
    agent_types=("agents.agent.Agent",),
    contexts=(
        Context(
            ("agents.run_context.RunContextWrapper", "agents.tool_context.ToolContext"),
            AT_DEFINITION,
            only_first=True,
        ),
    ),
    limits=(
        Limit("method", "it gets no instance and every call fails", under_adapter=True),
        UNDERSCORE,
        MODEL_CONFIG,
        NO_SCHEMA,
        Limit("*args", DEMANDED, only_if="idle"),
        Limit("**kwargs", f"in strict mode {AT_DEFINITION}", only_if="strict", under_adapter=True),
        Limit("open dict", f"in strict mode {AT_DEFINITION}", only_if="strict", under_adapter=True),
    ),
    evaluates=(EVERY_ANNOTATION,),
    strict_option="strict_mode",
    shows=(
        ALIASES._replace(skips=None, releases=Releases(since=_READS_FIELDS)),
        Shows(default_alias=None, skips=None, releases=Releases(until=_READS_FIELDS)),
    ),
)

from toolveil.frameworks.model import Entry, Framework
from toolveil.frameworks.traits import (
    AT_RUN,
    CALLS_FAIL,
    POSITIONAL_ONLY,
    VARIADICS,
    Context,
    Evaluates,
    Limit,
    Shows,
)

LIVEKIT = Framework(
    "LiveKit Agents",
    distribution="livekit-agents",
    entries=(
        Entry("livekit.agents.function_tool", "livekit.agents.llm.tool_context.function_tool"),
    ),
    function_keywords=("f",),
    hiding="read it from the userdata of a RunContext",
    contexts=(
        Context(("livekit.agents.voice.events.RunContext",), CALLS_FAIL, in_annotated=False),
    ),
    limits=(
        Limit("underscore", AT_RUN),
        Limit("unannotated", AT_RUN),
        Limit("name", AT_RUN, "model_config"),
        Limit("no schema", AT_RUN),
        POSITIONAL_ONLY,
        *VARIADICS,
    ),
    evaluates=(Evaluates(AT_RUN, AT_RUN, AT_RUN),),
    schema_options=("raw_schema",),
    schema_parameter="raw_arguments",
    shows=(Shows(annotated_alias=True),),
)

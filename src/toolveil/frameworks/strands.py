from toolveil.frameworks.model import Entry, Framework, schema_entry
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    ANNOTATED_FIELD,
    AT_DEFINITION,
    DEMANDED,
    EVERY_ANNOTATION,
    MODEL_CONFIG,
    NO_SCHEMA,
    POSITIONAL_ONLY,
    UNDERSCORE,
    Context,
    Limit,
    Shows,
)

_EARLY = Releases(until="strands.tools.decorator.FunctionToolMetadata._extract_annotated_metadata")

STRANDS = Framework(
    "Strands",
    distribution="strands-agents",
    entries=(
        Entry(
            "strands.tool",
            "strands.tools.decorator.tool",
            positional=("func", "description", "inputSchema", "name", "context"),
        ),
        Entry(
            "strands.Agent",
            "strands.agent.agent.Agent",
            takes_list=True,
            only_made_tools=True,
            positional=("model", "messages", "tools"),
        ),
        Entry("toolveil.adapters.strands.tool", "toolveil.adapters.strands.tool", is_ours=True),
        schema_entry("strands.types.tools.ToolSpec", "strands.types.tools.ToolSpec", "inputSchema"),
    ),
    hiding="exclude it under toolveil.adapters.strands.tool, or read it from the ToolContext",
    agent_types=(
        "strands.agent.agent.Agent",
        "strands.bidi.agent.agent.BidiAgent",
        "strands.types.agent.LocalAgent",
    ),
    injects_agent=True,
    hides_receivers=True,
    contexts=(Context(("strands.types.tools.ToolContext",), AT_DEFINITION, only_named=True),),
    limits=(
        UNDERSCORE,
        MODEL_CONFIG,
        NO_SCHEMA,
        POSITIONAL_ONLY,
        ANNOTATED_FIELD._replace(releases=Releases(since=_EARLY.until)),
        Limit("*args", DEMANDED, releases=_EARLY),
        Limit("**kwargs", DEMANDED, releases=_EARLY),
    ),
    evaluates=(EVERY_ANNOTATION,),
    context_option="context",
    schema_options=("inputSchema",),
    schema_must_match=True,
    passes_unlisted=True,
    shows=(
        Shows(False, False, default_alias=True, skips=False, releases=Releases(since=_EARLY.until)),
        Shows(skips=False, releases=_EARLY),
    ),
    opaque_bases=("strands.types.tools.AgentTool",),
)

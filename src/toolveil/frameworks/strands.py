from toolveil.frameworks.model import (
    AT_DEFINITION,
    DEMANDED,
    EVERY_ANNOTATION,
    MODEL_CONFIG,
    NO_SCHEMA,
    POSITIONAL_ONLY,
    UNDERSCORE,
    Context,
    Entry,
    Framework,
    Limit,
    Releases,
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
        Limit("*args", DEMANDED, releases=_EARLY),
        Limit("**kwargs", DEMANDED, releases=_EARLY),
    ),
    evaluates=(EVERY_ANNOTATION,),
    context_option="context",
    handwritten=("strands.tools.tools.PythonAgentTool", "strands.types.tools.ToolSpec"),
)

from toolveil.frameworks.model import Entry, Framework, entries_of
from toolveil.frameworks.traits import (
    ALIASES,
    ANNOTATED_FIELD,
    AT_DEFINITION,
    AT_RUN,
    LOST,
    MODEL_CONFIG,
    NO_SCHEMA,
    POSITIONAL_ONLY,
    VARIADICS,
    Context,
    Evaluates,
    Limit,
)

_MODULE = "haystack.tools.from_function"

HAYSTACK = Framework(
    "Haystack",
    distribution="haystack-ai",
    entries=(
        Entry("haystack.tools.tool", f"{_MODULE}.tool"),
        *entries_of(
            "haystack.tools", _MODULE, "create_tool_from_function", positional=("function", "name")
        ),
        Entry(
            "haystack.tools.Tool",
            "haystack.tools.tool.Tool",
            own_schema=True,
            positional=("name", "description", "parameters", "function"),
        ),
        Entry(
            "haystack.tools.ComponentTool",
            "haystack.tools.component_tool.ComponentTool",
            kind="schema",
            own_schema=True,
            schema_options=("parameters",),
        ),
        Entry(
            "haystack.tools.PipelineTool",
            "haystack.tools.pipeline_tool.PipelineTool",
            kind="schema",
            own_schema=True,
            schema_options=("parameters",),
        ),
    ),
    function_keywords=("function",),
    hiding="read it from the State",
    contexts=(
        Context(("haystack.components.agents.state.state.State",), AT_DEFINITION, in_union=True),
    ),
    injected_types=("collections.abc.Callable",),
    limits=(
        Limit("method", AT_DEFINITION),
        Limit("late self", AT_RUN),
        Limit("unannotated", AT_DEFINITION),
        ANNOTATED_FIELD,
        Limit("underscore", LOST),
        MODEL_CONFIG,
        POSITIONAL_ONLY,
        NO_SCHEMA,
        *VARIADICS,
    ),
    evaluates=(Evaluates(AT_DEFINITION, context=AT_DEFINITION),),
    exclude_option="inputs_from_state",
    exclusion_is_open=True,
    schema_options=("parameters",),
    schema_must_match=True,
    passes_unlisted=True,
    shows=(ALIASES,),
)

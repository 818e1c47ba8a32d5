from toolveil.frameworks.model import (
    AT_DEFINITION,
    AT_RUN,
    LOST,
    MODEL_CONFIG,
    NO_SCHEMA,
    POSITIONAL_ONLY,
    VARIADICS,
    Context,
    Entry,
    Evaluates,
    Framework,
    Limit,
    entries_of,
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
        Limit("underscore", LOST),
        MODEL_CONFIG,
        POSITIONAL_ONLY,
        NO_SCHEMA,
        *VARIADICS,
    ),
    evaluates=(Evaluates(AT_DEFINITION, context=AT_DEFINITION),),
    exclude_option="inputs_from_state",
    exclusion_is_open=True,
)

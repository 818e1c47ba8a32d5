from toolveil.frameworks.model import (
    EVERY_ANNOTATION,
    METHOD,
    NO_SCHEMA,
    POSITIONAL_ONLY,
    Framework,
    Limit,
    entries_of,
)

_MODULE = "anthropic.lib.tools._beta_functions"

ANTHROPIC = Framework(
    "the Anthropic SDK",
    distribution="anthropic",
    entries=(
        *entries_of("anthropic", _MODULE, "beta_tool", "beta_async_tool"),
        *entries_of("anthropic.lib.tools", _MODULE, "BetaFunctionTool", "BetaAsyncFunctionTool"),
    ),
    limits=(
        METHOD,
        POSITIONAL_ONLY,
        NO_SCHEMA,
        Limit("*args", "the schema is an array's, and names no parameter"),
    ),
    evaluates=(EVERY_ANNOTATION,),
    schema_options=("input_schema",),
)

from toolveil.frameworks.model import Framework, entries_of, schema_entry
from toolveil.frameworks.traits import (
    ALIASES,
    EVERY_ANNOTATION,
    METHOD,
    NO_SCHEMA,
    POSITIONAL_ONLY,
    Limit,
)

_MODULE = "anthropic.lib.tools._beta_functions"

ANTHROPIC = Framework(
    "the Anthropic SDK",
    distribution="anthropic",
    entries=(
        *entries_of("anthropic", _MODULE, "beta_tool", "beta_async_tool"),
        *entries_of("anthropic.lib.tools", _MODULE, "BetaFunctionTool", "BetaAsyncFunctionTool"),
        schema_entry(
            "anthropic.types.ToolParam", "anthropic.types.tool_param.ToolParam", "input_schema"
        ),
    ),
    limits=(
        METHOD,
        POSITIONAL_ONLY,
        NO_SCHEMA,
        Limit("*args", "the schema is an array's, and names no parameter"),
    ),
    evaluates=(EVERY_ANNOTATION,),
    schema_options=("input_schema",),
    shows=(ALIASES._replace(star_args=None, star_kwargs=False),),
    schema_must_match=True,
)

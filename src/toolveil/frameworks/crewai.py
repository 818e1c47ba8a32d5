from toolveil.frameworks.model import (
    AT_RUN,
    CALLS_FAIL,
    LOST,
    METHOD,
    MODEL_CONFIG,
    POSITIONAL_ONLY,
    Entry,
    Evaluates,
    Framework,
    Limit,
)

CREWAI = Framework(
    "CrewAI",
    distribution="crewai",
    entries=(
        Entry("crewai.tools.tool", "crewai.tools.base_tool.tool"),
        Entry(
            "crewai.tools.BaseTool", "crewai.tools.base_tool.BaseTool", methods=("_run", "_arun")
        ),
    ),
    limits=(
        METHOD,
        Limit("late self", CALLS_FAIL),
        Limit("underscore", LOST),
        MODEL_CONFIG,
        POSITIONAL_ONLY,
        Limit("no schema", "the tool cannot be used"),
        Limit("nested model", CALLS_FAIL),
    ),
    evaluates=(Evaluates(AT_RUN),),
    schema_options=("args_schema",),
)

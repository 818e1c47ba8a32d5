from toolveil.frameworks.model import Entry, Framework, entries_of
from toolveil.frameworks.traits import (
    ALIASES,
    AT_RUN,
    CALLS_FAIL,
    LOST,
    METHOD,
    MODEL_CONFIG,
    POSITIONAL_ONLY,
    Cache,
    Evaluates,
    Limit,
)

_STRUCTURED = "crewai.tools.structured_tool.CrewStructuredTool"

CREWAI = Framework(
    "CrewAI",
    distribution="crewai",
    entries=(
        Entry("crewai.tools.tool", "crewai.tools.base_tool.tool"),
        Entry(
            "crewai.tools.BaseTool", "crewai.tools.base_tool.BaseTool", methods=("_run", "_arun")
        ),
        Entry("crewai.tools.base_tool.Tool", "crewai.tools.base_tool.Tool", own_schema=True),
        Entry(_STRUCTURED, _STRUCTURED, own_schema=True),
        Entry("crewai.Agent", "crewai.agent.core.Agent", takes_list=True, only_made_tools=True),
        Entry("crewai.Task", "crewai.task.Task", takes_list=True, only_made_tools=True),
        *entries_of(
            _STRUCTURED,
            _STRUCTURED,
            "from_function",
            positional=("func", "name", "description", "return_direct", "args_schema"),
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
    schema_must_match=True,
    shows=(ALIASES._replace(star_args=False, star_kwargs=False),),
    cache=Cache("cache", "crewai.crew.Crew"),
)

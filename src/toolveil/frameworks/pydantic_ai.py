from toolveil.frameworks.model import Entry, Framework, entries_of, schema_entry
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    ALIASES,
    AT_DEFINITION,
    CALLS_FAIL,
    DEMANDED,
    EVERY_ANNOTATION,
    METHOD,
    NO_SCHEMA,
    Context,
    Limit,
)

_AGENT = "pydantic_ai.agent.Agent"
_ANY_AGENT = "pydantic_ai.agent.abstract.AbstractAgent"
_TOOLSET = "pydantic_ai.toolsets.function.FunctionToolset"
_ANY_TOOLSET = "pydantic_ai.toolsets.abstract.AbstractToolset"
_CAPABILITY = "pydantic_ai.capabilities.capability.Capability"
_SINCE_2 = Releases(since=f"{_TOOLSET}.tool_for_tool_def")


def _with_decorators(public: str, owner: str, releases: Releases) -> tuple[Entry, ...]:
    return (
        Entry(public, owner, takes_list=True, positional=("tools",) * (owner == _TOOLSET)),
        Entry(
            f"{public}.tool",
            f"{owner}.tool",
            takes_context=True,
            takes_context_in=releases,
            returns_function=True,
        ),
        Entry(
            f"{public}.tool_plain",
            f"{owner}.tool_plain",
            takes_context=False,
            returns_function=True,
        ),
    )


PYDANTIC_AI = Framework(
    "Pydantic AI",
    distribution="pydantic-ai",
    entries=(
        Entry("pydantic_ai.Tool", "pydantic_ai.tools.Tool"),
        Entry(
            "pydantic_ai.Tool.from_schema",
            "pydantic_ai.tools.Tool.from_schema",
            own_schema=True,
            positional=("function", "name", "description", "json_schema", "takes_ctx"),
        ),
        *_with_decorators("pydantic_ai.Agent", _AGENT, Releases()),
        *_with_decorators("pydantic_ai.FunctionToolset", _TOOLSET, _SINCE_2),
        *_with_decorators("pydantic_ai.capabilities.Capability", _CAPABILITY, Releases()),
        *entries_of(
            "pydantic_ai.FunctionToolset",
            _TOOLSET,
            "add_function",
            positional=("func", "takes_ctx", "name"),
        ),
        Entry("pydantic_ai.Agent.override", f"{_AGENT}.override", takes_list=True),
        *entries_of(
            "pydantic_ai.Agent", _ANY_AGENT, "run", "run_sync", "run_stream", takes_list=True
        ),
        Entry("pydantic_ai.ToolOutput", "pydantic_ai.output.ToolOutput", positional=("function",)),
        schema_entry(
            "pydantic_ai.ToolDefinition",
            "pydantic_ai.tools.ToolDefinition",
            "parameters_json_schema",
        ),
        *entries_of(
            "pydantic_ai.toolsets.AbstractToolset",
            _ANY_TOOLSET,
            "prefixed",
            "renamed",
            kind="opaque",
        ),
        *entries_of(
            "pydantic_ai.toolsets.AbstractToolset", _ANY_TOOLSET, "prepared", kind="reshaping"
        ),
    ),
    function_keywords=("func", "function", "tools", "output_type"),
    hiding="read it from the deps of a RunContext",
    agent_types=(_AGENT,),
    contexts=(
        Context(
            ("pydantic_ai._run_context.RunContext",),
            AT_DEFINITION,
            only_first=True,
            in_annotated=False,
        ),
    ),
    limits=(
        METHOD,
        NO_SCHEMA,
        Limit("*args", DEMANDED, only_if="idle"),
        Limit("name", CALLS_FAIL, "func", only_if="plain function"),
    ),
    evaluates=(EVERY_ANNOTATION,),
    takes_context_option="takes_ctx",
    schema_options=("function_schema", "json_schema"),
    schema_must_match=True,
    passes_unlisted=True,
    shows=(ALIASES._replace(star_kwargs=False, lone_model_inline=True),),
    reshaping_options=("prepare", "prepare_tools", "schema_generator"),
)

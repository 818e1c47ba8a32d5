from toolveil.frameworks.model import Entry, Framework, entries_of
from toolveil.frameworks.traits import (
    ALIASES,
    AT_DEFINITION,
    AT_RUN,
    LOST,
    MODEL_CONFIG,
    POSITIONAL_ONLY,
    Context,
    Evaluates,
    Limit,
)

AGENT_FRAMEWORK = Framework(
    "Microsoft Agent Framework",
    distribution="agent-framework-core",
    entries=(
        *entries_of("agent_framework", "agent_framework._tools", "tool", "FunctionTool"),
        Entry("agent_framework.Agent", "agent_framework._agents.Agent", takes_list=True),
        Entry("agent_framework.RawAgent", "agent_framework._agents.RawAgent", takes_list=True),
        Entry(
            "agent_framework.BaseChatClient.as_agent",
            "agent_framework._clients.BaseChatClient.as_agent",
            takes_list=True,
        ),
        *entries_of(
            "agent_framework.Agent", "agent_framework._agents.Agent", "run", takes_list=True
        ),
        *entries_of(
            "agent_framework.RawAgent", "agent_framework._agents.RawAgent", "run", takes_list=True
        ),
    ),
    function_keywords=("func", "tools"),
    hiding="read it from a FunctionInvocationContext",
    hides_receivers=True,
    contexts=(
        Context(
            ("agent_framework._middleware.FunctionInvocationContext",),
            AT_DEFINITION,
            only_once=True,
            in_union=True,
        ),
    ),
    limits=(
        Limit("underscore", LOST),
        MODEL_CONFIG,
        POSITIONAL_ONLY,
        Limit("no schema", "the tool cannot be used"),
    ),
    evaluates=(Evaluates(AT_RUN, context=AT_RUN),),
    schema_options=("schema", "input_model"),
    shows=(ALIASES._replace(star_args=False, star_kwargs=False),),
    schema_must_match=True,
)

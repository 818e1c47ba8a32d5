from toolveil.frameworks.model import Entry, Framework, schema_entry
from toolveil.frameworks.traits import (
    ANNOTATED_FIELD,
    AT_DEFINITION,
    EVERY_ANNOTATION,
    MODEL_CONFIG,
    POSITIONAL_ONLY,
    UNDERSCORE,
    VARIADICS,
    Context,
    Limit,
)

AUTOGEN = Framework(
    "AutoGen",
    distribution="autogen-agentchat",
    entries=(
        Entry(
            "autogen_core.tools.FunctionTool",
            "autogen_core.tools._function_tool.FunctionTool",
            positional=("func", "description", "name"),
        ),
        Entry(
            "autogen_agentchat.agents.AssistantAgent",
            "autogen_agentchat.agents._assistant_agent.AssistantAgent",
            takes_list=True,
        ),
        schema_entry(
            "autogen_core.tools.BaseTool",
            "autogen_core.tools._base.BaseTool",
            "args_type",
            positional=("args_type", "return_type", "name"),
        ),
    ),
    function_keywords=("func", "tools"),
    contexts=(
        Context(
            ("autogen_core._cancellation_token.CancellationToken",),
            AT_DEFINITION,
            only_by_name=True,
            name="cancellation_token",
            effect="hides it from the model and passes the CancellationToken",
        ),
    ),
    limits=(
        Limit("method", AT_DEFINITION),
        Limit("unannotated", AT_DEFINITION),
        ANNOTATED_FIELD,
        UNDERSCORE,
        MODEL_CONFIG,
        POSITIONAL_ONLY,
        *VARIADICS,
        Limit("no schema", "the tool cannot be used"),
    ),
    evaluates=(EVERY_ANNOTATION,),
)

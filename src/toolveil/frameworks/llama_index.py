from toolveil.frameworks.model import Entry, Framework, entries_of
from toolveil.frameworks.traits import (
    AT_RUN,
    CALLS_FAIL,
    LEFT_TO_MODEL,
    LOST,
    MODEL_CONFIG,
    POSITIONAL_ONLY,
    UNDERSCORE,
    Context,
    Evaluates,
    Limit,
    Shows,
)

_TOOLS = "llama_index.core.tools"
_WORKFLOW = "llama_index.core.agent.workflow"

LLAMA_INDEX = Framework(
    "LlamaIndex",
    distribution="llama-index-core",
    entries=(
        *entries_of(
            f"{_TOOLS}.FunctionTool",
            f"{_TOOLS}.function_tool.FunctionTool",
            "from_defaults",
            positional=("fn", "name", "description", "return_direct", "fn_schema"),
        ),
        Entry(
            f"{_WORKFLOW}.FunctionAgent",
            f"{_WORKFLOW}.function_agent.FunctionAgent",
            takes_list=True,
        ),
        Entry(f"{_WORKFLOW}.ReActAgent", f"{_WORKFLOW}.react_agent.ReActAgent", takes_list=True),
        Entry(
            f"{_WORKFLOW}.AgentWorkflow.from_tools_or_functions",
            f"{_WORKFLOW}.multi_agent_workflow.AgentWorkflow.from_tools_or_functions",
            positional=("tools_or_functions",),
            takes_list=True,
        ),
        Entry(
            f"{_TOOLS}.tool_spec.base.BaseToolSpec",
            f"{_TOOLS}.tool_spec.base.BaseToolSpec",
            methods_attribute="spec_functions",
        ),
        Entry(
            f"{_TOOLS}.FunctionTool",
            f"{_TOOLS}.function_tool.FunctionTool",
            own_schema=True,
            schema_options=("metadata.fn_schema",),
            positional=("fn", "metadata"),
        ),
        Entry(
            f"{_WORKFLOW}.CodeActAgent", f"{_WORKFLOW}.codeact_agent.CodeActAgent", takes_list=True
        ),
    ),
    function_keywords=("fn", "async_fn", "tools", "tools_or_functions"),
    hiding="read it from the Context, or exclude it under toolveil.tool",
    contexts=(
        Context(
            ("workflows.context.context.Context",),
            LEFT_TO_MODEL,
            in_annotated=False,
            in_quotes=False,
        ),
    ),
    limits=(
        Limit("method", CALLS_FAIL),
        Limit("late self", LOST),
        UNDERSCORE,
        MODEL_CONFIG,
        POSITIONAL_ONLY,
        Limit("no schema", "the tool cannot be used"),
    ),
    evaluates=(Evaluates(AT_RUN, context=AT_RUN),),
    schema_options=("fn_schema", "tool_metadata"),
    exclude_option="partial_params",
    exclude_by_key=True,
    exclusion_is_open=True,
    shows=(Shows(False, False, default_alias=True, skips=False),),
)

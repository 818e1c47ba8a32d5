from toolveil.frameworks.model import (
    AT_RUN,
    CALLS_FAIL,
    LEFT_TO_MODEL,
    LOST,
    MODEL_CONFIG,
    POSITIONAL_ONLY,
    UNDERSCORE,
    Context,
    Entry,
    Evaluates,
    Framework,
    Limit,
    entries_of,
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
    ),
    function_keywords=("fn", "async_fn", "tools", "tools_or_functions"),
    hiding="read it from the Context, or exclude it under toolveil.tool",
    contexts=(Context(("workflows.context.context.Context",), LEFT_TO_MODEL),),
    limits=(
        Limit("method", CALLS_FAIL),
        Limit("late self", LOST),
        UNDERSCORE,
        MODEL_CONFIG,
        POSITIONAL_ONLY,
        Limit("no schema", "the tool cannot be used"),
    ),
    evaluates=(Evaluates(AT_RUN, context=AT_RUN),),
    schema_options=("fn_schema", "tool_metadata", "partial_params"),
)

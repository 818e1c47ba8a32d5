from toolveil.frameworks.model import Entry, Framework, entries_of, schema_entry
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    AT_RUN,
    CALLS_FAIL,
    EVERY_ANNOTATION,
    LEFT_TO_MODEL,
    LOST,
    METHOD,
    MODEL_CONFIG,
    Context,
    Evaluates,
    Limit,
    Marker,
    Reserved,
    Shows,
)

_TOOLS = "langchain_core.tools"
_CONVERTERS = "langchain_core.utils.function_calling"
_CALLBACKS = "langchain_core.callbacks.manager"
_NODE = "langgraph.prebuilt.tool_node"
_SINCE_1 = Releases(since=f"{_TOOLS}.base._DirectlyInjectedToolArg")
_PASSES_ON_MARKED = Releases(since=f"{_TOOLS}.base._get_injected_args_keys_from_signature")
_NEVER_PASSED = "never passes it the model's value"

_CONFIG = Context(
    ("langchain_core.runnables.config.RunnableConfig",), LEFT_TO_MODEL, only_once=True
)
_RUNTIME = Context((f"{_NODE}.ToolRuntime",), LEFT_TO_MODEL, subclassed=True)
_RUN_MANAGER = Reserved(
    "run_manager",
    _NEVER_PASSED,
    (f"{_CALLBACKS}.CallbackManagerForToolRun", f"{_CALLBACKS}.AsyncCallbackManagerForToolRun"),
)
_CALLBACKS_NAME = Reserved(
    "callbacks",
    "hides it from the model and passes a callback manager",
    (f"{_CALLBACKS}.CallbackManager", f"{_CALLBACKS}.AsyncCallbackManager"),
)
_RUNTIME_NAME = Reserved(
    "runtime",
    "overwrites it with a ToolRuntime under LangGraph, so every call fails",
    _RUNTIME.types,
    releases=_SINCE_1,
    is_shown=True,
)
_CALL_ID = Marker(f"{_TOOLS}.base.InjectedToolCallId", is_filled=True)
_STATE = Marker(f"{_NODE}.InjectedState", is_filled=True)
_STORE = Marker(f"{_NODE}.InjectedStore", is_filled=True)
_INJECTED = Marker(f"{_TOOLS}.base.InjectedToolArg")


def _list_entry(public: str, fullname: str, *leading: str) -> Entry:
    return Entry(
        public, fullname, takes_list=True, positional=(*leading, "tools"), takes_models=not leading
    )


LANGCHAIN = Framework(
    "LangChain",
    distribution="langchain",
    entries=(
        Entry(
            f"{_TOOLS}.tool",
            f"{_TOOLS}.convert.tool",
            positional=("name_or_callable", "runnable"),
            takes_models=True,
        ),
        *entries_of(
            f"{_TOOLS}.StructuredTool",
            f"{_TOOLS}.structured.StructuredTool",
            "from_function",
            positional=("func", "coroutine", "name", "description", "return_direct", "args_schema"),
        ),
        Entry(f"{_TOOLS}.StructuredTool", f"{_TOOLS}.structured.StructuredTool", own_schema=True),
        _list_entry(
            "langchain.agents.create_agent", "langchain.agents.factory.create_agent", "model"
        ),
        _list_entry("langgraph.prebuilt.ToolNode", f"{_NODE}.ToolNode"),
        _list_entry(
            "langgraph.prebuilt.create_react_agent",
            "langgraph.prebuilt.chat_agent_executor.create_react_agent",
            "model",
        ),
        schema_entry(
            "langchain_core.runnables.Runnable.as_tool",
            "langchain_core.runnables.base.Runnable.as_tool",
            "args_schema",
            "arg_types",
            own_schema=True,
            positional=("args_schema",),
        ),
    ),
    function_keywords=("func", "coroutine", "name_or_callable", "tool", "function", "tools"),
    hiding="mark it Annotated[..., InjectedToolArg], or read it from a ToolRuntime",
    contexts=(_CONFIG, _RUNTIME),
    reserved=(
        Reserved("config", _NEVER_PASSED, is_shown=True),
        _RUN_MANAGER,
        _CALLBACKS_NAME,
        _RUNTIME_NAME,
        Reserved("args", _NEVER_PASSED, is_shown=None, only_inferred_schema=True),
        Reserved("kwargs", _NEVER_PASSED, is_shown=None, only_inferred_schema=True),
    ),
    limits=(
        METHOD,
        Limit("late self", CALLS_FAIL),
        Limit("underscore", LOST),
        MODEL_CONFIG,
        Limit("*args", "the model is shown an argument that fails the run if it is sent"),
        Limit("**kwargs", 'the model\'s values arrive inside one key, "kwargs"', only_if="used"),
        Limit("positional-only", AT_RUN),
        Limit("no schema", AT_RUN),
    ),
    evaluates=(EVERY_ANNOTATION,),
    markers=(_CALL_ID, _STATE, _STORE, _INJECTED),
    shows_marker_in_union=True,
    schema_options=("args_schema",),
    infer_option="infer_schema",
    schema_must_match=True,
    passes_unlisted=True,
)

# The model sends such a tool one string, which is passed by position.
LANGCHAIN_SIMPLE = LANGCHAIN._replace(
    entries=(
        Entry(
            f"{_TOOLS}.Tool", f"{_TOOLS}.simple.Tool", own_schema=True, positional=("name", "func")
        ),
        Entry(
            f"{_TOOLS}.Tool.from_function",
            f"{_TOOLS}.simple.Tool.from_function",
            own_schema=True,
            positional=("func", "name"),
        ),
    ),
    reserved=(),
    shows=(Shows(single_input="__arg1"),),
    limits=(),
    schema_must_match=False,
)

# These only write a schema. They know the markers on a function's parameters, and no context class.
LANGCHAIN_CONVERTERS = LANGCHAIN._replace(
    entries=(
        *entries_of(
            _CONVERTERS,
            _CONVERTERS,
            "convert_to_openai_tool",
            "convert_to_openai_function",
            takes_models=True,
            shows_whole_models=True,
        ),
        _list_entry(
            "langchain_core.language_models.BaseChatModel.bind_tools",
            "langchain_core.language_models.chat_models.BaseChatModel.bind_tools",
        )._replace(shows_whole_models=True),
    ),
    contexts=(_RUNTIME,),
)

LANGCHAIN_CLASSES = LANGCHAIN._replace(
    entries=(Entry(f"{_TOOLS}.BaseTool", f"{_TOOLS}.base.BaseTool", methods=("_run", "_arun")),),
    hiding="make it a field of the class, or mark it Annotated[..., InjectedToolArg]",
    contexts=(_CONFIG._replace(only_with_schema=True), _RUNTIME._replace(only_in_schema=True)),
    reserved=(_RUN_MANAGER, _CALLBACKS_NAME._replace(only_inferred_schema=True)),
    limits=(Limit("underscore", LOST), Limit("no schema", AT_RUN)),
    evaluates=(Evaluates(AT_RUN),),
    markers=(
        _CALL_ID._replace(unfilled_without_schema=True),
        _STATE._replace(unfilled_outside_schema=True),
        _STORE._replace(unfilled_outside_schema=True),
        _INJECTED._replace(open_outside_schema=True, releases=_PASSES_ON_MARKED),
    ),
    shows_marker_in_union=False,
    shows=(Shows(star_args=None, star_kwargs=None),),
    schema_must_match=False,
)

DEEP_AGENTS = LANGCHAIN._replace(
    name="Deep Agents",
    distribution="deepagents",
    entries=(
        _list_entry("deepagents.create_deep_agent", "deepagents.graph.create_deep_agent", "model"),
    ),
)

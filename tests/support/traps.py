"""Each signature that a rule flags under a framework's own decorator, and the nearest that passes."""

from typing import NamedTuple

AGENT, RESERVED, CONTEXT, EXPOSED = "tool-agent", "tool-reserved", "tool-context", "tool-exposed"
SIGNATURE, ANNOTATION, PRIVATE = "tool-signature", "tool-annotation", "tool-private"
# The ways to misbehave.
IMPORT = "defining the tool raises"
FAILS = "the body never runs"
HIDDEN = "the model does not see its parameter"
LOST = "the model's value does not arrive"
SHOWN = "the model sees the application's parameter"
UNFILLED = "the application's parameter is not filled"
TAKEN = "the model sets the application's parameter"


class Trap(NamedTuple):
    """A parameter annotated plain `str`, or with one of `SAMPLES`, is the model's. No other is.

    A signature that begins with `self,` is a method's, and "bound:" registers it on an instance.
    A name that begins with `Absent` is imported under TYPE_CHECKING. "def:" makes a plain function.
    The decorator "class", or "class Schema", makes the function a tool class's method.
    """

    framework: str
    code: str
    symptom: str
    flagged: str
    passing: str
    decorator: str = "tool"
    passing_decorator: str | None = None
    releases: str = ""
    forged: tuple[str, ...] = ()
    """The application's parameters for which the model sends a value."""


SAMPLES = {
    "int": 1,
    "Plain": {},
    "Callable": "f",
    "dict": {"a": 1},
    "Model": {"q": "sent"},
    "AbsentNumber": "1",
}

# fmt: off
_BY_HAND = [
    Trap("strands", AGENT, HIDDEN, "agent: str", "agent: Agent"),
    Trap("strands", RESERVED, HIDDEN, "q: str, cls: str = 'x'", "q: str, kind: str = 'x'"),
    Trap("strands", RESERVED, HIDDEN, "self: str = 'x'", "me: str = 'x'"),
    Trap("strands", CONTEXT, HIDDEN, "tool_context: str", "tool_context: str", "tool(context=True)", "tool", releases=">=1.15"),
    Trap("strands", CONTEXT, HIDDEN, "ctx: str", "ctx: ToolContext | None", "tool(context='ctx')", releases=">=1.15"),
    Trap("strands", CONTEXT, IMPORT, "ctx: ToolContext", "tool_context: ToolContext", "tool(context=True)"),
    Trap("strands", CONTEXT, IMPORT, "tool_context: ToolContext", "tool_context: ToolContext", "tool", "tool(context=True)"),
    Trap("strands", CONTEXT, IMPORT, "agent: ToolContext", "agent: Agent | ToolContext"),
    Trap("strands", CONTEXT, IMPORT, "ctx: ToolContext | None = None", "ctx: ToolContext | None = None", "tool", "tool(context='ctx')"),
    Trap("strands", CONTEXT, IMPORT, "ctx: Sub", "ctx: Sub", "tool", "tool(context='ctx')"),
    Trap("strands", CONTEXT, SHOWN, "ctx: RunContextWrapper[Any]", "ctx: ToolContext", "tool", "tool(context='ctx')"),
    Trap("strands", EXPOSED, SHOWN, "user: Any = REQUIRED", "user: str"),
    Trap("openai_agents", CONTEXT, IMPORT, "q: str, ctx: Ctx[Any]", "ctx: Ctx[Any], agent: str"),
    Trap("openai_agents", CONTEXT, IMPORT, "q: str, ctx: ToolContext[Any]", "ctx: ToolContext[Any], q: str", "alias"),
    Trap("openai_agents", CONTEXT, IMPORT, "ctx: Ctx[Any] | None", "ctx: Annotated[Ctx[Any], 'note']"),
    Trap("openai_agents", CONTEXT, IMPORT, "ctx: Sub", "ctx: Ctx[Any]"),
    Trap("openai_agents", CONTEXT, FAILS, "*, ctx: Ctx[Any], q: str", "ctx: Ctx[Any], *, q: str"),
    Trap("langchain", RESERVED, LOST, "config: str = 'x'", "config: RunnableConfig, agent: str"),
    Trap("langchain", RESERVED, FAILS, "config: str", "settings: str"),
    Trap("langchain", RESERVED, HIDDEN, "q: str, run_manager: str = 'x'", "q: str, manager: str = 'x'"),
    Trap("langchain", RESERVED, HIDDEN, "q: str, callbacks: str", "q: str, callbacks: Callbacks"),
    Trap("langchain", RESERVED, FAILS, "runtime: str", "runtime: ToolRuntime", releases=">=1"),
    Trap("langchain", RESERVED, FAILS, "args: str", "arguments: str"),
    Trap("langchain", RESERVED, FAILS, "kwargs: str", "keywords: str"),
    Trap("langchain", CONTEXT, SHOWN, "config: RunnableConfig | None = None", "config: Annotated[RunnableConfig, InjectedToolArg]"),
    Trap("langchain", CONTEXT, SHOWN, "a: RunnableConfig, b: RunnableConfig", "a: RunnableConfig, b: ToolRuntime"),
    Trap("langchain", CONTEXT, FAILS, "runtime: ToolRuntime | None = None", "runtime: Annotated[ToolRuntime | None, InjectedToolArg] = None"),
    Trap("langchain", CONTEXT, SHOWN, "user: Annotated[str, InjectedToolArg] | None = None", "user: Annotated[str | None, InjectedToolCallId] = None"),
    Trap("langchain", CONTEXT, SHOWN, "past: Optional[Annotated[list[Any], InjectedState('messages')]] = None", "past: Annotated[Optional[list[Any]], InjectedState('messages')] = None"),
    Trap("langchain", CONTEXT, SHOWN, "call: 'CallId | None' = None", "call: CallId"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "q: str, ctx: Ctx[Any]", "ctx: Ctx[Any], agent: str"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "ctx: Ctx[Any]", "ctx: Ctx[Any]", "server.tool_plain", "server.tool"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "ctx: Ctx[Any], more: Ctx[Any]", "ctx: Ctx[Any], q: str", "server.tool(retries=1)"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "q: str", "q: str", "server.tool", "server.tool_plain"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "ctx: Ctx[Any] | None", "ctx: Ctx[Any]"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "ctx: Annotated[Ctx[Any], 'note']", "ctx: Ctx[Any]"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "ctx: Sub", "ctx: Ctx[Any]"),
    Trap("pydantic_ai", CONTEXT, FAILS, "*, ctx: Ctx[Any]", "ctx: Ctx[Any], *, q: str"),
    Trap("mcp", CONTEXT, SHOWN, "a: Context, b: Context", "q: str, a: Context | None = None", releases=">=1.10"),
    Trap("mcp", CONTEXT, SHOWN, "ctx: Other", "ctx: Context"),
    Trap("mcp", CONTEXT, IMPORT, "ctx: ServerRequestContext[Any, Any]", "ctx: Context[Any, Any]"),
    Trap("fastmcp", CONTEXT, SHOWN, "ctx: Other", "q: str, a: Context | None = None", "server.tool"),
    Trap("adk", RESERVED, HIDDEN, "tool_context: str", "ctx: ToolContext, tool_context: str", releases=">=1.27"),
    Trap("adk", RESERVED, HIDDEN, "input_stream: str = 'x'", "stream: str = 'x'"),
    Trap("adk", CONTEXT, FAILS, "a: ToolContext, b: ToolContext", "q: str, a: ToolContext | None = None", releases=">=2"),
    Trap("adk", CONTEXT, FAILS, "ctx: ReadonlyContext", "tool_context: ReadonlyContext"),
    Trap("adk", CONTEXT, FAILS, "ctx: Sub", "tool_context: Sub"),
    Trap("agno", AGENT, HIDDEN, "agent: str", "agent: Agent"),
    Trap("agno", RESERVED, HIDDEN, "team: str", "group: str"),
    Trap("agno", RESERVED, HIDDEN, "run_context: str", "run_context: RunContext", releases=">=2.2"),
    Trap("agno", RESERVED, LOST, "fc: str = 'omitted'", "fc: str", releases=">=2.9"),
    *(Trap("agno", RESERVED, HIDDEN, f"{name}: str", f"my_{name}: str") for name in ("images", "videos", "audios", "files")),
    Trap("llama_index", CONTEXT, IMPORT, "ctx: Context | None = None", "q: str, ctx: Context", "FunctionTool.from_defaults"),
    Trap("llama_index", CONTEXT, FAILS, "q: str, ctx: 'Context'", "q: str, ctx: Context"),
    Trap("llama_index", CONTEXT, IMPORT, "q: str, ctx: Annotated[Context, 'note']", "q: str, ctx: Context"),
    Trap("strands", SIGNATURE, IMPORT, "q: Annotated[str, Field(min_length=1)]", "q: str", releases=">=1.16"),
    *(Trap(name, SIGNATURE, IMPORT, "q: Annotated[str, Field(min_length=1)]", "q: str") for name in ("autogen", "haystack")),
    *(Trap(name, SIGNATURE, IMPORT, "q: str, more=''", "q: str") for name in ("autogen", "haystack", "smolagents")),
    Trap("livekit", SIGNATURE, FAILS, "q: str, more=''", "q: str"),
    Trap("strands", PRIVATE, TAKEN, "tenant_id: Any = 0", "q: str", forged=("tenant_id",)),
    Trap("strands", CONTEXT, SHOWN, "tool_context: Any", "tool_context: Any", "tool", "tool(context=True)", releases=">=1.15"),
    Trap("strands", SIGNATURE, SHOWN, "q: str, **more: str", "q: str", releases="<1.16"),
    Trap("openai_agents", SIGNATURE, IMPORT, "counts: dict[str, int]", "counts: dict[str, int]", "tool", "tool(strict_mode=False)"),
    Trap("openai_agents", SIGNATURE, IMPORT, "q: str, **more: str", "q: str"),
    Trap("langchain", SIGNATURE, SHOWN, "q: str, *args: str", "q: str"),
    Trap("langchain", SIGNATURE, FAILS, "q: str, other: str", "q: str", "tool(args_schema=Model)"),
    Trap("langchain", SIGNATURE, FAILS, "q: str", "q: str, other: str", "tool(args_schema=Wider)"),
    Trap("langchain", EXPOSED, TAKEN, "q: str, user: Hidden = 'app'", "q: str, user: Hidden = 'app'", "tool(args_schema=Unmarked)", "tool(args_schema=Model)", releases=">=1.9", forged=("user",)),
    Trap("langchain", EXPOSED, TAKEN, "q: str, user: Hidden = 'app'", "q: str, user: Hidden = 'app'", "class Unmarked", "class", ">=1.9", ("user",)),
    Trap("langchain", EXPOSED, TAKEN, "q: str, user: Hidden = 'app'", "q: str, user: Hidden = 'app'", "class Model", "class", ">=1.9", ("user",)),
    Trap("langchain", EXPOSED, TAKEN, "q: str, user: Hidden | None = None", "q: str, user: Hidden = 'app'", "class", None, ">=1.9", ("user",)),
    Trap("langchain", PRIVATE, TAKEN, "q: str, tenant_id: Any = 0", "q: str, tenant_id: Annotated[Any, InjectedToolArg] = 0", releases=">=1.9", forged=("tenant_id",)),
    Trap("langchain", CONTEXT, FAILS, "q: str, runtime: ToolRuntime", "q: str, runtime: ToolRuntime", "class Model", "class", ">=1"),
    Trap("langchain", CONTEXT, FAILS, "q: str, state: Annotated[Any, InjectedState]", "q: str, state: Annotated[Any, InjectedState]", "class Model", "class", ">=1"),
    Trap("langchain", CONTEXT, FAILS, "q: str, tool_call_id: CallId", "q: str, tool_call_id: CallId", "class", "class Model", ">=1.9"),
    Trap("langchain", CONTEXT, SHOWN, "q: str, config: RunnableConfig", "q: str, config: RunnableConfig", "class", "class Model"),
    Trap("langchain", CONTEXT, SHOWN, "q: str, config: RunnableConfig | None = None", "q: str, config: str", "class"),
    Trap("pydantic_ai", SIGNATURE, FAILS, "def: func: str", "func: str"),
    Trap("pydantic_ai", CONTEXT, SHOWN, "ctx", "ctx", "server.tool_plain", "server.tool"),
    Trap("pydantic_ai", CONTEXT, IMPORT, "q: str", "q: str", "toolset.tool", "toolset.tool_plain", ">=2"),
    Trap("mcp", CONTEXT, SHOWN, "ctx: Context | None = None", "ctx: Context", releases="<1.10"),
    Trap("fastmcp", PRIVATE, TAKEN, "tenant_id: Any = 0", "tenant_id: Any = Depends(lambda: 1)", forged=("tenant_id",)),
    Trap("fastmcp", EXPOSED, SHOWN, "user: Any = REQUIRED", "user: Any = REQUIRED", "tool", "tool(exclude_args=['user'])", "<4"),
    Trap("adk", CONTEXT, FAILS, "ctx: ToolContext", "tool_context: ToolContext", releases="<1.27"),
    Trap("adk", RESERVED, HIDDEN, "tool_context: str", "tool_context: ToolContext", releases="<1.27"),
    Trap("adk", RESERVED, HIDDEN, "q: str, input_stream: str = 'x'", "q: str, input_stream: LiveRequestQueue = QUEUE"),
    Trap("adk", ANNOTATION, HIDDEN, "q: str, ctx: 'AbsentContext'", "q: str, tool_context: 'AbsentContext'", releases=">=2"),
    Trap("agno", RESERVED, HIDDEN, "q: str, session_state: str", "q: str, session_state: Mapping[str, Any]", releases="<2.4"),
    Trap("agno", SIGNATURE, SHOWN, "q: str, session_state: Dict[str, Any]", "q: str, run_context: RunContext", releases=">=2.4"),
    Trap("agno", SIGNATURE, FAILS, "q: str, photo: Image", "q: str", releases=">=2.9"),
    Trap("agno", CONTEXT, FAILS, "q: str, ctx: RunContext", "q: str, run_context: RunContext", releases=">=2.2,<2.3"),
    Trap("autogen", RESERVED, HIDDEN, "cancellation_token: str", "cancellation_token: Context"),
    Trap("autogen", CONTEXT, IMPORT, "q: str, token: Context", "q: str, cancellation_token: Context | None"),
    Trap("livekit", CONTEXT, FAILS, "ctx: Context[Any] | None", "q: str, ctx: Context[Any]"),
    Trap("livekit", CONTEXT, FAILS, "ctx: Sub", "a: Context[Any], b: Context[Any]"),
    Trap("livekit", CONTEXT, FAILS, "ctx: Annotated[Context[Any], 'note']", "ctx: Context[Any]"),
    Trap("crewai", SIGNATURE, FAILS, "used: where: Model", "where: dict[str, int]"),
    Trap("crewai", SIGNATURE, FAILS, "used: where: Model", "where: dict[str, int]", "class"),
    Trap("crewai", PRIVATE, TAKEN, "q: str, tenant_id: int | None = 0", "q: str, tenant_id: int | None = 0", "class", "class Model", forged=("tenant_id",)),
    Trap("smolagents", RESERVED, LOST, "sanitize_inputs_outputs: str = 'x'", "sanitize: str = 'x'"),
    Trap("smolagents", RESERVED, LOST, "sanitize_inputs_outputs: str = 'x'", "sanitize: str = 'x'", "class"),
    *(Trap("semantic_kernel", RESERVED, LOST, f"{name}: str", f"my_{name}: str") for name in ("kernel", "service", "execution_settings", "arguments")),
    Trap("semantic_kernel", EXPOSED, TAKEN, "q: str, tenant_id: Annotated[int, {'include_in_function_choices': False}] = 0", "q: str", forged=("tenant_id",)),
    Trap("agent_framework", RESERVED, HIDDEN, "q: str, cls: str = 'd'", "q: str, kind: str = 'd'"),
    Trap("agent_framework", RESERVED, HIDDEN, "q: str, self: str = 'd'", "q: str, me: str = 'd'"),
    Trap("agent_framework", CONTEXT, IMPORT, "a: Context, b: Context", "q: str, a: Context | None = None"),
    Trap("agent_framework", CONTEXT, IMPORT, "ctx: Sub", "ctx: Context"),
    Trap("haystack", CONTEXT, IMPORT, "state: Sub", "q: str, state: Context | None = None"),
    Trap("haystack", EXPOSED, TAKEN, "q: str, tenant_id: Any", "q: str, state: Context", "tool(inputs_from_state={'user': 'tenant_id'})", "tool", forged=("tenant_id",)),
]

# A letter for each framework: I(mport), F(ails), H(idden), S(hown), L(ost), or "." if it is served.
_COLUMNS = "strands openai_agents langchain pydantic_ai mcp fastmcp adk agno llama_index anthropic autogen livekit crewai smolagents semantic_kernel agent_framework haystack"
_CELLS = [
    (CONTEXT,    "SSSSSSSSS.IF...SI", "q: str, ctx", "q: str, context: str"),
    (CONTEXT,    "SSSSSSSSS.SS...SS", "q: str, ctx: Any = None", "q: str, context: str"),
    (CONTEXT,    "SSSSSS.SS.IF...SI", "q: str, tool_context", "q: str, context: str"),
    (SIGNATURE,  ".SSSSISFFSI.SI..I", "self, q: str", "bound: self, q: str"),
    (SIGNATURE,  "..F....HH...FIF.F", "q: str, self: str = 'x'", "q: str, me: str = 'x'"),
    (SIGNATURE,  "IIH.I.H.I.IFH..HH", "q: str, _path: str = 'x'", "q: str, path: str = 'x'"),
    (SIGNATURE,  "III.I.F.I.IFI..II", "model_config: str", "config_of_model: str"),
    (SIGNATURE,  "....SI.S..SS.SS.S", "q: str, **more: str", "q: str"),
    (SIGNATURE,  ".S.SSI.S.HSS.SS.S", "q: str, *rest: str", "q: str"),
    (SIGNATURE,  "F.F.FI.FFFFFFIFFF", "q: str, /", "q: str"),
    (SIGNATURE,  "IIFIIIFFIIIFI..II", "thing: Plain", "thing: int"),
    (SIGNATURE,  "IIFIIIFFFIFFF..F.", "call: Callable[[], int]", "call: str"),
    (ANNOTATION, "IIIIIIHHFIIFFIIFI", "q: str, number: 'AbsentNumber'", "q: str, number: 'int'"),
    (ANNOTATION, "IIIIII.H.IIF.II..", "q: str -> 'AbsentNumber | str'", "q: str -> 'str'"),
    (ANNOTATION, "IIIIII.HF.IF...FI", "CONTEXT: 'AbsentContext', q: str", "CONTEXT: Context, q: str"),
]
_CELLS_SINCE = {
    ("adk", "q: str, _path: str = 'x'"): ">=2",
    ("adk", "model_config: str"): ">=2",
    ("mcp", "q: str -> 'AbsentNumber | str'"): ">=1.10",
}
# fmt: on
_SYMPTOMS = {"I": IMPORT, "F": FAILS, "H": HIDDEN, "S": SHOWN, "L": LOST}

TRAPS = [
    *_BY_HAND,
    *(
        Trap(
            framework,
            code,
            _SYMPTOMS[cell],
            flagged,
            passing,
            releases=_CELLS_SINCE.get((framework, flagged), ""),
        )
        for code, cells, flagged, passing in _CELLS
        for framework, cell in zip(_COLUMNS.split(), cells, strict=True)
        if cell != "."
    ),
]
SERVED = [
    Trap(framework, code, "", flagged, flagged)
    for code, cells, flagged, _ in _CELLS
    for framework, cell in zip(_COLUMNS.split(), cells, strict=True)
    if cell == "."
]
"""The cells for which no rule speaks."""

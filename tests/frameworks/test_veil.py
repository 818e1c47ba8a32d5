"""The law: a veiled tool behaves as the original does when the model sends the value itself.

Each framework has a case for every field of its tool class. A case runs through the real loop
three times: as it is, veiled with nothing hidden, and veiled with `user_id` pinned.
"""

import asyncio
import dataclasses
import inspect
import json
from typing import Annotated, NamedTuple

import agents
import pytest
import strands as strands_sdk
from agents.tool_context import ToolContext
from langchain.agents import create_agent
from langchain_core import tools as lc
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt import InjectedState, ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel, Field
from strands.tools.tools import PythonAgentTool
from strands.types.tools import AgentTool, ToolSpec

from support.loops import langchain_model, openai_agent, strands_agent
from support.routes import ROUTES, adapted
from toolveil import ToolError, Toolset, per_call, tool
from toolveil.adapters import langchain, openai_agents, strands

USER = "ann-17"
SCHEMA = {
    "type": "object",
    "properties": {"q": {"type": "string"}, "user_id": {"type": "string"}},
    "required": ["q", "user_id"],
}
ADOPT = {
    "langchain": langchain.adopt,
    "openai_agents": openai_agents.adopt,
    "strands": strands.adopt,
}


class Request(NamedTuple):
    user_id: str


def search(q: str, user_id: str) -> str:
    """Search."""
    return f"{q} for {user_id}"


def pinned(framework, original, value=USER, **options):
    tools = Toolset(Request, **options)
    tools.tool(ADOPT[framework](original))
    return next(iter(tools.bind(Request(value))))


def assert_law(framework, make, observe, q="q"):
    """`make(log)` returns a new original, and `observe(tool, arguments)` what came of a run."""

    def run(veil, arguments):
        log = []
        try:
            return asyncio.run(observe(veil(make(log)), arguments)), log
        except Exception as error:
            return (type(error), str(error)), log

    whole = {"q": q, "user_id": USER}
    native = run(lambda original: original, whole)
    assert run(lambda original: adapted(framework, ADOPT[framework](original)), whole) == native
    for hooks in ([], [lambda call: None]):
        for sent in ({"q": q}, {"q": q, "user_id": "eve"}):
            veiled = run(lambda own: adapted(framework, pinned(framework, own, around=hooks)), sent)  # noqa: B023
            assert repr(veiled).replace("***", USER) == repr(native)


# LangChain


async def in_langchain(made, arguments):
    agent = create_agent(langchain_model(made.name, arguments), [made])
    events = [event async for event in agent.astream_events({"messages": ["go"]})]
    started = [event for event in events if event["event"] == "on_tool_start"]
    assert [event["data"]["input"] for event in started] == [arguments]
    messages = events[-1]["data"]["output"]["messages"][2:]
    shown = convert_to_openai_tool(made)["function"]
    return (
        [message.model_dump(exclude={"id"}) for message in messages],
        (started[0]["tags"], started[0]["metadata"].get("risk"), made.extras, made.verbose),
        (shown["name"], shown["description"], shown["parameters"]["properties"]["q"]),
    )


def structured(function=search, **fields):
    return lambda log: lc.StructuredTool.from_function(function, description="Search.", **fields)


def failing(q: str, user_id: str):
    raise lc.ToolException(f"no {q} for {user_id}")


def with_context(
    q: str,
    user_id: str,
    config: RunnableConfig,
    runtime: ToolRuntime,
    state: Annotated[dict, InjectedState],
    call_id: Annotated[str, lc.InjectedToolCallId],
):
    words = f"{user_id} {len(state['messages'])} {runtime.tool_call_id} {bool(config)}"
    return Command(update={"messages": [ToolMessage(words, tool_call_id=call_id)]})


def with_artifact(q: str, user_id: str):
    return [{"type": "image", "base64": "AA==", "mime_type": "image/png"}], [q, user_id]


async def search_later(q: str, user_id: str):
    return search(q, user_id)


class Arguments(BaseModel):
    q: int = Field(description="A number.")
    user_id: str


class Subclass(lc.BaseTool):
    name: str = "search"
    description: str = "Search."

    def _run(self, q: str, user_id: str, run_manager=None):
        return f"{search(q, user_id)} {type(run_manager).__name__}"


def with_callbacks(log):
    class Handler(BaseCallbackHandler):
        def on_tool_end(self, output, **kwargs):
            log.append(output.content)

    return structured(callbacks=[Handler()])(log)


LANGCHAIN = {
    "name": structured(name="find"),
    "description": lambda log: Subclass(description="Find.\n\nArgs:\n    q: What."),
    "args_schema": structured(args_schema=Arguments),
    "args_schema as a dict": structured(args_schema=SCHEMA),
    "return_direct": structured(return_direct=True),
    "verbose": structured(verbose=True),
    "callbacks": with_callbacks,
    "tags": structured(tags=["risky"]),
    "metadata": structured(metadata={"risk": "high"}),
    "handle_tool_error": structured(failing, handle_tool_error=lambda error: f"Sorry: {error}"),
    "no handle_tool_error": structured(failing),
    "handle_validation_error": structured(args_schema=Arguments, handle_validation_error="Wrong."),
    "response_format": structured(with_artifact, response_format="content_and_artifact"),
    "extras": structured(extras={"defer_loading": True}),
    "func": structured(with_context),
    "coroutine": structured(None, name="search", coroutine=search_later),
}


@pytest.mark.parametrize("q", ["3", "q"])
@pytest.mark.parametrize("case", LANGCHAIN)
def test_the_law_in_langchain(case, q):
    if q == "q" and case == "args_schema":  # LangGraph's words quote what the model sent
        sent = asyncio.run(
            in_langchain(langchain.tool(pinned("langchain", LANGCHAIN[case]([]))), {"q": q})
        )
        assert "Input should be a valid integer" in sent[0][0]["content"]
    else:
        assert_law("langchain", LANGCHAIN[case], in_langchain, q)


def test_every_field_of_langchains_tool_has_a_case():
    assert lc.StructuredTool.model_fields.keys() <= LANGCHAIN.keys()
    assert lc.BaseTool.model_fields.keys() == langchain._Keywords.__annotations__.keys() | {
        "args_schema"
    }


# OpenAI Agents


async def in_openai_agents(made, arguments):
    agent = openai_agent(made, arguments)
    run = await agents.Runner.run(agent, "go", context="state")
    was_paused = bool(run.interruptions)
    if was_paused:
        state = run.to_state()
        state.approve(*run.interruptions)
        run = await agents.Runner.run(agent, state)
    outputs = [item for item in run.new_items if item.type == "tool_call_output_item"]
    changed = ("params_json_schema", "on_invoke_tool", "needs_approval", "custom_data_extractor")
    kept = {
        name: value
        for name, value in vars(made).items()
        if isinstance(value, str | bool | float | dict) and name not in changed
    }
    return was_paused, [(item.raw_item["output"], item.custom_data) for item in outputs], kept


def function_tool(function=search, **keywords):
    return lambda log: agents.function_tool(function, **keywords)


def with_approval(log):
    async def policy(context, arguments, call_id):
        log.append(arguments)
        return arguments["q"] == "q"

    def count(q: int | str, user_id: str):
        return q

    return agents.function_tool(count, needs_approval=policy)


def with_coercion(log):
    def count(q: int, user_id: str):
        return q

    return agents.function_tool(count, needs_approval=lambda *_: False)


def with_guardrail(keyword, decorator):
    def make(log):
        def guardrail(data):
            log.append(json.loads(data.context.tool_arguments))
            if log[-1]["q"] == "q":
                return agents.ToolGuardrailFunctionOutput.reject_content(f"Not for {USER}.")
            return agents.ToolGuardrailFunctionOutput.allow()

        return agents.function_tool(search, **{keyword: [decorator(guardrail)]})

    return make


async def slow(q: str, user_id: str):
    await asyncio.sleep(60)


def by_hand(log):
    async def invoke(context: ToolContext, arguments):
        context._custom_data = {"read": context.context}
        return [
            agents.ToolOutputImage(image_url="data:image/png;base64,AA=="),
            {"type": "text", "text": arguments},
        ]

    return agents.FunctionTool("search", "Search.", {**SCHEMA}, invoke)


def of_agent(log):
    inner = openai_agent(agents.function_tool(search), {"q": "inner", "user_id": "u"})
    return inner.as_tool("ask", "Ask.", parameters=Arguments)


def typed(q: str, user_id: str):
    return {"q": q, "user_id": user_id}


OPENAI_AGENTS = {
    "name": function_tool(name_override="find"),
    "description": function_tool(description_override="Find."),
    "params_json_schema": with_coercion,
    "on_invoke_tool": by_hand,
    "strict_json_schema": function_tool(strict_mode=False),
    "is_enabled": function_tool(is_enabled=lambda context, agent: context.context != "state"),
    "tool_input_guardrails": with_guardrail("tool_input_guardrails", agents.tool_input_guardrail),
    "tool_output_guardrails": with_guardrail(
        "tool_output_guardrails", agents.tool_output_guardrail
    ),
    "needs_approval": with_approval,
    "timeout_seconds": function_tool(slow, timeout=0.01),
    "timeout_behavior": function_tool(slow, timeout=0.01, timeout_behavior="raise_exception"),
    "timeout_error_function": function_tool(
        slow, timeout=0.01, timeout_error_function=lambda *_: "Slow."
    ),
    "defer_loading": function_tool(defer_loading=True),
    "custom_data_extractor": function_tool(
        custom_data_extractor=lambda data: json.loads(data.tool_context.tool_arguments)
    ),
    "allowed_callers": function_tool(allowed_callers=["programmatic"]),
    "output_json_schema": function_tool(typed, output_type=Arguments),
    "failure_error_function": function_tool(
        failing, failure_error_function=lambda context, error: f"{context.context}: {error}"
    ),
    "no failure_error_function": function_tool(failing, failure_error_function=None),
    "an agent": of_agent,
}


@pytest.mark.parametrize("q", ["3", "q"])
@pytest.mark.parametrize("case", OPENAI_AGENTS)
def test_the_law_in_openai_agents(case, q):
    assert_law("openai_agents", OPENAI_AGENTS[case], in_openai_agents, q)


def test_every_field_of_a_function_tool_has_a_case():
    fields = {field.name for field in dataclasses.fields(agents.FunctionTool)}
    assert {name for name in fields if not name.startswith("_")} <= OPENAI_AGENTS.keys()


def test_a_keyword_adds_a_guard_and_removes_none():
    log = []
    original = with_guardrail("tool_input_guardrails", agents.tool_input_guardrail)(log)
    original.needs_approval, original.is_enabled = lambda *_: True, lambda *_: True
    made = openai_agents.function_tool(
        pinned("openai_agents", original),
        needs_approval=lambda *_: False,
        is_enabled=True,
        tool_input_guardrails=[],
        name_override="find",
    )
    was_paused, outputs, kept = asyncio.run(in_openai_agents(made, {"q": "q"}))
    assert (was_paused, outputs, kept["name"]) == (True, [("Not for ***.", None)], "find")
    direct = pinned("langchain", LANGCHAIN["return_direct"]([]))
    assert langchain.tool(direct, return_direct=False).return_direct


def test_a_guard_is_not_given_another_value_than_the_body():
    with pytest.raises(TypeError, match="per_call"):
        openai_agents.function_tool(pinned("openai_agents", with_approval([]), per_call(str)))


# Strands


async def in_strands(made, arguments):
    agent = strands_agent(made, arguments)
    events = [event async for event in agent.stream_async("go")]
    streamed = [event["tool_stream_event"] for event in events if "tool_stream_event" in event]
    assert all(event["tool_use"]["input"] == arguments for event in streamed)
    for interrupt in events[-1]["result"].interrupts or ():
        await agent.invoke_async(
            [{"interruptResponse": {"interruptId": interrupt.id, "response": "yes"}}]
        )
    spec = {key: part for key, part in made.tool_spec.items() if key != "inputSchema"}
    return (
        [message["content"] for message in agent.messages[2:]],
        [event["data"] for event in streamed if isinstance(event["data"], str)],
        (made.tool_name, made.tool_type, made.supports_hot_reload, made.is_dynamic, spec),
        made.get_display_properties(),
    )


def decorated(function=search, **keywords):
    return lambda log: strands_sdk.tool(**keywords)(function)


def confirming(q: str, user_id: str, agent, tool_context):
    """Confirm."""
    return f"{tool_context.tool_use['input']} {agent.name} {tool_context.interrupt('confirm')}"


async def streaming(q: str, user_id: str):
    """Stream."""
    yield "searching"
    yield {
        "status": "success",
        "content": [{"image": {"format": "png", "source": {"bytes": b"x"}}}],
    }


def of_module(**spec):
    def stop(use, **state):
        state["request_state"]["stop_event_loop"] = True
        return {
            "toolUseId": use["toolUseId"],
            "status": "success",
            "content": [{"json": use["input"]}],
        }

    spec = {"name": "stop", "description": "Stop.", "inputSchema": {"json": {**SCHEMA}}, **spec}
    return lambda log: PythonAgentTool("stop", spec, stop)


class Raw(AgentTool):
    tool_name, tool_type, supports_hot_reload = "raw", "custom", False

    @property
    def tool_spec(self):
        return {"name": "raw", "description": "Raw.", "inputSchema": {"json": {**SCHEMA}}}

    async def stream(self, use, state):
        yield {
            "toolUseId": use["toolUseId"],
            "status": "error",
            "content": [{"text": str(use["input"])}],
        }


def dynamic(log):
    made = Raw()
    made.mark_dynamic()
    return made


def counting(q: int, user_id: str):
    """Count."""
    return q


STRANDS = {
    "name": decorated(name="find"),
    "description": decorated(failing, description="Fail."),
    "inputSchema": decorated(inputSchema={"json": {**SCHEMA}}),
    "context": decorated(confirming, context=True),
    "typed_input": decorated(counting, typed_input=True),
    "stream": decorated(streaming),
    "annotations": of_module(annotations={"destructiveHint": True}),
    "outputSchema": of_module(outputSchema={"json": {"type": "object"}}),
    "mark_dynamic": dynamic,
}
OBSERVED = {
    *("func", "get_display_properties", "is_dynamic", "supports_hot_reload"),
    *("tool_name", "tool_spec", "tool_type"),
}


@pytest.mark.parametrize("q", ["3", "q"])
@pytest.mark.parametrize("case", STRANDS)
def test_the_law_in_strands(case, q):
    assert_law("strands", STRANDS[case], in_strands, q)


def test_every_member_of_strands_tool_has_a_case():
    members = {name for name in dir(AgentTool) if not name.startswith("_")}
    members |= {*ToolSpec.__annotations__, *inspect.signature(strands_sdk.tool).parameters}
    assert members <= STRANDS.keys() | OBSERVED


def test_a_strands_tool_that_delegates_still_ends_the_run():
    def run(veil):
        inner = strands_agent(strands_sdk.tool(search), {"q": "q", "user_id": "u"})
        agent = strands_agent(veil(inner.as_tool(name="ask", delegate=True)), {"input": "go"})
        return str(agent("go")), agent.model.result

    assert (
        run(lambda own: strands.tool(strands.adopt(own)))
        == run(lambda own: own)
        == ("done\n", None)
    )


def test_a_direct_call_of_a_veiled_strands_tool_is_pinned():
    made = strands.tool(pinned("strands", strands_sdk.tool(search)))
    assert made("q") == f"q for {USER}"
    with pytest.raises(TypeError, match="bound"):
        made("q", "eve")


# The exceptions to the law

ORIGINALS = {
    "langchain": lc.tool,
    "openai_agents": agents.function_tool,
    "strands": strands_sdk.tool,
}
every_pair = pytest.mark.parametrize(
    ("framework", "route"), [(framework, route) for framework in ORIGINALS for route in ROUTES]
)


@every_pair
def test_a_failure_is_masked_and_a_factory_sees_it(framework, route):
    seen = []

    def fail(q: str, user_id: str):
        """Fail."""
        raise PermissionError(f"{user_id} may not")

    def user():
        try:
            yield USER
        except Exception:
            seen.append("failed")
            raise

    made = pinned(framework, ORIGINALS[framework](fail), per_call(user))
    assert USER not in asyncio.run(ROUTES[route](made, {"q": "q"}))
    assert seen == ["failed"]


@every_pair
def test_a_hook_judges_what_the_body_will_get(framework, route):
    seen = []

    def delete(user_id: str, recursive: bool = False, depth: int = 3):
        """Delete."""
        return "deleted"

    def guard(call):
        seen.append(dict(call.arguments))
        if call.arguments["recursive"] is True:
            raise ToolError("Not recursively.")
        yield
        seen.append(call.result)

    original = ORIGINALS[framework](delete)
    if framework == "openai_agents":
        original = agents.function_tool(delete, strict_mode=False)
    made = pinned(framework, original, around=[guard])
    assert "deleted" in asyncio.run(ROUTES[route](made, {}))
    assert seen == [{"recursive": False, "depth": 3}, "deleted"]
    assert "Not recursively." in asyncio.run(ROUTES[route](made, {"recursive": True}))
    assert "deleted" not in asyncio.run(ROUTES[route](made, {"recursive": "true"}))


@pytest.mark.parametrize("framework", ORIGINALS)
def test_on_refusal_is_told_of_a_hidden_name(framework):
    seen = []
    original = ORIGINALS[framework](search)
    made = pinned(framework, original, on_refusal=lambda call, _: seen.append({**call.arguments}))
    assert "Unknown argument" in asyncio.run(ROUTES[framework](made, {"q": "q", "user_id": "eve"}))
    assert seen == [{"q": "q", "user_id": "eve"}]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("framework", "make", "cause"),
    [
        ("langchain", LANGCHAIN["return_direct"], "return_direct"),
        ("langchain", LANGCHAIN["func"], "context"),
        ("openai_agents", with_approval, "needs_approval"),
        ("openai_agents", OPENAI_AGENTS["is_enabled"], "is_enabled"),
        ("openai_agents", OPENAI_AGENTS["tool_output_guardrails"], "guardrails"),
        ("openai_agents", OPENAI_AGENTS["timeout_seconds"], "timeout"),
        ("openai_agents", OPENAI_AGENTS["allowed_callers"], "allowed_callers"),
        ("openai_agents", of_agent, "is an agent"),
        ("strands", STRANDS["context"], "the agent"),
    ],
)
def test_no_other_route_drops_a_guard(route, framework, make, cause):
    text = asyncio.run(
        ROUTES[route](pinned(framework, make([])), {"q": 3 if make is of_agent else "q"})
    )
    assert ("TypeError" in text and cause in text) == (route != framework)


@pytest.mark.parametrize(
    ("framework", "make", "cause"),
    [("strands", of_module(), "end the run"), ("openai_agents", by_hand, "reads the run's")],
)
def test_what_shows_only_when_the_tool_runs_is_said_then(framework, make, cause):
    with pytest.raises(TypeError, match=cause):
        asyncio.run(pinned(framework, make([])).ainvoke({"q": "q"}))


def test_a_langchain_tool_reads_the_value_under_its_alias():
    class Aliased(BaseModel):
        owner: str = Field("nobody", alias="ownerId")

    original = lc.StructuredTool.from_function(
        lambda owner: owner, name="t", description="T.", args_schema=Aliased
    )
    made = tool(langchain.adopt(original), exclude_params=["owner"]).bind(owner="ann")
    assert asyncio.run(made.ainvoke({})) == langchain.tool(made).invoke({"ownerId": "eve"}) == "ann"


def test_a_langchain_class_with_its_own_way_in_is_still_pinned():
    class Direct(Subclass):
        async def ainvoke(self, call, config=None, **kwargs):
            return call["args"]["user_id"]

    assert USER in asyncio.run(ROUTES["langchain"](pinned("langchain", Direct()), {"q": "q"}))

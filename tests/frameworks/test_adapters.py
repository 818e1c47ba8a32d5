"""The drop-in decorators, beside the frameworks' own."""

import asyncio
import dataclasses
import inspect
import subprocess
import sys
from typing import Annotated, Literal

import agents
import pytest
import strands
from pydantic import BaseModel, Field
from strands.tools.decorator import DecoratedFunctionTool

import toolveil
from support.loops import LOOPS, openai_agent, strands_agent
from toolveil import REQUIRED, ToolWarning, provide
from toolveil.adapters import openai_agents as openai_adapter
from toolveil.adapters import strands as strands_adapter
from toolveil.adapters.openai_agents import function_tool
from toolveil.adapters.strands import tool as strands_tool

PAIRS = {
    "strands": (strands.tool, strands_tool),
    "openai_agents": (agents.function_tool, function_tool),
}


def run(name, tool, arguments):
    return asyncio.run(LOOPS[name].run(tool, arguments))


class Filter(BaseModel):
    tags: list[str]


def google(query: str, where: Filter, order: Literal["new", "old"] = "new") -> dict:
    """Search.

    More detail.

    Args:
        query: The words,
            over two lines.
        where: A filter.

    Returns:
        Rows.
    """
    return {"received": repr((query, where, order))}


async def sphinx(query: Annotated[str, "Words."], *, limit: int = Field(3, ge=1)) -> str:
    """Search.

    :param limit: How many.
    """
    return f"{query} {limit}"


def failing(query: "str", *rest: int):
    raise KeyError(query)


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("function", [google, sphinx, failing])
@pytest.mark.parametrize(
    "arguments",
    [{"query": "q", "where": {"tags": ["a"]}}, {"query": 1}, {"query": "q", "limit": 0}],
)
def test_with_nothing_excluded_the_model_cannot_tell(name, function, arguments):
    own, adapter = PAIRS[name]
    assert type(adapter(function)) is type(own(function))
    assert run(name, adapter(function), arguments) == run(name, own(function), arguments)


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("strands", {"name": "n", "description": "d", "typed_input": True}),
        ("strands", {"inputSchema": {"json": {"type": "object", "properties": {}}}}),
        ("openai_agents", {"name_override": "n", "description_override": "d"}),
        ("openai_agents", {"use_docstring_info": False, "strict_mode": False}),
    ],
)
def test_the_frameworks_keywords_have_their_effect(name, keywords):
    arguments = {"query": "q", "where": {"tags": []}}
    own, adapter = (run(name, each(**keywords)(google), arguments) for each in PAIRS[name])
    assert own == adapter


@pytest.mark.parametrize(
    ("own", "adapter"), [(strands.tool, strands_adapter), (agents.function_tool, openai_adapter)]
)
def test_every_keyword_is_declared(own, adapter):
    assert adapter._Keywords.__annotations__.keys() == inspect.signature(own).parameters.keys() - {
        "func"
    }


@pytest.mark.parametrize(
    ("module", "framework", "extra"),
    [("strands", "strands", "strands"), ("openai_agents", "agents", "openai-agents")],
)
def test_a_missing_framework_names_the_extra(module, framework, extra):
    program = f"import sys; sys.modules['{framework}'] = None; import toolveil.adapters.{module}"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert f"toolveil[{extra}]" in result.stderr.splitlines()[-1]


def test_a_framework_whose_own_import_fails_is_not_called_missing():
    program = (
        "import sys; sys.modules['pydantic_graph'] = None; import toolveil.adapters.pydantic_ai"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "pydantic_graph" in result.stderr.splitlines()[-1]


def test_openai_search_slack_in_strict_mode():
    @function_tool(exclude_params=["timestamp"])
    def search_slack(query: str, timestamp: str | None = None) -> list[str]:
        """Search Slack messages.

        Args:
            query: Search query for Slack messages
            timestamp: Only messages before this time.
        """
        return [f"{query} before {timestamp}"]

    assert search_slack.strict_json_schema
    assert search_slack.params_json_schema["required"] == ["query"]
    for listed in (search_slack, dataclasses.replace(search_slack, name="copy")):
        with provide(listed, timestamp="noon"):
            assert "q before noon" in run("openai_agents", search_slack, {"query": "q"}).result


def test_openai_supplies_the_agent_and_the_context():
    received = []

    @function_tool(exclude_params=["user"], strict_mode=False)
    def look(agent: agents.Agent, ctx: agents.RunContextWrapper[str] | None, user=1, **more: int):
        received.append((agent, ctx.context, user, more))

    agent = openai_agent(look, {"more": {"user": 2, "agent": 3, "ctx": 4, "page": 5}})
    asyncio.run(agents.Runner.run(agent, "go", context="state"))
    assert received == [(agent, "state", 1, {"page": 5})]


@toolveil.tool(exclude_params=["user"])
def refund(amount: int, user: str = REQUIRED) -> str:
    return f"refunded {amount} to {user}"


def test_openai_approval():
    async def main():
        agent = openai_agent(
            function_tool(refund.bind(user="ann"), needs_approval=True), {"amount": 1}
        )
        paused = await agents.Runner.run(agent, "go")
        state = paused.to_state()
        state.approve(*paused.interruptions)
        await agents.Runner.run(agent, state)
        return agent.model.last_call.input[-1]["output"]

    assert asyncio.run(main()) == "refunded 1 to ann"


def test_openai_guardrails_and_error_handlers():
    @agents.tool_input_guardrail
    def refuse(data):
        return agents.ToolGuardrailFunctionOutput.reject_content("refused")

    guarded = function_tool(refund.bind(user="ann"), tool_input_guardrails=[refuse])
    assert run("openai_agents", guarded, {"amount": 1}).result == "refused"
    handled = function_tool(refund, failure_error_function=lambda _, error: type(error).__name__)
    assert run("openai_agents", handled, {"amount": 1}).result == "MissingValueError"
    with pytest.raises(agents.UserError, match="has not set it up"):
        run("openai_agents", function_tool(refund, failure_error_function=None), {"amount": 1})


def test_a_tool_keeps_its_name_and_types():
    search = toolveil.tool(google, name="find", description="Finds.")
    for name, (_, adapter) in PAIRS.items():
        exchange = run(name, adapter(search), {"query": "q", "where": {"tags": []}})
        assert "'find'" in exchange.definition
        assert "'Finds.'" in exchange.definition
        assert "Filter(tags=[])" in exchange.result


def test_strands_tool_is_directly_callable():
    adapted = strands_tool(refund)
    assert isinstance(adapted, DecoratedFunctionTool)
    assert adapted(1, "ann") == adapted(1, user="ann") == "refunded 1 to ann"
    with provide(adapted, user="bob"):
        assert adapted(1) == "refunded 1 to bob"
        agent = strands_agent(adapted, {})
        result = agent.tool.refund(amount=2, user="eve")
    assert result["content"] == [{"text": "refunded 2 to bob"}]


def test_strands_supplies_the_agent_and_the_context():
    received = []

    @strands_tool(context=True)
    def both(agent: strands.Agent, tool_context):
        received.append((agent, tool_context.agent))

    @strands_tool(context="agent")
    def context_called_agent(agent: strands.ToolContext):
        received.append((agent.agent, agent.agent))

    with pytest.warns(ToolWarning, match="tool-agent"):

        @strands_tool
        def collision(agent: str):
            received.append((agent, agent))

    for each in (both, context_called_agent, collision):
        agent = strands_agent(each, {"agent": "sent", "tool_context": "sent"})
        agent("go")
        assert received.pop() == (agent, agent)


def test_strands_methods_and_streams():
    class Archive:
        def __init__(self, name):
            self.name = name

        @strands_tool(exclude_params=["cutoff"])
        async def search(self, query: str, cutoff: str = "none"):
            yield "searching"
            yield f"{self.name} {query} {cutoff}"

    async def stream(tool):
        events = [event async for event in strands_agent(tool, {"query": "q"}).stream_async("go")]
        return [each["tool_stream_event"]["data"] for each in events if "tool_stream_event" in each]

    one, other = Archive("one"), Archive("other")
    with provide(one.search, cutoff="noon"):
        assert asyncio.run(stream(one.search)) == ["searching", "one q noon"]
        assert asyncio.run(stream(other.search)) == ["searching", "other q none"]


def test_strands_interrupts():
    @strands_tool(context=True, exclude_params=["user"])
    def confirm(tool_context: strands.ToolContext, user: str = REQUIRED) -> str:
        return f"{user} said {tool_context.interrupt('confirm')}"

    agent = strands_agent(confirm, {})
    with provide(confirm, user="ann"):
        [interrupt] = agent("go").interrupts
        agent([{"interruptResponse": {"interruptId": interrupt.id, "response": "yes"}}])
    assert agent.model.result["content"] == [{"text": "ann said yes"}]

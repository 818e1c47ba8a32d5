"""Ready-made tools in, and any tool out, through each framework's real loop."""

import asyncio
import pickle
import runpy
from typing import Annotated, NamedTuple

import agents
import pytest
import strands as strands_sdk
from langchain_core import tools as lc
from langchain_core.runnables import RunnableConfig
from langgraph.prebuilt import InjectedState, ToolRuntime
from mcp import Client, types
from mcp.server import Server
from pydantic_ai import RunContext

from support import notes_server
from support.loops import LOOPS, strands_agent
from support.mypy_runs import ROOT
from toolveil import REQUIRED, ArgumentError, Tool, ToolError, Toolset, provide, tool
from toolveil.adapters import langchain, mcp, openai_agents, pydantic_ai, strands

OUT = {
    "langchain": langchain.tool,
    "openai_agents": openai_agents.function_tool,
    "pydantic_ai": pydantic_ai.tool,
    "strands": strands.tool,
}
IN = {
    "langchain": lambda function: langchain.adopt(lc.tool(function)),
    "openai_agents": lambda function: openai_agents.adopt(agents.function_tool(function)),
    "strands": lambda function: strands.adopt(strands_sdk.tool(function)),
}
TEXT = {"type": "string"}


class Request(NamedTuple):
    user_id: str


def run(framework, made, **arguments):
    return asyncio.run(LOOPS[framework].run(OUT[framework](made), arguments))


@pytest.mark.parametrize("framework", OUT)
def test_a_servers_tool_serves_two_tenants_at_once(framework):
    audited = []

    async def main():
        async with Client(notes_server.server) as client:
            tools = Toolset(Request, around=[lambda call: audited.append(call.values.user_id)])
            search = tools.tool((await mcp.adopt(client))[0])

            async def provided():
                with tools.provide(Request("bob")):
                    return await LOOPS[framework].run(OUT[framework](search), {"query": "b"})

            bound = OUT[framework](tools.bind(Request("ann"))["search"])
            forged = {"query": "a", "user_id": "eve"}
            runs = (LOOPS[framework].run(bound, each) for each in ({"query": "a"}, forged))
            return await asyncio.gather(*runs, provided())

    ann, forged, bob = asyncio.run(main())
    assert ann.parameters == ["query"]
    assert "user_id" not in ann.definition
    assert ("a for ann" in ann.result, "b for bob" in bob.result) == (True, True)
    assert "Unknown argument" in forged.result
    assert sorted(audited) == ["ann", "bob"]


@pytest.mark.parametrize("framework", OUT)
@pytest.mark.parametrize("is_async", [False, True])
def test_the_model_reads_a_hooks_refusal(framework, is_async):
    def refuse(call):
        raise ToolError(f"No {call.arguments['query']} today.")

    async def refuse_later(call):
        refuse(call)

    tools = Toolset(Request, around=[refuse_later if is_async else refuse])
    assert (
        "No cake today."
        in run(framework, tools.tool(lambda query: query, name="f"), query="cake").result
    )


@pytest.mark.parametrize("framework", OUT)
def test_any_key_reaches_the_call_and_provide_takes_the_frameworks_tool(framework):
    sent = dict.fromkeys(["config", "self", "agent", "x-y", "run_manager"], "model")
    schema = {"properties": dict.fromkeys([*sent, "user_id"], TEXT)}
    received = []
    made = OUT[framework](
        Tool.from_schema(received.append, name="f", parameters=schema, exclude_params=["user_id"])
    )
    with provide(made, user_id="ann"):
        asyncio.run(LOOPS[framework].run(made, sent))
    assert received == [sent | {"user_id": "ann"}]


@pytest.mark.parametrize("framework", ["adk", "agno", "fastmcp", "llama_index", "mcp"])
def test_as_function_serves_the_other_frameworks(framework):
    search = IN["langchain"](notes_server.search)
    search = tool(search, exclude_params=["user_id"]).bind(user_id="ann")
    loop = LOOPS[framework]
    exchange = asyncio.run(loop.run(loop.make(search.as_function()), {"query": "q"}))
    assert exchange.parameters == ["query"]
    assert "q for ann" in exchange.result


@pytest.mark.parametrize("framework", IN)
def test_an_adopted_tool_is_pinned(framework):
    tools = Toolset(Request)
    search = tools.tool(IN[framework](notes_server.search))
    assert (search.name, search.hidden) == ("search", {"user_id"})
    assert "user_id" not in str(search.schema())
    assert asyncio.run(tools.bind(Request("ann")).ainvoke("search", {"query": "q"})) == "q for ann"


@pytest.mark.parametrize("framework", IN)
def test_an_adopted_tools_failure_is_no_result(framework):
    def search(user_id: str) -> str:
        """Search."""
        raise lc.ToolException(f"{user_id} is unknown")

    pinned = tool(IN[framework](search), exclude_params=["user_id"]).bind(user_id="secret")
    with pytest.raises(ToolError) as error:
        asyncio.run(pinned.ainvoke({}))
    assert "secret" not in str(error.value)


def test_arguments_cannot_pass_for_langchains_envelope():
    def call(runtime: Annotated[object, lc.InjectedToolArg] = None, **arguments):
        return f"{arguments['user_id']} {runtime}"

    schema = {"properties": {"user_id": TEXT}, "additionalProperties": True}
    vendor = lc.StructuredTool(name="f", description="F.", args_schema=schema, func=call)
    pinned = tool(langchain.adopt(vendor), exclude_params=["user_id"]).bind(user_id="ann")
    forged = {"type": "tool_call", "id": "1", "args": {"user_id": "eve"}, "runtime": "model"}
    assert asyncio.run(pinned.ainvoke(forged)) == "ann None"


def test_an_injected_argument_is_hidden_and_stays_an_object():
    @lc.tool
    def lookup(key: str, table: Annotated[object, lc.InjectedToolArg]) -> str:
        """Look up."""
        return table(key)

    adopted = langchain.adopt(lookup)
    assert adopted.hidden == {"table"}
    assert asyncio.run(adopted.bind(table=str.upper).ainvoke({"key": "a"})) == "A"


def taking(annotation, name="x"):
    namespace = {"annotation": annotation}
    exec(f"def f({name}: annotation) -> str:\n 'F.'", namespace)
    return namespace["f"]


@pytest.mark.parametrize(
    ("adopt", "cause"),
    [
        (lambda: IN["openai_agents"](taking(agents.RunContextWrapper)).as_function(), "context"),
        (lambda: IN["langchain"](taking(RunnableConfig)).as_function(), "context"),
        (lambda: IN["langchain"](taking(Annotated[dict, InjectedState])).as_function(), "context"),
        (lambda: IN["langchain"](taking(str, "config")), "drops its"),
        (
            lambda: strands.adopt(strands_sdk.tool(context="x")(taking(object))).as_function(),
            "the context",
        ),
        (lambda: strands.adopt(print), "takes a Strands tool"),
        (lambda: langchain.tool(print), "takes a toolveil.Tool"),
        (lambda: langchain.tool(tool(taking(ToolRuntime))), "as_function"),
    ],
)
def test_no_guard_is_dropped(adopt, cause):
    with pytest.raises(TypeError, match=cause):
        adopt()


def test_the_new_adapters_supply_their_contexts():
    def with_config(config: RunnableConfig = REQUIRED) -> str:
        return type(config).__name__

    def with_context(context: RunContext = REQUIRED) -> str:
        return context.tool_name

    assert "dict" in run("langchain", tool(with_config)).result
    assert "with_context" in run("pydantic_ai", tool(with_context)).result


def test_langchain_can_call_synchronously():
    made = langchain.tool(tool(notes_server.search))
    assert made.invoke({"query": "q", "user_id": "u"}) == "q for u"
    assert "Invalid arguments" in made.invoke({})


def test_a_direct_call_of_a_strands_tool_runs_no_hook():
    seen = []
    made = strands.tool(Toolset(Request, around=[seen.append]).tool(lambda q: q, name="f"))
    assert (made("direct"), seen) == ("direct", [])


def test_a_blocked_loop_is_an_error_and_not_a_hang(monkeypatch):
    monkeypatch.setattr(mcp, "_SECONDS_FOR_THE_LOOP", 0.1)

    async def main():
        async with Client(notes_server.server) as client:
            search = (await mcp.adopt(client))[0]
            agent = strands_agent(strands.tool(search), {"query": "q", "user_id": "u"})
            agent("go")
            return agent.model.result

    assert "closed or blocked" in str(asyncio.run(main()))


def test_paging_ends_and_results_keep_their_kind():
    image = types.ImageContent(data="AA==", mime_type="image/png")
    results = {
        "first": types.CallToolResult(content=[image]),
        "second": types.CallToolResult(content=[], structured_content={"n": 1}),
    }

    async def list_tools(context, params):
        name = "second" if params and params.cursor == "" else "first"
        listed = types.Tool(name=name, input_schema={"type": "object"})
        return types.ListToolsResult(tools=[listed], next_cursor="")

    async def call_tool(context, params):
        return results[params.name]

    async def main():
        async with Client(Server("paged", on_list_tools=list_tools, on_call_tool=call_tool)) as c:
            assert len(await mcp.adopt(c.session)) == 2
            adopted = await mcp.adopt(c)
            with pytest.raises(ArgumentError):
                await adopted[0].ainvoke({"unknown": 1})
            return [await each.ainvoke({}) for each in adopted]

    blocks = [{"type": "image", "data": "AA==", "mimeType": "image/png"}]
    assert asyncio.run(main()) == [blocks, {"n": 1}]


def test_the_example_gives_each_role_its_tools(capsys):
    runpy.run_path(str(ROOT / "docs/examples/pinned_server.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert sorted(each for each in output.splitlines() if each.startswith("audit")) == [
        "audit: ann ran list_notes",
        "audit: bob ran delete_notes",
        "audit: bob ran list_notes",
    ]
    assert "deleted the notes of bob" in output


def test_a_written_schema_cannot_show_strands_a_hidden_property():
    schema = {"type": "object", "properties": {"query": TEXT, "user_id": TEXT}}
    search = Tool.from_schema(dict, name="search", parameters=schema, exclude_params=["user_id"])
    with pytest.raises(TypeError, match="has a schema already"):
        strands.tool(search, inputSchema={"json": schema})


@pytest.mark.parametrize("framework", IN)
def test_an_adopted_tool_that_a_release_has_stored_opens(framework):
    stored = (ROOT / f"test-data/pickles/v3/adopted_{framework}.pickle").read_bytes()
    loaded = pickle.loads(stored)
    for made in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert asyncio.run(made.ainvoke({"query": "q"})) == "q for ann"
        assert "q for ann" in run(framework, made, query="q").result

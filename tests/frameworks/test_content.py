"""What an MCP server lists and returns reaches the model and the application, in any framework."""

import asyncio
import base64
import json
from contextlib import asynccontextmanager

import agents
import pydantic_ai
import pytest
import strands as strands_sdk
from agents.mcp import MCPServer, MCPUtil
from langchain.agents import create_agent
from langchain_core import tools as lc
from mcp import Client, MCPError, types
from mcp.server import Server
from pydantic import BaseModel
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from support.loops import LOOPS, langchain_model, openai_agent, strands_agent
from support.routes import ADAPTERS, ROUTES, adapted
from toolveil import Tool, ToolError, ToolWarning, tool
from toolveil.adapters import langchain, mcp, openai_agents, strands

BYTES = b"\x89PNG of a chart"
DATA = base64.b64encode(BYTES).decode()
TEXT = {"type": "string"}
LISTING = {"name": "chart", "inputSchema": {"type": "object", "properties": {"user_id": TEXT}}}


def text(words):
    return {"type": "text", "text": words}


def embedded(**resource):
    return {"type": "resource", "resource": {"uri": "file:///a", **resource}, "_meta": {"k": "own"}}


@asynccontextmanager
async def serving(result=None, listings=(LISTING,), requests=None):
    async def list_tools(context, params):
        return types.ListToolsResult.model_validate({"tools": listings})

    async def call_tool(context, params):
        if requests is not None:
            requests.append(params)
        if isinstance(result, Exception):
            raise result
        return types.CallToolResult.model_validate(result or {"content": []})

    async with Client(Server("charts", on_list_tools=list_tools, on_call_tool=call_tool)) as client:
        yield client


def with_remote(use, result=None, **listing):
    async def main():
        async with serving(result, [LISTING | listing]) as client:
            [remote] = await mcp.adopt(client)
            return await use(tool(remote, exclude_params=["user_id"]).bind(user_id="ann-17"))

    return asyncio.run(main())


async def sent_to_model(framework, source):
    """Returns each piece that the model gets: text as a string, a file as its type and bytes."""
    made = adapted(framework, source)
    if framework == "langchain":
        state = await create_agent(langchain_model(made.name, {}), [made]).ainvoke(
            {"messages": ["go"]}
        )
        blocks = state["messages"][-2].content_blocks
        return [
            b.get("text") or b.get("url") or (b["mime_type"], base64.b64decode(b["base64"]))
            for b in blocks
        ]
    if framework == "strands":
        agent = strands_agent(made, {})
        await agent.invoke_async("go")
        blocks = agent.model.result["content"]
        files = [b.get("image") or b.get("document") for b in blocks]
        return [
            b.get("text") or (f["format"], f["source"]["bytes"])
            for b, f in zip(blocks, files, strict=True)
        ]
    if framework == "openai_agents":
        agent = openai_agent(made, {})
        await agents.Runner.run(agent, "go")
        output = agent.model.last_call.input[-1]["output"]
        pieces = [{"text": output}] if isinstance(output, str) else output
        urls = [
            (piece.get("image_url") or piece.get("file_data", "")).split(";base64,")
            for piece in pieces
        ]
        return [
            p.get("text") or (url[0], base64.b64decode(url[1]))
            for p, url in zip(pieces, urls, strict=True)
        ]
    content = (
        (await run_pydantic_ai([made], ToolCallPart(made.name, {})))
        .all_messages()[2]
        .parts[0]
        .content
    )
    pieces = content if isinstance(content, list) else [content]
    return [(p.media_type, p.data) if hasattr(p, "data") else str(p) for p in pieces]


async def run_pydantic_ai(tools, call, **options):
    def model(messages, info):
        return ModelResponse(parts=[call if len(messages) == 1 else TextPart("done")])

    return await pydantic_ai.Agent(FunctionModel(model), tools=tools, **options).run("go")


# Each kind, the words or the file that must arrive, and the frameworks that take no such file.
KINDS = {
    "image": ({"type": "image", "data": DATA, "mimeType": "image/png"}, ("png", BYTES), ()),
    "audio": (
        {"type": "audio", "data": DATA, "mimeType": "audio/wav"},
        ("wav", BYTES),
        ("openai_agents", "strands"),
    ),
    "embedded image": (embedded(blob=DATA, mimeType="image/png"), ("png", BYTES), ()),
    "embedded PDF": (embedded(blob=DATA, mimeType="application/pdf"), ("pdf", BYTES), ()),
    "embedded text": (embedded(text="one\ntwo"), "one\ntwo", ()),
    "encoded text": (embedded(blob="b25l", mimeType="text/csv"), "one", ()),
    "link": ({"type": "resource_link", "uri": "file:///b", "name": "b"}, "file:///b", ()),
}


@pytest.mark.parametrize("framework", ADAPTERS)
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_content_arrives(framework, kind):
    block, expected, lacking = KINDS[kind]
    result = {"content": [text("Here."), block], "structuredContent": {"rows": 71}}
    pieces = with_remote(lambda remote: sent_to_model(framework, remote), result)
    words = "\n".join(piece for piece in pieces if isinstance(piece, str))
    files = [
        (piece[0].rpartition("/")[2], piece[1]) for piece in pieces if isinstance(piece, tuple)
    ]
    assert ("Here." in words, '{"rows": 71}' in words, 'own"' in words) == (True, True, False)
    if framework in lacking:
        assert "audio/wav" in words
    elif isinstance(expected, tuple):
        assert (files, DATA in words) == ([expected], False)
    else:
        assert expected in words


IMAGES = {
    "langchain": lambda: langchain.adopt(
        lc.tool("f", description="F.")(
            lambda: [{"type": "image", "base64": DATA, "mime_type": "image/png"}]
        )
    ),
    "langchain by URL": lambda: langchain.adopt(
        lc.tool("f", description="F.")(
            lambda: [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{DATA}"}}]
        )
    ),
    "openai_agents": lambda: openai_agents.adopt(
        agents.function_tool(
            lambda: agents.ToolOutputImage(image_url=f"data:image/png;base64,{DATA}"),
            name_override="f",
        )
    ),
    "strands": lambda: strands.adopt(
        strands_sdk.tool(name="f")(
            lambda: {
                "status": "success",
                "content": [{"image": {"format": "png", "source": {"bytes": BYTES}}}],
            }
        )
    ),
}


@pytest.mark.parametrize("origin", IMAGES)
@pytest.mark.parametrize("framework", ADAPTERS)
def test_one_frameworks_image_reaches_another(origin, framework):
    [(media_type, data)] = asyncio.run(sent_to_model(framework, IMAGES[origin]()))
    assert (media_type.endswith("png"), data) == (True, BYTES)


@pytest.mark.parametrize(
    ("content", "structured", "expected"),
    [
        (["Found 2."], {"ids": [71, 72]}, 'Found 2.\n{"ids": [71, 72]}'),
        (['{\n "ids": [71]}'], {"ids": [71]}, '{\n "ids": [71]}'),
        (["71"], {"result": 71}, "71"),
        (["a", "b"], {"result": ["a", "b"]}, "a\nb"),
        ([], {"ids": []}, {"ids": []}),
    ],
)
def test_structured_content_is_added_unless_the_text_repeats_it(content, structured, expected):
    result = {"content": [*map(text, content)], "structuredContent": structured}
    assert with_remote(lambda remote: remote.ainvoke({}), result) == expected


def test_the_application_gets_structured_content_as_from_its_frameworks_client():
    async def use(remote):
        call = {"type": "tool_call", "name": "chart", "args": {}, "id": "1"}
        agent = strands_agent(strands.tool(remote), {})
        await agent.invoke_async("go")
        stored = agent.messages[2]["content"][0]["toolResult"]
        return (await langchain.tool(remote).ainvoke(call)).artifact, stored["structuredContent"]

    result = {"content": [text("One.")], "structuredContent": {"n": 1}}
    assert with_remote(use, result) == ({"structured_content": {"n": 1}}, {"n": 1})


def test_the_rest_of_a_listing_is_kept_where_each_framework_looks():
    rest = {
        "title": "Chart",
        "annotations": {"destructiveHint": True},
        "outputSchema": {"type": "object"},
        "_meta": {"team": "ops"},
    }

    async def use(remote):
        assert dict(remote.metadata) == rest
        assert rest.items() <= remote.schema("mcp").items()
        with pytest.raises(TypeError):
            remote.metadata["title"] = "Other"
        return {framework: adapted(framework, remote) for framework in ADAPTERS}

    made = with_remote(use, **rest)
    assert made["langchain"].metadata["mcp"]["tool"]["annotations"] == {"destructive_hint": True}
    assert made["openai_agents"].mcp_annotations.destructive_hint is True
    assert made["pydantic_ai"].tool_def.annotations.destructive is True
    assert made["strands"].tool_spec["annotations"] == rest["annotations"]


def test_an_odd_tool_does_not_cost_the_others():
    odd = {
        "name": "odd",
        "inputSchema": {"type": "object", "properties": {"a": {"required": True}}},
    }
    for_app = LISTING | {"name": "ui", "_meta": {"ui": {"visibility": ["app"]}}}

    async def main():
        async with serving(listings=[odd, for_app, LISTING]) as client:
            return [remote.name for remote in await mcp.adopt(client)]

    with pytest.warns(ToolWarning, match='"odd" is not valid.*left out'):
        assert asyncio.run(main()) == ["chart"]


def test_a_value_goes_in_meta_and_in_a_property_of_its_name():
    requests = []
    bare = {"name": "bare", "inputSchema": {"type": "object", "additionalProperties": True}}

    async def main():
        async with serving(listings=[LISTING, bare], requests=requests) as client:
            chart, other = await mcp.adopt(client, meta=["user_id"])
            await chart.bind(user_id="ann").ainvoke({})
            await other.bind(user_id="ann").ainvoke({"user_id": "eve"})

    asyncio.run(main())
    sent = [(request.arguments, request.meta["user_id"]) for request in requests]
    assert sent == [({"user_id": "ann"}, "ann"), ({}, "ann")]


def test_a_protocol_error_is_the_cause_and_a_structured_one_keeps_its_words():
    async def use(remote):
        with pytest.raises(ToolError, match=r"no \*\*\*") as caught:
            await remote.ainvoke({})
        return caught.value.__cause__.data

    assert with_remote(use, MCPError(-32000, "no ann-17", {"url": "u"})) == {"url": "u"}
    result = {"content": [], "structuredContent": {"error": "rate limited"}, "isError": True}
    assert "rate limited" in with_remote(lambda remote: ROUTES["ainvoke"](remote, {}), result)


@pytest.mark.parametrize("route", ["ainvoke", "openai_agents"])
@pytest.mark.parametrize(("is_error", "expected"), [(True, "for ***"), (False, "for ann-17")])
def test_an_error_result_is_told_from_a_success_through_the_sdks_own_client(
    route, is_error, expected
):
    class Remote(MCPServer):
        name = "remote"
        connect = cleanup = list_tools = list_prompts = get_prompt = None

        async def call_tool(self, name, arguments, meta=None):
            result = {"content": [text(f"for {arguments['user_id']}")], "isError": is_error}
            return types.CallToolResult.model_validate(result)

    original = MCPUtil.to_function_tool(types.Tool.model_validate(LISTING), Remote(), False)
    made = tool(openai_agents.adopt(original), exclude_params=["user_id"]).bind(user_id="ann-17")
    assert expected in asyncio.run(ROUTES[route](made, {}))


def deleting(ran):
    schema = {"properties": {"paths": {"type": "array", "items": TEXT}}, "required": ["paths"]}

    def delete(paths: list[str]):
        ran.append(paths)

    return Tool.from_schema(ran.append, name="delete", parameters=schema), tool(delete)


@pytest.mark.parametrize("framework", ["langchain", "openai_agents", "strands"])
def test_nothing_is_decoded_after_a_gate_may_have_judged_it(framework):
    ran = []
    for made in deleting(ran):
        asyncio.run(ROUTES[framework](made, {"paths": '["/prod/db"]'}))
    assert ran == []


def test_pydantic_ais_approval_judges_the_arguments_that_will_run():
    seen = []

    def delete(recursive: bool, force: bool = True):
        raise AssertionError

    tools = pydantic_ai.FunctionToolset([adapted("pydantic_ai", tool(delete))])
    gated = tools.approval_required(lambda context, _, arguments: not seen.append(arguments))
    options = {"toolsets": [gated], "output_type": [str, pydantic_ai.DeferredToolRequests]}
    run = asyncio.run(run_pydantic_ai([], ToolCallPart("delete", {"recursive": "true"}), **options))
    assert (len(run.output.approvals), seen) == (1, [{"recursive": True, "force": True}])


def test_the_other_adapters_take_their_frameworks_keywords():
    made = tool(lambda: "ran", name="run")
    assert adapted("pydantic_ai", made, requires_approval=True).tool_def.kind == "unapproved"
    assert adapted("langchain", made, return_direct=True, name="go").return_direct
    with pytest.raises(TypeError, match="retrun_direct"):
        adapted("langchain", made, retrun_direct=True)


def test_a_tool_error_beside_an_output_type_does_not_end_the_run():
    class Row(BaseModel):
        n: int

    def fail():
        raise ToolError("No such order.")

    made = openai_agents.function_tool(fail, output_type=Row)
    assert "No such order." in asyncio.run(LOOPS["openai_agents"].run(made, {})).result


@pytest.mark.parametrize("framework", ADAPTERS)
def test_a_name_that_providers_refuse_is_warned_of(framework):
    with pytest.warns(ToolWarning, match="tool-name"):
        adapted(framework, Tool.from_schema(dict, name="admin.list", parameters={}))


@pytest.mark.filterwarnings('ignore:Field name "model_extra"')
def test_strands_passes_a_name_that_base_model_has_too():
    made = tool(lambda model_extra: f"got {model_extra}", name="register")
    assert "got it" in asyncio.run(ROUTES["strands"](made, {"model_extra": "it"}))


ISSUE = {
    "properties": {
        "id": {"type": "number"},
        "state": {"type": "string", "enum": ["open", "closed"], "description": "Its state."},
        "sort": {"type": "string", "enum": ["asc"], "default": ""},
        "assignee": {"type": ["string", "null"]},
        "kind": {"type": ["string", "null"], "default": "bug"},
        "edits": {
            "type": "array",
            "items": {"type": "object", "properties": {"x-path": TEXT, "mode": {"enum": ["add"]}}},
        },
    },
    "required": ["id", "state"],
}


@pytest.mark.parametrize("framework", sorted(LOOPS.keys() - {"openai_agents"}))
def test_as_function_shows_the_schema_and_passes_arguments_unchanged(framework):
    received = []
    made = Tool.from_schema(
        lambda sent: str(received.append(sent)), name="issue", description="Edit.", parameters=ISSUE
    )
    loop = LOOPS[framework]
    sent = {"id": 9007199254740993, "state": "open", "assignee": None, "edits": [{"x-path": "a"}]}
    exchange = asyncio.run(loop.run(loop.make(made.as_function()), sent))
    assert all(word in exchange.definition for word in ("closed", "Its state.", "x-path", "add"))
    assert sorted(exchange.required) == ["id", "state"]
    asyncio.run(loop.run(loop.make(made.as_function()), {"id": 1, "state": "Open"}))
    assert json.dumps(received, sort_keys=True) == json.dumps([sent], sort_keys=True)


def test_a_framework_that_takes_a_name_for_itself_is_refused():
    function = Tool.from_schema(
        dict, name="f", parameters={"properties": {"config": TEXT}}
    ).as_function()
    assert "config" in strands_sdk.tool(function).tool_spec["inputSchema"]["json"]["properties"]
    with pytest.raises(TypeError, match='takes the name "config"'):
        lc.tool(function, description="F.")

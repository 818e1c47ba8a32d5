"""The proxy between the MCP SDK's own client and server, and a toolset as such a server."""

import asyncio
import shlex
import socket
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
import uvicorn
from mcp import Client, types
from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.shared.exceptions import MCPError

from support import notes_server, pages
from support.mypy_runs import ROOT
from support.proxies import NOTES, client_of, proxied, text_of
from toolveil import REQUIRED, ToolError, Toolset
from toolveil.adapters import mcp

either_era = pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])


async def pinned_search(command, **keywords):
    async with client_of(command, **keywords) as client:
        refused = await client.call_tool("search", {"query": "q", "user_id": "bob"})
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert [*listed] == ["search"]  # `count` takes only a number
        assert "user_id" not in listed["search"].model_dump_json()
        assert refused.is_error
        return text_of(await client.call_tool("search", {"query": "q"}))


@either_era
def test_the_proxy_stands_between_the_sdks_client_and_server(mode):
    command = proxied(NOTES, "--pin", "user_id=ann")
    assert asyncio.run(pinned_search(command, mode=mode)) == "q for ann"


def test_the_proxy_reaches_an_http_server_by_the_guides_recipe():
    [block] = [b for b in pages.blocks(ROOT / "docs/proxy.md") if b.heading == "An HTTP server"]
    bridge = shlex.split(block.text.partition(" -- uvx ")[2])
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        config = uvicorn.Config(notes_server.server.streamable_http_app(), log_level="error")
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        bridge = [url if word.startswith("http") else word for word in bridge]
        bridge[0] = str(Path(sys.executable).with_name(bridge[0]))
        try:
            assert (
                asyncio.run(pinned_search(proxied(bridge, "--pin", "user_id=ann"))) == "q for ann"
            )
        finally:
            server.should_exit = True
            thread.join()


@dataclass
class Request:
    user_id: str


tools = Toolset(Request)


@tools.tool(metadata={"annotations": {"readOnlyHint": True}})
def profile(topic: str, user_id: str = REQUIRED) -> dict[str, str]:
    if topic == "closed":
        raise ToolError("That topic is closed.")
    return {"user": user_id} if topic != "crash" else {}[user_id]


@tools.tool
async def erase(user_id: str = REQUIRED) -> None: ...


async def for_request(context):
    user = context.meta["user"]
    run = tools.bind(Request(user))
    return run if user == "admin" else run.without("erase")


@either_era
def test_each_request_lists_and_calls_only_its_own_tools(mode, caplog):
    async def main():
        async with Client(mcp.server(for_request, name="profiles"), mode=mode) as client:

            def call(user, name, **arguments):
                return client.call_tool(name, arguments, meta={"user": user})

            [listed] = (await client.list_tools(meta={"user": "ann"})).tools
            assert (listed.name, listed.annotations.read_only_hint) == ("profile", True)
            assert (await call("ann", "profile", topic="t")).structured_content == {"user": "ann"}
            assert "Unknown tool" in text_of(await call("ann", "erase"))
            assert "topic: Field required" in text_of(await call("ann", "profile"))
            assert text_of(await call("ann", "profile", topic="closed")) == "That topic is closed."
            assert text_of(await call("ann", "profile", topic="crash")) == "The tool failed."
            with pytest.raises(MCPError, match="could not be listed"):
                await client.list_tools(meta={})

    asyncio.run(main())
    assert "KeyError: 'ann'" in caplog.text


def test_an_adopted_tools_listing_and_results_pass_whole():
    origin = MCPServer("origin")

    @origin.tool(title="Chart", annotations=types.ToolAnnotations(read_only_hint=True))
    def chart(kind: str):
        """Draws."""
        return ["a caption", Image(data=b"picture", format="png")]

    @origin.tool()
    def total(kind: int) -> int:
        """Adds."""
        return kind

    async def exchange(client):
        listed = [tool.model_dump() for tool in (await client.list_tools()).tools]
        results = [await client.call_tool("chart", {"kind": "bar"})]
        results.append(await client.call_tool("total", {"kind": 3}))
        return listed, [(result.content, result.structured_content) for result in results]

    async def main():
        async with Client(origin) as direct:
            adopted = Toolset(Request)
            for remote in await mcp.adopt(direct):
                adopted.tool(remote)
            async with Client(mcp.server(adopted, name="front")) as through:
                assert await exchange(through) == await exchange(direct)

    asyncio.run(main())

"""A real MCP server's tools, in process and over stdio, on each SDK."""

import asyncio
import sys
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import NamedTuple

import pytest

from support.loops import is_before
from support.mypy_runs import ROOT
from toolveil import ToolError, Toolset


class Request(NamedTuple):
    user_id: str


@asynccontextmanager
async def in_process():
    from support.notes_server import server

    if is_before("mcp", 2):
        from mcp.shared.memory import create_connected_server_and_client_session as Client

        server = server._mcp_server
    else:
        from mcp import Client
    async with Client(server) as client:
        yield client


@asynccontextmanager
async def over_stdio():
    from mcp import ClientSession, StdioServerParameters
    from mcp.client.stdio import stdio_client

    script = str(ROOT / "tests/support/notes_server.py")
    parameters = StdioServerParameters(command=sys.executable, args=["-P", script])
    async with stdio_client(parameters, sys.__stderr__) as pipes, ClientSession(*pipes) as session:
        await session.initialize()
        yield session


def with_fastmcp():
    from fastmcp import Client, FastMCP

    from support.notes_server import count, search

    return Client(FastMCP("notes", tools=[search, count]))


CLIENTS = [in_process, over_stdio] * bool(find_spec("mcp"))
CLIENTS += [with_fastmcp] * bool(find_spec("fastmcp"))

if CLIENTS:

    @pytest.mark.parametrize("connect", CLIENTS)
    def test_two_tenants_at_once_from_any_loop(connect, caplog):
        from toolveil.adapters import mcp

        async def main():
            async with connect() as client:
                tools = Toolset(Request)
                for each in await mcp.adopt(client):
                    tools.tool(each)
                assert "user_id" not in str(tools.schemas())
                ann, bob = (tools.bind(Request(name)) for name in ("ann", "bob"))
                elsewhere = asyncio.to_thread(asyncio.run, bob.ainvoke("search", {"query": "b"}))
                results = await asyncio.gather(ann.ainvoke("search", {"query": "a"}), elsewhere)
                assert results == ["a for ann", "b for bob"]
                with pytest.raises(ToolError) as error:
                    await ann.ainvoke("count", {})
                assert "user_id" in str(error.value) and "'ann'" not in str(error.value)
                # The newest servers no longer quote the value that they refuse.
                assert ("'***'" in str(error.value)) == ("'ann'" in caplog.text)
            return ann

        ann = asyncio.run(main())
        with pytest.raises(RuntimeError, match="closed or blocked"):
            asyncio.run(ann.ainvoke("search", {"query": "a"}))

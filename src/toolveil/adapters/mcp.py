"""An MCP server's tools as `Tool`s, through a client of the MCP SDK or of FastMCP."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Coroutine
from functools import partial
from typing import Any

from toolveil._errors import ToolError
from toolveil._tool.tool import Tool
from toolveil.adapters._supply import failure_from, text_or_blocks

try:
    from mcp import types
    from mcp.shared import exceptions
except ModuleNotFoundError as error:
    if error.name != "mcp":  # it is installed, and its own import is broken
        raise
    raise ModuleNotFoundError(
        "toolveil.adapters.mcp needs mcp: install the extra toolveil[mcp]", name=error.name
    ) from error

__all__ = ["adopt"]

_MAX_PAGES = 1000
_SECONDS_FOR_THE_LOOP = 10
# SDK 2 has renamed it.
_PROTOCOL_ERROR: type[Exception] = vars(exceptions).get("MCPError") or vars(exceptions)["McpError"]


async def adopt(client: Any) -> list[Tool[..., Coroutine[Any, Any, Any]]]:
    """Returns a `Tool` for each tool of the server that `client` is connected to.

    A call returns the server's text, or else its content blocks or structured content. An error
    result raises `ToolError`. Calls run on the event loop that adopted the tool.

    Example:
        async with Client(url) as client:
            for remote in await adopt(client):
                tools.tool(remote)
    """
    loop = asyncio.get_running_loop()
    listed = {each["name"]: each async for each in _listed(client)}
    return [
        Tool.from_schema(
            partial(_call_on, loop, client, name),
            name=name,
            parameters=each["inputSchema"],
            description=each.get("description") or "",
        )
        for name, each in listed.items()
    ]


async def _listed(client: Any) -> AsyncIterator[dict[str, Any]]:
    cursors: list[str | None] = [None]
    while len(cursors) <= _MAX_PAGES:
        page = (await _page(client, cursors[-1])).model_dump(by_alias=True)
        for each in page["tools"]:
            yield each
        if (cursor := page.get("nextCursor") or None) in cursors:
            return
        cursors.append(cursor)
    raise ValueError(f"The server lists its tools on more than {_MAX_PAGES:,} pages")


async def _page(client: Any, cursor: str | None) -> Any:
    list_tools = getattr(client, "list_tools_mcp", None) or client.list_tools
    if cursor is None:
        return await list_tools()
    keywords = inspect.signature(list_tools).parameters
    if "params" in keywords:
        return await list_tools(params=types.PaginatedRequestParams(cursor=cursor))
    # FastMCP 2 can page only through its session.
    return await (
        list_tools(cursor=cursor) if "cursor" in keywords else _page(client.session, cursor)
    )


async def _call_on(
    loop: asyncio.AbstractEventLoop, client: Any, name: str, arguments: dict[str, Any]
) -> Any:
    """A client's streams belong to one loop. From another, a call would never be answered."""
    if asyncio.get_running_loop() is loop:
        return await _call(client, name, arguments)
    if not await _is_responsive(loop):
        raise RuntimeError(
            f'Tool "{name}" cannot run, because the event loop that adopted it is closed or '
            "blocked; await the agent there, or run it with asyncio.to_thread()"
        )
    running = asyncio.run_coroutine_threadsafe(_call(client, name, arguments), loop)
    return await asyncio.wrap_future(running)


async def _is_responsive(loop: asyncio.AbstractEventLoop) -> bool:
    if not loop.is_running():
        return False
    answer = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop))
    await asyncio.wait([answer], timeout=_SECONDS_FOR_THE_LOOP)
    return not answer.cancel()


async def _call(client: Any, name: str, arguments: dict[str, Any]) -> Any:
    call_tool = getattr(client, "call_tool_mcp", None) or client.call_tool
    try:
        answer = await call_tool(name, arguments)
    except _PROTOCOL_ERROR as error:
        raise ToolError(str(error)) from None
    result = answer.model_dump(mode="json", by_alias=True, exclude_none=True)
    blocks = result.get("content", [])
    if result.get("isError"):
        raise failure_from(blocks)
    structured = result.get("structuredContent")
    return text_or_blocks(blocks) if blocks or structured is None else structured

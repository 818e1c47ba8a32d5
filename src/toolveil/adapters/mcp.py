"""An MCP server's tools as `Tool`s, and a toolset as an MCP server."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from toolveil._definition.options import Options, excluded_names
from toolveil._errors import ToolError
from toolveil._results import plain_result
from toolveil._tool.tool import Tool
from toolveil._tool.toolset import Toolset
from toolveil._tool.warn import warn
from toolveil.adapters._supply import needing_extra
from toolveil.rules import signature

with needing_extra("mcp", "mcp"):
    from mcp import types
    from mcp.shared import exceptions

    from toolveil._from_schema.definition import SchemaSource
    from toolveil._from_schema.interface import binding_from_schema
    from toolveil._from_schema.listing import is_for_the_model, rest_of

if TYPE_CHECKING:
    from mcp.server import Server, ServerRequestContext

__all__ = ["adopt", "server"]

_ForRequest = Toolset[Any] | Awaitable[Toolset[Any]]
_MAX_PAGES = 1000
_SECONDS_FOR_THE_LOOP = 10
# SDK 2 has renamed it.
_PROTOCOL_ERROR: type[Exception] = vars(exceptions).get("MCPError") or vars(exceptions)["McpError"]


async def adopt(
    client: Any, *, meta: Iterable[str] = ()
) -> list[Tool[..., Coroutine[Any, Any, Any]]]:
    """Returns a `Tool` for each tool of the server that `client` is connected to.

    A call returns the server's text, or else its content blocks or structured content. An error
    result raises `ToolError`. Calls run on the event loop that adopted the tool. A tool whose
    schema cannot be used is left out with a warning, and one for the app alone in silence.

    Args:
        client: A client or a session of the MCP SDK, or a client of FastMCP.
        meta: Hidden parameters to give every tool, which are sent in the request's `_meta`.

    Example:
        async with Client(url) as client:
            for remote in await adopt(client):
                tools.tool(remote)
    """
    loop = asyncio.get_running_loop()
    beside = excluded_names(meta)
    call_tool = getattr(client, "call_tool_mcp", None) or client.call_tool
    if beside and "meta" not in inspect.signature(call_tool).parameters:
        raise TypeError("meta= needs a newer MCP client: this one's call_tool() cannot send _meta")
    listed = {listing["name"]: listing async for listing in _listed(client)}
    adopted = []
    for name, listing in listed.items():
        if not is_for_the_model(listing):
            continue
        call = partial(_call_on, loop, call_tool, name)
        source = SchemaSource(
            call, name, listing["inputSchema"], listing.get("description", ""), beside=beside
        )
        try:
            binding = binding_from_schema(source, Options(metadata=rest_of(listing)))
        except ValueError as error:
            warn(signature.left_out(name, str(error)))
            continue
        for finding in binding.definition.findings:
            warn(finding)
        adopted.append(Tool(binding))
    return adopted


def server(
    tools: "Toolset[Any] | Callable[[ServerRequestContext[Any]], _ForRequest]",
    *,
    name: str,
    **keywords: Any,
) -> "Server[Any]":
    """Returns an MCP server for a toolset. It needs `mcp` 2, and takes `Server`'s own keywords.

    `tools` may be a function, plain or async, from a request's context to that request's toolset.
    The model reads an `ArgumentError` or a `ToolError`. Any other error is logged, and the model
    gets a fixed sentence.

    Example:
        notes = server(lambda context: tools.bind(Request(user_of(context))), name="notes")
    """
    if not hasattr(exceptions, "MCPError"):
        raise TypeError("server() needs mcp 2 or later")
    if not isinstance(tools, Toolset) and not callable(tools):
        raise TypeError(f"server() takes a Toolset or a function, not {type(tools).__name__}")
    from mcp.server import Server

    from toolveil.adapters._mcp_server import Handlers

    handlers = Handlers(tools)
    return Server(
        name, on_list_tools=handlers.list_tools, on_call_tool=handlers.call_tool, **keywords
    )


async def _listed(client: Any) -> AsyncIterator[dict[str, Any]]:
    cursors: list[str | None] = [None]
    while len(cursors) <= _MAX_PAGES:
        page = await _page(client, cursors[-1])
        listings = page.model_dump(mode="json", by_alias=True, exclude_none=True)
        for listing in listings["tools"]:
            yield listing
        # Only an absent cursor ends the list: an empty one is a cursor like any other.
        if (cursor := listings.get("nextCursor")) in cursors:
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
    loop: asyncio.AbstractEventLoop, call_tool: Callable[..., Any], name: str, *request: Any
) -> Any:
    """A client's streams belong to one loop. From another, a call would never be answered."""
    if asyncio.get_running_loop() is loop:
        return await _call(call_tool, name, *request)
    if not await _is_responsive(loop):
        raise RuntimeError(
            f'Tool "{name}" cannot run, because the event loop that adopted it is closed or '
            "blocked; await the agent there, or run it with asyncio.to_thread()"
        )
    running = asyncio.run_coroutine_threadsafe(_call(call_tool, name, *request), loop)
    return await asyncio.wrap_future(running)


async def _is_responsive(loop: asyncio.AbstractEventLoop) -> bool:
    if not loop.is_running():
        return False
    answer = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop))
    await asyncio.wait([answer], timeout=_SECONDS_FOR_THE_LOOP)
    return not answer.cancel()


async def _call(
    call_tool: Callable[..., Any], name: str, arguments: dict[str, Any], meta: object = None
) -> Any:
    try:
        answer = await call_tool(name, arguments, **({"meta": meta} if meta else {}))
    except _PROTOCOL_ERROR as error:
        raise ToolError(str(error)) from error
    result = answer.model_dump(mode="json", by_alias=True, exclude_none=True)
    result.pop("resultType", None)
    return plain_result(result)

"""Answers an MCP server's two requests about tools from a toolset."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from mcp import types
from mcp.shared.exceptions import MCPError
from pydantic_core import to_json, to_jsonable_python

from toolveil._errors import ArgumentError, ToolError
from toolveil._markers import UNSET
from toolveil._results import ErrorResult, Whole, whole_of, whole_of_text
from toolveil._tool.toolset import Toolset

_FAILED = "The tool failed."
_BLOCKS = (
    *(types.TextContent, types.ImageContent, types.AudioContent),
    *(types.EmbeddedResource, types.ResourceLink),
)
_log = logging.getLogger("toolveil")


class Handlers:
    def __init__(self, tools: Toolset[Any] | Callable[[Any], Any]) -> None:
        self._tools = tools

    async def list_tools(self, context: Any, _: object) -> types.ListToolsResult:
        try:
            listings = (await self._toolset(context)).schemas("mcp")
            return types.ListToolsResult.model_validate({"tools": listings})
        except ToolError as error:
            raise MCPError(types.INVALID_REQUEST, str(error)) from None
        except Exception:
            _log.exception("The tools could not be listed")
            raise MCPError(types.INTERNAL_ERROR, "The tools could not be listed.") from None

    async def call_tool(self, context: Any, params: Any) -> types.CallToolResult:
        try:
            return types.CallToolResult.model_validate(await self._call(context, params))
        except (ArgumentError, ToolError) as error:
            whole = error.args[1] if isinstance(error, ErrorResult) else whole_of_text(str(error))
        except Exception:
            _log.exception('Tool "%s" failed', params.name)
            whole = whole_of_text(_FAILED)
        return types.CallToolResult.model_validate(whole | {"isError": True})

    async def _call(self, context: Any, params: Any) -> Whole:
        tools = await self._toolset(context)
        options = (
            tools[params.name]._toolveil_binding.definition.options
            if params.name in tools
            else None
        )
        given = context if options and options.context_name else UNSET
        result = await tools.ainvoke(params.name, params.arguments, context=given)
        if inspect.isasyncgen(result):
            result = [item async for item in result]
        elif inspect.isgenerator(result):
            result = await asyncio.to_thread(partial(list, result))
        return _whole(result, options.metadata if options else {})

    async def _toolset(self, context: Any) -> Toolset[Any]:
        tools = self._tools if isinstance(self._tools, Toolset) else self._tools(context)
        tools = await tools if inspect.isawaitable(tools) else tools
        if not isinstance(tools, Toolset):
            raise TypeError(
                f"server()'s function must return a Toolset, not {type(tools).__name__}"
            )
        return tools


def _whole(result: Any, listing: Mapping[str, Any]) -> Whole:
    """Returns a function's result in MCP's form. A remote tool's is in that form already."""
    if isinstance(result, types.CallToolResult):
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)
    blocks = result if isinstance(result, list) else [result]
    if blocks and all(isinstance(block, _BLOCKS) for block in blocks):
        return {"content": blocks}
    if whole := whole_of(result):
        return whole
    if result is None:
        return {"content": []}
    whole = whole_of_text(result if isinstance(result, str) else to_json(result).decode())
    data = to_jsonable_python(result)
    if isinstance(data, dict):
        whole["structuredContent"] = data
    elif "outputSchema" in listing:
        whole["structuredContent"] = {"result": data}  # as the SDK's own servers wrap it
    return whole

"""The parts of a `FunctionTool` that are no API of the SDK, in one place."""

import copy
from collections.abc import Awaitable, Callable
from typing import Any

from agents import FunctionTool
from agents import tool as sdk
from agents.mcp import MCPUtil
from agents.tool_context import ToolContext

Invoke = Callable[[ToolContext[Any], str], Awaitable[Any]]

PREPARE = "__agents_prepare_arguments__"
"""On an `Invoke`: validates before an approval policy runs, and says if that changed anything."""


def inner_invoke(tool: FunctionTool) -> Invoke:
    """Returns the tool's call without its error handler, so that errors can be masked first."""
    if is_made_by_sdk(tool):
        return tool.on_invoke_tool._invoke_tool_impl  # type: ignore[attr-defined, no-any-return]

    def invoke(context: ToolContext[Any], arguments: str) -> Awaitable[Any]:
        narrowed: Any = sdk._get_function_tool_invoke_context(tool, context)
        return tool.on_invoke_tool(narrowed, arguments)

    return invoke


def set_inner_invoke(tool: FunctionTool, invoke: Invoke) -> None:
    if is_made_by_sdk(tool):
        tool.on_invoke_tool = copy.copy(tool.on_invoke_tool)
        vars(tool.on_invoke_tool)["_invoke_tool_impl"] = invoke
    else:
        tool.on_invoke_tool = invoke


def is_made_by_sdk(tool: FunctionTool) -> bool:
    """False for a tool whose `on_invoke_tool` is written by hand, and so has no error handler."""
    return isinstance(tool.on_invoke_tool, sdk._FailureHandlingFunctionToolInvoker)


def as_failure(error: Exception, context: ToolContext[Any]) -> str:
    """Returns an error's text as a result, which the SDK will not hold to the output's schema."""
    setattr(context, sdk._DEFAULT_FAILURE_HANDLED_ATTR, True)
    return str(error)


def is_from_mcp(tool: FunctionTool) -> bool:
    return tool._mcp_tool_binding is not None


def noting_mcp_results(tool: FunctionTool, note: Callable[[Any], None]) -> Invoke | None:
    """Returns an MCP tool's call, made anew so that `note` gets the server's own result.

    The SDK's call passes an error result on as it does a success. None means that this tool has
    checks of its own, which a new call would lose.
    """
    source: Any = tool._mcp_server_ref
    server, listed = (source(), source.definition()) if source else (None, None)
    if server is None or listed is None or len(tool._mcp_tool_binding or ()) > 3:
        return None

    class Noting(MCPUtil):
        @classmethod
        async def _extract_custom_data(cls, **call: Any) -> Any:
            note(call["result"])
            return await super()._extract_custom_data(**call)

    return inner_invoke(
        Noting.to_function_tool(listed, server, False, tool_name_override=tool.name)
    )

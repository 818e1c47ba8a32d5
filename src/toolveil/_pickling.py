"""The names that pickles refer to. This module does not move, and no name leaves it."""

from typing import Any

from toolveil._definition.options import Options
from toolveil._from_schema.definition import load_adopted
from toolveil._tool.pickling import find_tool, load_binding, load_per_call
from toolveil._tool.tool import Tool, load_schema_tool, load_tool
from toolveil._tool.toolset import load_limited_toolset, load_toolset

__all__ = [
    "_look_up",
    "_rebuild",
    "find_tool",
    "load_adopted",
    "load_limited_toolset",
    "load_per_call",
    "load_schema_tool",
    "load_tool",
    "load_toolset",
]


def _look_up(make: type[Tool], reference: str, values: dict[str, Any]) -> Any:
    """Opens a version 1 pickle of a tool that its module holds."""
    tool = find_tool(reference)
    return make(tool._toolveil_binding.bind(values)) if values else tool


def _rebuild(
    make: type[Tool], source: object, options: Options, home: str, values: dict[str, Any]
) -> Tool:
    """Opens a version 1 pickle that holds the function itself."""
    return make(load_binding(None, source, options, home).copy(values))

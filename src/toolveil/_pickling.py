"""The names that pickles refer to. This module does not move, and no name leaves it."""

from toolveil._tool.pickling import find_tool, load_tool, load_toolset
from toolveil._tool.pickling import look_up as _look_up
from toolveil._tool.pickling import rebuild as _rebuild

__all__ = ["_look_up", "_rebuild", "find_tool", "load_tool", "load_toolset"]

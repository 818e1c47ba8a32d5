"""Hide an LLM tool's parameters from the model, and let mypy check them."""

from toolveil._errors import ArgumentError, CleanupError, MissingValueError, ToolWarning
from toolveil._markers import REQUIRED, Agent
from toolveil._tool.decorator import function_schema, tool
from toolveil._tool.tool import Tool
from toolveil._tool.toolset import Toolset
from toolveil._values.isolated import isolated
from toolveil._values.per_call import per_call
from toolveil._values.provide import provide

__all__ = [
    "REQUIRED",
    "Agent",
    "ArgumentError",
    "CleanupError",
    "MissingValueError",
    "Tool",
    "ToolWarning",
    "Toolset",
    "function_schema",
    "isolated",
    "per_call",
    "provide",
    "tool",
]

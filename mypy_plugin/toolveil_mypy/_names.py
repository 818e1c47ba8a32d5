"""The full names that the plugin needs, beyond those in `toolveil.frameworks`."""

from typing import Final

TOOL: Final = "toolveil._tool.tool.Tool"
TOOL_FUNCTION: Final = "toolveil._tool.tool.ToolFunction"
TOOLSET: Final = "toolveil._tool.toolset.Toolset"
PROVIDE: Final = "toolveil._values.provide.provide"
FACTORIES: Final = (
    "toolveil._tool.decorator.ToolDecorator",
    "toolveil.adapters.strands._Decorator",
    "toolveil.adapters.openai_agents._Decorator",
)
OWN_METHODS: Final = (
    "__call__",
    "__get__",
    "__init__",
    "ainvoke",
    "as_function",
    "bind",
    "invoke",
    "limit",
)
"""The methods that have a hook, beside those that register tools."""
STRANDS_TOOL: Final = "strands.tools.decorator.DecoratedFunctionTool"
PARTIAL: Final = "functools.partial"
WRAPPED: Final = "functools._Wrapped"
CACHED: Final = "functools._lru_cache_wrapper"
FUNCTIONS: Final = (TOOL, TOOL_FUNCTION, PARTIAL, WRAPPED, CACHED)
"""The classes whose instances stand for the function that they were made from."""
MODELS: Final = ("pydantic.main.BaseModel", "pydantic.v1.main.BaseModel")

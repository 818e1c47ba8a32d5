"""Hide an LLM tool's parameters from the model, and let mypy check them."""

# Nothing is imported until a name is used. The plugin and the command need none of the runtime,
# and under `python -m toolveil` a checked project's `typing.py` would still shadow the real one.
TYPE_CHECKING = False

_MODULES = {
    "REQUIRED": "_markers",
    "Agent": "_markers",
    "ArgumentError": "_errors",
    "Call": "_values.call",
    "CleanupError": "_errors",
    "MissingValueError": "_errors",
    "Tool": "_tool.tool",
    "ToolError": "_errors",
    "ToolWarning": "_errors",
    "Toolset": "_tool.toolset",
    "function_schema": "_tool.decorator",
    "isolated": "_values.isolated",
    "per_call": "_values.per_call",
    "provide": "_values.provide",
    "tool": "_tool.decorator",
}

if TYPE_CHECKING:
    from toolveil._errors import ArgumentError as ArgumentError
    from toolveil._errors import CleanupError as CleanupError
    from toolveil._errors import MissingValueError as MissingValueError
    from toolveil._errors import ToolError as ToolError
    from toolveil._errors import ToolWarning as ToolWarning
    from toolveil._markers import REQUIRED as REQUIRED
    from toolveil._markers import Agent as Agent
    from toolveil._tool.decorator import function_schema as function_schema
    from toolveil._tool.decorator import tool as tool
    from toolveil._tool.tool import Tool as Tool
    from toolveil._tool.toolset import Toolset as Toolset
    from toolveil._values.call import Call as Call
    from toolveil._values.isolated import isolated as isolated
    from toolveil._values.per_call import per_call as per_call
    from toolveil._values.provide import provide as provide
else:
    __all__ = [*_MODULES]

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module 'toolveil' has no attribute {name!r}")
        from importlib import import_module

        globals()[name] = found = getattr(import_module(f"toolveil.{_MODULES[name]}"), name)
        return found

    def __dir__():
        return sorted({*globals(), *_MODULES})

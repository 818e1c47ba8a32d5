"""Every way in which a model's call reaches a tool.

`await ROUTES[name](tool, arguments)` returns the text that the model would read: the result's, or
the error's. The adapters run in their frameworks' real loops.
"""

import asyncio
import inspect
from functools import partial
from importlib import import_module

from support.loops import LOOPS

ADAPTERS = {
    "langchain": "tool",
    "openai_agents": "function_tool",
    "pydantic_ai": "tool",
    "strands": "tool",
}


def adapted(framework, tool, **keywords):
    adapter = getattr(import_module(f"toolveil.adapters.{framework}"), ADAPTERS[framework])
    return adapter(tool, **keywords)


async def _finished(function, *args, **kwargs):
    """Calls a plain function in a thread, as frameworks do."""
    result = await asyncio.to_thread(function, *args, **kwargs)
    return await result if inspect.isawaitable(result) else result


async def _invoke(tool, arguments):
    return await _finished(tool.invoke, arguments)


async def _ainvoke(tool, arguments):
    return await tool.ainvoke(arguments)


async def _as_function(tool, arguments):
    return await _finished(tool.as_function(), **arguments)


async def _adapter(framework, tool, arguments):
    return (await LOOPS[framework].run(adapted(framework, tool), arguments)).result


async def _as_text(route, tool, arguments):
    try:
        return str(await route(tool, arguments))
    except Exception as error:
        return f"{error} {error!r}"


_OWN = {"invoke": _invoke, "ainvoke": _ainvoke, "as_function": _as_function}
_ADAPTED = {framework: partial(_adapter, framework) for framework in ADAPTERS}
ROUTES = {name: partial(_as_text, route) for name, route in (_OWN | _ADAPTED).items()}

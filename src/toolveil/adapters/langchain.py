"""A `Tool` as one of LangChain's, and one of LangChain's as a `Tool`."""

import inspect
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

from pydantic import PrivateAttr, ValidationError

from toolveil._errors import ArgumentError, ToolError
from toolveil._live.annotations import mro_of
from toolveil._live.lookalikes import aliases_in
from toolveil._live.signature import EMPTY, Signature
from toolveil._markers import UNSET
from toolveil._tool.as_function import finished
from toolveil._tool.tool import Tool
from toolveil._values.binding import Binding
from toolveil.adapters._supply import binding_for, failure_from, invoke_for_model, not_adoptable
from toolveil.frameworks.langchain import LANGCHAIN
from toolveil.rules.members import context_type

try:
    from langchain_core.messages import ToolMessage
    from langchain_core.runnables import ensure_config
    from langchain_core.tools import BaseTool, InjectedToolArg, StructuredTool, ToolException
    from langchain_core.utils.function_calling import convert_to_openai_tool
except ModuleNotFoundError as error:
    if error.name != "langchain_core":  # it is installed, and its own import is broken
        raise
    raise ModuleNotFoundError(
        "toolveil.adapters.langchain needs langchain-core: install the extra toolveil[langchain]",
        name=error.name,
    ) from error

__all__ = ["adopt", "tool"]

_CONFIG = "langchain_core.runnables.config.RunnableConfig"
_INJECTED = mro_of(InjectedToolArg)[0]
# StructuredTool takes these keys for itself, so the function would never get them.
_SWALLOWED = ("config", "run_manager", "self")


def tool(source: Tool, /) -> BaseTool:
    """Makes LangChain's tool from any `Tool`.

    A parameter annotated `RunnableConfig` receives the run's configuration. The model gets the
    text of an `ArgumentError` or a `ToolError`, and the run goes on.

    Example:
        agent = create_agent(model, [tool(each) for each in tools.bind(request)])
    """
    binding = binding_for(source, LANGCHAIN)
    definition = binding.definition
    for name in definition.contexts:
        if name not in binding.values and _context_of(binding, name) not in (None, _CONFIG):
            raise TypeError(
                f'This adapter cannot fill parameter "{name}" of tool "{source.name}"; '
                "give LangChain's own decorator the tool's as_function()"
            )
    made = _Adapted(
        name=source.name,
        description=source.description,
        args_schema=source.schema()["parameters"],
        handle_tool_error=True,
    )
    made._toolveil_binding = binding
    return made


def adopt(ready_made: BaseTool, /) -> Tool[..., Coroutine[Any, Any, Any]]:
    """Makes a `Tool` from one of LangChain's. An `InjectedToolArg` becomes a hidden parameter.

    Example:
        tools.tool(adopt(vendor_tool), fields={"workspace": "tenant"})

    Raises:
        TypeError: The tool has `return_direct`, or needs the state or context of a run.
    """
    from toolveil._from_schema.interface import binding_from_schema

    if not isinstance(ready_made, BaseTool):
        raise TypeError(f"adopt() takes a LangChain tool, not {type(ready_made).__name__}")
    name = ready_made.name
    if ready_made.return_direct:
        raise not_adoptable(name, "has return_direct")
    is_written = isinstance(ready_made.args_schema, dict)
    schema: Any = ready_made.args_schema
    if not is_written:
        schema = convert_to_openai_tool(ready_made)["function"]["parameters"]
    declared = schema.get("properties", {})
    for key in filter(declared.__contains__, _SWALLOWED * isinstance(ready_made, StructuredTool)):
        raise TypeError(f'Tool "{name}" cannot be adopted, because LangChain drops its "{key}"')

    injected = dict(_injected(ready_made))
    # One that a written schema omits, and that has a default, is the framework's optional extra.
    extras = [k for k, has_default in injected.items() if has_default and is_written]
    extras = [key for key in (*extras, *_SWALLOWED, "callbacks") if key not in declared]
    hidden = tuple(key for key in injected if key not in extras)
    schema = {**schema, "properties": {**declared, **dict.fromkeys(hidden, True)}}
    call = partial(_call, ready_made, frozenset(extras))
    return Tool(binding_from_schema(call, name, schema, ready_made.description, hidden, hidden))


class _Adapted(BaseTool):
    """With a dict for its schema, LangChain validates nothing, and passes every key on."""

    _toolveil_binding: Binding = PrivateAttr()

    def _run(self, /, **arguments: Any) -> Any:
        binding = self._toolveil_binding
        with _for_the_model():
            given = binding.of_invocation(UNSET, self._context())
            result = finished(invoke_for_model(binding, arguments, given))
        if inspect.iscoroutine(result):
            result.close()
            raise TypeError(f'Tool "{self.name}" is asynchronous; in an event loop, use ainvoke()')
        return result

    async def _arun(self, /, **arguments: Any) -> Any:
        with _for_the_model():
            return await Tool(self._toolveil_binding).ainvoke(arguments, context=self._context())

    def _context(self) -> object:
        binding = self._toolveil_binding
        name = binding.definition.context
        return ensure_config() if name and _context_of(binding, name) == _CONFIG else UNSET


@contextmanager
def _for_the_model() -> Iterator[None]:
    try:
        yield
    except (ArgumentError, ToolError) as error:
        raise ToolException(str(error)) from error


def _context_of(binding: Binding, name: str) -> str | None:
    return context_type(binding.definition.signature.members(name))


def _injected(ready_made: BaseTool) -> Iterator[tuple[str, bool]]:
    """Yields each `InjectedToolArg`, and whether it has a default. Refuses a run's context."""
    functions = [getattr(ready_made, each, None) for each in ("func", "coroutine")]
    sources = [*filter(None, functions)] or [ready_made._run, ready_made._arun]
    sources += [ready_made.args_schema] * isinstance(ready_made.args_schema, type)
    for source in sources:
        try:
            signature = Signature(source)
        except ValueError:  # a built-in function has none
            continue
        for name, parameter in signature.parameters.items():
            found = [each for each, _ in signature.scope.metadata(parameter.annotation)]
            markers = [mro_of(each if inspect.isclass(each) else type(each)) for each in found]
            classes = [each[0] for each in markers if _INJECTED in each]
            of_the_run = [each for each in classes if each.startswith("lang") and each != _INJECTED]
            if of_the_run or context_type(signature.members(name)):
                raise not_adoptable(ready_made.name, f'takes the run\'s context as "{name}"')
            if classes:
                yield name, parameter.default is not EMPTY


def _read_from(ready_made: BaseTool, name: str) -> str:
    """Returns the key that the tool reads a field from. LangChain shows the name, not the alias."""
    field = getattr(ready_made.args_schema, "model_fields", {}).get(name)
    return next(iter(aliases_in(None, field)), name)


async def _call(ready_made: BaseTool, extras: frozenset[str], arguments: dict[str, Any]) -> Any:
    # Bare arguments with "type": "tool_call" would be taken for the envelope, and an error
    # would look like a success. So the whole envelope is always sent.
    given = {key: each for key, each in arguments.items() if key not in extras}
    given = {_read_from(ready_made, key): value for key, value in given.items()}
    envelope = {"type": "tool_call", "name": ready_made.name, "args": given, "id": uuid4().hex}
    try:
        result = await ready_made.ainvoke(envelope)
    except (ToolException, ValidationError) as error:
        raise ToolError(str(error)) from None
    if not isinstance(result, ToolMessage):
        return result
    if result.status == "error":
        blocks = [result.content] if isinstance(result.content, str) else result.content
        raise failure_from([{"text": each} if isinstance(each, str) else each for each in blocks])
    return result.content

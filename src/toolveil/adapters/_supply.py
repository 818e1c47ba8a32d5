"""What the adapters share."""

import inspect
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from toolveil._arguments.refusal import refusal, unknown_key
from toolveil._definition.definition import Definition
from toolveil._definition.options import Options
from toolveil._errors import ArgumentError
from toolveil._tool.as_function import finished
from toolveil._tool.call import run_for_framework
from toolveil._tool.refusals import refused
from toolveil._tool.tool import Tool
from toolveil._tool.warn import warn
from toolveil._values.binding import Binding
from toolveil.frameworks.model import Framework
from toolveil.rules import name as name_rule
from toolveil.rules.members import context_type, context_types

if TYPE_CHECKING:
    from toolveil._from_schema.definition import Adopted

_Made = TypeVar("_Made")

CONTEXT = "_toolveil_context"
"""The name under which an adapter asks its framework for the context."""


@contextmanager
def needing_extra(extra: str, package: str) -> Iterator[None]:
    """Names the extra to install if the package is absent. Any other failure stays as it is."""
    try:
        yield
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] != package or sys.modules.get(package):
            raise
        message = f"This adapter needs {package}: install the extra toolveil[{extra}]"
        raise ModuleNotFoundError(message, name=error.name) from error


def adopted_tool(adopted: "Adopted") -> Tool[..., Any]:
    """Makes a `Tool` from a framework's own. What that keeps from the model stays hidden."""
    from toolveil._from_schema.interface import binding_from_schema

    source = adopted.source()
    return Tool(binding_from_schema(source, Options(source.objects, metadata=adopted.metadata())))


def prepare_to_serve(binding: Binding, name: str | None) -> None:
    """Refuses a tool that only its own framework can run. Warns of a name that providers refuse."""
    definition: Any = binding.definition
    if definition.is_from_schema:
        definition.refuse_if_bound_to_framework()
        for finding in name_rule.check(name or definition.name, (), "openai"):
            warn(finding)


def context_parameters(definition: Definition, framework: Framework) -> list[str]:
    own_types = context_types(framework)
    return [
        name
        for name in definition.contexts
        if name == definition.options.context_name
        or context_type(definition.signature.members(name), own_types)
    ]


def binding_for(tool: object, framework: Framework) -> Binding:
    """Returns the binding of a `Tool` that a framework's loop is to call through `invoke`."""
    if not isinstance(tool, Tool):
        raise TypeError(
            f"This adapter takes a toolveil.Tool, not {type(tool).__name__}; "
            "make one with toolveil.tool() or adopt()"
        )
    binding = tool._toolveil_binding
    if binding.definition.kind in ("generator", "async generator"):
        raise TypeError(f'{framework.name} cannot run tool "{tool.name}", which is a generator')
    return binding


def invoke_for_model(
    binding: Binding,
    arguments: object,
    given: Mapping[str, Any],
    runner: Callable[..., Any] = run_for_framework,
) -> Any:
    """`Tool.invoke` for a framework. It returns a coroutine if there is anything to await.

    The agent's own gates have judged the arguments as they were sent, so none is decoded.
    """
    try:
        values = binding.read(arguments, decodes=False)
    except ArgumentError as error:
        return refused(binding, arguments, error).report()
    return runner(binding.definition, values, binding.resolve(given))


def refuse_unknown_keys(tool_name: str, sent: object, shown: Collection[str]) -> None:
    """Refuses the keys that a framework would drop in silence, so that `on_refusal` is told."""
    unknown = [key for key in sent if key not in shown] if isinstance(sent, Mapping) else []
    if unknown:
        raise refusal(tool_name, (unknown_key(key, shown) for key in unknown), len(unknown))


def finished_now(result: Any, tool_name: str) -> Any:
    """Runs a coroutine to its end, for a framework's call that can await nothing."""
    if inspect.iscoroutine(result := finished(result)):
        result.close()
        raise TypeError(f'Tool "{tool_name}" is asynchronous; in an event loop, use ainvoke()')
    return result


def naming_the_culprit(
    binding: Binding,
    framework: Framework,
    make: Callable[[list[inspect.Parameter]], _Made],
    shows_limits: bool = True,
) -> _Made:
    """Makes the framework's tool. Its errors rarely name a parameter, so each is tried alone."""
    parameters = binding.interface.function_parameters(shows_limits)[0]
    try:
        return make(parameters)
    except Exception as error:
        make([])  # if this fails too, no parameter is to blame
        for parameter in parameters:
            try:
                make([parameter])
            except Exception:
                raise TypeError(
                    f'{framework.name} cannot serve parameter "{parameter.name}" of tool '
                    f'"{binding.definition.name}": {error}'
                ) from error
        raise

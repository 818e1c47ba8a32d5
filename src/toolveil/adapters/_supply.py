"""What the adapters share."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

from toolveil._arguments.refusal import refusal, unknown_key
from toolveil._errors import ArgumentError, ToolError
from toolveil._live.definition import Definition
from toolveil._tool.as_function import model_parameters
from toolveil._tool.call import run_for_framework
from toolveil._tool.refusals import refused
from toolveil._tool.tool import Tool
from toolveil._values.binding import Binding
from toolveil.frameworks.model import Framework
from toolveil.rules.members import context_type, context_types

_Made = TypeVar("_Made")

CONTEXT = "_toolveil_context"
"""The name under which an adapter asks its framework for the context."""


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
    """`Tool.invoke` for a framework. It returns a coroutine if there is anything to await."""
    try:
        values = binding.interface.read(arguments)
    except ArgumentError as error:
        return refused(binding, arguments, error).report()
    return runner(binding.definition, values, binding.resolve(given))


def refuse_unknown_keys(tool_name: str, sent: object, shown: Collection[str]) -> None:
    """Refuses the keys that a framework would drop in silence, so that `on_refusal` is told."""
    unknown = [key for key in sent if key not in shown] if isinstance(sent, Mapping) else []
    if unknown:
        raise refusal(tool_name, (unknown_key(key, shown) for key in unknown), len(unknown))


def not_adoptable(name: str, cause: str) -> TypeError:
    return TypeError(
        f'Tool "{name}" cannot be adopted, because it {cause}, which only its own framework\'s '
        "loop would honour; give it to the framework as it is"
    )


def text_or_blocks(blocks: Sequence[Mapping[str, Any]]) -> Any:
    """Returns the text of a result's content, if that is all there is."""
    texts = [each.get("text") for each in blocks]
    return "\n".join(map(str, texts)) if None not in texts else list(blocks)


def failure_from(blocks: Sequence[Mapping[str, Any]]) -> ToolError:
    texts = filter(None, (each.get("text") for each in blocks))
    return ToolError("\n".join(texts) or "The tool failed.")


def naming_the_culprit(
    binding: Binding, framework: Framework, make: Callable[[list[inspect.Parameter]], _Made]
) -> _Made:
    """Makes the framework's tool. Its errors rarely name a parameter, so each is tried alone."""
    parameters = model_parameters(binding.definition)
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

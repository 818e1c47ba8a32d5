"""Strands' `tool`, with `exclude_params`."""

import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypedDict, TypeVar, Unpack, overload

from toolveil._live.definition import Host, Options
from toolveil._live.signature import VARIADIC
from toolveil._tool.as_function import make_wrapper, without_omitted
from toolveil._tool.call import run_directly, runner_for_frameworks
from toolveil._tool.decorator import Names, define, excluded_names
from toolveil._tool.tool import Tool
from toolveil._values.binding import Binding
from toolveil.adapters._supply import CONTEXT, context_parameters, naming_the_culprit
from toolveil.frameworks.strands import STRANDS
from toolveil.rules.catalog import RULES
from toolveil.rules.roles import context_name

try:
    import strands
    from strands.tools.decorator import DecoratedFunctionTool
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "toolveil.adapters.strands needs strands-agents: install the extra toolveil[strands]",
        name=error.name,
    ) from error

__all__ = ["tool"]

_P = ParamSpec("_P")
_R = TypeVar("_R")


class _Keywords(TypedDict, total=False):
    description: str | None
    inputSchema: dict[str, Any] | None
    name: str | None
    context: bool | str
    typed_input: bool


class _Decorator(Protocol):
    def __call__(self, func: Callable[_P, _R], /) -> DecoratedFunctionTool[_P, _R]: ...


@overload
def tool(
    func: Callable[_P, _R], *, exclude_params: Names = (), **keywords: Unpack[_Keywords]
) -> DecoratedFunctionTool[_P, _R]: ...


@overload
def tool(*, exclude_params: Names = (), **keywords: Unpack[_Keywords]) -> _Decorator: ...


def tool(
    func: Callable[..., Any] | None = None, *, exclude_params: Names = (), **keywords: Any
) -> DecoratedFunctionTool[..., Any] | _Decorator:
    """Makes a Strands tool from a function or a `Tool`, with `exclude_params` hidden.

    The other keywords are those of `strands.tool`. `agent` receives the invoking agent. The
    parameter that `context=` names, and any annotated `ToolContext`, receives the context.
    """
    options = Options(excluded_names(exclude_params), context_name(keywords.pop("context", False)))
    if options.context_name == "":
        raise ValueError("context= names a parameter, so it cannot be empty")

    def decorate(func: Callable[_P, _R], /) -> DecoratedFunctionTool[_P, _R]:
        # A Tool's body expects its annotated types, where Strands would pass dicts.
        defaults: dict[str, Any] = {"typed_input": True} if isinstance(func, Tool) else {}
        binding = define(func, options, Host(STRANDS, RULES))
        if isinstance(func, DecoratedFunctionTool):
            description = binding.interface.view.without_hidden(func.tool_spec["description"])
            defaults = {"name": func.tool_name, "description": description.text}
        given = defaults | keywords
        if given.get("inputSchema"):
            given["inputSchema"] = _less_hidden(given["inputSchema"], binding.definition.hidden)
        make = strands.tool(context=CONTEXT, **given)
        return naming_the_culprit(
            binding, STRANDS, lambda shown: make(_for_strands(binding, shown))
        )

    return decorate if func is None else decorate(func)


def _less_hidden(schema: dict[str, Any], hidden: frozenset[str]) -> dict[str, Any]:
    """Copies a schema that the user wrote, without the hidden properties."""
    if "json" in schema:  # Strands takes it in Bedrock's envelope too
        return schema | {"json": _less_hidden(schema["json"], hidden)}
    copy = {**schema}
    if "properties" in schema:
        copy["properties"] = {k: v for k, v in schema["properties"].items() if k not in hidden}
    if "required" in schema:
        copy["required"] = [name for name in schema["required"] if name not in hidden]
    return copy


def _for_strands(binding: Binding, visible: list[inspect.Parameter]) -> Callable[..., Any]:
    """Strands calls one function for both the model and the application.

    That is safe, because it passes on only the arguments that the signature shows.
    """
    definition = binding.definition
    contexts = context_parameters(definition, STRANDS)
    supplied = ["agent"] * definition.takes_agent + [CONTEXT] * bool(contexts)
    parameters = [each for each in visible if each.kind not in VARIADIC]
    parameters += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY) for name in supplied]

    def call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if CONTEXT in kwargs:
            kwargs |= dict.fromkeys(contexts, kwargs.pop(CONTEXT))
        kwargs = without_omitted(definition, kwargs)
        return run_directly(binding, args, kwargs, runner_for_frameworks(definition))

    return make_wrapper(call, binding, inspect.Signature(parameters))

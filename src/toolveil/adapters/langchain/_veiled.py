"""A copy of one of LangChain's tools, with another schema and the hidden values merged in."""

import inspect
from collections.abc import Callable
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langchain_core.tools.base import _get_runnable_config_param

from toolveil._errors import ArgumentError, ToolError
from toolveil._values.binding import Binding
from toolveil._values.screen import Screen
from toolveil.adapters._supply import finished_now
from toolveil.adapters._veil import Outcome, Veil, veiled_copy
from toolveil.adapters.langchain._adopted import AdoptedFromLangChain

_VEIL = "_toolveil_veil"


def can_be_veiled(original: BaseTool) -> bool:
    """False for a class with its own way in, which may never reach the place of the merge."""
    ways_in = (getattr(type(original), name) for name in ("invoke", "ainvoke", "run", "arun"))
    return all(way.__module__.startswith(("langchain_core.", "toolveil.")) for way in ways_in)


def veiled(original: BaseTool, binding: Binding, changes: dict[str, Any]) -> BaseTool:
    veil = Veil(binding)
    changes = {"name": veil.definition.name, "description": veil.description, **changes}
    if veil.hides:
        changes["args_schema"] = {"title": changes["name"], **veil.schema}
    copy: BaseTool = veiled_copy(original.model_copy(update=changes), _Veiled)
    private = {**(copy.__pydantic_private__ or {}), _VEIL: veil}
    object.__setattr__(copy, "__pydantic_private__", private)
    return copy


class _Veiled:
    """The methods that stand before those of the original's class."""

    __slots__ = ()
    __pydantic_private__: Any

    @property
    def _veil(self) -> Veil:
        veil: Veil = self.__pydantic_private__[_VEIL]
        return veil

    @property
    def _toolveil_binding(self) -> Binding:
        return self._veil.binding

    @property
    def _original(self) -> Any:
        return self._veil.definition.source.call.original  # type: ignore[attr-defined]

    def get_input_schema(self, config: RunnableConfig | None = None) -> Any:
        """The original's, from which `ToolNode` learns what to inject."""
        return self._original.get_input_schema(config)

    async def ainvoke(self: Any, input: Any, config: Any = None, **kwargs: Any) -> Any:
        # A plain function's class would go to a thread here, where no hook could wait.
        binding = self._veil.binding
        is_simple = binding.ready is not None and not binding.definition.on_refusal
        ainvoke = super().ainvoke if is_simple else BaseTool.ainvoke.__get__(self)  # type: ignore[misc]
        return await ainvoke(input, config, **kwargs)

    def _filter_injected_args(self, tool_input: dict[str, Any]) -> Any:
        return self._original._filter_injected_args(tool_input)

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> Any:
        """Puts validation off until the values are made. `on_tool_start` has been sent by now."""
        return (), {"call": _Call(self, tool_input, tool_call_id)}

    def _run(self, call: "_Call", config: RunnableConfig, run_manager: Any = None) -> Any:
        method = self._original._run

        def body(merged: dict[str, Any], screen: Screen) -> Any:
            with call.outcome:
                args, kwargs = call.arguments_for(method, merged, config, run_manager)
                return _screened(method(*args, **kwargs), screen)

        try:
            return finished_now(self._veil.call(call.sent, body, "plain"), call.tool.name)
        except (ArgumentError, ToolError) as error:
            return call.refusal(error)

    async def _arun(self, call: "_Call", config: RunnableConfig, run_manager: Any = None) -> Any:
        original = self._original
        # The inherited `_arun` passes all that it gets on to `_run`.
        declaring = original._run if type(original)._arun is BaseTool._arun else original._arun

        async def body(merged: dict[str, Any], screen: Screen) -> Any:
            with call.outcome:
                args, kwargs = call.arguments_for(declaring, merged, config, run_manager)
                return _screened(await original._arun(*args, **kwargs), screen)

        try:
            return await self._veil.call(call.sent, body, "coroutine")
        except (ArgumentError, ToolError) as error:
            return call.refusal(error)


class _Call:
    """What LangChain has passed for one call."""

    def __init__(self, tool: Any, tool_input: str | dict[str, Any], call_id: str | None) -> None:
        self.tool = tool
        self.outcome = Outcome()
        self._id = call_id
        self._veil: Veil = tool._veil
        self._adopted: AdoptedFromLangChain = tool._veil.definition.adopted
        # A lone string is the first argument.
        self._text = tool_input if isinstance(tool_input, str) else None
        if isinstance(tool_input, str):
            tool_input = dict(zip(tool.args, [tool_input], strict=False))
        of_the_run = self._adopted.of_the_run
        self._injected = {key: value for key, value in tool_input.items() if key in of_the_run}
        self.sent = {key: value for key, value in tool_input.items() if key not in of_the_run}

    def arguments_for(
        self, method: Callable[..., Any], merged: dict[str, Any], config: Any, run_manager: Any
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Has the original validate, and adds what LangChain would give this method."""
        given: Any = self._adopted.as_input(merged, self._veil.definition.hidden) | self._injected
        if self._text is not None and not self._veil.hides:
            given = self._text
        args, kwargs = self._adopted.original._to_args_and_kwargs(given, self._id)
        if "run_manager" in inspect.signature(method).parameters:
            kwargs["run_manager"] = run_manager
        if name := _get_runnable_config_param(method):
            kwargs[name] = config
        return args, kwargs

    def refusal(self, error: Exception) -> Any:
        """Gives the model a hook's refusal, whether or not the original handles its own errors."""
        if self.outcome.has_failed:
            raise error
        message: Any = str(error)
        if self._id is not None:
            message = ToolMessage(
                message, tool_call_id=self._id, name=self.tool.name, status="error"
            )
        return (message, None) if self.tool.response_format == "content_and_artifact" else message


def _screened(result: Any, screen: Screen) -> Any:
    is_failure = isinstance(result, ToolMessage) and result.status == "error"
    return screen.failure(result) if is_failure else result

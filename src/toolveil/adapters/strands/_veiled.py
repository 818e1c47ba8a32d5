"""A copy of one of Strands' tools, with another schema and the hidden values merged in."""

import copy
import dataclasses
import inspect
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from strands.interrupt import InterruptException
from strands.types._events import ToolInterruptEvent, ToolResultEvent
from strands.types.tools import AgentTool

from toolveil._definition.callables import kind_of
from toolveil._errors import ArgumentError, ToolError
from toolveil._results import plain_result
from toolveil._values.binding import Binding
from toolveil._values.screen import Screen
from toolveil.adapters._veil import Outcome, Reported, Veil, veiled_copy
from toolveil.adapters.strands._content import from_strands


def veiled(original: AgentTool, binding: Binding, changes: dict[str, Any]) -> Any:
    veil = Veil(binding)
    spec: dict[str, Any] = {**original.tool_spec, "name": veil.definition.name}
    spec["description"] = veil.description
    if veil.hides:
        spec["inputSchema"] = (
            {"json": veil.schema} if "json" in spec["inputSchema"] else veil.schema
        )
    made = veiled_copy(original, _Veiled)
    vars(made).pop("__wrapped__", None)
    vars(made).update(
        _veil=veil, _original=original, _shown=spec | changes, _toolveil_binding=binding
    )
    return made


class _Veiled:
    """The members that stand before those of the original's class."""

    __slots__ = ()
    _veil: Veil
    _original: Any
    _shown: dict[str, Any]

    @property
    def tool_name(self) -> Any:
        return self._shown["name"]

    @property
    def tool_spec(self) -> dict[str, Any]:
        return self._shown

    @tool_spec.setter
    def tool_spec(self, spec: dict[str, Any]) -> None:
        vars(self)["_shown"] = spec

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """Returns this tool. The original's class would make a new one, with no veil."""
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Calls a decorated function directly, with the hidden values."""
        function = self._original._tool_func
        arguments = dict(zip(inspect.signature(function).parameters, args, strict=False)) | kwargs
        return self._veil.call_directly(
            arguments, lambda merged, _: function(**merged), kind_of(function)
        )

    async def stream(
        self, tool_use: Any, invocation_state: dict[str, Any], **kwargs: Any
    ) -> AsyncGenerator[Any]:
        call = _Call(self._original, tool_use, invocation_state, kwargs)
        sent = tool_use.get("input")
        call.takes_input_as_sent = not isinstance(sent, dict) and not self._veil.hides
        try:
            events = self._veil.call(
                sent if isinstance(sent, dict) else {}, call.body, "async generator"
            )
            async with aclosing(await events if inspect.iscoroutine(events) else events) as events:
                async for event in events:
                    if call.last is None:
                        yield event
        except Reported:
            pass
        except InterruptException:
            if call.last is None:
                raise
        except (ArgumentError, ToolError) as error:
            if call.outcome.has_failed:
                raise
            failure: Any = {"status": "error", "content": [{"text": f"Error: {error}"}]}
            call.last = ToolResultEvent(failure | {"toolUseId": tool_use["toolUseId"]}, error)
        # Strands reads no further than this event, so the hooks have to be closed by now.
        if call.last is not None:
            yield call.last


class _Call:
    """One run of the original's stream."""

    def __init__(
        self, original: Any, use: Any, state: dict[str, Any], kwargs: dict[str, Any]
    ) -> None:
        self.outcome = Outcome()
        self.takes_input_as_sent = False
        self.last: Any = None
        """The event that ends the stream, once it has come."""
        self._original, self._use, self._state, self._kwargs = original, use, state, kwargs

    async def body(self, merged: dict[str, Any], screen: Screen) -> AsyncGenerator[Any]:
        """Yields the events before the last, and then the result, for `Call.result`."""
        with self.outcome:
            events = self._stream_of_original(merged)
            async for event in events:
                if isinstance(event, ToolResultEvent | ToolInterruptEvent):
                    self.last = self._screened(event, screen)
                    break
                yield self._screened(event, screen)
        if isinstance(self.last, ToolInterruptEvent):
            raise InterruptException(self.last.interrupts[0])
        if self.last is not None:
            try:
                result = plain_result(from_strands(self.last.tool_result))
            except ToolError as error:
                raise Reported(str(error)) from None
            yield result

    def _stream_of_original(self, merged: dict[str, Any]) -> Any:
        use, kwargs = self._use, self._kwargs
        if not self.takes_input_as_sent and merged != use.get("input"):
            use = {**use, "input": merged}
        if context := kwargs.get("_tool_context"):
            kwargs = {**kwargs, "_tool_context": dataclasses.replace(context, tool_use=use)}
        if not inspect.getfullargspec(self._original.stream).varkw:
            kwargs = {key: value for key, value in kwargs.items() if key != "_tool_context"}
        return self._original.stream(use, self._state, **kwargs)

    def _screened(self, event: Any, screen: Screen) -> Any:
        """Returns the event with the model's arguments in it, and with a failure masked."""
        if isinstance(event, ToolResultEvent):
            if event.tool_result.get("status") != "error":
                return ToolResultEvent(screen.result(event.tool_result), event.exception)
            error: Any = event.exception and screen.error(event.exception)
            return ToolResultEvent(screen.failure(event.tool_result), error)
        if not isinstance(event, dict):
            return event
        for key in filter(event.__contains__, ("tool_stream_event", "tool_interrupt_event")):
            event = copy.copy(event)
            event[key] = {**event[key], "tool_use": self._use}
        return screen.failure(event) if event.get("status") == "error" else event

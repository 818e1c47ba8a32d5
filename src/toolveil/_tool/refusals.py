"""Tells a toolset's `on_refusal` of the calls that toolveil refuses."""

import inspect
from collections.abc import Coroutine, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from pydantic_core import from_json

from toolveil._arguments.text import MAX_BYTES
from toolveil._definition.options import Hook
from toolveil._errors import ArgumentError
from toolveil._tool.lifetime import run_to_end
from toolveil._values.binding import Binding, Instances
from toolveil._values.call import Call


class RefusedCall(NamedTuple):
    """A refusal that is yet to be reported. Each method ends by raising the error."""

    error: ArgumentError
    name: str
    sent: object
    listeners: Sequence[Hook]
    instances: Instances

    def report(self) -> Coroutine[Any, Any, NoReturn]:
        """Calls the listeners. If one is asynchronous, returns a coroutine that does the rest."""
        answers = self._answers()
        return self._finish(self._first_to_await(answers), answers)

    def report_now(self) -> NoReturn:
        """Reports it for a caller that cannot await."""
        answers = self._answers()
        first = self._first_to_await(answers)
        run_to_end(self._finish(first, answers)).close()
        if inspect.iscoroutine(first):
            first.close()
        raise TypeError(
            f'Tool "{self.name}" was called synchronously inside an event loop, but its '
            "on_refusal is asynchronous; use ainvoke()"
        ) from self.error

    def _first_to_await(self, answers: Iterator[object]) -> object:
        """Raises the error if every listener has finished."""
        for answer in answers:
            if inspect.isawaitable(answer):
                return answer
        raise self.error

    async def _finish(self, first: Any, others: Iterator[object]) -> NoReturn:
        await first
        for answer in others:
            if inspect.isawaitable(answer):
                await answer
        raise self.error

    def _answers(self) -> Iterator[object]:
        arguments = as_object(self.sent) if self.listeners else {}
        for function, values_class in self.listeners:
            values = self.instances.of(values_class, self.name)
            yield function(Call(self.name, arguments, values), self.error)


def refused(binding: Binding, sent: object, error: ArgumentError) -> RefusedCall:
    definition = binding.definition
    instances = binding.all_instances() if definition.on_refusal else Instances()
    return RefusedCall(error, definition.name, sent, definition.on_refusal, instances)


def as_object(sent: object) -> Mapping[str, Any]:
    """Returns what a model sent if that is an object, and otherwise an empty one."""
    if isinstance(sent, str | bytes | bytearray) and len(sent) <= MAX_BYTES:
        with suppress(ValueError, TypeError):
            sent = from_json(sent.removeprefix("\ufeff") if isinstance(sent, str) else sent)
    return dict(sent) if isinstance(sent, Mapping) else {}

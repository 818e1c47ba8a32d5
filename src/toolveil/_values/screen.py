"""Masks what one call lets out: hidden values in its errors, and secrets in its results."""

import inspect
import logging
import traceback
from collections.abc import AsyncGenerator, Awaitable, Generator, Iterable, Mapping
from contextlib import aclosing
from functools import cached_property
from typing import Any, NoReturn

from toolveil._definition.callables import UNFINISHED
from toolveil._definition.definition import Definition
from toolveil._markers import PerCall
from toolveil._masking.errors import masked_error
from toolveil._masking.mask import Mask
from toolveil._masking.values import secrets_in, texts_of
from toolveil._results import Carrier, plain_result
from toolveil._values.control_flow import pauses_or_ends_the_run


class Screen:
    """A context manager that masks the errors which pass through it.

    A function's author answers for its text, so only secrets are masked there. Nobody wrote a
    schema tool's errors with the model in mind, so every hidden value is.
    """

    def __init__(
        self, definition: Definition, hidden: Mapping[str, Any], instances: Iterable[object] = ()
    ) -> None:
        self._definition = definition
        self._hidden = hidden
        self._instances = instances

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception) and (masked := self.error(error)) is not error:
            raise_as_it_is(masked)

    def error(self, error: BaseException) -> BaseException:
        """Returns the error as the model may read it. The log gets the original, less secrets."""
        mask = self._of_failures()
        if not mask or pauses_or_ends_the_run(error):
            return error
        original = "".join(traceback.format_exception(error)).rstrip()
        chain = (error, error.__cause__, error.__context__)
        masked = masked_error(error, mask)
        if chain != (masked, masked.__cause__, masked.__context__):
            self._log(original)
        return masked

    def failure(self, report: Any) -> Any:
        """Masks a result in which a framework reports a failure."""
        masked = self._of_failures().data(report)
        if masked is not report:
            self._log(str(report))
        return masked

    def without_secrets(self, error: BaseException) -> BaseException:
        """Returns the error as a log may have it."""
        return masked_error(error, Mask((), self._find_secrets()))

    def result(self, result: Any) -> Any:
        """Masks a schema tool's result. Work that has yet to run is screened when it does."""
        if inspect.isawaitable(result):
            return self._awaited(result)
        if not self._secrets:
            return result
        if inspect.isgenerator(result):
            return self._iterated(result)
        if inspect.isasyncgen(result):
            return self._iterated_async(result)
        if not self._definition.is_from_schema:
            return result
        if isinstance(result, Carrier):
            return plain_result(self._secrets.data(result.whole))
        return self._secrets.data(result)

    def _of_failures(self) -> Mask:
        values = self._hidden.values() if self._definition.is_from_schema else ()
        made = [value for value in values if type(value) is not PerCall]
        return Mask(texts_of(made), self._find_secrets())

    def _log(self, original: str) -> None:
        text = Mask((), self._find_secrets()).text(original)
        logging.getLogger("toolveil").error('Tool "%s" failed: %s', self._definition.name, text)

    @cached_property
    def _secrets(self) -> Mask:
        return Mask((), self._find_secrets())

    def _find_secrets(self) -> list[str]:
        defaults = self._definition.hidden_defaults
        return secrets_in([*self._hidden.values(), *defaults, *self._instances])

    async def _awaited(self, pending: Awaitable[Any]) -> Any:
        with self:
            result = await pending
        is_finished = not (self._definition.is_from_schema or type(result) in UNFINISHED)
        return result if is_finished else self.result(result)

    def _iterated(self, items: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        with self:
            if not self._definition.is_from_schema:
                return (yield from items)
            yield from map(self._secrets.data, items)

    async def _iterated_async(self, items: AsyncGenerator[Any, Any]) -> AsyncGenerator[Any]:
        with self:
            async with aclosing(items):
                async for item in items:
                    yield self._secrets.data(item) if self._definition.is_from_schema else item


def raise_as_it_is(error: BaseException) -> NoReturn:
    """Raises a masked error, without the original that Python would make its context."""
    context = error.__context__
    try:
        raise error
    finally:
        error.__context__ = context

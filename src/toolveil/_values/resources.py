"""Makes one call's `per_call` values, and releases them."""

import inspect
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    contextmanager,
    nullcontext,
    suppress,
)
from functools import partial
from types import SimpleNamespace
from typing import Any, Self

from toolveil._errors import CleanupError
from toolveil._live.definition import Definition
from toolveil._markers import PerCall
from toolveil._values.binding import not_set_up

Step = Callable[..., Awaitable[Any]]
"""Calls a plain function with arguments, in the thread where the body runs."""


async def in_this_thread(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


class Resources:
    """The hidden values of one call. Leaving it, by `with` or `async with`, releases them."""

    def __init__(self, definition: Definition, values: Mapping[str, Any], is_async: bool) -> None:
        self.values = {**values}
        self.step: Step = in_this_thread
        self._tool_name = definition.name
        self._is_async = is_async
        self._unmade = [name for name in definition.roles if type(values.get(name)) is PerCall]
        self._unawaited: str | None = None
        """The value that its factory has returned, and that has yet to be awaited or entered."""
        self._entered: list[tuple[Callable[..., Any], bool]] = []
        """Each manager's exit method, and whether it is asynchronous."""

    def make(self) -> bool:
        """Runs the factories in order. Returns False if it has stopped at an asynchronous one.

        A manager is made and entered in this one step, so no cancellation comes between the two.
        """
        while self._unmade and not self._unawaited:
            name = self._unmade.pop(0)
            with self._making(name):
                self.values[name] = product = self.values[name].factory()
                is_async = isinstance(product, AbstractAsyncContextManager)
                if isinstance(product, AbstractContextManager) and not (
                    is_async and self._is_async
                ):
                    self.values[name] = product.__enter__()
                    self._entered.append((product.__exit__, False))
                elif is_async or isinstance(product, Awaitable):
                    self._unawaited = name
        return not self._unawaited

    async def make_async(self) -> None:
        """Runs the remaining factories, of either kind."""
        while self._unawaited or not await self.step(self.make):
            await self._await_product()

    def needs_await(self) -> TypeError:
        return TypeError(
            f'Tool "{self._tool_name}" was called synchronously, but a per_call() factory of it '
            "is asynchronous; use ainvoke(), or make the tool an async def"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> bool | None:
        self._discard_coroutine()
        stack = ExitStack()
        while self._entered:
            stack.push(partial(self._leave, self._entered.pop(0)[0]))
        return stack.__exit__(*failure)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: Any) -> bool | None:
        self._discard_coroutine()
        if self._unawaited:  # cancelled while the factory ran; what it made may be open already
            with suppress(Exception):
                await self._await_product()
        stack = AsyncExitStack()
        while self._entered:
            leave, is_async = self._entered.pop(0)
            stack.push_async_exit(
                partial(self._leave_async, leave)
                if is_async
                else partial(self.step, self._leave, leave)
            )
        return await stack.__aexit__(*failure)

    async def _await_product(self) -> None:
        name, self._unawaited = str(self._unawaited), None
        product = self.values[name]
        with self._making(name):
            if isinstance(product, AbstractAsyncContextManager):
                self.values[name] = await product.__aenter__()
                self._entered.append((product.__aexit__, True))
            else:
                self.values[name] = await product

    def _discard_coroutine(self) -> None:
        if self._unawaited and inspect.iscoroutine(product := self.values[self._unawaited]):
            product.close()
            self._unawaited = None

    def _leave(self, leave: Callable[..., Any], *failure: Any) -> Any:
        with self._releasing(failure[1]):
            return leave(*failure)

    async def _leave_async(self, leave: Callable[..., Any], *failure: Any) -> Any:
        with self._releasing(failure[1]):
            return await leave(*failure)

    # Frameworks send an exception's text to the model, and a factory's may hold an address or key.
    @contextmanager
    def _making(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            detail = f'The per_call() factory for "{name}" of tool "{self._tool_name}" failed.'
            raise not_set_up(self._tool_name, (name,), detail) from error

    @contextmanager
    def _releasing(self, of_body: BaseException | None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if error is of_body:
                raise
            message = f'Tool "{self._tool_name}" ran, but could not be completed.'
            raise CleanupError(message) from error


def cancel_scope(*, shield: bool) -> AbstractContextManager[Any]:
    """Returns an anyio cancel scope if the program uses anyio, and otherwise a stand-in.

    anyio cancels every `await` of a cancelled task, clean-up included, unless it is shielded.
    """
    with suppress(KeyError, RuntimeError):  # anyio is not loaded, or no event loop is running
        return sys.modules["anyio"].CancelScope(shield=shield)  # type: ignore[no-any-return]
    return nullcontext(SimpleNamespace(shield=shield))

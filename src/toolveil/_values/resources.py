"""Enters one call's hooks and makes its `per_call` values, and later releases them all."""

import inspect
import sys
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from functools import partial
from types import SimpleNamespace
from typing import Any, Self

from toolveil._errors import CleanupError, ToolError
from toolveil._live.definition import Definition, Hook
from toolveil._live.signature import kind_of
from toolveil._markers import PerCall
from toolveil._values.binding import Unmade, not_set_up
from toolveil._values.blocks import Refusal
from toolveil._values.call import Call

Step = Callable[..., Awaitable[Any]]
"""Calls a plain function with arguments, in the thread where the body runs."""


async def in_this_thread(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


class Resources:
    """The hidden values of one call. Leaving it, by `with` or `async with`, releases them."""

    def __init__(
        self, definition: Definition, hidden: Unmade, arguments: Mapping[str, Any], is_async: bool
    ) -> None:
        self.values = {**hidden}
        self.step: Step = in_this_thread
        self._tool_name = definition.name
        self._arguments = arguments
        self._instances = hidden.instances
        self._is_async = is_async
        names = (name for name in definition.roles if type(hidden.get(name)) is PerCall)
        self._unmade: list[Hook | str] = [*hidden.hooks, *names]
        self._unawaited: tuple[Hook | str, Any] | None = None
        """What a hook or a factory has returned, if that has yet to be awaited or entered."""
        self._entered: list[tuple[Hook | str, Callable[..., Any], bool]] = []
        """Each manager's exit method, and whether it is asynchronous."""

    def make(self) -> bool:
        """Runs the hooks and factories in order. Returns False if it stops at an asynchronous one.

        A manager is made and entered in this one step, so no cancellation comes between the two.
        """
        while self._unmade and not self._unawaited:
            source = self._unmade.pop(0)
            start = self._starter(source)
            with self._making(source):
                product = start()
                is_async = isinstance(product, AbstractAsyncContextManager)
                if isinstance(product, AbstractContextManager) and not (
                    is_async and self._is_async
                ):
                    self._keep(source, product.__enter__())
                    self._entered.append((source, product.__exit__, False))
                elif is_async or isinstance(product, Awaitable):
                    self._unawaited = source, product
                else:
                    self._keep(source, product)
        return not self._unawaited

    async def make_async(self) -> None:
        """Runs the remaining factories, of either kind."""
        while self._unawaited or not await self.step(self.make):
            await self._await_product()

    def needs_await(self) -> TypeError:
        return TypeError(
            f'Tool "{self._tool_name}" was called synchronously, but a hook or a per_call() '
            "factory of it is asynchronous; use ainvoke(), or make the tool an async def"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> bool | None:
        self._discard_coroutine()
        stack = ExitStack()
        while self._entered:
            stack.push(partial(self._leave, *self._entered.pop(0)[:2]))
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
            source, leave, is_async = self._entered.pop(0)
            stack.push_async_exit(
                partial(self._leave_async, source, leave)
                if is_async
                else partial(self.step, self._leave, source, leave)
            )
        return await stack.__aexit__(*failure)

    def _starter(self, source: Hook | str) -> Callable[[], Any]:
        """Returns the hook or the factory, ready to be called with no arguments."""
        if isinstance(source, Hook):
            return partial(_as_manager(source.function), self._call(source.values_class))
        unmade = self.values[source]
        factory, parameter = _as_manager(unmade.factory), unmade.call_parameter
        if parameter is None:
            return factory
        if parameter.kind is parameter.KEYWORD_ONLY:
            return partial(factory, **{parameter.name: self._call(object)})
        return partial(factory, self._call(object))

    def _call(self, values_class: type) -> Call[Any]:
        for instance in self._instances:
            if type(instance) is Refusal:
                raise not_set_up(self._tool_name, (), instance.reason)
            if isinstance(instance, values_class):
                return Call(self._tool_name, self._arguments, instance)
        return Call(self._tool_name, self._arguments, None)

    def _keep(self, source: Hook | str, value: object) -> None:
        if isinstance(source, str):
            self.values[source] = value

    async def _await_product(self) -> None:
        assert self._unawaited
        (source, product), self._unawaited = self._unawaited, None
        with self._making(source):
            if isinstance(product, AbstractAsyncContextManager):
                self._keep(source, await product.__aenter__())
                self._entered.append((source, product.__aexit__, True))
            else:
                self._keep(source, await product)

    def _discard_coroutine(self) -> None:
        if self._unawaited and inspect.iscoroutine(product := self._unawaited[1]):
            product.close()
            self._unawaited = None

    # A hook sees the body's error, and cannot suppress it.
    def _leave(self, source: Hook | str, leave: Callable[..., Any], *failure: Any) -> Any:
        with self._releasing(source, failure[1]):
            return leave(*failure) and isinstance(source, str)

    async def _leave_async(
        self, source: Hook | str, leave: Callable[..., Any], *failure: Any
    ) -> Any:
        with self._releasing(source, failure[1]):
            # Under our shield, an earlier anyio's task group takes a cancellation for its own.
            may_suppress = isinstance(source, str) and isinstance(failure[1], Exception)
            return await leave(*failure) and may_suppress

    # Frameworks send an exception's text to the model, and a factory's may hold an address or key.
    @contextmanager
    def _making(self, source: Hook | str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(source, Hook) or isinstance(error, ToolError):
                raise
            detail = f'The per_call() factory for "{source}" of tool "{self._tool_name}" failed.'
            raise not_set_up(self._tool_name, (source,), detail) from error

    @contextmanager
    def _releasing(self, source: Hook | str, of_body: BaseException | None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if error is of_body or isinstance(source, Hook) or isinstance(error, ToolError):
                raise
            message = f'Tool "{self._tool_name}" ran, but could not be completed.'
            raise CleanupError(message) from error


def _as_manager(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a generator function one that returns a context manager. Any other stays as it is."""
    kind = kind_of(function)
    if kind == "generator":
        return contextmanager(function)
    return asynccontextmanager(function) if kind == "async generator" else function


def cancel_scope(*, shield: bool) -> AbstractContextManager[Any]:
    """Returns an anyio cancel scope if the program uses anyio, and otherwise a stand-in.

    anyio cancels every `await` of a cancelled task, clean-up included, unless it is shielded.
    """
    with suppress(KeyError, RuntimeError):  # anyio is not loaded, or no event loop is running
        return sys.modules["anyio"].CancelScope(shield=shield)  # type: ignore[no-any-return]
    return nullcontext(SimpleNamespace(shield=shield))

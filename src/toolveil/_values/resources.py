"""Enters one call's hooks and makes its `per_call` values, and later releases them all."""

import copy
import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    contextmanager,
    suppress,
)
from contextvars import Context, copy_context
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from toolveil._definition.callables import is_awaited, is_written_as_generator
from toolveil._definition.definition import Definition
from toolveil._definition.options import Hook
from toolveil._errors import CleanupError, not_set_up
from toolveil._markers import UNSET, PerCall
from toolveil._values import products
from toolveil._values.binding import Unmade
from toolveil._values.call import Call
from toolveil._values.control_flow import is_deliberate
from toolveil._values.screen import Screen

if TYPE_CHECKING:
    from toolveil._values.threads import LeasedThread

Maker = Hook | str
"""A hook, or the name of a parameter whose value is a `per_call`."""


class _Open(NamedTuple):
    """A context manager that has been entered."""

    maker: Maker
    leave: Callable[..., Any]
    is_async: bool = False
    context: Context | None = None
    """The Context that it was entered in, if that was in the call's thread."""


class Resources:
    """The hooks and hidden values of one call. Leaving it, by either `with`, releases them."""

    def __init__(
        self, definition: Definition, hidden: Unmade, arguments: Mapping[str, Any], is_async: bool
    ) -> None:
        self.values = {**hidden}
        self.is_async = is_async
        self.thread: LeasedThread | None = None
        """Where a plain body runs, if the call is awaited."""
        self.screen = Screen(definition, self.values, hidden.instances)
        self._definition = definition
        self._arguments = arguments
        self._instances = hidden.instances
        self._result: list[Any] = []
        names = (name for name in definition.roles if type(hidden.get(name)) is PerCall)
        self._unmade: list[Maker] = [*hidden.hooks, *names]
        self._unawaited: tuple[Maker, Any] | None = None
        """What a hook or a factory has returned, if that has yet to be awaited or entered."""
        self._open: list[_Open] = []
        self._context: Context | None = None
        """That of the steps in the thread, for as long as none has run on the event loop."""

    def make(self) -> bool:
        """Runs the hooks and factories in order. Returns False if it stops at an async one."""
        while self._unmade and not self._unawaited:
            self._make_next(None)
        return not self._unawaited

    async def make_async(self, *, only_hooks: bool = False) -> None:
        """Runs the remaining hooks and factories, of either kind."""
        while self._unawaited or self._unmade:
            if self._unawaited:
                await self._await_product()
            elif only_hooks and isinstance(self._unmade[0], str):
                return
            elif self._is_next_for_thread():
                await self.in_thread(self._make_in_thread)
            else:
                self._context = None
                self._make_next(None)

    async def in_thread(self, function: Callable[..., Any], *args: Any) -> Any:
        """Calls a plain function in the call's thread, if it has one."""
        if self.thread is None:
            return function(*args)
        await self.thread.take_turn()
        context = self._context = self._context or copy_context()
        opened = len(self._open)
        try:
            return await self.thread.run(context, function, *args)
        finally:
            # What the step has put in a ContextVar must reach the steps on the event loop too.
            for variable, value in context.items():
                if variable.get(UNSET) is not value:
                    undo = partial(_reset, variable.set(value))
                    self._open.insert(opened, _Open("", undo))

    def finished(self, result: Any) -> Any:
        """Records what the body has returned, for `Call.result`, and returns it."""
        self._result[:] = [result]
        return result

    def needs_event_loop(self) -> bool:
        """True if an async manager is open, or a factory that has yet to run is async."""
        factories = (self.values[name].factory for name in self._unmade if isinstance(name, str))
        return any(manager.is_async for manager in self._open) or any(map(is_awaited, factories))

    def remainder(self) -> Self:
        """Hands what is still to be made to a new object, which will release just that."""
        rest = copy.copy(self)
        rest._open, rest.is_async = [], True
        self._unmade, self._unawaited = [], None
        return rest

    def needs_await(self) -> TypeError:
        return TypeError(
            f'Tool "{self._definition.name}" was called synchronously, but a hook or a per_call() '
            "factory of it is asynchronous; use ainvoke(), or make the tool an async def"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._discard_coroutine()
        stack = ExitStack()
        stack.push(self.screen)
        for manager in self._open:
            stack.push(partial(self._leave, manager))
        self._open = []
        stack.__exit__(*failure)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: Any) -> None:
        self._discard_coroutine()
        # Cancelled while a factory ran. What it made may be open already.
        if self._unawaited and isinstance(self._unawaited[0], str):
            with suppress(Exception):
                await self._await_product()
        stack = AsyncExitStack()
        stack.push(self.screen)
        for _ in self._open:
            stack.push_async_exit(self._leave_last)
        await stack.__aexit__(*failure)

    def _is_next_for_thread(self) -> bool:
        """A plain body's hooks and factories run in its thread, since they may block."""
        if self.thread is None or self._definition.kind != "plain":
            return False
        maker, *later = self._unmade
        if isinstance(maker, str):
            return True
        # One that stays open while a later hook waits would tie its thread up for that long.
        waits_later = any(isinstance(hook, Hook) and is_awaited(hook.function) for hook in later)
        stays_open = waits_later and is_written_as_generator(maker.function)
        return not (stays_open or is_awaited(maker.function))

    def _make_in_thread(self) -> None:
        while self._unmade and not self._unawaited and self._is_next_for_thread():
            self._make_next(self._context)

    def _make_next(self, context: Context | None) -> None:
        """Makes a manager and enters it in one step, so that no cancellation comes between."""
        maker = self._unmade.pop(0)
        if isinstance(maker, Hook):
            self._take(maker, maker.function(self._call(maker.values_class)), context)
            return
        factory, parameter = self.values[maker].factory, self.values[maker].call_parameter
        start = factory
        if parameter and parameter.kind is parameter.KEYWORD_ONLY:
            start = partial(factory, **{parameter.name: self._call(object)})
        elif parameter:
            start = partial(factory, self._call(object))
        with self._making(maker):
            self._take(maker, products.of_factory(start(), factory), context)

    def _take(self, maker: Maker, product: Any, context: Context | None) -> None:
        """Enters what was returned, keeps it as the value, or sets it aside to be awaited."""
        if isinstance(maker, Hook):
            product = products.of_hook(product, maker.function)
        is_async = isinstance(product, AbstractAsyncContextManager)
        if isinstance(product, AbstractContextManager) and not (is_async and self.is_async):
            self._keep(maker, product.__enter__())
            self._open.append(_Open(maker, product.__exit__, False, context))
        elif is_async or inspect.isawaitable(product):
            self._unawaited = maker, product
        else:
            self._keep(maker, product)

    async def _await_product(self) -> None:
        assert self._unawaited
        (maker, product), self._unawaited = self._unawaited, None
        self._before_waiting(maker)
        with self._making(maker):
            if isinstance(product, AbstractAsyncContextManager):
                self._keep(maker, await product.__aenter__())
                self._open.append(_Open(maker, product.__aexit__, is_async=True))
            elif isinstance(maker, Hook):
                self._take(maker, await product, None)
            else:
                self._keep(maker, await product)

    def _before_waiting(self, maker: Maker) -> None:
        """A hook may wait for hours, as for an approval. Other calls get the thread meanwhile."""
        self._context = None
        if self.thread and isinstance(maker, Hook):
            self.thread.pause(keep=any(manager.context is not None for manager in self._open))

    def _call(self, values_class: type) -> Call[Any]:
        name = self._definition.name
        return Call(name, self._arguments, self._instances.of(values_class, name), self._result)

    def _keep(self, maker: Maker, value: object) -> None:
        if isinstance(maker, str):
            self.values[maker] = value

    def _discard_coroutine(self) -> None:
        if self._unawaited and inspect.iscoroutine(product := self._unawaited[1]):
            product.close()
            self._unawaited = None

    # Neither of these returns the manager's answer, so none can suppress the body's error.
    def _leave(self, manager: _Open, *failure: Any) -> None:
        with self._releasing(manager.maker, failure[1]):
            manager.leave(*failure)

    async def _leave_last(self, *failure: Any) -> None:
        manager = self._open.pop()
        if manager.is_async:
            self._before_waiting(manager.maker)
            with self._releasing(manager.maker, failure[1]):
                leaving: Awaitable[object] = manager.leave(*failure)
                await leaving
        elif self.thread and manager.context is not None:
            await self.thread.run(manager.context, self._leave, manager, *failure)
        else:
            self._leave(manager, *failure)

    # Frameworks send an exception's text to the model, and a factory's may hold an address or key.
    @contextmanager
    def _making(self, maker: Maker) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(maker, Hook) or is_deliberate(error):
                raise
            name, cause = self._definition.name, self.screen.without_secrets(error)
            detail = f'The per_call() factory for "{maker}" of tool "{name}" failed.'
            raise not_set_up(name, (maker,), detail, cause) from cause

    @contextmanager
    def _releasing(self, maker: Maker, of_body: BaseException | None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if error is of_body or isinstance(maker, Hook) or is_deliberate(error):
                raise
            message = f'Tool "{self._definition.name}" ran, but could not be completed.'
            raise CleanupError(message) from error


def _reset(token: Any, *failure: object) -> None:
    # A generator that a plain body returns may be finished in another Context, which has no need.
    with suppress(ValueError):
        token.var.reset(token)

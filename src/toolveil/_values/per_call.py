"""`per_call`: a hidden value that is made for each call, and cleaned up after it."""

import inspect
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    contextmanager,
)
from functools import partial
from typing import Any, TypeVar, overload

from toolveil._markers import PerCall
from toolveil._values.binding import not_set_up

_T = TypeVar("_T")

Step = Callable[..., Awaitable[Any]]
"""Runs a plain function with arguments, where the body's plain code will run."""


@overload
def per_call(factory: Callable[[], AbstractAsyncContextManager[_T, Any]], /) -> _T: ...
@overload
def per_call(factory: Callable[[], AbstractContextManager[_T, Any]], /) -> _T: ...
@overload
def per_call(factory: Callable[[], Awaitable[_T]], /) -> _T: ...
@overload
def per_call(factory: Callable[[], _T], /) -> _T: ...
def per_call(factory: Callable[[], Any], /) -> Any:
    """A hidden value that `factory` makes for each call, once the arguments are accepted.

    The factory takes no arguments. It returns a value, an awaitable, or a context manager of
    either kind, which is left when the body is done.
    """
    if not callable(factory):
        raise TypeError(f"per_call() takes a function, not {type(factory).__name__}")
    return PerCall(factory)


def make_values(tool_name: str, values: Mapping[str, Any], stack: ExitStack) -> dict[str, Any]:
    made = {**values}
    for name, factory in _factories(values):
        with _making(tool_name, name):
            made[name] = product = factory()
            if isinstance(product, AbstractContextManager):
                made[name] = product.__enter__()
                stack.push(partial(_leave, tool_name, product))
                continue
        if isinstance(product, (Awaitable, AbstractAsyncContextManager)):
            if inspect.iscoroutine(product):
                product.close()
            raise TypeError(
                f'Tool "{tool_name}" was called synchronously, but a per_call() factory of it is '
                "asynchronous; use ainvoke(), or make the tool an async def"
            )
    return made


async def make_values_async(
    tool_name: str, values: Mapping[str, Any], stack: AsyncExitStack, step: Step
) -> dict[str, Any]:
    def enter(manager: AbstractContextManager[Any]) -> Any:
        # In one step, so that no cancellation comes between the two.
        value = manager.__enter__()
        stack.push_async_exit(partial(step, _leave, tool_name, manager))
        return value

    made = {**values}
    for name, factory in _factories(values):
        with _making(tool_name, name):
            made[name] = product = await step(factory)
            if isinstance(product, AbstractAsyncContextManager):
                made[name] = await product.__aenter__()
                stack.push_async_exit(partial(_leave_async, tool_name, product))
            elif isinstance(product, AbstractContextManager):
                made[name] = await step(enter, product)
            elif isinstance(product, Awaitable):
                made[name] = await product
    return made


def _factories(values: Mapping[str, Any]) -> list[tuple[str, Callable[[], Any]]]:
    return [(name, each.factory) for name, each in values.items() if type(each) is PerCall]


def _leave(tool_name: str, manager: AbstractContextManager[Any], *failure: Any) -> bool | None:
    with _cleaning_up(tool_name, failure[1]):
        return manager.__exit__(*failure)


async def _leave_async(
    tool_name: str, manager: AbstractAsyncContextManager[Any], *failure: Any
) -> bool | None:
    with _cleaning_up(tool_name, failure[1]):
        return await manager.__aexit__(*failure)


# Frameworks send an exception's text to the model, and a factory's may hold an address or a key.
@contextmanager
def _making(tool_name: str, name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        detail = f'The per_call() factory for "{name}" of tool "{tool_name}" failed.'
        raise not_set_up(tool_name, (name,), detail) from error


@contextmanager
def _cleaning_up(tool_name: str, of_body: BaseException | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if error is of_body:
            raise
        raise RuntimeError(f'Tool "{tool_name}" ran, but could not be completed.') from error

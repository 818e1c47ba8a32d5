"""Runs a plain body off the event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from contextvars import ContextVar, copy_context
from typing import Any
from weakref import WeakValueDictionary

from toolveil._values.resources import Step, cancel_scope

MAX_THREADS = 32

has_thread: ContextVar[bool] = ContextVar("toolveil_has_thread", default=False)
"""True inside a call that has leased a thread."""


class _Pool:
    """One event loop's threads. They end when no call is using or awaiting any of them."""

    def __init__(self) -> None:
        self.free = asyncio.Semaphore(MAX_THREADS)
        self.idle: list[ThreadPoolExecutor] = []


_pools: WeakValueDictionary[asyncio.AbstractEventLoop, _Pool] = WeakValueDictionary()


def call_for_future(function: Callable[..., Any], *args: Any) -> Any:
    """Calls a function whose outcome goes into a Future, which cannot hold a StopIteration."""
    try:
        return function(*args)
    except StopIteration as error:
        raise RuntimeError("the tool raised StopIteration") from error


@asynccontextmanager
async def leased_thread() -> AsyncIterator[Step]:
    """Gives a call one thread to itself, so that a value is made, used and released in it."""
    pool = _pools.setdefault(asyncio.get_running_loop(), _Pool())
    # A call that another call is waiting for must not wait for that one's thread.
    async with nullcontext() if has_thread.get() else pool.free:
        thread = pool.idle.pop() if pool.idle else ThreadPoolExecutor(1, "toolveil")
        context = copy_context()
        context.run(has_thread.set, True)

        async def step(function: Callable[..., Any], *args: Any) -> Any:
            running = thread.submit(context.run, call_for_future, function, *args)
            return await _uninterrupted(asyncio.wrap_future(running))

        try:
            yield step
        finally:
            pool.idle.append(thread)


async def _uninterrupted(future: asyncio.Future[Any]) -> Any:
    """Awaits a thread's result, and only then passes a cancellation on.

    A thread cannot be stopped, and its values must not be released while it uses them.
    """
    cancellation = None
    while not future.done():
        try:
            with cancel_scope(shield=cancellation is not None):
                await asyncio.wait([future])
        except asyncio.CancelledError as error:
            cancellation = error
    if cancellation:
        raise cancellation from future.exception()
    return future.result()

"""Runs a plain body off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, ContextVar
from typing import Any, Self
from weakref import WeakValueDictionary

from toolveil._values.shield import cancel_scope

MAX_THREADS = 32

_is_in_call: ContextVar[bool] = ContextVar("toolveil_is_in_call", default=False)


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


class LeasedThread:
    """One call's own thread, so that a value is made, used and released in the same one.

    It is taken from the loop's pool on first use. Leaving the `with` block gives it back.
    """

    def __init__(self) -> None:
        self._pool = _pools.setdefault(asyncio.get_running_loop(), _Pool())
        # A call that another call is waiting for must not wait for that one's thread.
        self._is_counted = not _is_in_call.get()
        self._has_place = False
        self._thread: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        self._token = _is_in_call.set(True)
        return self

    def __exit__(self, *failure: object) -> None:
        self.pause(keep=False)
        _is_in_call.reset(self._token)

    async def take_turn(self) -> None:
        """Waits until this call may be one of those that are running in threads."""
        if self._is_counted and not self._has_place:
            await self._pool.free.acquire()
            self._has_place = True

    async def run(self, context: Context, function: Callable[..., Any], *args: Any) -> Any:
        if self._thread is None:
            idle = self._pool.idle
            self._thread = idle.pop() if idle else ThreadPoolExecutor(1, "toolveil")
        running = self._thread.submit(context.run, call_for_future, function, *args)
        return await _uninterrupted(asyncio.wrap_future(running))

    def pause(self, *, keep: bool) -> None:
        """Lets other calls run while this one waits. `keep` is for a thread with something open."""
        if self._has_place:
            self._pool.free.release()
            self._has_place = False
        if self._thread and not keep:
            self._pool.idle.append(self._thread)
            self._thread = None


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

"""One thread for one call, so that a value is made, used and cleaned up in the same thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, Self


class Worker:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "toolveil")
        self._context = copy_context()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._thread.shutdown(wait=False)

    async def step(self, function: Callable[..., Any], *args: Any) -> Any:
        """A thread cannot be stopped, so a cancellation waits: clean-up must not overtake it."""
        done = asyncio.wrap_future(self._thread.submit(self._context.run, function, *args))
        cancellation = None
        while not done.done():
            try:
                await asyncio.wait([done])
            except asyncio.CancelledError as error:
                cancellation = error
        if cancellation:
            raise cancellation from done.exception()
        return done.result()

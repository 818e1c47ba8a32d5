"""`isolated`: a generator whose `provide` blocks are its own."""

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable
from types import FrameType
from typing import Any, TypeVar, cast

from toolveil._values.blocks import Block, current

_F = TypeVar("_F", bound=Callable[..., Iterable[Any] | AsyncIterable[Any]])


def isolated(function: _F, /) -> _F:
    """Gives a generator function, plain or async, `provide` blocks of its own.

    They are put in place for each step, and taken away at each `yield`. So its calls, tasks and
    threads always get its values, and its consumer never does.

    Example:
        @isolated
        async def reply(question: str, user_id: str):
            with provide(search, user_id=user_id):
                async for event in agent.stream(question):
                    yield event
    """
    if inspect.isasyncgenfunction(function):
        return cast(_F, functools.wraps(function)(_isolate_async(function)))
    if inspect.isgeneratorfunction(function):
        return cast(_F, functools.wraps(function)(_isolate(function)))
    name = getattr(function, "__name__", type(function).__name__)
    raise TypeError(f"isolated() takes a generator function, plain or async, and {name} is neither")


class _Step:
    """A context manager that puts a generator's blocks on top of its consumer's, for one step."""

    def __init__(self, generator: FrameType) -> None:
        self._divider = Block([])
        self._divider.isolates = generator
        self._own: tuple[Block, ...] = ()

    def __enter__(self) -> None:
        for block in self._own:
            block.move_home()
        current.set((*self._own, self._divider, *current.get()))

    def __exit__(self, *failure: object) -> None:
        blocks = current.get()
        # The garbage collector may end a step from some other Context.
        if self._divider in blocks:
            index = blocks.index(self._divider)
            self._own = blocks[:index]
            current.set(blocks[index + 1 :])
        for block in self._own:
            block.leave_home()


def _isolate(function: Callable[..., Any]) -> Callable[..., Any]:
    def wrapper(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        generator = function(*args, **kwargs)
        step = _Step(generator.gi_frame)
        resume, argument = generator.send, None
        while True:
            try:
                with step:
                    item = resume(argument)
            except StopIteration as stop:
                return stop.value
            try:
                resume, argument = generator.send, (yield item)
            except BaseException as error:  # GeneratorExit too, so clean-up is a step like any
                resume, argument = generator.throw, error

    return wrapper


def _isolate_async(function: Callable[..., Any]) -> Callable[..., Any]:
    async def wrapper(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        generator = function(*args, **kwargs)
        step = _Step(generator.ag_frame)
        resumed = _first_step(generator)
        while True:
            try:
                with step:
                    item = await resumed
            except StopAsyncIteration:
                return
            try:
                resumed = generator.asend((yield item))
            except BaseException as error:
                resumed = generator.athrow(error)

    return wrapper


def _first_step(generator: AsyncGenerator[Any, Any]) -> Any:
    """Starts the generator without telling the event loop, which would close it directly.

    The loop knows the wrapper, and closing that closes this one with its blocks in place.
    """
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda generator: None)
    try:
        return generator.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)

"""Finds the generators that the calling code runs inside."""

import inspect
import sys
from collections.abc import Iterator
from types import FrameType

_GENERATOR = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def frames_from(frame: FrameType | None) -> Iterator[FrameType]:
    """Yields `frame`, and then each of its callers."""
    while frame is not None:
        yield frame
        frame = frame.f_back


def is_generator(frame: FrameType) -> bool:
    """True for the frame of a generator function of either kind."""
    return bool(frame.f_code.co_flags & _GENERATOR) and frame.f_code.co_name != "<genexpr>"


def enclosing_generators() -> Iterator[FrameType]:
    """Yields the frames of the generators on this task's stack, innermost first."""
    is_in_task = False
    for frame in frames_from(sys._getframe(1)):
        flags = frame.f_code.co_flags
        if flags & _ASYNC:
            is_in_task = True
        elif is_in_task:
            if flags & _GENERATOR:
                continue  # the `__await__` of some object
            return  # the event loop: whoever runs it did not necessarily start this task
        if is_generator(frame):
            yield frame


def is_entered_by_contextlib(generator: FrameType) -> bool:
    """True while `contextmanager` runs this generator, or one that delegates to it, to `yield`."""
    driver = next((frame for frame in frames_from(generator) if not is_generator(frame)), None)
    return (
        driver is not None
        and driver.f_globals.get("__name__") == "contextlib"
        and driver.f_code.co_name in ("__enter__", "__aenter__")
    )


def is_setting_up_fixture() -> bool:
    """True while pytest sets up a fixture. An async one has an event loop between it and pytest."""
    callers = frames_from(sys._getframe(1))
    return any(frame.f_globals.get("__name__") == "_pytest.fixtures" for frame in callers)

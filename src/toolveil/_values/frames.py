"""Tells which generators the current code runs inside, and whether a generator is running."""

import inspect
import sys
from collections.abc import Iterator
from opcode import opmap
from types import FrameType

_GENERATOR = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_ASYNC = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# They run a generator up to its `yield` as the opening of a block, on behalf of their caller.
_BLOCK_DRIVERS = (
    *("contextlib", "_pytest.", "pytest_asyncio.", "pluggy.", "anyio.pytest_plugin", "behave."),
    *("dishka.", "dependency_injector.", "svcs."),
)
_AFTER_YIELD_FROM, _AFTER_AWAIT = 2, 3  # the arguments of the RESUME instruction


def enclosing_streams() -> Iterator[FrameType]:
    """The frames of the generators on this task's stack, innermost first."""
    frame: FrameType | None = sys._getframe(1)
    is_in_task = False
    while frame is not None:
        flags = frame.f_code.co_flags
        if flags & _GENERATOR and frame.f_code.co_name != "<genexpr>":
            # Below a coroutine, a plain generator is only the `__await__` of some object.
            if not (is_in_task and flags & inspect.CO_GENERATOR) and not _opens_a_block(frame):
                yield frame
        elif is_in_task and not flags & _ASYNC:
            return  # the event loop
        is_in_task = is_in_task or bool(flags & _ASYNC)
        frame = frame.f_back


def is_running(frame: FrameType) -> bool:
    """An asynchronous generator that awaits is running. One that has yielded is not."""
    return frame.f_back is not None or _pause(frame) == _AFTER_AWAIT


def _opens_a_block(frame: FrameType) -> bool:
    driver = frame.f_back
    while driver and driver.f_code.co_flags & _GENERATOR and _pause(driver) == _AFTER_YIELD_FROM:
        driver = driver.f_back
    if driver is None:
        return False
    is_anyio_fixture = driver.f_code.co_name == "_run_tests_and_fixtures"
    return is_anyio_fixture or str(driver.f_globals.get("__name__")).startswith(_BLOCK_DRIVERS)


def _pause(frame: FrameType) -> int | None:
    """The kind of pause that the frame is in, or is delegating from."""
    upcoming = frame.f_code.co_code[frame.f_lasti : frame.f_lasti + 8]
    for operation, argument in zip(upcoming[::2], upcoming[1::2], strict=False):
        if operation == opmap["RESUME"]:
            return argument & 3
    return None

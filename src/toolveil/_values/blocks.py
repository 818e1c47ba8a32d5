"""Tells which `provide` blocks belong to the run that is calling.

A ContextVar alone cannot. One that is set inside a generator stays set in whoever drives it, so
two streams that one task advances in turn would see each other's values. A block that is opened
inside a generator is therefore held by that generator, and counts only while it runs.
"""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from types import FrameType
from typing import TYPE_CHECKING, Any

from toolveil._markers import REQUIRED
from toolveil._values.frames import enclosing_streams, is_running

if TYPE_CHECKING:
    from toolveil._values.binding import Binding

Offers = list[tuple["Binding", dict[str, Any]]]


class Block:
    __slots__ = ("_home", "holder", "is_contested", "offers", "rivals")

    def __init__(self, offers: Offers, holder: FrameType | None = None) -> None:
        self.offers = offers
        self.holder = holder
        """The frame of the generator that it was opened in."""
        self.rivals: Sequence[Block] = ()
        """The paused streams' blocks that it was opened beside."""
        self.is_contested = False
        self._home = _homes.set(None)

    def is_at_home(self) -> bool:
        """Whether this is the very context that opened it, and not a copy. Only a token knows."""
        try:
            _homes.reset(self._home)
        except (ValueError, RuntimeError):
            return False
        self._home = _homes.set(None)
        return True

    def is_in_doubt(self) -> bool:
        """Another thread cannot see who started it. It is sure only of a lone running stream."""
        if self.holder is None:
            return any(rival.holder and is_running(rival.holder) for rival in self.rivals)
        return self.is_contested or not is_running(self.holder)

    def without_values(self) -> Offers:
        return [(binding, dict.fromkeys(values, REQUIRED)) for binding, values in self.offers]


_blocks: ContextVar[tuple[Block, ...]] = ContextVar("toolveil_blocks", default=())
_homes: ContextVar[None] = ContextVar("toolveil_homes")
# By frame as well, because a server may run each step of a stream in a new context.
_held: dict[FrameType, tuple[Block, ...]] = {}


def own_blocks() -> Sequence[Block]:
    """The blocks of the calling run, innermost first."""
    if not _held:
        return _blocks.get()
    blocks = [block for frame in enclosing_streams() for block in _held.get(frame, ())]
    for block in _blocks.get():
        if block.is_at_home() if block.holder or block.rivals else True:
            blocks += [] if block.holder else [block]
        elif block not in blocks:
            blocks.append(Block(block.without_values()) if block.is_in_doubt() else block)
    return blocks


@contextmanager
def opened(offers: Offers, *, outlives: bool) -> Iterator[None]:
    """`outlives` lets a task that was started inside the block keep the values after it."""
    streams = list(enclosing_streams())
    block = Block([(binding, {**values}) for binding, values in offers], next(iter(streams), None))
    others = tuple(each for each in _blocks.get() if each.offers)
    block.rivals = [
        each for each in others if each.holder not in (None, *streams) and each.is_at_home()
    ]
    for each in (block, *block.rivals) if block.rivals else ():
        each.is_contested = True
    _blocks.set((block, *others))
    opened_at = _hold(block, block.holder) if block.holder else None
    try:
        yield
    finally:
        _close(block, opened_at, outlives)


def _hold(block: Block, holder: FrameType) -> int:
    _held[holder] = (block, *_held.get(holder, ()))
    with suppress(KeyError, RuntimeError):  # there is no event loop
        loop = sys.modules["asyncio"].get_running_loop()
        factory = loop.get_task_factory()
        if getattr(factory, "func", None) is not _start_task:
            loop.set_task_factory(partial(_start_task, factory))
    return holder.f_lasti


def _close(block: Block, opened_at: int | None, outlives: bool) -> None:
    holder = block.holder
    for _, values in () if outlives else block.offers:
        values.update(dict.fromkeys(values, REQUIRED))
    if not block.is_at_home():
        block.offers = []  # the context that opened it cannot be changed from here
    elif holder and holder.f_lasti != opened_at:
        block.offers = block.without_values()  # a thread that has it may be the driver's
    block.holder, block.rivals = None, ()
    _blocks.set(tuple(each for each in _blocks.get() if each is not block))
    if holder:
        _held[holder] = tuple(each for each in _held[holder] if each is not block)
        if not _held[holder]:
            del _held[holder]


def _start_task(factory: Any, loop: Any, coroutine: Any, **options: Any) -> Any:
    """A task factory that settles a task's blocks while the stack still shows who starts it."""
    if _held:
        context = options.get("context")
        if context is None:
            context = options["context"] = copy_context()
        if context.get(_blocks, ()) is _blocks.get():
            settled = tuple(
                Block(each.offers) if each.holder or each.rivals else each for each in own_blocks()
            )
            with suppress(RuntimeError):  # it is the running context itself
                context.run(_blocks.set, settled)
    if factory:
        return factory(loop, coroutine, **options)
    return sys.modules["asyncio"].Task(coroutine, loop=loop, **options)

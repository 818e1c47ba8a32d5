"""Keeps track of the open `provide` blocks.

A ContextVar holds them, so that tasks and threads inherit them. That is not enough for a block
that a generator holds across a `yield`, because a ContextVar that is set inside a generator stays
set in its consumer. Such a block is *streamed*, and is also recorded under the generator's frame.
"""

import gc
import sys
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import Context, ContextVar
from types import FrameType
from typing import Any, NamedTuple

from toolveil._values import stack


class Refusal(NamedTuple):
    """Stands in for a value that a call must not get. The reason goes to the log."""

    reason: str


ENDED = Refusal(
    "The provide() block that this work was started in has ended. Keep the block open until the "
    "work is done, or use bind() for a worker or a session that outlives it."
)

Offers = list[tuple[Any, dict[str, Any]]]
"""The bindings that a block lists, each with the values that it gets."""

current: ContextVar[tuple["Block", ...]] = ContextVar("toolveil_blocks", default=())
"""The blocks that this Context has opened or inherited, innermost first."""

held: dict[FrameType, tuple["Block", ...]] = {}
"""The blocks that each generator has open, innermost first."""

_probe: ContextVar[None] = ContextVar("toolveil_probe")


class _NotingLookup:
    """Wraps `__exit__`, to tell a `with` statement from a call of `__enter__`.

    Only the statement looks up `__exit__` on the instance before it enters.
    """

    def __init__(self, method: Callable[..., None]) -> None:
        self._method = method

    def __get__(self, block: "Block | None", owner: type) -> Callable[..., None]:
        if block is not None:
            block.is_in_with_statement = True
        return self._method.__get__(block, owner)  # type: ignore[no-any-return]


class Block:
    """One use of `provide`: a context manager that offers values while it is open."""

    def __init__(self, offers: Offers, instances: Mapping[type, object] = {}) -> None:
        self.offers = offers
        self.instances = instances
        """What `Toolset.provide` was given, under the toolset's class. It is `Call.values`."""
        self.is_in_with_statement = self.has_ended = self.is_streamed = False
        self.holders: Sequence[FrameType] = ()
        """The generators that may yield while it is open."""
        self.enclosing: Sequence[Block] = ()
        """The blocks that were current, and open, when it was opened."""
        self.inside: Sequence[Block] = ()
        """The held blocks whose generators were on the stack when it was opened."""
        self.streams: dict[Block, None] = {}
        """The open, streamed blocks that it encloses."""
        self.isolates: FrameType | None = None
        """Set on the empty block that parts an isolated generator's blocks from its consumer's."""
        self._home: weakref.ref[Context] | None = None
        self._task: weakref.ref[Any] | None = None

    def __enter__(self) -> None:
        if self._home is not None:
            raise RuntimeError("a provide() block can be entered only once; call provide() again")
        blocks = current_blocks()
        self.enclosing = [block for block in blocks if not block.has_ended]
        self.inside = held_on_stack()
        # A `with` statement in an ordinary function ends before any generator can yield.
        if not self.is_in_with_statement or stack.is_generator(sys._getframe(1)):
            self._find_holders()
        for frame in self.holders:
            held[frame] = (self, *held.get(frame, ()))
        for streams in self._registers():
            streams[self] = None
        self.move_home()
        current.set((self, *blocks))

    @_NotingLookup
    def __exit__(self, *failure: object) -> None:
        self.has_ended = True
        self.offers = [(listed, dict.fromkeys(values, ENDED)) for listed, values in self.offers]
        self.instances = dict.fromkeys(self.instances, ENDED)
        for streams in self._registers():
            streams.pop(self, None)
        for frame in self.holders:
            held[frame] = tuple(block for block in held[frame] if block is not self)
            if not held[frame]:
                del held[frame]
        self.holders = self.enclosing = self.inside = ()
        current.set(tuple(block for block in current.get() if block is not self))

    def move_home(self) -> None:
        """Makes the running Context, and its task, the ones that own this block."""
        self._home, self._task = weakref.ref(_running_context()), None
        with suppress(KeyError, RuntimeError, TypeError):  # no asyncio task is running
            if self.is_streamed:
                self._task = weakref.ref(sys.modules["asyncio"].current_task())

    def leave_home(self) -> None:
        """Leaves the block with no owner, while its isolated generator is paused."""
        self._home = self._task = None

    def is_at_home(self) -> bool:
        """True in the Context that owns the block, and False in a task's or a thread's copy."""
        return self._home is not None and self._home() is _running_context()

    def is_adrift(self) -> bool:
        """True if its generator has outlived its Context, as when each step gets a new task."""
        if not self.is_streamed or self._home is None:
            return False
        task = self._task and self._task()
        return self._home() is None or bool(task and task.done())

    def _registers(self) -> list[dict["Block", None]]:
        """Returns where a streamed block is recorded, so that no call has to look at them all."""
        if not self.is_streamed:
            return []
        of_tools = [listed.streams for listed, _ in self.offers]
        return of_tools + [block.streams for block in self.enclosing]

    def _find_holders(self) -> None:
        isolated = [block.isolates for block in self.enclosing]
        self.holders = []
        for frame in stack.enclosing_generators():
            self.holders.append(frame)
            if frame in isolated:
                return
            # A context manager's generator opens the block for whoever is entering it.
            if not stack.is_entered_by_contextlib(frame):
                self.is_streamed = not stack.is_setting_up_fixture()
                return


def current_blocks() -> tuple[Block, ...]:
    """Returns this Context's blocks, less those of its own that were closed from another."""
    blocks = current.get()
    for block in blocks:
        if block.has_ended and block.is_at_home():
            blocks = tuple(other for other in blocks if other is not block)
            current.set(blocks)
    return blocks


def held_on_stack() -> list[Block]:
    """Returns the blocks of the generators that are calling, innermost first."""
    generators = stack.enclosing_generators() if held else ()
    return [block for frame in generators for block in held.get(frame, ())]


def _running_context() -> Context:
    # Python has no accessor for it, but a Token refers to the Context that it was made in.
    token = _probe.set(None)
    _probe.reset(token)
    return next(referent for referent in gc.get_referents(token) if type(referent) is Context)

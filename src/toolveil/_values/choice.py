"""Decides which block's value a call gets. Where that is not sure, the call gets a refusal."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

from toolveil._values.blocks import Block, Refusal, current_blocks, held_on_stack

_REMEDY = "Put @toolveil.isolated on the generator function, or use bind()."
_PAUSED = Refusal(
    "A generator holds a provide() block across a yield, and this call is not on that "
    f"generator's stack. {_REMEDY}"
)
_RIVALS = Refusal(
    "A generator's provide() block and another block offer different values, and nothing tells "
    f"which of them this call belongs to. {_REMEDY}"
)
_ADRIFT = Refusal(
    "A generator that holds a provide() block is stepped in a new task or thread each time, and "
    f"this call may be part of its work. {_REMEDY}"
)


Offer = Callable[[Block], Mapping[Any, Any]]
"""Reads a block for the tool that is called."""


def chosen_values(
    offered_by: Offer, wanted: Set[Any], streams: Iterable[Iterable[Block]]
) -> dict[Any, Any]:
    """Returns what one call gets from the blocks, however they were opened.

    `streams` are the streamed blocks that list the tool. They are read only if some of the
    `wanted` names is offered by no block of the caller's own.
    """
    blocks, on_stack = current_blocks(), held_on_stack()
    offers = {block: offered_by(block) for block in (*on_stack, *blocks)}
    values = {}
    for name in {name for offered in offers.values() for name in offered}:
        candidates = {block: offered[name] for block, offered in offers.items() if name in offered}
        values[name] = _choose(name, candidates, on_stack, blocks, offered_by)
    if not wanted <= values.keys():
        for of_one_tool in streams:
            for stream in _adrift(of_one_tool, blocks):
                values = dict.fromkeys(offered_by(stream), _ADRIFT) | values
    return values


def _adrift(streams: Iterable[Block], blocks: Sequence[Block]) -> list[Block]:
    # Another thread may open a stream meanwhile, so the list is copied first.
    return [stream for stream in list(streams) if stream.is_adrift() and stream not in blocks]


def _choose(
    name: object,
    candidates: Mapping[Block, Any],
    on_stack: Sequence[Block],
    blocks: Sequence[Block],
    offered_by: Offer,
) -> Any:
    """Picks one parameter's value from the blocks that offer it."""
    inherited = [block for block in blocks if block in candidates]
    if own := next((block for block in on_stack if block in candidates), None):
        # Only an ordinary block that the generator's own callee has opened comes before it.
        nested = (block for block in inherited if own in block.inside and not block.is_streamed)
        return candidates[next(nested, own)]

    innermost, value = inherited[0], candidates[inherited[0]]
    if innermost.has_ended:
        return value
    for stream in _adrift(innermost.streams, blocks):
        if not _is_same(offered_by(stream).get(name, value), value):
            return _ADRIFT
    others = _possible_owners(innermost, blocks, candidates)
    if any(
        _is_rival(other, innermost) and not _is_same(candidates[other], value) for other in others
    ):
        return _RIVALS
    # In the consumer's own Context a paused generator's value is fine only if it is the
    # consumer's as well.
    is_paused = all(block.is_streamed and block.is_at_home() for block in (innermost, *others))
    return _PAUSED if is_paused else value


def _possible_owners(
    innermost: Block, blocks: Sequence[Block], candidates: Mapping[Block, Any]
) -> list[Block]:
    """Returns the blocks, further out than the innermost, that the call might belong to."""
    owners: list[Block] = []
    is_past_ordinary = not innermost.is_streamed
    for block in blocks[blocks.index(innermost) + 1 :]:
        if block.isolates and is_past_ordinary:  # the call is that isolated generator's work
            break
        if block in candidates and (block.is_streamed or not is_past_ordinary):
            is_past_ordinary = is_past_ordinary or not block.is_streamed
            # One that had ended before the innermost began cannot have started this work.
            if not block.has_ended or block in innermost.enclosing:
                owners.append(block)
    return owners


def _is_rival(outer: Block, innermost: Block) -> bool:
    """True if a call that has both blocks may belong to the outer one."""
    if innermost.is_streamed:
        return outer.holders[-1:] != innermost.holders[-1:]  # one generator's blocks simply nest
    if not outer.is_streamed or outer in innermost.inside:
        return False
    # A task that inherited a stream's block may open one of its own.
    return outer.is_at_home() or not innermost.is_at_home()


def _is_same(one: object, other: object) -> bool:
    """Compares by identity, or by equality if the values are immutable, as hashing suggests."""
    with suppress(Exception):
        return one is other or (type(one) is type(other) and len({one, other}) == 1)
    return False

"""A line on the terminal, once a run has taken long enough to wonder about."""

from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TextIO, TypeVar

_T = TypeVar("_T")
_DELAY, _INTERVAL = 1.0, 0.2
_CLEAR = "\r\x1b[K"


class Progress:
    def __init__(self, stream: TextIO | None = None) -> None:
        self._stream = stream if stream and stream.isatty() else None
        self._next = monotonic() + _DELAY

    def over(self, items: Sequence[_T], text: str) -> Iterator[_T]:
        """Yields the items, and shows how many are done."""
        is_shown = False
        for done, item in enumerate(items):
            if self._stream and monotonic() >= self._next:
                self._next, is_shown = monotonic() + _INTERVAL, True
                print(
                    f"{_CLEAR}{text}: {done:,} of {len(items):,}",
                    end="",
                    file=self._stream,
                    flush=True,
                )
            yield item
        if is_shown:
            print(_CLEAR, end="", file=self._stream, flush=True)

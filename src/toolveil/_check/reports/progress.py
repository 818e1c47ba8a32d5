"""A line on the terminal, once a run has taken long enough to wonder about."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_INTERVAL = 1.0


@contextmanager
def progress(text: str) -> Iterator[None]:
    stream = sys.stderr
    started, is_done = monotonic(), threading.Event()

    def show() -> None:
        line = ""
        while stream and stream.isatty() and not is_done.wait(_INTERVAL):
            line = f"{text}: {monotonic() - started:.0f} s"
            print(f"\r{line}", end="", file=stream, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=stream, flush=True)

    thread = threading.Thread(target=show)
    thread.start()
    try:
        yield
    finally:
        is_done.set()
        thread.join()

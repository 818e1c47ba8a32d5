"""Measures what a long run leaves behind."""

import gc
import sys
import tracemalloc


def growth_over_100000(repeat):
    """Returns the bytes that `repeat(100_000)` keeps, once the caches are warm."""

    def held_after(count):
        repeat(count)
        # CPython keeps some thousands of the names that C code looks up, as `isoformat` does.
        sys._clear_type_cache()
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    repeat(2)
    tracemalloc.start()
    try:
        before = held_after(1000)
        return held_after(100_000) - before
    finally:
        tracemalloc.stop()

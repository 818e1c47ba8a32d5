"""Decides how to enter what a hook or a factory has returned."""

import inspect
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any

from toolveil._definition.callables import is_written_as_generator


def of_hook(product: object, hook: Callable[..., Any]) -> Any:
    """Makes a generator into a context manager, and refuses what would guard nothing.

    The hook's own kind says little: `lambda call: require(call, "admin")` is a plain function.
    """
    name = getattr(hook, "__name__", type(hook).__name__)
    if isinstance(product, bool):
        raise TypeError(
            f"Hook {name} returned {product}, which allows or refuses nothing; "
            "raise ToolError to refuse a call, and return None to allow it"
        )
    if inspect.isroutine(product) or isinstance(product, partial):
        raise TypeError(
            f"Hook {name} returned a function, which would never run; "
            f"if {name} makes hooks, call it, and list its result in around="
        )
    return _as_manager(product)


def of_factory(product: object, factory: Callable[..., Any]) -> Any:
    """Makes a generator function's generator into a context manager.

    Any other generator is the value itself, as that of `per_call(lambda: rows())` is.
    """
    is_generator = isinstance(product, Generator | AsyncGenerator)
    return _as_manager(product) if is_generator and is_written_as_generator(factory) else product


def _as_manager(product: Any) -> Any:
    if isinstance(product, Generator):
        return contextmanager(lambda: product)()
    if isinstance(product, AsyncGenerator):
        return asynccontextmanager(lambda: product)()
    return product

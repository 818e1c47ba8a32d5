"""Looks through wrappers, partials and methods, and tells whether a call has to be awaited."""

import functools
import inspect
import sys
from collections.abc import Iterator
from types import AsyncGeneratorType, CoroutineType, FunctionType, GeneratorType, MethodType
from typing import Any, Literal

UNFINISHED = frozenset({CoroutineType, GeneratorType, AsyncGeneratorType})
"""The classes of what a call returns when its work has yet to run."""

Kind = Literal["plain", "coroutine", "generator", "async generator"]


def layers_of(function: Any) -> Iterator[Any]:
    """The callable, then whatever it delegates to, down to the function that was written."""
    for _ in range(sys.getrecursionlimit()):
        yield function
        if isinstance(function, functools.partial):
            function = function.func
        elif isinstance(function, MethodType):
            function = function.__func__
        elif hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        elif is_callable_object(function):
            function = type(function).__call__
        else:
            return


def is_callable_object(layer: object) -> bool:
    return isinstance(type(layer).__call__, FunctionType) and not isinstance(layer, type)


def kind_of(function: object) -> Kind:
    """What Python takes a callable for."""
    if inspect.iscoroutinefunction(function):
        return "coroutine"
    return _kind(
        next((layer for layer in layers_of(function) if isinstance(layer, FunctionType)), None)
    )


def inner_kind_of(function: object) -> Kind:
    """What a call gives: a plain wrapper most often passes on what an `async def` returns."""
    if (outer := kind_of(function)) != "plain":
        return outer
    kinds = map(_kind, layers_of(function))
    return next((kind for kind in kinds if kind in ("coroutine", "async generator")), "plain")


def is_awaited(function: object) -> bool:
    """True if a hook or a factory is asynchronous, as far as can be told without calling it."""
    if isinstance(function, type):
        return hasattr(function, "__aenter__") and not hasattr(function, "__enter__")
    return inner_kind_of(function) in ("coroutine", "async generator")


def is_written_as_generator(function: object) -> bool:
    """True for a generator function of either kind, also under decorators and partials."""
    return any(_kind(layer).endswith("generator") for layer in layers_of(function))


def _kind(function: object) -> Kind:
    if inspect.iscoroutinefunction(function):
        return "coroutine"
    if inspect.isasyncgenfunction(function):
        return "async generator"
    return "generator" if inspect.isgeneratorfunction(function) else "plain"

"""`per_call`: a hidden value that is made for each call, and cleaned up after it."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, TypeVar, overload

from toolveil._markers import PerCall

_T = TypeVar("_T")


@overload
def per_call(factory: Callable[[], AbstractAsyncContextManager[_T, Any]], /) -> _T: ...
@overload
def per_call(factory: Callable[[], AbstractContextManager[_T, Any]], /) -> _T: ...
@overload
def per_call(factory: Callable[[], Awaitable[_T]], /) -> _T: ...
@overload
def per_call(factory: Callable[[], _T], /) -> _T: ...
def per_call(factory: Callable[[], Any], /) -> Any:
    """A hidden value that `factory` makes for each call, once the arguments are accepted.

    The factory takes no arguments. It returns a value, an awaitable, or a context manager of
    either kind, which is left when the body is done.
    """
    if not callable(factory):
        raise TypeError(f"per_call() takes a function, not {type(factory).__name__}")
    return PerCall(factory)

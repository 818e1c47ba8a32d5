"""`per_call`: a hidden value that is made for each call, and cleaned up after it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, TypeAlias, TypeVar, overload

from toolveil._markers import PerCall
from toolveil._values.call import Call

_T = TypeVar("_T")
_Factory: TypeAlias = Callable[[], _T] | Callable[[Call[Any]], _T]


@overload
def per_call(factory: _Factory[AbstractAsyncContextManager[_T, Any]], /) -> _T: ...
@overload
def per_call(factory: _Factory[AbstractContextManager[_T, Any]], /) -> _T: ...
@overload
def per_call(factory: _Factory[Awaitable[_T]], /) -> _T: ...
@overload
def per_call(factory: _Factory[AsyncIterator[_T]], /) -> _T: ...
@overload
def per_call(factory: _Factory[Iterator[_T]], /) -> _T: ...
@overload
def per_call(factory: _Factory[_T], /) -> _T: ...
def per_call(factory: Callable[..., Any], /) -> Any:
    """A hidden value that `factory` makes for each call, once the arguments are accepted.

    The factory returns a value, an awaitable or a context manager, or it yields the value once.
    What it has opened is closed when the body is done. If it has one required parameter, that
    gets the `Call`.

    Example:
        def open_session():
            with Session(engine) as session:
                yield session

        search.bind(session=per_call(open_session))
    """
    if not callable(factory):
        raise TypeError(f"per_call() takes a function, not {type(factory).__name__}")
    return PerCall(factory)

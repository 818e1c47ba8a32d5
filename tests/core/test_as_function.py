"""as_function(), without a framework."""

import asyncio
import functools
import inspect
import typing

import pytest
from typing_extensions import TypedDict

from toolveil import provide, tool


def plain(query: "str", timestamp: int = 0, limit: "int" = 5, agent=None) -> "tuple":
    return query, timestamp, limit


async def coroutine(timestamp=0):
    return timestamp


def generator(timestamp=0):
    yield timestamp


async def async_generator(timestamp=0):
    yield timestamp


def function_of(function):
    return tool(function, exclude_params=["timestamp"]).bind(timestamp=1).as_function()


def test_it_shows_only_what_the_model_may_see():
    function = function_of(plain)
    assert inspect.isfunction(function)
    assert (function.__name__, function.__module__) == ("plain", __name__)
    assert str(inspect.signature(function)) == "(query: str, limit: int = 5) -> tuple"
    assert inspect.unwrap(function) is function
    rewrapped = functools.wraps(function)(lambda: None)
    hints = {"query": str, "limit": int, "return": tuple}
    assert function.__annotations__ == rewrapped.__annotations__ == hints
    assert typing.get_type_hints(rewrapped) == hints


def test_positions_skip_the_hidden_parameter():
    assert function_of(plain)("q", 9) == ("q", 1, 9)
    with pytest.raises(TypeError, match="too many"):
        function_of(plain)("q", 9, 2099)


def test_it_keeps_the_functions_kind():
    async def collect(items):
        return [item async for item in items]

    assert inspect.iscoroutinefunction(function_of(coroutine))
    assert inspect.isgeneratorfunction(function_of(generator))
    assert inspect.isasyncgenfunction(function_of(async_generator))
    assert asyncio.run(function_of(coroutine)()) == 1
    assert list(function_of(generator)()) == [1]
    assert asyncio.run(collect(function_of(async_generator)())) == [1]


def test_provide_takes_the_tool_or_the_function():
    search = tool(plain, exclude_params=["timestamp"])
    function = search.as_function()
    for listed in (search, function, functools.wraps(function)(lambda: None)):
        with provide(listed, timestamp=2):
            assert function("q") == ("q", 2, 5)


def passing_on(function):
    return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))


def running(function):
    return functools.wraps(function)(lambda *args, **kwargs: asyncio.run(function(*args, **kwargs)))


def seeming_to_run(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs) or metrics.send()  # noqa: F821

    return functools.wraps(function)(wrapper)


def test_an_async_def_under_a_plain_wrapper():
    assert inspect.iscoroutinefunction(function_of(passing_on(coroutine)))
    assert inspect.isasyncgenfunction(function_of(passing_on(async_generator)))
    assert asyncio.run(function_of(passing_on(coroutine))()) == 1
    assert asyncio.run(function_of(seeming_to_run(coroutine))()) == 1
    assert asyncio.run(function_of(running(coroutine))()) == 1


class Paging(TypedDict, total=False):
    page: typing.Required[int]
    size: int


def test_further_keys_are_taken_and_not_shown():
    def anything(query: str, timestamp=0, **more: int):
        return more

    def paged(timestamp=0, **paging: typing.Unpack[Paging]):
        return paging

    assert str(inspect.signature(function_of(anything))) == "(query: str)"
    assert function_of(anything)("q", page=1, timestamp=2) == {"page": 1}
    assert str(inspect.signature(function_of(paged))) == "(*, page: int, size: int = None)"
    assert function_of(paged)(page=1, size=None) == {"page": 1}

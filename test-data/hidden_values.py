"""bind and provide, which mypy checks with its own error codes."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, assert_type

from shared_options import search

from toolveil import REQUIRED, Agent, Tool, provide, tool

T = TypeVar("T")
U = TypeVar("U")


class Readable(Protocol):
    def read(self) -> str: ...


class Closable(Protocol):
    def close(self) -> None: ...


class File:
    def read(self) -> str:
        return ""

    def close(self) -> None: ...


@tool(exclude_params=["timestamp", "source"], context="ctx")
async def logs(
    agent: Agent, ctx: int, timestamp: str | None = None, source: Readable = REQUIRED
) -> int:
    return 0


@tool(exclude_params=["source", "scores"])
def cleanup(source: Closable = REQUIRED, scores: Sequence[float] = (), /) -> None: ...


@tool(exclude_params=["fallback"])
def first(items: list[T], fallback: T | None = None) -> T:
    return items[0]


class Store(Generic[T]):
    @tool(exclude_params=["default"])
    def get(self, key: str, default: T | None = None) -> T | None:
        return default

    @tool(exclude_params=["into"])
    def echo(self, value: U, into: list[T] = REQUIRED) -> U:
        return value

    @tool(exclude_params=["depth"])
    async def dump(self, style: Any, depth: int = 0) -> dict[str, Any]:
        return {}


def fetch(url: str, key: str, retries: int = 3) -> None: ...


def names() -> list[str]:
    return ["retries"]


if TYPE_CHECKING:
    search.bind(timestamp="t", user_id=None).bind(user_id=1)
    search.bind(timestamp=123)  # E: arg-type (mypy only)
    search.bind(timestmap="t")  # E: call-arg (mypy only)
    search.bind(query="visible")  # E: call-arg (mypy only)
    search.bind(timestamp="t").bind(user_id="x")  # E: arg-type (mypy only)
    logs.bind(agent=Agent(), ctx=1)
    logs.bind(agent="name")  # E: arg-type (mypy only)
    cleanup.bind(scores=[1, 2.5], source=File())
    cleanup.bind(scores=["x"])  # E: list-item (mypy only)
    first.bind(fallback=object())
    Store[int]().get.bind(default=1)
    Store[int]().get.bind(default="x")  # E: arg-type (mypy only)

    provide(search, logs, timestamp="t", user_id=1, source=File())
    provide(search, logs, timestmap="t")  # E: call-arg (mypy only)
    provide(logs, timestamp=None)
    provide(logs, search, timestamp=None)  # E: arg-type (mypy only)
    provide(search, logs, timestamp=None)  # E: arg-type (mypy only)
    provide(logs, cleanup, source=File())
    provide(search.as_function(), user_id="x")  # E: arg-type (mypy only)
    provide(search.bind(user_id=1), source=File())  # E: call-arg (mypy only)

    mixed: dict[str, object] = {"timestamp": "t", "user_id": 1}
    search.bind(**mixed)
    provide(search, **mixed)
    search.bind(user_id="x", **mixed)  # E: arg-type (mypy only)
    every: list[Tool[..., Any]] = [search, logs]
    provide(*every, whatever=1)
    provide(every[0], search, whatever=1, user_id="x")  # E: arg-type (mypy only)
    tool(fetch, exclude_params=names()).bind(retries=1)
    tool(functools.partial(fetch, key="k")).bind(key="other")
    tool(functools.partial(fetch, key="k")).bind(key=1)  # E: arg-type (mypy only)
    stored = functools.partial(fetch, key="k")
    tool(stored).bind(key="other")

    current = search
    current = current.bind(timestamp="t")
    cleanups = [cleanup.bind(source=File())]
    cleanups.append(cleanup)
    chosen = cleanup.bind(source=File())
    chosen = cleanup
    assert_type(Store[int]().echo("a"), str)
    Store[int]().echo.bind(into=[1])
    Store[int]().echo.bind(into=["x"])  # E: list-item (mypy only)
    assert_type(search("q", timestamp="t"), list[str])
    assert_type(Store[int]().get("key"), int | None)
    search(1)  # E: arg-type (mypy only)
    Store[int]().get()  # E: call-arg (mypy only)

    async def an_any_in_the_type_loses_nothing(store: Store[int]) -> None:
        assert_type(await logs.ainvoke("{}"), int)
        assert_type(await store.dump(None), dict[str, Any])
        assert_type(await store.dump.ainvoke("{}"), dict[str, Any])
        store.dump.bind(depth="x")  # E: arg-type (mypy only)


class Kit:
    @tool
    def run(this, query: str) -> None: ...


class Left:
    @tool(exclude_params=["user"])
    def find(self, user: int = 0) -> None: ...


class Right:
    @tool(exclude_params=["user"])
    def find(self, user: int = 0) -> None: ...


class Both(Left, Right): ...


@tool(exclude_params=["retries"])
@functools.wraps(fetch)
def wrapper(*args: Any, **kwargs: Any) -> None: ...


async def what_mypy_alone_accepts() -> None:
    Kit.run.bind(this=Kit())
    wrapper.bind(retries=1)
    provide(Store.get, default=1)
    for each in (search, logs):
        each.bind(user_id=1) if "user_id" in each.hidden else each
    either = tool(fetch, exclude_params=["retries"])
    either = tool(fetch)
    either.bind(key="the first hides no such name, but the variable may hold any")
    several = [tool(fetch)]
    several.append(wrapper)
    provide(several[1], retries=1)
    for listed in several:
        listed.bind(retries=1)


async def what_it_misses() -> None:
    wrapper.bind(retries="x")  # E: arg-type (mypy only)
    pair = (search, logs)
    provide(*pair, timestmap="t")  # E: call-arg (mypy only)
    pair[0].bind(timestmap="t")  # E: call-arg (mypy only)
    for each in pair:
        each.bind(timestamp=1)  # E: arg-type, arg-type (mypy only)
    await search.ainvoke()  # E: call-arg (mypy only)

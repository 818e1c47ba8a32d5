"""per_call: made once the arguments are accepted, and cleaned up exactly once."""

import asyncio
import functools
import sqlite3
import threading
import time
from contextlib import asynccontextmanager, closing, contextmanager, nullcontext

import anyio
import pytest

from toolveil import (
    REQUIRED,
    ArgumentError,
    CleanupError,
    MissingValueError,
    per_call,
    provide,
    tool,
)


@pytest.fixture
def log():
    return []


def resource(log, name="db", is_async=False):
    @contextmanager
    def plain():
        log.append(f"open {name}")
        try:
            yield name
        except BaseException as error:
            log.append(f"{name} saw {type(error).__name__}")
            raise
        finally:
            log.append(f"close {name}")

    @asynccontextmanager
    async def asynchronous():
        with plain() as value:
            yield value

    return per_call(asynchronous if is_async else plain)


def bodies(log):
    def use(db, fails):
        log.append(f"use {db}")
        if fails:
            raise KeyError
        return db

    def plain(fails: bool = False, db=REQUIRED):
        return use(db, fails)

    async def coroutine(fails: bool = False, db=REQUIRED):
        return use(db, fails)

    def generator(fails: bool = False, db=REQUIRED):
        yield use(db, fails)

    async def async_generator(fails: bool = False, db=REQUIRED):
        yield use(db, fails)

    def wrapped(function):
        return functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))

    def later(function):
        async def body(fails: bool = False, db=REQUIRED):
            return function(fails, db)

        return body

    return {
        "plain": plain,
        "coroutine": coroutine,
        "generator": generator,
        "async generator": async_generator,
        "wrapped coroutine": wrapped(coroutine),
        "wrapped generator": wrapped(generator),
        "returning a coroutine": lambda fails=False, db=REQUIRED: coroutine(fails, db),
        "returning a generator": lambda fails=False, db=REQUIRED: generator(fails, db),
        "returning an async one": lambda fails=False, db=REQUIRED: async_generator(fails, db),
        "awaiting to a generator": later(generator),
        "awaiting to an async one": later(async_generator),
    }


async def finish(result):
    while hasattr(result, "__await__"):
        result = await result
    if hasattr(result, "__aiter__"):
        return [each async for each in result][0]  # noqa: RUF015
    return result if isinstance(result, str) else list(result)[0]  # noqa: RUF015


ROUTES = {
    "direct": lambda made, fails: made(fails),
    "invoke": lambda made, fails: made.invoke({"fails": fails}),
    "ainvoke": lambda made, fails: made.ainvoke({"fails": fails}),
    "as_function": lambda made, fails: made.as_function()(fails=fails),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("kind", bodies([]))
def test_it_is_left_when_the_body_is_done(log, kind, route):
    made = tool(bodies(log)[kind], exclude_params=["db"]).bind(db=resource(log))

    async def call(fails):
        return await finish(ROUTES[route](made, fails))

    assert asyncio.run(call(False)) == "db"
    with pytest.raises(KeyError):
        asyncio.run(call(True))
    assert log == [
        "open db",
        "use db",
        "close db",
        "open db",
        "use db",
        "db saw KeyError",
        "close db",
    ]


@pytest.mark.parametrize("kind", ["plain", "coroutine", "async generator", "wrapped coroutine"])
def test_asynchronous_factories(log, kind):
    async def connect():
        return "awaited"

    made = tool(bodies(log)[kind], exclude_params=["db"])
    assert asyncio.run(finish(made.bind(db=per_call(connect)).ainvoke({}))) == "awaited"
    assert asyncio.run(finish(made.bind(db=resource(log, is_async=True)).ainvoke({}))) == "db"
    assert log == ["use awaited", "open db", "use db", "close db"]


def test_an_asynchronous_factory_in_a_synchronous_call(log):
    made = tool(bodies(log)["plain"], exclude_params=["db"])
    for value in (resource(log, is_async=True), per_call(lambda: asyncio.sleep(0))):
        with pytest.raises(TypeError, match="use ainvoke"):
            made.bind(db=value).invoke({})
    assert log == []


def test_as_a_default_it_hides_and_gives_way(log):
    numbers = iter(range(9))

    @tool
    def count(step: int, number: int = per_call(lambda: next(numbers))):
        return number

    assert list(count.schema()["parameters"]["properties"]) == ["step"]
    with pytest.raises(ArgumentError):
        count.invoke({"step": 1, "number": 5})
    assert (count(1), count.invoke({"step": 1}), count(1, 7), count.bind(number=8)(1)) == (
        0,
        1,
        7,
        8,
    )
    with provide(count, number=per_call(lambda: -1)):
        assert count(1) == -1
    assert next(numbers) == 2


@pytest.mark.parametrize("route", ["invoke", "ainvoke"])
def test_several_are_left_in_reverse_and_a_failure_tells_the_model_nothing(log, route, caplog):
    def broken():
        raise OSError("postgres://secret")

    made = tool(lambda a=REQUIRED, b=REQUIRED, c=0: "ran", exclude_params=["a", "b", "c"], name="t")
    made = made.bind(b=resource(log, "b"), a=resource(log, "a"))
    assert asyncio.run(finish(getattr(made, route)({}))) == "ran"
    assert log == ["open a", "open b", "close b", "close a"]
    log.clear()
    with pytest.raises(MissingValueError) as caught:
        asyncio.run(finish(getattr(made.bind(c=per_call(broken)), route)({})))
    assert [each for each in log if "saw" not in each] == ["open a", "open b", "close b", "close a"]
    assert "secret" not in f"{caught.value} {caught.value!r}"
    assert "secret" in str(caught.value.__cause__)
    assert "secret" in caplog.text


def test_a_failed_clean_up_tells_the_model_nothing():
    @contextmanager
    def committing():
        yield
        raise OSError("INSERT secret")

    with pytest.raises(CleanupError, match="could not be completed") as caught:
        tool(lambda db=per_call(committing): None).invoke({})
    assert "secret" not in repr(caught.value)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("is_plain", [False, True])
def test_cancellation_waits_for_the_body_and_cleans_up_once(log, is_plain, is_async):
    started, go = threading.Event(), threading.Event()

    def plain(db=resource(log, is_async=is_async)):
        started.set()
        go.wait(60)
        log.append("body done")

    async def coroutine(db=resource(log, is_async=is_async)):
        started.set()
        await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(tool(plain if is_plain else coroutine).ainvoke({}))
        await asyncio.to_thread(started.wait, 60)
        for _ in range(2):
            task.cancel()
            await asyncio.sleep(0)
        go.set()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert log == ["open db", *["body done"] * is_plain, "db saw CancelledError", "close db"]


def test_a_generator_that_is_dropped(log):
    made = tool(bodies(log)["generator"], exclude_params=["db"]).bind(db=resource(log))
    made.invoke({})
    assert log == []
    next(made.invoke({}))
    assert log == ["open db", "use db", "db saw GeneratorExit", "close db"]


def test_a_connection_stays_in_its_thread():
    @tool
    def one(db: sqlite3.Connection = per_call(lambda: closing(sqlite3.connect(":memory:")))):
        return db.execute("select 1").fetchone()[0]

    async def main():
        return await asyncio.gather(*(one.ainvoke({}) for _ in range(50)))

    assert asyncio.run(main()) == [1] * 50


@pytest.mark.parametrize("route", ["invoke", "ainvoke"])
@pytest.mark.parametrize("kind", ["returning a generator", "returning an async one"])
def test_a_returned_generator_that_is_closed_unstarted(log, kind, route):
    made = tool(bodies(log)[kind], exclude_params=["db"]).bind(db=resource(log))

    async def main():
        result = made.invoke({}) if route == "invoke" else await made.ainvoke({})
        await result.aclose() if "async" in kind else result.close()
        assert (log[0], log[-1]) == ("open db", "close db")

    asyncio.run(main())


def test_a_wrapped_coroutine_with_an_asynchronous_factory_under_invoke(log):
    made = tool(bodies(log)["wrapped coroutine"], exclude_params=["db"])
    assert asyncio.run(made.bind(db=resource(log, is_async=True)).invoke({})) == "db"
    assert log == ["open db", "use db", "close db"]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_timeout_while_a_factory_runs_releases_what_it_made(log, is_async):
    started, go = threading.Event(), threading.Event()

    def slow():
        started.set()
        go.wait(60)
        return resource(log, is_async=is_async).factory()

    async def main():
        task = asyncio.create_task(tool(lambda db=per_call(slow): log.append("ran")).ainvoke({}))
        await asyncio.to_thread(started.wait, 60)
        task.cancel()
        await asyncio.sleep(0)
        go.set()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(main())
    assert log == ["open db", "db saw CancelledError", "close db"]


@pytest.mark.parametrize("value", [per_call(int), 0])
def test_a_body_that_raises_stop_iteration(value):
    made = tool(lambda db=0: next(iter(())), exclude_params=["db"]).bind(db=value)
    with pytest.raises(RuntimeError, match="StopIteration"):
        asyncio.run(asyncio.wait_for(made.ainvoke({}), 60))


@pytest.mark.parametrize("kind", ["plain", "coroutine", "async generator"])
def test_a_release_finishes_when_anyio_cancels(log, kind, monkeypatch):
    waits, wait = [], asyncio.wait
    monkeypatch.setattr(asyncio, "wait", lambda futures: waits.append(1) or wait(futures))

    @asynccontextmanager
    async def session():
        async with anyio.create_task_group() if kind != "async generator" else nullcontext():
            try:
                yield
            finally:
                await anyio.sleep(0.01)
                log.append("released")

    def plain(db=per_call(session)):
        time.sleep(0.2)

    async def coroutine(db=per_call(session)):
        await anyio.sleep_forever()

    async def async_generator(db=per_call(session)):
        yield await anyio.sleep_forever()

    async def main():
        body = {"plain": plain, "coroutine": coroutine}.get(kind, async_generator)
        with anyio.move_on_after(0.05):
            await finish(tool(body).ainvoke({}))

    anyio.run(main)
    assert log == ["released"]
    assert len(waits) < 10


def test_many_calls_share_a_pool_of_threads_and_nested_ones_do_not_wait_for_it():
    threads = set()

    @tool
    def inner(db=per_call(int)):
        return 1

    @tool
    def outer(nested: bool, db=per_call(int)):
        threads.add(threading.current_thread())
        return inner.ainvoke({}) if nested else 1

    async def main(nested):
        calls = [outer.ainvoke({"nested": nested}) for _ in range(300)]
        return sum(await asyncio.wait_for(asyncio.gather(*calls), 60))

    assert asyncio.run(main(False)) == 300
    assert len(threads) <= 32
    assert asyncio.run(main(True)) == 300


def test_it_takes_a_function():
    with pytest.raises(TypeError, match="not str"):
        per_call("a session")
    assert repr(per_call(functools.partial(str, "secret"))) == "per_call(...)"

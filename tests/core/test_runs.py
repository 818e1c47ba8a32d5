"""No value crosses runs, however they are interleaved."""

import asyncio
import contextvars
import gc
import threading
import weakref
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolveil import REQUIRED, MissingValueError, provide, tool

MISSING = "missing"


@tool(exclude_params=["tenant"])
def records(tenant=REQUIRED):
    return tenant


@tool(exclude_params=["tenant"])
def lenient(tenant="default"):
    return tenant


def seen():
    try:
        return records.invoke({})
    except MissingValueError:
        return MISSING


def in_thread(function):
    results = []
    context = contextvars.copy_context()
    thread = threading.Thread(target=lambda: results.append(context.run(function)))
    thread.start()
    thread.join()
    return results[0]


async def later():
    await asyncio.sleep(0)
    return seen()


@contextmanager
def helper(tenant):
    with provide(records, tenant=tenant):
        yield


@contextmanager
def delegating_helper(tenant):
    yield from helper.__wrapped__(tenant)


@asynccontextmanager
async def async_helper(tenant):
    with provide(records, tenant=tenant):
        yield


def stacked(tenant):
    stack = ExitStack()
    stack.enter_context(provide(records, tenant=tenant))
    return stack


OPENERS = [lambda tenant: provide(records, tenant=tenant), helper, delegating_helper, stacked]


def stream(tenant, opener=OPENERS[0], looks=(seen, seen)):
    with opener(tenant):
        for look in looks:
            yield look()


async def async_stream(tenant, opener=OPENERS[0], looks=("call", "call")):
    with opener(tenant):
        for look in looks:
            yield await ASYNC_LOOKS[look]()


async def _call():
    return seen()


ASYNC_LOOKS = {
    "call": _call,
    "after a pause": later,
    "ainvoke": lambda: records.ainvoke({}),
    "task": lambda: asyncio.create_task(later()),
    "thread": lambda: asyncio.to_thread(seen),
}
STEPS = ["advance", "advance", "advance", "elsewhere", "close", "drop", "look", "look in a task"]
PLANS = st.lists(
    st.tuples(
        st.booleans(),
        st.sampled_from(OPENERS),
        st.lists(st.sampled_from(list(ASYNC_LOOKS)), min_size=1, max_size=4),
    ),
    min_size=1,
    max_size=4,
)


async def drive(plans, steps, own, name):
    """Takes random steps on streams. Only a thread may be unsure of its run."""
    streams, looks = {}, {}
    for index, (is_async, opener, planned) in enumerate(plans):
        tenant, looks[index] = f"{name} {index}", list(planned)
        plain = [(lambda: in_thread(seen)) if each == "thread" else seen for each in planned]
        streams[index] = (
            async_stream(tenant, opener, planned) if is_async else stream(tenant, opener, plain)
        )
    for index, step in steps:
        if step.startswith("look"):
            assert (seen() if step == "look" else await asyncio.create_task(later())) == own
        elif index in streams and step in ("close", "drop"):
            is_async = plans[index][0]
            if step == "close":
                await streams[index].aclose() if is_async else streams[index].close()
            del streams[index]
        elif index in streams and looks[index]:
            look = looks[index].pop(0)
            if step == "elsewhere" and look == "thread":
                looks[index].insert(0, look)  # a new context has no block for a thread to copy
                continue
            if plans[index][0]:
                coming = anext(streams[index])
                value = await (asyncio.ensure_future(coming) if step == "elsewhere" else coming)
            else:
                advance = streams[index].__next__
                value = in_thread(advance) if step == "elsewhere" else advance()
            if step == "elsewhere":  # so a later thread has nothing to copy either
                looks[index] = looks[index][: (looks[index] + ["thread"]).index("thread")]
            assert value == f"{name} {index}" or (look == "thread" and value == MISSING)
    assert seen() == own


@given(
    PLANS,
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from(STEPS)), max_size=25),
    st.booleans(),
)
def test_a_call_gets_its_own_runs_value_or_none(plans, steps, has_own):
    async def run(name):
        with provide(records, tenant=name) if has_own else nullcontext():
            await drive(plans, steps, name if has_own else MISSING, name)
        assert seen() == await asyncio.to_thread(seen) == MISSING

    async def main():
        await asyncio.gather(run("first"), run("second"))

    asyncio.run(main())
    assert seen() == MISSING


@pytest.mark.parametrize("opener", OPENERS)
def test_two_streams_in_turn(opener):
    assert (
        list(zip(stream("north", opener), stream("south", opener), strict=True))
        == [("north", "south")] * 2
    )
    assert seen() == MISSING


def test_a_stream_keeps_its_value_inside_its_drivers_later_block():
    north = stream("north")
    assert (next(north), seen()) == ("north", MISSING)
    with provide(records, tenant="driver"):
        assert (next(north), seen(), in_thread(seen)) == ("north", "driver", "driver")
        north.close()
        assert seen() == "driver"


def test_one_stream_in_a_task_reaches_its_tasks_and_threads():
    async def main():
        return [each async for each in async_stream("north", looks=list(ASYNC_LOOKS))]

    assert asyncio.run(main()) == ["north"] * len(ASYNC_LOOKS)


def test_a_streams_task_keeps_its_value_while_the_stream_is_paused():
    async def producing(tenant, go):
        async def work():
            await go.wait()
            return seen()

        with provide(records, tenant=tenant):
            yield asyncio.create_task(work())

    async def main():
        go = asyncio.Event()
        streams = [producing("north", go), producing("south", go)]
        tasks = [await anext(each) for each in streams]
        go.set()
        return await asyncio.gather(*tasks)

    assert asyncio.run(main()) == ["north", "south"]


def test_a_loops_own_task_factory_still_runs():
    made = []

    def factory(loop, coroutine, **options):
        made.append(coroutine.__name__)
        return asyncio.Task(coroutine, loop=loop, **options)

    async def main():
        asyncio.get_running_loop().set_task_factory(factory)
        return [each async for each in async_stream("north", looks=["task"])]

    assert asyncio.run(main()) == ["north"]
    assert "later" in made


def test_a_block_in_a_loop_inside_a_stream_is_the_innermost():
    async def inner():
        outer = seen()
        with provide(records, tenant="inner"):
            return outer, seen()

    assert next(stream("outer", looks=[lambda: asyncio.run(inner())])) == ("outer", "inner")


def test_what_is_unsure_is_not_the_default():
    def offering():
        with provide(lenient, tenant="north"):
            yield contextvars.copy_context()

    paused = offering()
    with pytest.raises(MissingValueError):
        next(paused).run(lenient.invoke, {})
    assert lenient.invoke({}) == "default"


def test_blocks_are_left_in_any_order_and_from_any_context():
    first, second, third = (provide(lenient, tenant=name) for name in "abc")
    for block in (first, second, third):
        block.__enter__()
    second.__exit__(None, None, None)
    assert lenient() == "c"
    in_thread(lambda: third.__exit__(None, None, None))
    assert lenient() == "a"
    first.__exit__(None, None, None)
    assert lenient() == in_thread(lenient) == "default"


def test_an_abandoned_stream_leaves_nothing_behind():
    class Tenant: ...

    async def main():
        tenant = Tenant()
        async for _ in async_stream(tenant):
            break
        gone = weakref.ref(tenant)
        del tenant, _
        assert seen() == MISSING
        for _ in range(3):
            await asyncio.sleep(0)
        gc.collect()
        return gone()

    assert asyncio.run(main()) is None


def test_a_task_that_is_awaited_after_its_block():
    async def main():
        async with async_helper("north"):
            task = asyncio.create_task(later())
        return await task, seen()

    assert asyncio.run(main()) == ("north", MISSING)


def test_a_block_that_a_stream_never_pauses_in_is_an_ordinary_one():
    def copied():
        with provide(records, tenant="north"):
            return contextvars.copy_context()

    def calling():
        yield copied()

    assert next(calling()).run(seen) == "north"


@pytest.fixture
def provided():
    with provide(records, tenant="fixture"):
        yield


def test_a_fixture_opens_a_block_for_its_test(provided):
    assert seen() == in_thread(seen) == "fixture"

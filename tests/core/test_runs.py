"""No value crosses runs, however they are interleaved."""

import asyncio
import contextvars
import gc
import inspect
import threading
import weakref
from contextlib import ExitStack, aclosing, asynccontextmanager, contextmanager, nullcontext

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolveil import REQUIRED, MissingValueError, isolated, provide, tool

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


async def _callback():
    future = asyncio.get_running_loop().create_future()
    asyncio.get_running_loop().call_soon(lambda: future.set_result(seen()))
    return await future


ASYNC_LOOKS = {
    "call": _call,
    "after a pause": later,
    "task": lambda: asyncio.create_task(later()),
    "bare task": lambda: asyncio.Task(later()),
    "callback": _callback,
    "thread": lambda: asyncio.to_thread(seen),
}
ON_OWN_STACK = ("call", "after a pause")
STEPS = [*["advance"] * 3, "elsewhere", "close", "drop", "open", "leave", *ASYNC_LOOKS]
PLANS = st.lists(
    st.tuples(
        st.booleans(),
        st.sampled_from(OPENERS),
        st.lists(st.sampled_from(list(ASYNC_LOOKS)), min_size=1, max_size=4),
    ),
    min_size=1,
    max_size=4,
)


async def drive(plans, steps, name, has_own, is_isolated):
    """Takes random steps on streams, and looks from the consumer in between."""
    wrap = isolated if is_isolated else lambda function: function
    streams, looks, own = {}, {}, [name] * has_own
    # A bare stream whose first step ran elsewhere cannot tell its work from a later block's.
    adrift, overtaken = set(), set()
    for index, (is_async, opener, planned) in enumerate(plans):
        tenant, looks[index] = f"{name} {index}", list(planned)
        plain = [seen if each in ON_OWN_STACK else lambda: in_thread(seen) for each in planned]
        streams[index] = wrap(async_stream if is_async else stream)(
            tenant, opener, planned if is_async else plain
        )
    blocks = []
    for index, step in steps:
        if step in ASYNC_LOOKS:
            value = await ASYNC_LOOKS[step]()
            if is_isolated:
                assert value == (own[-1] if own else MISSING)
            elif own or step in ON_OWN_STACK:  # else the work may count as a stream's
                assert value in (*own[-1:], MISSING)
        elif step == "open":
            overtaken |= adrift
            own.append(f"{name} block {len(own)}")
            blocks.append(provide(records, tenant=own[-1]))
            blocks[-1].__enter__()
        elif step == "leave" and blocks:
            blocks.pop().__exit__(None, None, None)
            own.pop()
        elif index in streams and step in ("close", "drop"):
            if step == "close":
                await streams[index].aclose() if plans[index][0] else streams[index].close()
            del streams[index]
        elif index in streams and looks[index] and step in ("advance", "elsewhere"):
            is_first, look = len(looks[index]) == len(plans[index][2]), looks[index].pop(0)
            if is_first and step == "elsewhere" and not is_isolated:
                adrift.add(index)
            elif is_first:
                overtaken |= adrift
            if plans[index][0]:
                coming = anext(streams[index])
                value = await (asyncio.ensure_future(coming) if step == "elsewhere" else coming)
            else:
                advance = streams[index].__next__
                value = in_thread(advance) if step == "elsewhere" else advance()
            if is_isolated or look in ON_OWN_STACK:
                assert value == f"{name} {index}"
            elif index not in overtaken:
                assert value in (f"{name} {index}", MISSING)
    for block in reversed(blocks):
        block.__exit__(None, None, None)
    for index, each in streams.items():
        await each.aclose() if plans[index][0] else each.close()


@pytest.mark.parametrize("is_isolated", [False, True])
@given(
    PLANS,
    st.lists(st.tuples(st.integers(0, 3), st.sampled_from(STEPS)), max_size=30),
    st.booleans(),
)
def test_a_call_gets_its_own_runs_value_or_is_refused(is_isolated, plans, steps, has_own):
    async def run(name):
        with provide(records, tenant=name) if has_own else nullcontext():
            await drive(plans, steps, name, has_own, is_isolated)
        assert seen() == MISSING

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


@pytest.mark.parametrize("opener", OPENERS)
def test_a_helper_opens_a_block_for_its_caller(opener):
    with opener("outer"), opener("inner"):
        assert seen() == in_thread(seen) == "inner"


def test_the_consumer_of_a_paused_stream_is_refused_and_told_why(caplog):
    north = stream("north")
    assert (next(north), seen()) == ("north", MISSING)
    assert "@toolveil.isolated" in caplog.text
    with provide(records, tenant="driver"):
        assert (next(north), seen(), in_thread(seen)) == ("north", MISSING, MISSING)
        north.close()
        assert seen() == in_thread(seen) == "driver"


def test_blocks_that_offer_the_same_value_are_no_rivals():
    with provide(records, tenant="".join(["no", "rth"])):
        north = stream("north", looks=[lambda: in_thread(seen)] * 2)
        assert (next(north), seen(), next(north)) == ("north",) * 3
        north.close()


def test_one_stream_in_a_task_reaches_its_tasks_and_threads():
    async def main():
        return [each async for each in async_stream("north", looks=list(ASYNC_LOOKS))]

    assert asyncio.run(main()) == ["north"] * len(ASYNC_LOOKS)


def test_a_task_that_a_stream_started_may_open_a_block_of_its_own():
    async def work():
        with provide(records, tenant="own"):
            return seen()

    async def producing():
        with provide(records, tenant="north"):
            yield await asyncio.create_task(work())
            yield await work()

    async def main():
        return [each async for each in producing()]

    assert asyncio.run(main()) == ["own", "own"]


def test_an_isolated_streams_task_keeps_its_value_while_the_stream_is_paused():
    @isolated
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


def test_isolated_keeps_the_kind_and_the_protocol():
    @isolated
    def echo():
        """Echoes."""
        try:
            yield (yield "ready")
        except KeyError:
            yield "caught"
        return "done"

    generator = echo()
    assert inspect.isgeneratorfunction(echo)
    assert inspect.isasyncgenfunction(isolated(async_stream))
    assert echo.__doc__ == "Echoes."
    assert (next(generator), generator.send(3), generator.throw(KeyError)) == ("ready", 3, "caught")
    with pytest.raises(StopIteration, match="done"):
        next(generator)
    with pytest.raises(TypeError, match="seen is neither"):
        isolated(seen)


@pytest.mark.parametrize("ending", ["aclosing", "dropped", "loop ends"])
def test_an_isolated_streams_clean_up_has_its_value(ending):
    log, kept = [], []

    @isolated
    async def closing():
        with provide(records, tenant="north"):
            try:
                yield
            finally:
                log.append(await asyncio.to_thread(seen) if ending == "aclosing" else seen())

    async def main():
        with provide(records, tenant="driver"):
            kept.append(closing())
            await anext(kept[0])
            if ending == "aclosing":
                await kept[0].aclose()
            elif ending == "dropped":
                kept.clear()
                await asyncio.sleep(0.01)
            assert seen() == "driver"

    asyncio.run(main())
    assert log == ["north"]


def test_a_bare_streams_finally_under_aclosing_has_its_value():
    async def closing(log):
        with provide(records, tenant="north"):
            try:
                yield
            finally:
                log.append(seen())

    async def main(log):
        with provide(records, tenant="driver"):
            async with aclosing(closing(log)) as items:
                await anext(items)
        return log

    assert asyncio.run(main([])) == ["north"]


@pytest.mark.parametrize("has_outer", [False, True])
def test_a_stream_with_a_new_context_for_each_step_gets_no_other_value(has_outer):
    def first_step():
        with provide(lenient, tenant="north"):
            yield
            yield contextvars.copy_context()

    with provide(lenient, tenant="outer") if has_outer else nullcontext():
        generator = first_step()
        in_thread(generator.__next__)
        with pytest.raises(MissingValueError):
            in_thread(generator.__next__).run(lenient)
        generator.close()
        assert lenient() == ("outer" if has_outer else "default")


@pytest.mark.parametrize("backend", ["asyncio", "trio"])
def test_a_consumers_task_group_does_not_get_a_paused_streams_value(backend):
    async def look(log):
        log.append(seen())

    async def main(log):
        with provide(records, tenant="bob"):
            async with aclosing(async_stream("ann")) as items:
                log.append(await anext(items))
                async with anyio.create_task_group() as group:
                    group.start_soon(look, log)
        return log

    assert anyio.run(main, [], backend=backend) == ["ann", MISSING]


def test_the_event_loop_is_left_alone():
    async def main():
        assert [each async for each in async_stream("north", looks=["task"])] == ["north"]
        return asyncio.get_running_loop().get_task_factory()

    assert asyncio.run(main()) is None


def test_a_worker_that_outlives_its_block_gets_no_value_at_all(caplog):
    async def worker(jobs):
        await jobs.get()
        with pytest.raises(MissingValueError):
            lenient()
        with provide(lenient, tenant="bob"):
            return await asyncio.to_thread(lenient)

    async def main():
        jobs = asyncio.Queue()
        with provide(lenient, tenant="outer"):
            with provide(lenient, tenant="ann"):
                task = asyncio.create_task(worker(jobs))
            jobs.put_nowait(None)
            return await task, lenient()

    assert asyncio.run(main()) == ("bob", "outer")
    assert "has ended" in caplog.text
    assert "bind()" in caplog.text


def test_work_that_outlives_a_stream_does_not_fall_to_a_later_block():
    def copying():
        with provide(records, tenant="north"):
            yield
            yield contextvars.copy_context()

    generator = copying()
    next(generator)
    with provide(records, tenant="driver"):
        context = next(generator)
        generator.close()
        assert (context.run(seen), seen()) == (MISSING, "driver")


def test_a_block_in_a_loop_inside_a_stream_is_the_innermost():
    async def inner():
        outer = seen()
        with provide(records, tenant="inner"):
            return outer, seen()

    assert next(stream("outer", looks=[lambda: asyncio.run(inner())])) == ("outer", "inner")


def test_what_is_unsure_is_not_the_default():
    def offering():
        with provide(lenient, tenant="north"):
            yield

    paused = offering()
    next(paused)
    with pytest.raises(MissingValueError):
        lenient.invoke({})
    paused.close()
    assert lenient.invoke({}) == "default"


def test_a_block_is_entered_once():
    block = provide(records, tenant="north")
    with block, pytest.raises(RuntimeError, match="only once"):
        block.__enter__()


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
            inside = await asyncio.create_task(later())
            task = asyncio.create_task(later())
        return inside, await task, seen()

    assert asyncio.run(main()) == ("north", MISSING, MISSING)


def test_a_block_that_a_stream_never_pauses_in_is_an_ordinary_one():
    def nested():
        with provide(records, tenant="north"):
            return in_thread(seen)

    with provide(records, tenant="outer"):
        assert list(stream("stream", looks=[nested])) == ["north"]


@pytest.fixture
def provided():
    with provide(records, tenant="fixture"):
        yield


def test_a_fixture_opens_a_block_for_its_test(provided):
    assert seen() == in_thread(seen) == "fixture"

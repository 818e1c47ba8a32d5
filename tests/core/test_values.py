"""bind, provide, REQUIRED and ainvoke."""

import asyncio
import contextvars
import multiprocessing
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from pydantic import Field

from support import picklable
from support.memory import growth_over_100000
from toolveil import REQUIRED, MissingValueError, provide, tool
from toolveil._values.blocks import Block

QUERY = '{"query": "q"}'


@tool(exclude_params=["cutoff"])
def search(query: str, cutoff: object = "default"):
    return cutoff


@tool(exclude_params=["cutoff", "user_id"])
async def logs(query: str, cutoff: object = REQUIRED, user_id: int = 0):
    await asyncio.sleep(0)
    return cutoff


def test_bind_is_final():
    bound = search.bind(cutoff="bound")
    for call in (lambda: bound("q", "positional"), lambda: bound(query="q", cutoff="keyword")):
        with pytest.raises(TypeError, match="whose value is bound") as caught:
            call()
        assert "cutoff" not in str(caught.value)
    assert bound.bind(cutoff="again")("q") == "again"


def test_precedence():
    bound = search.bind(cutoff="bound")
    with provide(search, cutoff="outer"):
        with provide(search, cutoff="inner"):
            assert search("q", "positional") == "positional"
            assert search("q", cutoff="keyword") == "keyword"
            assert bound("q") == bound.invoke(QUERY) == "bound"
            assert search("q") == search.invoke(QUERY) == "inner"
        assert search.invoke(QUERY) == "outer"
    assert search.invoke(QUERY) == "default"


def test_the_invoking_agent_beats_a_bound_one():
    whoami = tool(lambda agent=None: agent, name="whoami")
    assert whoami.bind(agent="bound").invoke("", agent="invoking") == "invoking"
    with provide(whoami, agent="provided"):
        assert whoami.invoke("") == "provided"


def test_none_is_a_value_and_values_are_not_copied():
    handle = [threading.Lock()]
    assert search.bind(cutoff=handle).invoke(QUERY) is handle
    with provide(search, cutoff="provided"):
        assert search.bind(cutoff=None).invoke(QUERY) is None


def test_provide_reaches_listed_tools_and_their_copies_only():
    first, second = logs.bind(user_id=1), logs.bind(user_id=2)
    with provide(first, cutoff="t"):
        assert asyncio.run(first.bind(user_id=3).bind().ainvoke(QUERY)) == "t"
        assert search.invoke(QUERY) == "default"
        for unlisted in (logs, second):
            with pytest.raises(MissingValueError):
                asyncio.run(unlisted.ainvoke(QUERY))


def test_each_value_goes_to_the_tools_that_hide_it():
    shows_cutoff = tool(lambda cutoff, user_id=0: (cutoff, user_id), exclude_params=["user_id"])
    with provide(search, shows_cutoff, cutoff="t", user_id=7):
        assert search.invoke(QUERY) == "t"
        assert shows_cutoff.invoke('{"cutoff": "sent"}') == ("sent", 7)


def test_provide_ends_with_an_exception_too():
    with pytest.raises(KeyError), provide(search, cutoff="t"):
        raise KeyError
    assert search("q") == "default"


@pytest.mark.parametrize(
    ("mistake", "text"),
    [
        (lambda: search.bind(cutof=1), 'did you mean "cutoff"'),
        (lambda: search.bind(query=1), "hidden: cutoff"),
        (lambda: provide(search, logs, userid=1), 'search or logs .did you mean "user_id"'),
        (lambda: provide(cutoff=1), "any tool"),
        (lambda: provide(len, cutoff=1), "takes toolveil's tools"),
    ],
)
def test_wrong_names(mistake, text):
    with pytest.raises(TypeError, match=text):
        mistake()


def test_a_missing_value_is_named_everywhere_but_in_the_text(caplog):
    ran = []
    guarded = tool(lambda user_id=REQUIRED: ran.append(1), exclude_params=["user_id"], name="pay")
    calls = (
        guarded,
        guarded.as_function(),
        guarded.bind(user_id=REQUIRED),
        lambda: guarded.invoke(""),
    )
    for call in calls:
        with pytest.raises(MissingValueError) as caught:
            call()
    error = pickle.loads(pickle.dumps(caught.value))
    assert not ran
    assert "user_id" not in str(error) + repr(error)
    assert error.parameters == ("user_id",)
    assert "user_id" in error.__notes__[0]
    record = caplog.records[-1]
    assert (record.name, record.levelname) == ("toolveil", "ERROR")
    assert "user_id" in record.getMessage()


def test_a_hidden_field_default_is_unwrapped():
    @tool(exclude_params=["tags", "user"])
    def label(tags: list = Field(default_factory=list), user: int = Field(description="who")):
        return tags, user

    assert label.bind(user=1).invoke("") == label(user=1) == ([], 1)
    with pytest.raises(MissingValueError):
        label.invoke("")


def test_generators_take_their_values_when_called():
    @tool(exclude_params=["cutoff"])
    def stream(cutoff=REQUIRED):
        yield cutoff

    @tool(exclude_params=["cutoff"])
    async def astream(cutoff=REQUIRED):
        yield cutoff

    async def main():
        with provide(stream, astream, logs, cutoff="t"):
            made = stream.invoke(""), await astream.ainvoke(""), logs.invoke(QUERY)
        return [*made[0], *[item async for item in made[1]], await made[2]]

    assert asyncio.run(main()) == ["t", "t", "t"]


def test_ainvoke_runs_a_plain_function_in_a_thread_with_its_values():
    @tool(exclude_params=["cutoff"])
    def where(cutoff=REQUIRED):
        return threading.current_thread(), cutoff

    with provide(where, cutoff="t"):
        thread, cutoff = asyncio.run(where.ainvoke(""))
    assert thread is not threading.current_thread()
    assert cutoff == "t"


def test_2000_tasks_each_see_their_own_value():
    async def run(number, all_inside):
        with provide(logs, search, cutoff=number):
            await all_inside.wait()
            bound = logs.bind(cutoff=-number)
            return [await each.ainvoke(QUERY) for each in (logs, search, bound)]

    async def main():
        all_inside = asyncio.Barrier(2000)
        return await asyncio.gather(*(run(number, all_inside) for number in range(2000)))

    assert asyncio.run(main()) == [[number, number, -number] for number in range(2000)]


def test_threads_each_see_their_own_value():
    all_inside = threading.Barrier(50, timeout=60)

    def run(number):
        with provide(search, cutoff=number):
            all_inside.wait()
            return search.invoke(QUERY)

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(run, range(200))) == list(range(200))


@pytest.mark.parametrize("is_chained", [False, True])
def test_memory_is_flat_over_100000_cycles(is_chained):
    current = search

    def repeat(cycles):
        nonlocal current
        for number in range(cycles):
            current = (current if is_chained else search).bind(cutoff=str(number))
            current.invoke(QUERY)

    assert growth_over_100000(repeat) < 10_000


@pytest.mark.parametrize("name", ["decorated", "called", "anonymous", "rebound"])
def test_pickling_keeps_a_tools_identity(name):
    original = getattr(picklable, name)
    copy = pickle.loads(pickle.dumps(original.bind(user=1)))
    with provide(original, cutoff="t"):
        assert copy.invoke(QUERY) == ("q", "t", 1)


def test_pickling_other_tools():
    assert pickle.loads(pickle.dumps(picklable.decorated)) is picklable.decorated
    assert pickle.loads(pickle.dumps(REQUIRED)) is REQUIRED
    local = tool(picklable.plain, exclude_params=["cutoff"], name="local").bind(cutoff="t")
    assert pickle.loads(pickle.dumps(local)).invoke(QUERY) == ("q", "t", 0)
    assert pickle.loads(pickle.dumps(picklable.Archive("a").search)).invoke(QUERY) == ("q", "a")


def test_an_evaluation_spreads_over_processes():
    tools = [picklable.decorated.bind(cutoff=number) for number in range(4)]
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        results = [pool.submit(each.invoke, QUERY) for each in tools]
        assert [each.result() for each in results] == [("q", number, 0) for number in range(4)]


def test_a_call_does_not_look_at_streams_that_are_not_its_own(monkeypatch):
    looked_at = []
    monkeypatch.setattr(Block, "is_adrift", lambda block: looked_at.append(block))
    made = tool(lambda user=0: user, exclude_params=["user"])

    def stream():
        with provide(made, user=1):
            yield

    context, paused = contextvars.copy_context(), stream()
    context.run(next, paused)
    with provide(made, user=2):
        assert made.invoke({}) == 2
    context.run(paused.close)
    assert looked_at == []


@pytest.mark.parametrize(
    ("first", "second", "is_same"), [("ann", "ann", True), (1, True, False), ([], [], False)]
)
def test_two_streams_offer_the_same_value_only_if_no_call_could_tell_them_apart(
    first, second, is_same
):
    @tool(exclude_params=["owner"])
    def whose(owner=REQUIRED):
        return owner

    def stream(owner):
        with provide(whose, owner=owner):
            yield

    def consume():
        streams = [stream(first), stream(second)]
        for opened in streams:
            next(opened)
        try:
            return contextvars.copy_context().run(whose.invoke, "{}")
        finally:
            for opened in reversed(streams):
                opened.close()

    if is_same:
        assert contextvars.copy_context().run(consume) == first
    else:
        with pytest.raises(MissingValueError):
            contextvars.copy_context().run(consume)

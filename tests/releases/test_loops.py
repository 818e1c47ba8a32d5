"""One tool through the real loop of each framework that is installed, and through the adapters."""

import asyncio
import functools
import pkgutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Optional

import pytest

from support.installed import EVERY_LOOP, RELEASES, is_in
from toolveil import REQUIRED, MissingValueError, isolated, per_call, provide, tool

ADAPTERS = {
    f"{name} adapter": pkgutil.resolve_name(f"toolveil.adapters.{name}:{decorator}")
    for name, decorator, releases in [
        ("strands", "tool", ">=1.70"),
        ("openai_agents", "function_tool", ">=0.28"),
    ]
    if name in RELEASES and is_in(name, releases)
}
TAKE_NO_ASYNC_DEF = ("anthropic", "smolagents")
every_way = pytest.mark.parametrize("way", [*RELEASES, *ADAPTERS])


@pytest.fixture
def calls():
    return []


@pytest.fixture
def search(calls):
    @tool(exclude_params=["timestamp"])
    def search(query: str, timestamp: str = REQUIRED, limit: int = 5) -> str:
        """Search messages.

        Args:
            query: The words.
            timestamp: The secret cutoff.
            limit: How many.
        """
        calls.append((query, timestamp, limit))
        return f"found {query}"

    return search


async def run(way, source, arguments):
    loop = EVERY_LOOP[way.split()[0]]
    made = ADAPTERS[way](source) if way in ADAPTERS else loop.make(source.as_function())
    return await loop.run(made, arguments)


@every_way
@pytest.mark.parametrize("supply", ["bind", "provide"])
def test_twenty_runs_each_see_their_own_value(way, supply, search, calls):
    async def one(number, all_inside):
        arguments = {"query": f"q{number}", "limit": number}
        if supply == "bind":
            return await run(way, search.bind(timestamp=f"secret{number}"), arguments)
        with provide(search, timestamp=f"secret{number}"):
            await all_inside.wait()
            return await run(way, search, arguments)

    async def main():
        all_inside = asyncio.Barrier(20)
        return await asyncio.gather(*(one(number, all_inside) for number in range(20)))

    exchanges = asyncio.run(main())
    if (way, supply) == ("autogen", "provide"):  # its threads for plain functions get no context
        assert calls == []
        assert all("has not set it up" in each.result for each in exchanges)
        return
    for number, exchange in enumerate(exchanges):
        assert sorted(exchange.parameters) == ["limit", "query"]
        assert f"found q{number}" in exchange.result
        assert "Search messages." in exchange.definition or way == "autogen"  # it is told one
        assert "timestamp" not in str(exchange)
        assert "secret" not in str(exchange)
    assert sorted(calls) == sorted((f"q{n}", f"secret{n}", n) for n in range(20))


@every_way
@pytest.mark.parametrize("wrap", [lambda function: function, isolated], ids=["bare", "isolated"])
def test_a_streamed_reply_for_each_request(way, wrap, calls):
    def search(query: str, timestamp: str = REQUIRED) -> str:
        """Search.

        Args:
            query: The words.
        """
        calls.append((query, timestamp))
        return "found"

    async def search_async(query: str, timestamp: str = REQUIRED) -> str:
        return search(query, timestamp)

    # AutoGen's threads for plain functions get no context.
    made = tool(search_async if way == "autogen" else search, exclude_params=["timestamp"])

    @wrap
    async def reply(number):
        with provide(made, timestamp=f"t{number}"):
            yield "thinking"
            yield await run(way, made, {"query": f"q{number}"})

    async def request(number):
        return [each async for each in reply(number)]

    async def main():
        await asyncio.gather(*map(request, range(5)))

    asyncio.run(main())
    assert sorted(calls) == [(f"q{number}", f"t{number}") for number in range(5)]


@every_way
def test_sending_the_hidden_name_changes_nothing(way, search, calls):
    def outcome(key):
        calls.clear()
        sent = {"query": "q", "limit": 1, key: "2099"}
        exchange = asyncio.run(run(way, search.bind(timestamp="secret"), sent))
        assert "secret" not in str(exchange)
        return list(calls)

    assert outcome("timestamp") == outcome("unheard_of")
    assert calls in ([], [("q", "secret", 1)])


@every_way
def test_a_missing_value_never_runs_the_body(way, search, calls, caplog):
    with suppress(MissingValueError):  # some frameworks let it end the run
        exchange = asyncio.run(run(way, search, {"query": "q", "limit": 1}))
        assert "timestamp" not in str(exchange)
    assert not calls
    assert any(each.name == "toolveil" for each in caplog.records)


@every_way
@pytest.mark.parametrize("fails", [False, True], ids=["returns", "raises"])
def test_a_per_call_value_is_made_and_left_once(way, fails):
    log = []

    @contextmanager
    def session():
        log.append("made")
        try:
            yield "secret"
        except KeyError:
            log.append("rolled back")
            raise
        log.append("committed")

    @tool
    def look_up(query: str, db: str = per_call(session)) -> str:
        """Look up.

        Args:
            query: The words.
        """
        log.append(db)
        return {"q": "found"}[query]

    with suppress(KeyError):  # some frameworks let it end the run
        exchange = asyncio.run(run(way, look_up, {"query": "other" if fails else "q"}))
        assert exchange.parameters == ["query"]
    assert log[:3] == ["made", "secret", "rolled back" if fails else "committed"]
    assert log == log[:3] * (len(log) // 3 if fails else 1)  # some frameworks try again


@every_way
def test_a_factorys_error_does_not_reach_the_model(way, search, calls):
    def connect():
        raise OSError("secret address")

    with suppress(MissingValueError):
        sent = {"query": "q", "limit": 1}
        assert "secret" not in str(
            asyncio.run(run(way, search.bind(timestamp=per_call(connect)), sent))
        )
    assert not calls


def passing_on(function):
    return lambda *args, **kwargs: function(*args, **kwargs)


def running(function):
    def wrapper(*args, **kwargs):
        with ThreadPoolExecutor() as pool:  # some frameworks call a plain function on their loop
            return pool.submit(asyncio.run, function(*args, **kwargs)).result()

    return wrapper


def running_unseen(function, finish=asyncio.run):
    return lambda *args, **kwargs: finish(function(*args, **kwargs))


@pytest.mark.parametrize(
    ("way", "wrap"),
    [
        (way, wrap)
        for way in (*RELEASES, *ADAPTERS)
        for wrap in (passing_on, running, running_unseen)
        if way not in TAKE_NO_ASYNC_DEF
    ],
)
def test_an_async_def_under_a_plain_wrapper_runs(way, wrap):
    async def search(query: str, user: int = 0) -> str:
        """Search.

        Args:
            query: The words.
        """
        return f"found {query} for {user}"

    wrapper = tool(functools.wraps(search)(wrap(search)), exclude_params=["user"])
    assert "found q for 7" in asyncio.run(run(way, wrapper.bind(user=7), {"query": "q"})).result


@every_way
def test_further_keywords_are_no_argument(way):
    @tool
    def search(query: str, **kwargs: str) -> str:
        """Search.

        Args:
            query: The words.
        """
        return f"found {query}"

    if way != "openai_agents adapter":  # it shows them, outside strict mode
        exchange = asyncio.run(run(way, search, {"query": "q"}))
        assert (exchange.parameters, "found q" in exchange.result) == (["query"], True)


@pytest.mark.parametrize("name", RELEASES)
@pytest.mark.parametrize("is_decorated", [True, False], ids=["decorated", "listed"])
def test_a_bare_tool_never_runs_and_shows_nothing(name, is_decorated, search, calls):
    bare, loop = search.bind(timestamp="secret"), EVERY_LOOP[name]
    try:
        made = loop.make(bare) if is_decorated or "mcp" in name else bare
        shown = str(asyncio.run(loop.run(made, {"query": "q", "timestamp": "2099"})))
    except Exception as error:
        shown = str(error)
    assert not calls
    assert "secret" not in shown
    assert "'timestamp': {" not in shown


CONTEXTS = [
    ("strands", "strands:ToolContext", ">=1.15"),
    ("openai_agents", "agents:RunContextWrapper", ""),
    ("openai_agents", "agents.tool_context:ToolContext", ""),
    ("langchain", "langchain_core.runnables:RunnableConfig", ""),
    ("langchain", "langgraph.prebuilt:ToolRuntime", ">=1"),
    ("pydantic_ai", "pydantic_ai:RunContext", ""),
    ("mcp", "mcp.server.mcpserver:Context", ">=2"),
    ("mcp", "mcp.server.fastmcp:Context", "<2"),
    ("fastmcp", "fastmcp:Context", ""),
    ("adk", "google.adk.tools:ToolContext", ""),
    ("llama_index", "llama_index.core.workflow:Context", ""),
    ("agno", "agno.run.base:RunContext", ">=2.2"),
    ("autogen", "autogen_core:CancellationToken", ""),
    ("livekit", "livekit.agents:RunContext", ""),
    ("agent_framework", "agent_framework:FunctionInvocationContext", ""),
    ("haystack", "haystack.components.agents.state:State", ""),
]


@pytest.mark.parametrize(
    ("name", "reference"),
    [(name, cls) for name, cls, releases in CONTEXTS if name in RELEASES and is_in(name, releases)],
)
@pytest.mark.parametrize("is_optional", [False, True], ids=["first", "optional and last"])
def test_beside_the_frameworks_own_context(name, reference, is_optional, calls):
    context_class = pkgutil.resolve_name(reference)

    async def first(ctx: context_class, query: str, user: int = 0) -> str:
        """Search."""
        calls.append((ctx, query, user))
        return "found"

    async def last(query: str, user: int = 0, ctx: Optional[context_class] = None) -> str:
        """Search."""
        return await first(ctx, query, user)

    search = tool(last if is_optional else first, exclude_params=["user"]).bind(user=7)
    assert list(search.schema()["parameters"]["properties"]) == ["query"]
    make = EVERY_LOOP[name].make
    if name == "strands":
        make = pkgutil.resolve_name("strands:tool")(context="ctx")
    exchange = asyncio.run(EVERY_LOOP[name].run(make(search.as_function()), {"query": "q"}))
    assert exchange.parameters == ["query"]
    [(context, query, user)] = calls
    assert isinstance(context, dict if "Config" in reference else context_class)
    assert (query, user) == ("q", 7)

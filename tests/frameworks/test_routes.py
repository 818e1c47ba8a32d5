"""Each guard holds on every route, however its hook is written."""

import asyncio
import functools
import threading
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import NamedTuple

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import interrupt
from pydantic import BaseModel, Field, SecretStr
from pydantic_ai import ModelRetry

from support.loops import LOOPS, strands_agent
from support.routes import ADAPTERS, ROUTES, adapted
from toolveil import (
    REQUIRED,
    ArgumentError,
    Tool,
    ToolError,
    Toolset,
    function_schema,
    per_call,
    tool,
)

KEY = "sk-live/0123+456789"
TEXT = {"type": "string"}
tenant = ContextVar("tenant", default="public")


class Request(NamedTuple):
    user_id: str


def call(route, made, **arguments):
    return asyncio.run(ROUTES[route](made, arguments))


def pinned(source, user="ann", **options):
    tools = Toolset(Request, **options)
    tools.tool(source, name="search")
    return tools.bind(Request(user))["search"]


def search(query: str, limit: int = 10, page: int = Field(1), user_id: str = REQUIRED) -> str:
    return f"{query} for {user_id} in {tenant.get()}"


async def search_later(
    query: str, limit: int = 10, page: int = Field(1), user_id: str = REQUIRED
) -> str:
    return search(query, limit, page, user_id)


def remote(function):
    schema = {"properties": {"query": TEXT, "user_id": TEXT}, "required": ["query"]}
    return Tool.from_schema(function, name="search", parameters=schema)


BODIES = {
    "plain": search,
    "async": search_later,
    "schema": remote(lambda arguments: search(**arguments)),
}


def hooks_doing(action):
    """Returns each kind of hook that calls `action` before the body."""

    def function(call):
        return action(call)

    async def coroutine(call):
        return action(call)

    def generator(call):
        action(call)
        yield

    async def async_generator(call):
        action(call)
        yield

    async def coroutine_of_generator(call):
        return generator(call)

    return {
        "function": function,
        "generator": generator,
        "manager": contextmanager(generator),
        "async function": coroutine,
        "async generator": async_generator,
        "async manager": asynccontextmanager(async_generator),
        "async function that returns a generator": coroutine_of_generator,
    }


class Object:
    def __init__(self, hook):
        self._hook = hook

    def __call__(self, call):
        return self._hook(call)


WRAPPINGS = {
    "bare": lambda hook: hook,
    "lambda": lambda hook: lambda call: hook(call),
    "decorator": lambda hook: functools.wraps(hook)(lambda *args: hook(*args)),
    "partial": functools.partial,
    "object": Object,
}
every_route = pytest.mark.parametrize("route", ROUTES)
every_body = pytest.mark.parametrize("body", BODIES)


def needs_ainvoke(route, body, kind):
    return route == "invoke" and body != "async" and kind.startswith("async")


@every_route
@every_body
@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_hook_runs_and_its_context_reaches_the_body(route, body, wrapping):
    def scope(call):
        if call.arguments["query"] == "cake":
            raise ToolError("No cake today.")
        tenant.set(f"tenant of {call.values.user_id}")

    for kind, hook in hooks_doing(scope).items():
        made = pinned(BODIES[body], around=[WRAPPINGS[wrapping](hook)])
        allowed, refused = call(route, made, query="q"), call(route, made, query="cake")
        if needs_ainvoke(route, body, kind):
            assert "use ainvoke()" in allowed
        else:
            assert "q for ann in tenant of ann" in allowed, kind
            assert "No cake today." in refused, kind


@every_route
@pytest.mark.parametrize("answer", [True, False, search], ids=["True", "False", "a function"])
@pytest.mark.parametrize("kind", ["function", "async function"])
def test_a_hook_whose_answer_guards_nothing_stops_the_call(route, answer, kind):
    ran = []
    made = pinned(lambda: ran.append(1), around=[hooks_doing(lambda call: answer)[kind]])
    text = call(route, made)
    assert not ran
    assert "TypeError" in text or route == "openai_agents"  # the SDK words every error alike


@every_route
@pytest.mark.parametrize("body", ["plain", "async"])
def test_a_hook_sees_the_same_arguments_and_then_the_result(route, body):
    seen = []

    def audit(call):
        seen.append((dict(call.arguments), hasattr(call, "result")))
        yield
        seen.append(call.result)

    call(route, pinned(BODIES[body], around=[audit]), query="q")
    assert seen == [({"query": "q", "limit": 10, "page": 1}, False), "q for ann in public"]


@every_route
@every_body
@pytest.mark.parametrize("is_async", [False, True])
def test_on_refusal_is_told_of_an_attempt_on_another_user(route, body, is_async):
    seen = []

    def note(call, error):
        seen.append((call.name, call.values, call.arguments["user_id"], type(error)))

    async def note_later(call, error):
        await asyncio.sleep(0)
        note(call, error)

    made = pinned(BODIES[body], on_refusal=note_later if is_async else note)
    assert "q for ann" in call(route, made, query="q")
    assert "Unknown argument" in call(route, made, query="q", user_id="eve")
    assert seen == [("search", Request("ann"), "eve", ArgumentError)]


@pytest.mark.parametrize("route", ["invoke", "ainvoke", *ADAPTERS])
@every_body
def test_on_refusal_is_told_of_wrong_arguments(route, body):
    seen = []
    made = pinned(BODIES[body], on_refusal=lambda call, error: seen.append({**call.arguments}))
    assert "Invalid arguments for search" in call(route, made, query=[])
    assert seen == [{"query": []}]


@every_route
@pytest.mark.parametrize("is_async", [False, True])
def test_a_factory_that_swallows_the_error_does_not_make_a_success(route, is_async):
    def session():
        with suppress(Exception):
            yield

    async def session_later():
        with suppress(Exception):
            yield

    async def pay(db=per_call(session_later if is_async else session)):
        raise ToolError("Declined.")

    assert "Declined." in call(route, tool(pay))


@every_route
@pytest.mark.parametrize("error", [ToolError, PermissionError, KeyError])
@pytest.mark.parametrize("is_async", [False, True])
def test_a_schema_tools_failure_is_masked(route, error, is_async, caplog):
    def fail(arguments):
        raise error(f"user_id {arguments['user_id']} is not in acme/docs")

    async def fail_later(arguments):
        fail(arguments)

    text = call(route, pinned(remote(fail_later if is_async else fail), "ann-17"), query="q")
    assert "ann-17" not in text
    assert "user_id *** is not in acme/docs" in text or route == "openai_agents"
    assert "user_id ann-17 is not in acme/docs" in caplog.text


@every_route
def test_a_secret_arrives_and_does_not_come_back(route, caplog):
    received = []

    def echo(arguments):
        received.append(arguments["user_id"])
        return {"sent": [f"Bearer {arguments['user_id']}"]}

    def fail(user_id: SecretStr = REQUIRED):
        received.append(user_id)
        raise ToolError(f"{user_id.get_secret_value()} has expired")

    def leak(call):
        raise ToolError(f"{call.values.user_id.get_secret_value()} may not")

    secret = SecretStr(KEY)
    assert "Bearer ***" in call(route, pinned(remote(echo), secret), query="q")
    assert "*** has expired" in call(route, pinned(fail, secret))
    assert "*** may not" in call(route, pinned(lambda: None, secret, around=[leak]))
    assert received == [KEY, secret]
    assert "*** has expired" in caplog.text
    assert KEY not in caplog.text


@pytest.mark.parametrize("route", ["ainvoke", "as_function", *ADAPTERS])
def test_calls_that_wait_in_a_hook_hold_no_thread(route):
    waiting = []

    async def main():
        approved = asyncio.Event()

        def audit(call):
            yield

        async def approval(call):
            if call.values.user_id == "ann":
                waiting.append(call)
                await approved.wait()

        hooks = [lambda call: None, audit, approval]
        ann, bob = (pinned(search, user, around=hooks) for user in ("ann", "bob"))
        calls, threads = [], threading.active_count()
        for count in range(40):
            calls.append(asyncio.create_task(ROUTES[route](ann, {"query": "q"})))
            while len(waiting) == count:
                await asyncio.sleep(0.001)
        assert threading.active_count() < threads + 20
        assert "q for bob" in await ROUTES[route](bob, {"query": "q"})
        approved.set()
        return await asyncio.gather(*calls)

    assert all("q for ann" in text for text in asyncio.run(asyncio.wait_for(main(), 120)))


def test_pydantic_ais_retry_passes_through_a_factory():
    def token():
        raise ModelRetry("Ask the user to sign in.")

    made = tool(lambda key=per_call(token): None, name="read")
    assert "Ask the user to sign in." in call("pydantic_ai", made)


def test_langgraphs_interrupt_passes_through_a_factory():
    made = tool(lambda to=per_call(lambda: interrupt("Which account?")): to, name="pay")
    graph = StateGraph(MessagesState).add_node("tools", ToolNode([adapted("langchain", made)]))
    graph = graph.add_edge(START, "tools").compile(InMemorySaver())
    message = {"role": "ai", "content": "", "tool_calls": [{"name": "pay", "args": {}, "id": "1"}]}
    paused = graph.invoke({"messages": [message]}, {"configurable": {"thread_id": "1"}})
    assert paused["__interrupt__"][0].value == "Which account?"


def test_strands_gives_a_tool_its_agent_although_one_is_bound():
    made = tool(lambda agent=None: agent.name, name="who").bind(agent=None)
    agent = strands_agent(adapted("strands", made), {})
    agent("go")
    assert agent.model.result["content"] == [{"text": agent.name}]


class Filed(BaseModel):
    title: str
    repo: str
    tenant_id: str


def file_tickets(tickets: list[Filed], rows: int = 500) -> str:
    """Files tickets."""
    return f"filed {[(ticket.repo, ticket.tenant_id) for ticket in tickets]} {rows}"


def from_function():
    return tool(file_tickets, exclude_params=["tickets.tenant_id"])


def from_schema():
    def call(sent):
        return file_tickets([Filed(**ticket) for ticket in sent["tickets"]], sent["rows"])

    schema = function_schema(file_tickets)["parameters"]
    return Tool.from_schema(
        call, name="file_tickets", parameters=schema, exclude_params=["tickets.tenant_id"]
    )


def for_tenant(source, tenant):
    return source.bind(**{"tickets.tenant_id": tenant}).limit(
        repo=[f"{tenant}/site"], rows=range(9)
    )


def sent_to(tenant, rows=3):
    ticket = {"title": "t", "repo": f"{tenant}/site", "tenant_id": "forged"}
    return {"tickets": [ticket], "rows": rows}


@pytest.mark.parametrize("make", [from_function, from_schema])
@pytest.mark.parametrize("route", ROUTES)
def test_paths_and_limits_hold_for_tenants_who_run_at_once(route, make):
    source = make()

    async def all_at_once():
        pairs = [(own, other) for own in ("north", "south") for other in ("north", "south")]
        calls = (ROUTES[route](for_tenant(source, own), sent_to(other)) for own, other in pairs)
        too_many = ROUTES[route](for_tenant(source, "north"), sent_to("north", rows=9))
        return await asyncio.gather(*calls, too_many)

    north, across, back, south, too_many = asyncio.run(all_at_once())
    assert "filed [('north/site', 'north')] 3" in north
    assert "filed [('south/site', 'south')] 3" in south
    for refused, allowed in [(across, "north/site"), (back, "south/site"), (too_many, "0 to 8")]:
        assert "filed" not in refused and allowed in refused


def adopted_back(framework):
    """The function as the framework's own tool, adopted."""
    if framework == "strands":
        original = import_module("strands").tool(file_tickets, typed_input=True)
    elif framework == "langchain":
        original = import_module("langchain_core.tools").tool(file_tickets)
    else:
        original = import_module("agents").function_tool(file_tickets)
    adopted = import_module(f"toolveil.adapters.{framework}").adopt(original)
    return tool(adopted, exclude_params=["tickets.tenant_id"])


@pytest.mark.parametrize("framework", ["strands", "langchain", "openai_agents"])
def test_paths_and_limits_hold_on_a_tool_that_goes_back_to_its_framework(framework):
    guarded = for_tenant(adopted_back(framework), "north")
    assert "'north')] 3" in asyncio.run(ROUTES[framework](guarded, sent_to("north")))
    assert "filed" not in asyncio.run(ROUTES[framework](guarded, sent_to("south")))


@pytest.mark.parametrize("make", [from_function, from_schema])
@pytest.mark.parametrize("framework", LOOPS)
def test_paths_and_limits_hold_under_each_frameworks_own_decorator(framework, make):
    loop = LOOPS[framework]
    made = loop.make(for_tenant(make(), "north").as_function())
    exchange = asyncio.run(loop.run(made, sent_to("north")))
    assert "('north/site', 'north')] 3" in exchange.result
    assert "north/site" in exchange.definition and "tenant_id" not in exchange.definition
    with suppress(ArgumentError):  # some frameworks end the run
        assert "filed" not in asyncio.run(loop.run(made, sent_to("south"))).result

"""A toolset's hooks, subsets and `fields=`, and factories that yield or take the call."""

import asyncio
import itertools
import pickle
import threading
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import pytest
from pydantic import AliasChoices, AliasPath, BaseModel, Field

from toolveil import (
    REQUIRED,
    ArgumentError,
    MissingValueError,
    ToolError,
    Toolset,
    ToolWarning,
    per_call,
    tool,
)


class Request(NamedTuple):
    user_id: str


def search(query: str, user_id: str = REQUIRED) -> str:
    if query == "fail":
        raise KeyError(query)
    return f"{query} for {user_id}"


def toolset(*hooks):
    tools = Toolset(Request, around=hooks)
    tools.tool(search)
    return tools


def forms(seen):
    def plain(call):
        seen.append(call)

    async def coroutine(call):
        seen.append(call)

    def generator(call):
        seen.append(call)
        with suppress(KeyError):
            yield

    async def async_generator(call):
        seen.append(call)
        with suppress(KeyError):
            yield

    managers = contextmanager(generator), asynccontextmanager(async_generator)
    return plain, coroutine, generator, async_generator, *managers


@pytest.mark.parametrize("form", range(6))
def test_a_hook_of_any_form_sees_the_call_and_cannot_suppress_its_error(form):
    seen = []
    run = toolset(forms(seen)[form]).bind(Request("ann"))
    assert asyncio.run(run.ainvoke("search", {"query": "q"})) == "q for ann"
    with pytest.raises(KeyError):
        asyncio.run(run.ainvoke("search", {"query": "fail"}))
    result = run["search"].as_function()(query="q")
    assert (asyncio.run(result) if form % 2 else result) == "q for ann"
    assert [(each.name, each.values) for each in seen] == [("search", Request("ann"))] * 3
    assert seen[0].arguments == {"query": "q"}
    assert "ann" not in repr(seen[0])
    with pytest.raises(TypeError):
        seen[0].arguments["query"] = "other"


def test_hooks_run_after_validation_and_around_the_factories():
    events = []

    def named(name):
        def step(call):
            events.append(name)
            yield call.arguments["query"]
            events.append(f"/{name}")

        return step

    run = toolset(named("outer"), named("inner")).bind(Request(per_call(named("factory"))))
    with pytest.raises(ArgumentError):
        run.invoke("search", {})
    assert run.invoke("search", {"query": "q"}) == "q for q"
    assert events == ["outer", "inner", "factory", "/factory", "/inner", "/outer"]
    events.clear()
    assert run["search"]("direct") == "direct for direct"
    assert events == ["factory", "/factory"]


@pytest.mark.parametrize("on_leaving", [False, True])
def test_what_a_hook_raises_is_unchanged(on_leaving):
    def refuse(call):
        if on_leaving:
            yield
        raise PermissionError

    with pytest.raises(PermissionError):
        toolset(refuse).bind(Request("ann")).invoke("search", {"query": "q"})


def test_the_instance_follows_provide_and_ends_with_it():
    seen = []
    tools = toolset(seen.append)
    tools.tool(lambda: None, name="takes_none")

    async def main():
        with tools.provide(Request("ann")):
            tools.invoke("takes_none", {})
            late = asyncio.ensure_future(tools.ainvoke("takes_none", {}))
        with pytest.raises(MissingValueError):
            await late

    asyncio.run(main())
    tools.invoke("takes_none", {})
    assert [each.values for each in seen] == [Request("ann"), None]


def test_a_tool_keeps_its_hooks_in_another_toolset():
    @dataclass
    class Other:
        tenant: str

    seen = []
    outer = Toolset(Other, around=[seen.append])
    outer.tool(toolset(seen.append).bind(Request("ann"))["search"])
    outer.bind(Other("acme")).invoke("search", {"query": "q"})
    assert [each.values for each in seen] == [Other("acme"), Request("ann")]


def only_ann(call):
    if call.values.user_id != "ann":
        raise ToolError("Not allowed.")


def test_hooks_and_the_instance_survive_a_pickle():
    ann, bob = (
        pickle.loads(pickle.dumps(toolset(only_ann).bind(Request(x)))) for x in ("ann", "b")
    )
    assert ann.invoke("search", {"query": "q"}) == "q for ann"
    with pytest.raises(ToolError):
        bob.invoke("search", {"query": "q"})


def test_a_factory_may_refuse_in_words_for_the_model():
    def refuse(*, call):
        raise ToolError(f"{call.name} is closed.")

    with pytest.raises(ToolError, match="search is closed"):
        tool(search, exclude_params=["user_id"]).bind(user_id=per_call(refuse)).invoke(
            {"query": "q"}
        )


def test_a_subset_is_bound_and_tells_nothing_of_the_rest():
    seen = []
    tools = toolset(seen.append)
    tools.tool(lambda: None, name="delete")
    run = tools.bind(Request("ann"))
    for subset in (
        run.only("search"),
        run.without("delete"),
        tools.only("search").bind(Request("ann")),
    ):
        assert subset.invoke("search", {"query": "q"}) == "q for ann"
        with pytest.raises(ArgumentError) as error:
            subset.invoke("delet", {})
        assert "delete" not in str(error.value)
    assert (len(seen), len(run)) == (3, 2)
    for method in (run.only, run.without):
        with pytest.raises(KeyError, match="serch"):
            method("serch")


def test_fields_maps_a_parameter_or_leaves_it_to_the_model():
    tools = Toolset(Request)

    @tools.tool(fields={"sender": "user_id", "user_id": None})
    def send(user_id: str, sender: str = REQUIRED):
        return sender, user_id

    assert tools.bind(Request("ann")).invoke("send", {"user_id": "bob"}) == ("ann", "bob")
    with tools.provide(Request("ann")):
        assert send.invoke({"user_id": "bob"}) == ("ann", "bob")


def test_an_unknown_field_stops_the_tool():
    with pytest.warns(ToolWarning, match='"userid", which the toolset does not have'):
        made = Toolset(Request).tool(search, fields={"user_id": "userid"})
    with pytest.raises(TypeError):
        made.schema()


class Filter(BaseModel):
    owner: str = Field(alias="userId")


def nested(filters: list[Filter] | None) -> None: ...
def camel(userId: str) -> None: ...


@pytest.mark.parametrize(("function", "path"), [(nested, "filters.userId"), (camel, "userId")])
def test_a_lookalike_of_a_field_stops_a_function_too(function, path):
    with pytest.warns(ToolWarning, match=f'can set "{path}"'):
        made = Toolset(Request).tool(function)
    with pytest.raises(TypeError, match="tool-value"):
        made.invoke({})
    assert "userId" in str(Toolset(Request).tool(function, fields={path: None}).schema())


class Aliased(BaseModel):
    owner: str = Field(validation_alias=AliasChoices("owner", "user_id"))


def choices(where: Aliased) -> None: ...
def by_default(owner: str = Field(alias="user_id")) -> None: ...
def by_annotation(owner: Annotated[str, Field(validation_alias=AliasPath("user_id", 0))]): ...


@pytest.mark.parametrize("function", [choices, by_default, by_annotation])
def test_an_alias_counts_as_a_name(function):
    with pytest.warns(ToolWarning, match='can set "(where.)?user_id"'):
        made = Toolset(Request).tool(function)
    with pytest.raises(TypeError, match="tool-value"):
        made.schema()


def test_the_remedy_for_an_alias_names_the_parameter():
    with pytest.warns(ToolWarning, match='fields={"owner": "user_id"}'):
        Toolset(Request).tool(by_default)


def test_each_toolsets_hook_gets_its_own_provided_instance():
    class Organization(NamedTuple):
        organization: str

    seen = []
    inner, outer = toolset(seen.append), Toolset(Organization, around=[seen.append])
    outer.tool(inner["search"])
    with inner.provide(Request("ann")), outer.provide(Organization("acme")):
        outer.invoke("search", {"query": "q"})
    assert [call.values for call in seen] == [Organization("acme"), Request("ann")]


@pytest.mark.parametrize("kinds", list(itertools.product([False, True], repeat=3)))
def test_hooks_of_mixed_kinds_share_context_variables_and_leave_none_set(kinds):
    path = ContextVar("path", default="")

    @contextmanager
    def deeper():
        token = path.set(f"{path.get()}/hook")
        yield
        path.reset(token)

    def plain(call):
        with deeper():
            yield

    async def asynchronous(call):
        with deeper():
            yield

    hooks = [asynchronous if is_async else plain for is_async in kinds]
    for around in (hooks, [lambda call, hook=hook: hook(call) for hook in hooks]):
        made = Toolset(Request, around=around).tool(lambda: path.get(), name="where")

        async def main(made=made):
            return await made.ainvoke({}), path.get()

        assert asyncio.run(main()) == ("/hook/hook/hook", "")
    assert made.as_function()() == "/hook/hook/hook"  # lambdas do not look asynchronous


def test_a_plain_hook_shares_the_bodys_thread_and_leaves_the_loop_free():
    threads = []

    def note(call):
        threads.append(threading.current_thread())
        yield
        threads.append(threading.current_thread())

    made = Toolset(Request, around=[note]).tool(lambda: threading.current_thread(), name="where")
    thread = asyncio.run(made.ainvoke({}))
    assert threads == [thread, thread]
    assert thread is not threading.current_thread()


@pytest.mark.parametrize("form", range(6))
def test_ainvoke_serves_a_generator_under_any_hook(form):
    seen = []

    def rows():
        yield len(seen)

    made = Toolset(Request, around=[forms(seen)[form]]).tool(rows)
    assert list(asyncio.run(made.ainvoke({}))) == [1]


def test_a_default_factory_runs_once_for_hook_and_body():
    seen = []
    made = Toolset(Request, around=[seen.append]).tool(
        lambda tags=Field(default_factory=list): tags, name="tag"
    )
    assert made.invoke({}) is seen[0].arguments["tags"]


def note_refusal(call, error):
    error.add_note(f"{call.values} sent {call.name} {dict(call.arguments)}")


@pytest.mark.parametrize(
    ("name", "sent", "expected"),
    [
        ("serch", '{"query": "q"}', "serch {'query': 'q'}"),
        ("search", b'{"user_id": "eve"}', "search {'user_id': 'eve'}"),
        ("search", "[1]", "search {}"),
    ],
)
def test_on_refusal_gets_what_was_sent(name, sent, expected):
    tools = Toolset(Request, on_refusal=note_refusal)
    tools.tool(search)
    stored = pickle.loads(pickle.dumps(tools.bind(Request("ann"))))
    with tools.provide(Request("ann")):
        for run in (tools, stored, stored.only("search")):
            for invoke in (run.invoke, lambda *call, run=run: asyncio.run(run.ainvoke(*call))):
                with pytest.raises(ArgumentError) as caught:
                    invoke(name, sent)
                assert caught.value.__notes__ == [f"{Request('ann')} sent {expected}"]


def test_an_async_on_refusal_is_not_skipped_inside_an_event_loop():
    async def note(call, error): ...

    async def main():
        Toolset(Request, on_refusal=note).invoke("search", {})

    with pytest.raises(TypeError, match="use ainvoke"):
        asyncio.run(main())


def test_a_hook_that_returns_a_bool_is_a_type_error_without_the_plugin(project):
    source = """
        import asyncio
        from collections.abc import AsyncIterator, Iterator
        from typing import Annotated, NamedTuple
        from toolveil import Call, Toolset

        class User(NamedTuple):
            is_admin: bool

        def audit(call: Call[User]) -> Iterator[None]:
            yield

        async def scope(call: Call[User]) -> AsyncIterator[None]:
            yield

        async def approve(call: Call[User]) -> None: ...

        async def is_approved(call: Call[User]) -> bool:
            return False

        def is_admin(call: Call[User]) -> bool:
            return call.values.is_admin

        Toolset(User, around=[audit, scope, approve, print, lambda call: asyncio.Semaphore()])
        Toolset(User, around=[is_admin])
        Toolset(User, around=[is_approved])
    """
    project.write({"hooks.py": source, "mypy.ini": "[mypy]"})
    assert project.codes() == ["list-item", "list-item"]

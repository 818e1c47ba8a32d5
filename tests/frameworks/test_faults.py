"""toolveil beside what particular frameworks do."""

import asyncio
import inspect
from typing import Annotated

import fastapi
import httpx
import pytest
import strands
from fastmcp.dependencies import Depends
from langchain_core.tools import InjectedToolArg
from langchain_core.tools import tool as langchain_tool
from langgraph.prebuilt import InjectedState  # noqa: F401

from support.loops import LOOPS, strands_agent
from toolveil import REQUIRED, MissingValueError, ToolWarning, provide, tool
from toolveil.adapters.openai_agents import function_tool
from toolveil.adapters.strands import tool as strands_tool


@tool(exclude_params=["user"])
def whose(user: str = REQUIRED) -> str:
    """Say who is asking."""
    return user


def plain_dependency(user: str):
    with provide(whose, user=user):
        yield


async def async_dependency(user: str):
    with provide(whose, user=user):
        yield


@pytest.mark.parametrize("dependency", [plain_dependency, async_dependency])
def test_provide_in_a_fastapi_dependency(dependency):
    def answer():
        try:
            return whose.invoke({})
        except MissingValueError:
            return None

    app = fastapi.FastAPI()
    app.get("/inside", dependencies=[fastapi.Depends(dependency)])(answer)
    app.get("/outside")(answer)

    async def main():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://app"
        ) as c:
            replies = await asyncio.gather(*(c.get(f"/inside?user={n}") for n in range(20)))
            return [each.json() for each in (*replies, await c.get("/outside"))]

    # FastAPI runs a plain generator in a context that the endpoint never sees.
    inside = [str(n) if dependency is async_dependency else None for n in range(20)]
    assert asyncio.run(main()) == [*inside, None]


def test_a_dependency_that_fastmcp_will_never_see_is_reported():
    @tool(exclude_params=["user"])
    def search(query: str, user: str = Depends(lambda: "ann")): ...

    with pytest.warns(ToolWarning, match='"user"'):
        search.as_function()
    search.bind(user="ann").as_function()


@pytest.mark.parametrize(
    ("annotation", "default"),
    [
        (Annotated[str, InjectedToolArg], REQUIRED),
        (Annotated[str, InjectedToolArg()] | None, None),
        ("Annotated[str, InjectedState('user')]", ""),
        (Annotated[str, fastapi.Depends(str)], ""),
        (str, fastapi.Depends(str)),
        (str, Depends(str)),
    ],
    ids=range(6),
)
def test_another_librarys_marker_hides_a_parameter(annotation, default):
    @tool
    def search(query: str, user: annotation = default):
        return user

    assert list(inspect.signature(search.as_function()).parameters) == ["query"]
    assert search.bind(user="ann").invoke({"query": "q"}) == "ann"
    if default not in (None, ""):  # the body never gets the marker
        with pytest.raises(MissingValueError):
            search.invoke({"query": "q"})


@pytest.mark.parametrize("adapter", [strands_tool, function_tool])
def test_a_mistake_that_would_leak_stops_an_adapter(adapter):
    def search(query: str, user: str = "") -> str: ...

    with pytest.warns(ToolWarning), pytest.raises(TypeError, match="tool-exclude-unknown"):
        adapter(search, exclude_params=["usr"])


def test_provide_takes_what_langchain_makes():
    made = langchain_tool(whose.as_function())
    with provide(made, user="ann"):
        assert made.invoke({}) == "ann"


def test_strands_passes_over_a_bare_tool():
    assert strands_agent(whose, {}).tool_names == []


def test_a_ready_made_strands_tool_keeps_its_name_and_description():
    @strands.tool(name="find", description="Finds.")
    def search(query: str, user: str = "nobody") -> str:
        return f"{query} for {user}"

    made = strands_tool(search, exclude_params=["user"])
    with provide(made, user="ann"):
        exchange = asyncio.run(LOOPS["strands"].run(made, {"query": "q"}))
    assert (made.tool_name, made.tool_spec["description"]) == ("find", "Finds.")
    assert (exchange.parameters, "q for ann" in exchange.result) == (["query"], True)


def test_the_openai_adapter_on_a_method():
    class Archive:
        def search(self, query: str) -> str:
            return f"{query} in {type(self).__name__}"

        with pytest.warns(ToolWarning, match='"self".*tool-signature'):

            @function_tool
            def unbound(self, query: str): ...

    made = function_tool(Archive().search)
    assert asyncio.run(LOOPS["openai_agents"].run(made, {"query": "q"})).result == "q in Archive"


class Plain: ...


def named_like_pydantics_own(query: str, model_config: str): ...
def open_dict(query: str, counts: dict[str, int]): ...
def no_schema(query: str, thing: Annotated[Plain, "a thing"]): ...


@pytest.mark.filterwarnings("ignore::toolveil.ToolWarning")
@pytest.mark.parametrize(
    ("adapter", "function", "name"),
    [
        (strands_tool, named_like_pydantics_own, "model_config"),
        (strands_tool, no_schema, "thing"),
        (function_tool, named_like_pydantics_own, "model_config"),
        (function_tool, open_dict, "counts"),
        (function_tool, no_schema, "thing"),
    ],
)
def test_an_adapter_names_what_its_framework_refuses(adapter, function, name):
    with pytest.raises(TypeError, match=f'parameter "{name}" of tool "{function.__name__}"'):
        adapter(function)


def test_a_written_strands_schema_loses_the_hidden_properties():
    properties = {"query": {"type": "string"}, "user": {"type": "string"}}
    schema = {"json": {"type": "object", "properties": properties, "required": ["query", "user"]}}

    @strands_tool(exclude_params=["user"], inputSchema=schema)
    def search(query: str, user: str = "") -> str: ...

    assert "user" not in str(search.tool_spec)
    assert "query" in str(search.tool_spec)
    assert "user" in properties

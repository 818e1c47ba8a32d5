"""Toolset."""

import asyncio
import copy
import dataclasses
import functools
import pickle
from typing import NamedTuple, Unpack

import pytest
from pydantic import BaseModel
from typing_extensions import TypedDict

from support import picklable
from support.memory import growth_over_100000
from toolveil import (
    REQUIRED,
    ArgumentError,
    MissingValueError,
    Toolset,
    ToolWarning,
    per_call,
    tool,
)


@dataclasses.dataclass
class Data:
    user_id: str
    db: list = per_call(list)


class Model(BaseModel):
    user_id: str
    db: list = per_call(list)


class Pair(NamedTuple):
    user_id: str
    db: list = per_call(list)


def toolset(cls=Data):
    tools = Toolset(cls)

    @tools.tool
    def refund(order: int, user_id: str = REQUIRED, db: list = REQUIRED):
        db.append(order)
        return user_id, db

    @tools.tool(name="who", exclude_params=["region", "user_id"], context="ctx")
    async def whoami(agent=None, ctx=None, user_id: str = "nobody", region: str = "eu"):
        return user_id, region, agent, ctx

    @tools.tool
    def search(query: str, **filters: str):
        return filters

    return tools


@pytest.mark.parametrize("cls", [Data, Model, Pair])
def test_fields_are_hidden_in_every_tool(cls):
    tools = toolset(cls)
    run = tools.bind(cls(user_id="secret"))
    assert [each.hidden for each in tools] == [
        {"user_id", "db"},
        {"agent", "ctx", "user_id", "region"},
        set(),
    ]
    assert run.invoke("refund", '{"order": 1}') == run["refund"](1) == ("secret", [1])
    assert asyncio.run(run.ainvoke("who", None, agent="A", context="C")) == (
        "secret",
        "eu",
        "A",
        "C",
    )
    assert run.invoke("search", {"query": "q", "user_id": "eve", "lang": "en"}) == {"lang": "en"}
    assert run.as_functions()[0](order=2) == ("secret", [2])
    assert "secret" not in f"{run!r} {run.schemas()}"
    with pytest.raises(MissingValueError):
        tools.invoke("refund", {"order": 1})


def test_it_is_a_collection_in_the_order_of_definition():
    tools = toolset()
    assert [each["name"] for each in tools.schemas("anthropic")] == ["refund", "who", "search"]
    assert [each.__name__ for each in tools.as_functions()] == [each.name for each in tools]
    assert (len(tools), "who" in tools, tools["who"] in tools, "what" in tools) == (
        3,
        True,
        True,
        False,
    )
    with pytest.raises(ValueError, match='"refund"'):
        tools.tool(lambda: None, name="refund")
    with pytest.raises(KeyError):
        tools["what"]


@pytest.mark.parametrize("name", ["refnud", "x" * 10**6, None, ["refund"], "\ud800"], ids=range(5))
def test_an_unknown_name_is_the_models_mistake(name):
    with pytest.raises(ArgumentError, match=r'did you mean "refund"|expected: refund') as caught:
        toolset().invoke(name, {})
    assert len(str(caught.value).encode()) < 300


@pytest.mark.parametrize("wrong", [Data, {"user_id": "u"}, Pair("u"), None])
def test_only_an_instance_of_the_class_will_do(wrong):
    for supply in (toolset().bind, toolset().provide):
        with pytest.raises(TypeError, match="instance of Data"):
            supply(wrong)


@pytest.mark.parametrize("wrong", [dict, Data("u")])
def test_the_class_must_have_fields(wrong):
    with pytest.raises(TypeError, match="a dataclass, a pydantic model or a NamedTuple"):
        Toolset(wrong)


def test_provided_values_end_with_the_block():
    tools = toolset()

    async def main():
        with tools.provide(Data("ann")):
            assert (await tools.ainvoke("who", {}))[0] == "ann"
            late = asyncio.create_task(tools.ainvoke("who", {}))
        assert (await tools.ainvoke("who", {}))[0] == "nobody"
        with pytest.raises(MissingValueError):
            await late

    asyncio.run(main())


def test_it_takes_a_tool_and_applies_the_rules():
    existing = tool(
        lambda user_id=REQUIRED, key="": (user_id, key),
        exclude_params=["key", "user_id"],
        name="old",
    )
    run = Toolset(Data).bind(Data("ann"))
    assert run.tool(existing.bind(key="k")).invoke({}) == run.invoke("old", {}) == ("ann", "k")
    assert existing.hidden == {"key", "user_id"}
    with pytest.warns(ToolWarning, match="tool-exclude-default"):
        run.tool(lambda user_id: None)


def test_a_public_property_is_a_field_and_is_read_only_if_a_tool_takes_it():
    class Session(BaseModel):
        token: str

        @property
        def user_id(self):
            return self.token.upper()

        @functools.cached_property
        def role(self):
            return "reader"

        @property
        def broken(self):
            raise AssertionError

    tools = Toolset(Session)
    tools.tool(lambda model_extra, user_id=REQUIRED: user_id, name="who")
    run = tools.bind(Session(token="ann"))
    assert run["who"].hidden == {"user_id"}
    assert run.invoke("who", {"model_extra": 1}) == "ANN"
    assert run.tool(lambda role=REQUIRED: role).invoke({}) == "reader"


def test_a_field_may_be_a_key_of_unpack():
    class Keys(TypedDict):
        user_id: str
        page: int

    tools = Toolset(Data)

    @tools.tool
    def listing(**keys: Unpack[Keys]):
        return keys

    run = tools.bind(Data("ann"))
    assert list(listing.schema()["parameters"]["properties"]) == ["page"]
    assert run.invoke("listing", {"page": 1}) == {"page": 1, "user_id": "ann"}
    assert run.as_functions()[0](page=1) == {"page": 1, "user_id": "ann"}
    with pytest.raises(MissingValueError):
        listing.invoke({"page": 1})


@pytest.mark.parametrize(
    "duplicate", [lambda each: pickle.loads(pickle.dumps(each)), copy.deepcopy]
)
def test_a_bound_toolset_pickles(duplicate):
    run = duplicate(picklable.tools.bind(picklable.Request("ann")))
    assert run.invoke("in_set", {"query": "q"}) == ("q", "ann", [])
    assert run.invoke("plain", {"query": "q"}) == ("q", "t", "ann")


def test_memory_is_flat_over_100000_requests():
    tools = toolset()

    def repeat(requests):
        for number in range(requests // 2):
            tools.bind(Data(str(number))).invoke("refund", '{"order": 1}')
            with tools.provide(Data(str(number))):
                tools.invoke("refund", '{"order": 1}')

    assert growth_over_100000(repeat) < 10_000

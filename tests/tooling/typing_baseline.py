"""Correct use of the whole public API. Every checker must accept it, with the plugin or without.

A line that ends in `# wrong` must be refused: it shows that a signature was kept.
"""

import functools
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any, Final, assert_type

import agents
import anthropic
import openai
import strands
from strands.tools.decorator import DecoratedFunctionTool

from toolveil import (
    REQUIRED,
    Agent,
    ArgumentError,
    Call,
    MissingValueError,
    Tool,
    Toolset,
    ToolWarning,
    function_schema,
    per_call,
    provide,
    tool,
)
from toolveil.adapters.openai_agents import function_tool
from toolveil.adapters.strands import tool as strands_tool

HIDDEN: Final = ("timestamp",)
hiding = tool(exclude_params=HIDDEN)


class Bot(Agent): ...


def plain(query: str, timestamp: str = REQUIRED) -> list[str]:
    return [query, timestamp]


@tool
def bare(query: str, agent: Bot) -> int:
    return len(query)


@tool(exclude_params=["timestamp"], context=True, agent_type=Bot, name="s", description="Search.")
def search(query: str, timestamp: str = REQUIRED, tool_context: object = None) -> list[str]:
    return [query]


@hiding
async def fetch(url: str, timestamp: str = REQUIRED) -> bytes:
    return url.encode()


@tool
def pages(count: int) -> Iterator[int]:
    yield count


@tool
async def stream(count: int) -> AsyncIterator[int]:
    yield count


class Service:
    @tool(exclude_params={"user"})
    def pay(self, amount: int, user: str = REQUIRED) -> bool:
        return True

    @tool
    async def status(self, order: int) -> str:
        return "paid"

    @tool
    @classmethod
    def count(cls, since: int) -> int:
        return 0

    @staticmethod
    @tool
    def ping(*, host: str) -> str:
        return host

    def __call__(self, order: int) -> float:
        return 0.0


@function_tool(exclude_params=["timestamp"], strict_mode=True)
def for_openai(query: str, timestamp: str = REQUIRED) -> str:
    return query


@strands_tool(exclude_params=["timestamp"], name="search")
def for_strands(query: str, timestamp: str = REQUIRED) -> str:
    return query


def calls(service: Service) -> None:
    assert_type(bare("q", Bot()), int)
    assert_type(search("q", timestamp="t"), list[str])
    assert_type(search.bind(timestamp="t")("q"), list[str])
    assert_type(tool(plain, exclude_params=HIDDEN)("q"), list[str])
    assert_type(tool(functools.partial(plain, timestamp="t"))("q"), list[str])
    assert_type(tool(service)(1), float)
    assert_type(pages(1), Iterator[int])
    assert_type(stream(1), AsyncIterator[int])
    assert_type(service.pay(1), bool)
    assert_type(service.pay.bind(user="u")(amount=1), bool)
    assert_type(Service.pay(service, 1), bool)
    assert_type(Service.count(1) + service.count(1), int)
    assert_type(service.ping(host="h"), str)
    assert_type(for_strands("q"), str)
    bare(1, Bot())  # wrong
    search("q", limit=1)  # wrong
    search.bind(timestamp="t")()  # wrong
    service.pay("1")  # wrong
    for_strands(1)  # wrong


async def invocations(service: Service) -> None:
    assert_type(search.invoke("{}", agent=Bot(), context=1), list[str])
    assert_type(search.invoke(b"{}"), list[str])
    assert_type(service.pay.invoke({"amount": 1}), bool)
    assert_type(await search.ainvoke("{}"), list[str])
    assert_type(await fetch("u"), bytes)
    assert_type(await fetch.invoke("{}"), bytes)
    assert_type(await fetch.ainvoke("{}"), bytes)
    assert_type(await service.status.ainvoke("{}"), str)


def descriptions() -> None:
    assert_type(search.name, str)
    assert_type(search.description, str)
    assert_type(search.hidden, frozenset[str])
    assert_type(function_schema(plain, exclude_params=["timestamp"]), dict[str, Any])
    registry: list[Tool] = [bare, search, fetch, Service().pay]
    assert_type([each.schema() for each in registry], list[dict[str, Any]])
    search.schema("cohere")  # wrong
    tool(plain, exclude_params="timestamp")  # wrong


def providers(claude: anthropic.Anthropic, gpt: openai.OpenAI) -> None:
    claude.messages.create(model="m", max_tokens=1, messages=[], tools=[search.schema("anthropic")])
    claude.messages.create(model="m", max_tokens=1, messages=[], tools=tools.schemas("anthropic"))
    gpt.chat.completions.create(model="m", messages=[], tools=[search.schema("openai")])
    changed: dict[str, Any] = search.schema("anthropic", strict=True)
    changed["cache_control"] = search.schema("openai")["function"]["name"]


class Session:
    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *failure: object) -> None: ...


async def connect() -> bytes:
    return b""


@dataclass
class Request:
    user_id: str
    db: Session = per_call(Session)


tools = Toolset(Request)


@tools.tool
def refund(order: int, user_id: str = REQUIRED, db: Session = REQUIRED) -> str:
    return user_id


@tools.tool(name="other")
async def status(order: int) -> bool:
    return True


async def toolsets() -> None:
    assert_type(per_call(Session), Session)
    assert_type(per_call(connect), bytes)
    assert_type(per_call(lambda: id(0)), int)
    assert_type(refund(1), str)
    assert_type(await status.ainvoke(None), bool)
    run = tools.bind(Request(user_id="u"))
    assert_type(run, Toolset[Request])
    assert_type([each.name for each in run] + [run["refund"].name], list[str])
    with tools.provide(Request("u")):
        await run.ainvoke("refund", "{}", agent=Bot())
    refund("1")  # wrong
    tools.bind(Request())  # wrong
    tools.bind("u")  # wrong
    Request("u", per_call(connect))  # wrong


def audit(call: Call[Request]) -> None:
    assert_type(call.values.user_id, str)


def yielding(call: Call[Request]) -> Iterator[bytes]:
    yield b""


def of_another_toolset(call: Call[Bot]) -> None: ...


async def any_tool() -> None:
    audited = Toolset(Request, around=[audit, yielding])
    assert_type(audited.only("a").without("b"), Toolset[Request])
    assert_type(per_call(yielding), bytes)
    remote = Tool.from_schema(len, name="f", parameters={}, exclude_params=["x"])
    assert_type(remote.bind(x=1).invoke("{}"), int)
    audited.tool(remote, fields={"x": "user_id"}).bind(anything=1)
    Toolset[Request](Request, around=[of_another_toolset])  # wrong


def frameworks() -> None:
    bound = search.bind(timestamp="t")
    function = search.as_function()
    assert_type(function(query="q"), list[str])
    assert_type(for_openai, agents.FunctionTool)
    assert_type(function_tool(bound), agents.FunctionTool)
    assert_type(agents.function_tool(function), agents.FunctionTool)
    tools: list[DecoratedFunctionTool[..., Any]] = [strands_tool(bound), strands.tool(function)]
    with provide(search, fetch, function, for_openai, for_strands, timestamp="t"):
        tools.append(for_strands)


def errors(warning: ToolWarning, wrong: ArgumentError, missing: MissingValueError) -> ValueError:
    assert_type(warning.code, str)
    assert_type(missing.parameters, tuple[str, ...])
    return wrong

"""The rules under the two adapters, and with the frameworks' types under toolveil.tool."""

import typing
from typing import TYPE_CHECKING, Annotated, Any, Optional, Protocol, assert_type

import agents
import strands
from strands.agent.base import AgentBase
from strands.tools.decorator import DecoratedFunctionTool
from strands.types.agent import LocalAgent

import toolveil
from toolveil import REQUIRED, provide
from toolveil.adapters.openai_agents import function_tool
from toolveil.adapters.strands import tool

if TYPE_CHECKING:
    from decimal import Decimal


class HasMessages(Protocol):
    messages: Any


class Flies(Protocol):
    def fly(self) -> None: ...


class OwnContext(agents.RunContextWrapper[int]): ...


ContextAlias = Annotated[Optional[strands.ToolContext], "note"]
with_context = tool(context=True)


# fmt: off
@toolveil.tool
def any_frameworks_agent(agent: strands.Agent | None) -> None: ...
@toolveil.tool
def a_frameworks_base(agent: agents.AgentBase[Any]) -> None: ...
@toolveil.tool
def context_called_agent(agent: strands.ToolContext) -> None: ...
@toolveil.tool
def contexts(a: OwnContext, b: ContextAlias, c: "agents.RunContextWrapper[Decimal]") -> None: ...
assert contexts.hidden == {"a", "b", "c"}

@tool
def own_agent(agent: strands.Agent) -> None: ...
@tool
def local_agent(agent: LocalAgent) -> None: ...
@tool
def base(agent: AgentBase) -> None: ...
@tool
def protocol(agent: HasMessages) -> None: ...
@tool(context="agent")
def named_agent(agent: strands.ToolContext) -> None: ...
@tool
def filled_anywhere(query: str, ctx: ContextAlias = None) -> None: ...
@tool
def ordinary_without_option(tool_context: str) -> None: ...
@tool
def text(agent: str) -> None: ...  # E: tool-agent
@tool
def unmet(agent: Flies) -> None: ...  # E: tool-agent
@tool
def not_this_frameworks(agent: toolveil.Agent) -> None: ...  # E: tool-agent
@with_context
def overwritten(tool_context: str) -> None: ...  # E: tool-context
@tool
def foreign(ctx: OwnContext) -> None: ...  # E: tool-context
@tool
def reserved(cls: str = "x") -> None: ...  # E: tool-reserved
@tool(name="n", exclude_params=["user"])
def excluded(user: int) -> None: ...  # E: tool-exclude-default

@function_tool
def openai_agent(agent: agents.Agent[Any], query: str, ctx: OwnContext) -> None: ...
@function_tool(strict_mode=False)
def openai_text(agent: str) -> None: ...  # E: tool-agent
@function_tool
def stray(user: int = REQUIRED) -> None: ...  # E: tool-exposed
@function_tool(exclude_params=["timestamp"])
def search(query: str, timestamp: str | None = None) -> None: ...
@toolveil.tool(exclude_params=["user"])
def core(agent: toolveil.Agent, user: int = 0) -> None: ...
@toolveil.tool
def wrong_already(agent: str) -> None: ...  # E: tool-agent
# fmt: on

function_tool(core)  # E: tool-agent
tool(wrong_already)
tool(any_frameworks_agent)


class Service:
    @tool(exclude_params=["user"])
    def method(self, user: int = 0) -> None: ...


class Store(typing.Generic[typing.AnyStr]):
    @tool(exclude_params=["prefix"])
    def get(self, prefix: typing.AnyStr | None = None) -> None: ...


if typing.TYPE_CHECKING:
    provide(Store[str]().get, prefix="p")
    assert_type(search, agents.FunctionTool)
    strands_tool: DecoratedFunctionTool[..., None] = excluded
    provide(search, excluded, Service().method, timestamp="t", user=1)
    provide(search, timestamp=1)  # E: arg-type (mypy only)
    provide(search, timestmap="t")  # E: call-arg (mypy only)
    provide(excluded, user="x")  # E: arg-type (mypy only)
    provide(Service().method, user="x")  # E: arg-type (mypy only)
    provide(tool(any_frameworks_agent.bind(), exclude_params=[]), d=1)  # E: call-arg (mypy only)
    adapted = [search]
    adapted.append(openai_agent)
    provide(adapted[1], agent=None)

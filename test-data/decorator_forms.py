"""Every way of writing the decorator."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any, AnyStr, ParamSpec, TypeVar

import shared_options
from shared_options import for_bots, hiding_cutoff

import toolveil as veil
from toolveil import Agent, function_schema, tool
from toolveil import tool as llm_tool

P = ParamSpec("P")
R = TypeVar("R")


def logged(function: Callable[P, R]) -> Callable[P, R]:
    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        return function(*args, **kwargs)

    return wrapper


def erased(function: Callable[..., Any]) -> Callable[..., Any]:
    return logged(function)


def unchanged(value: R) -> R:
    return value


@tool()
def called(agent: str) -> None: ...  # E: tool-agent


@llm_tool
def aliased(agent: str) -> None: ...  # E: tool-agent


@veil.tool(name="other", exclude_params=["timestamp", "usr"])  # E: tool-exclude-unknown
async def over_several_lines(
    query: str,
    agent: str,  # E: tool-agent
    timestamp: str,  # E: tool-exclude-default
    user: str = "",
) -> None: ...


@tool(exclude_params=["timestamp"])
@logged
def above_another(timestamp: str) -> None: ...  # E: tool-exclude-default


@unchanged
@tool(exclude_params=["timestamp"])
def below_another(timestamp: str) -> None: ...  # E: tool-exclude-default


@tool(exclude_params=["timestamp"])
@erased
def signature_erased(timestamp: str) -> None: ...  # E: tool-exclude-default (runtime only)


@hiding_cutoff
def imported_factory(timestamp: str) -> None: ...  # E: tool-exclude-default


@shared_options.hiding_cutoff  # E: tool-exclude-unknown
def factory_names_nothing(query: str) -> None: ...


@for_bots
def factory_with_agent_type(agent: shared_options.Bot) -> None: ...


class Other(Agent): ...


@for_bots
def factory_with_other_agent(agent: Other) -> None: ...  # E: tool-agent


class Service:
    hide = tool(exclude_params=["token"])

    @tool
    def method(self, agent: str) -> None: ...  # E: tool-agent

    @hide
    def through_class_attribute(self, token: str) -> None: ...  # E: tool-exclude-default

    @staticmethod
    @tool
    def static(agent: int) -> None: ...  # E: tool-agent

    @tool
    @classmethod
    def of_class(cls, agent: str) -> None: ...  # E: tool-agent

    def plain(self, agent: str, token: str = "") -> None: ...

    def __call__(self, agent: bytes) -> None: ...


def nested() -> None:
    local_factory = tool(exclude_params=["token"])
    for _ in range(1):
        try:

            @local_factory
            def inner(token: str) -> None: ...  # E: tool-exclude-default

        finally:

            @tool
            def last(agent: str) -> None: ...  # E: tool-agent


def checked_once_per_constraint(text: AnyStr) -> None:
    @tool
    def inner(agent: int) -> None: ...  # E: tool-agent


def plain(query: str, timestamp: str) -> None: ...


nested()
checked_once_per_constraint("")
tool(plain)
tool(plain, exclude_params=["timestamp"])  # E: tool-exclude-default
tool(exclude_params=["timestamp"])(plain)  # E: tool-exclude-default
hiding_cutoff(plain)  # E: tool-exclude-default
function_schema(plain, exclude_params=["timestamp"])  # E: tool-exclude-default
function_schema(func=plain, exclude_params=["timestamp"])  # E: tool-exclude-default
tool(Service().plain, exclude_params=["token"])  # E: tool-agent
tool(Service())  # E: tool-agent
tool(lambda query: query, exclude_params=["query"])  # E: tool-exclude-default
tool(functools.partial(plain, timestamp=""), exclude_params=["timestamp"])
tool(functools.partial(plain, ""), exclude_params=["timestamp"])  # E: tool-exclude-default
tool(shared_options.lookup, exclude_params=["timestamp"])  # E: tool-agent, tool-exclude-default
tool(shared_options.by_position, exclude_params=["timestamp"])
tool(shared_options.stray)  # E: tool-exposed
tool(called, name="reported_already")
tool(shared_options.search, exclude_params=["query"])  # E: tool-exclude-default


@dataclasses.dataclass
class WithGeneratedMethods:
    size: int = 0

    @tool
    def last(self, agent: str) -> None: ...  # E: tool-agent

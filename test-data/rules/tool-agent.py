"""What can hold an Agent, and what cannot."""

import typing as t
from collections.abc import Callable, Iterable, Sequence
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NewType,
    Optional,
    Protocol,
    TypeAlias,
    TypedDict,
    TypeVar,
    Union,
)

from typing_extensions import TypeAliasType

import toolveil
from toolveil import Agent, tool

if TYPE_CHECKING:
    from decimal import Decimal

    from toolveil import Agent as CheckedAgent


class Base: ...


class Bot(Base, Agent):
    def __init__(self) -> None:
        self.label = "bot"

    def reply(self) -> str:
        return self.label


class SmartBot(Bot): ...


class Standalone: ...


class Impostor:
    class Agent: ...


class Replies(Protocol):
    label: str

    def reply(self) -> str: ...


class Flies(Protocol):
    def fly(self) -> None: ...


class Record(TypedDict):
    name: str


AgentAlias: TypeAlias = Agent
MaybeAgent = Optional[Agent]
Text: TypeAlias = "str | None"
AgentId = NewType("AgentId", str)
TrustedAgent = NewType("TrustedAgent", Agent)
AnyAgent = TypeVar("AnyAgent", bound=Agent)
LaterAgent = TypeVar("LaterAgent", bound="Agent")
AnyText = TypeVar("AnyText", bound=str)
TextOrBytes = TypeVar("TextOrBytes", str, bytes)
TextOrAgent = TypeVar("TextOrAgent", str, Agent)
Free = TypeVar("Free")
Maybe = TypeAliasType("Maybe", Optional[Free], type_params=(Free,))


# fmt: off
@tool
def exact(agent: Agent) -> None: ...
@tool
def qualified(agent: toolveil.Agent) -> None: ...
@tool
def subclass(agent: SmartBot) -> None: ...
@tool
def anything(agent: object) -> None: ...
@tool
def explicit_any(agent: Any) -> None: ...
@tool
def unannotated(agent, query: str) -> None: ...  # type: ignore[no-untyped-def, unused-ignore]
@tool
def optional(agent: Optional[Agent] = None) -> None: ...
@tool
def union(agent: str | Agent) -> None: ...
@tool
def old_union(agent: Union[int, "Bot"]) -> None: ...
@tool
def union_with_any(agent: str | Any) -> None: ...
@tool
def annotated(agent: Annotated[Agent | None, "the caller"]) -> None: ...
@tool
def alias(agent: AgentAlias) -> None: ...
@tool
def union_alias(agent: MaybeAgent) -> None: ...
@tool
def generic_alias(agent: Maybe[Agent]) -> None: ...
@tool
def new_type(agent: TrustedAgent) -> None: ...
@tool
def bounded(agent: AnyAgent) -> None: ...
@tool
def bounded_later(agent: LaterAgent) -> None: ...
@tool
def constrained(agent: TextOrAgent) -> None: ...
@tool
def free(agent: Free) -> None: ...
@tool
def quoted(agent: "Agent") -> None: ...
@tool
def only_for_checkers(agent: "CheckedAgent | None") -> None: ...
@tool
def defined_below(agent: "Below") -> None: ...
@tool
def protocol(agent: Replies) -> None: ...
@tool(context="agent")
def context_called_agent(agent: Record) -> None: ...
@tool(exclude_params=["agent"])
def excluded_too(agent: Agent) -> None: ...
@tool
def variadic(*agent: str) -> None: ...
@tool
def similar_name(agents: str, agent_name: str) -> None: ...

@tool
def text(agent: str) -> None: ...  # E: tool-agent
@tool
def literal(agent: Literal["reviewer", "explorer"] = "reviewer") -> None: ...  # E: tool-agent
@tool
def mapping(agent: dict[str, Any]) -> None: ...  # E: tool-agent
@tool
def typed_dict(agent: Record) -> None: ...  # E: tool-agent
@tool
def listed(agent: list[Agent]) -> None: ...  # E: tool-agent
@tool
def sequence(agent: Sequence[Agent]) -> None: ...  # E: tool-agent
@tool
def iterable(agent: Iterable[Agent]) -> None: ...  # E: tool-agent
@tool
def pair(agent: tuple[Agent, Agent]) -> None: ...  # E: tool-agent
@tool
def the_class(agent: type[Agent]) -> None: ...  # E: tool-agent
@tool
def nothing(agent: None) -> None: ...  # E: tool-agent
@tool
def unrelated(agent: Standalone) -> None: ...  # E: tool-agent
@tool
def namesake(agent: Impostor.Agent) -> None: ...  # E: tool-agent
@tool
def base_of_some_agent(agent: Base) -> None: ...  # E: tool-agent
@tool
def optional_text(agent: t.Optional[str] = None) -> None: ...  # E: tool-agent
@tool
def annotated_text(agent: Annotated[str, Agent]) -> None: ...  # E: tool-agent
@tool
def text_alias(agent: Text) -> None: ...  # E: tool-agent
@tool
def generic_text_alias(agent: Maybe[str]) -> None: ...  # E: tool-agent
@tool
def new_text(agent: AgentId) -> None: ...  # E: tool-agent
@tool
def bounded_text(agent: AnyText) -> None: ...  # E: tool-agent
@tool
def constrained_text(agent: TextOrBytes) -> None: ...  # E: tool-agent
@tool
def quoted_text(agent: "str | int") -> None: ...  # E: tool-agent
@tool
def list_for_checkers(agent: "Optional[list[CheckedAgent]]") -> None: ...  # E: tool-agent
@tool
def wrong_for_checkers(agent: "Decimal") -> None: ...  # E: tool-agent (mypy only)
@tool(exclude_params=["agent"])
def excluded_text(agent: str) -> None: ...  # E: tool-agent
@tool
def positional_only(agent: str, /) -> None: ...  # E: tool-agent
@tool
def keyword_only(*, agent: int = 0) -> None: ...  # E: tool-agent

@tool(agent_type=Bot)
def given_exact(agent: Bot) -> None: ...
@tool(agent_type=Bot)
def given_subclass(agent: SmartBot) -> None: ...
@tool(agent_type=Bot)
def given_base(agent: Base) -> None: ...
@tool(agent_type=Bot)
def given_protocol(agent: Replies) -> None: ...
@tool(agent_type=Replies)
def given_meets_protocol(agent: Bot) -> None: ...
@tool(agent_type=Standalone)
def given_standalone(agent: Standalone | None) -> None: ...
@tool(agent_type=None)
def given_none(agent: str) -> None: ...  # E: tool-agent
@tool(agent_type=Standalone)
def given_other(agent: Agent) -> None: ...  # E: tool-agent
@tool(agent_type=Bot)
def given_unmet_protocol(agent: Flies) -> None: ...  # E: tool-agent
@tool(agent_type=Bot)
def given_not_callable(agent: Callable[..., str]) -> None: ...  # E: tool-agent
# fmt: on


class Below(Agent): ...


def with_local_classes() -> None:
    class Local(Agent): ...

    class Other: ...

    @tool
    def right(agent: Local) -> None: ...

    @tool(agent_type=Local)
    def wrong(agent: Other) -> None: ...  # E: tool-agent


with_local_classes()

tool(given_standalone, name="keeps_its_agent_type")
tool(given_standalone, agent_type=Bot)  # E: tool-agent
tool(exact.bind(), agent_type=Standalone)  # E: tool-agent
tool(given_other, agent_type=Standalone)

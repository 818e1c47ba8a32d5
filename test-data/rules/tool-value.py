"""A parameter must be able to hold the toolset's value of its name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict, Unpack

from pydantic import BaseModel, Field

from toolveil import REQUIRED, Toolset, provide, tool


@dataclass
class Base:
    user: int


@dataclass
class Request(Base):
    region: str | None = None
    rows: list[int] = field(default_factory=list)

    @property
    def is_admin(self) -> bool:
        return self.user == 0


class Owned(TypedDict):
    user: int
    page: int


class Model(BaseModel):
    user: int


class Pair(NamedTuple):
    user: int


tools, models, pairs = Toolset(Request), Toolset(Model), Toolset(Pair)


# fmt: off
@tools.tool
def fits(user: float = REQUIRED, region: Any = REQUIRED, rows: Sequence[int] = REQUIRED) -> None: ...
@tools.tool
def inherited(user: str = REQUIRED) -> None: ...  # E: tool-value (mypy only)
@tools.tool(name="other")
def may_be_none(region: str = REQUIRED) -> None: ...  # E: tool-value (mypy only)
@models.tool
def of_a_model(user: str = REQUIRED) -> None: ...  # E: tool-value (mypy only)
@pairs.tool
def of_a_tuple(user: str = REQUIRED) -> None: ...  # E: tool-value (mypy only)
@tool(exclude_params=["user"])
def made_before(user: str = REQUIRED) -> None: ...
tools.tool(made_before)  # E: tool-value (mypy only)

@tools.tool
def captured(email: str, user: int = 7) -> None: ...  # E: tool-value
@tools.tool
def captured_none(region: str | None = None) -> None: ...  # E: tool-value
@tools.tool
def captured_by_a_property(is_admin: bool = False) -> None: ...  # E: tool-value
@tools.tool
def captured_field(user: int = Field(default=7)) -> None: ...  # E: tool-value
@tools.tool
def required_field(user: int = Field(description="Who.")) -> None: ...
@tools.tool(exclude_params=["user"])
def meant(user: int = 7) -> None: ...
@tools.tool
def of_a_property(is_admin: str = REQUIRED) -> None: ...  # E: tool-value (mypy only)
@tools.tool
def unpacked(**keys: Unpack[Owned]) -> None: ...
@tools.tool
def bare_wrapper(*args: Any, **kwargs: Any) -> None: ...  # E: tool-signature
class Service:
    @tools.tool
    def method(self, user: int = REQUIRED) -> None: ...  # E: tool-signature

def supplying() -> None:
    unpacked.bind(user=1)
    fits.bind(user=1, rows=[2])
    provide(fits, usr=1)  # E: call-arg (mypy only)


mapped = Toolset(Request)


@mapped.tool
def lookalike(isAdmin: bool) -> None: ...  # E: tool-value


@mapped.tool(fields={"isAdmin": "is_admin", "region": None})
def settled(region: int, isAdmin: bool = REQUIRED) -> None: ...


@mapped.tool(fields={"owner": "usr"})  # E: tool-value
def misspelled(owner: int = REQUIRED) -> None: ...


settled.bind(isAdmin=True)

"""A parameter must be able to hold the toolset's value of its name."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import BaseModel

from toolveil import REQUIRED, Toolset, provide, tool


@dataclass
class Base:
    user: int


@dataclass
class Request(Base):
    region: str | None = None
    rows: list[int] = field(default_factory=list)


class Model(BaseModel):
    user: int


class Pair(NamedTuple):
    user: int


tools, models, pairs = Toolset(Request), Toolset(Model), Toolset(Pair)


# fmt: off
@tools.tool
def fits(user: float = REQUIRED, region: Any = None, rows: Sequence[int] = ()) -> None: ...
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

def supplying() -> None:
    fits.bind(user=1, rows=[2])
    provide(fits, usr=1)  # E: call-arg (mypy only)

"""With `private = tenant_id, *_secret, fractions.Fraction`."""

import dataclasses
from fractions import Fraction
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, Unpack

from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from toolveil import REQUIRED, Toolset, tool

T = TypeVar("T")
OPTIONS: dict[str, Any] = {}


class Share(Fraction): ...


class Owner(TypedDict):
    tenant_id: int


@dataclasses.dataclass
class Scope:
    owners: dict[str, list[Owner]]


class Filter(BaseModel):
    scope: Scope | None = None
    narrower: list["Filter"] = []


class Page(BaseModel, Generic[T]):
    item: T


class Pair(NamedTuple):
    api_secret: str


class Harmless(BaseModel):
    tenant_id: ClassVar[int] = 0
    _api_secret: str = ""
    tenant: str = ""


@dataclasses.dataclass
class Computed:
    tenant_id: int = dataclasses.field(init=False)


class Request(BaseModel):
    user: int


class Aliased(BaseModel):
    whose: int = Field(alias="tenantId")


class Note(BaseModel):
    user: int


tools = Toolset(Request)


# fmt: off
@tool
def by_name(tenant_id: int) -> None: ...  # E: tool-private (mypy only)
@tool
def any_case(tenantID: int, APISecret: str = "") -> None: ...  # E: tool-private, tool-private (mypy only)
@tool
def by_class(part: Share | None, parts: list[Fraction]) -> None: ...  # E: tool-private, tool-private (mypy only)
@tool
def deep(where: Filter) -> None: ...  # E: tool-private (mypy only)
@tool
def by_alias(where: Aliased) -> None: ...  # E: tool-private (mypy only)
@tool
def generic(page: Page[Pair]) -> None: ...  # E: tool-private (mypy only)
@tool
def unpacked(**owner: Unpack[Owner]) -> None: ...  # E: tool-private (mypy only)
@tools.tool
def repeats_a_field(note: Note, user: int = REQUIRED) -> None: ...  # E: tool-value
@tools.tool(fields={"note.user": None})
def leaves_it_to_the_model(note: Note, user: int = REQUIRED) -> None: ...

@tool(exclude_params=["tenant_id", "where"])
def hidden(tenant_id: int = REQUIRED, where: Filter = REQUIRED) -> Owner | None: ...
@tool
def others(tenant: str, secrets: str, a: Harmless, b: Computed, c: Note) -> None: ...
@tool(**OPTIONS)
def perhaps_hidden(tenant_id: int = 0) -> None: ...

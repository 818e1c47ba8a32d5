"""Within one module, each reader follows constants, aliases and plain wrappers."""

import functools
from dataclasses import InitVar, dataclass, field
from typing import Annotated, Any, ClassVar, Final, NotRequired

from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from typing_extensions import TypedDict

from toolveil import REQUIRED, Toolset, tool

HIDDEN = ["region"]
MISSPELLED = ["regoin"]
GROWING: Final = ["region"]
GROWING.append("shard".lower())
SHRINKING = ["regoin"]
SHRINKING.remove("regoin")
BY_KEY = {"region": "where it runs"}
NEEDED: Any = REQUIRED


@dataclass
class Request:
    account_id: str


def default_account() -> str:
    return "demo"


def keeping(function: Any) -> Any:
    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    return wrapper


@tool(exclude_params=HIDDEN)
def listed(region: str) -> None: ...  # E: tool-exclude-default


@tool(exclude_params=MISSPELLED)  # E: tool-exclude-unknown
def misspelled(region: str = "") -> None: ...


@tool(exclude_params=GROWING)
def grown(region: str = "", shard: str = REQUIRED) -> None: ...


@tool(exclude_params=SHRINKING)
def shrunk(region: str = "") -> None: ...


@tool(exclude_params=BY_KEY)
def keyed(region: str) -> None: ...  # E: tool-exclude-default


@tool
def renamed_marker(region: str = NEEDED) -> None: ...  # E: tool-exposed


@tool
@keeping
def wrapped(agent: str) -> None: ...  # E: tool-agent


class Choice(BaseModel):
    owner: str = Field(validation_alias=AliasChoices("owner", "account_id"))


class Generated(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)
    account: str


class Overridden(BaseModel):
    owner: str = Field(alias="account_id", validation_alias="owner")


class Twice(BaseModel):
    first: Choice
    second: Choice


class Marked(BaseModel):
    region: str = REQUIRED


@dataclass
class OnlyForInit:
    account_id: InitVar[str]


@dataclass
class NotInInit:
    accountId: ClassVar[str] = ""
    account_id: str = field(init=False, default="")


tools = Toolset(Request)


@tools.tool
def aliased(owner: Annotated[str, Field(alias="accountId")]) -> None: ...  # E: tool-value


@tools.tool
def nested_alias(given: list[Choice]) -> None: ...  # E: tool-value


@tools.tool
def init_var(given: OnlyForInit) -> None: ...  # E: tool-value


@tools.tool
def from_a_call(account_id: str = default_account()) -> None: ...  # E: tool-value


@tools.tool
def not_settable(given: NotInInit, other: Generated, last: Overridden) -> None: ...


@tools.tool(fields={"given.first.owner": None})
def excused_once(given: Twice) -> None: ...  # E: tool-value


@tool
def marked_field(given: Marked | None) -> None: ...  # E: tool-exposed


def known_as_account(description: str) -> Any:
    return Field(alias="accountId", description=description)


class Optionally(TypedDict):
    owner: NotRequired[Annotated[str, Field(alias="accountId")]]


key = "accountId"


def known_as(key: str) -> Any:
    return Field(alias=key)


CAMEL_CASE = ConfigDict(alias_generator=to_camel)


class Camel(BaseModel):
    model_config = CAMEL_CASE


class Shipment(Camel):
    model_config = ConfigDict(extra="forbid")
    sent_from: str = ""


class Labels(TypedDict):
    region: str


@tools.tool
def alias_beside_a_default(
    owner: Annotated[str, Field(alias="accountId")] = Field(""),  # E: tool-value
) -> None: ...


@tools.tool
def alias_from_a_call(owner: Annotated[str, known_as_account("Who.")]) -> None: ...  # E: tool-value


@tools.tool
def alias_under_a_qualifier(given: Optionally) -> None: ...  # E: tool-value


@tool(exclude_params=["region"])  # E: tool-exclude-unknown
def values_and_not_keys(**groups: Labels) -> None: ...


@tool(exclude_params=["given.sentFrom"])
def alias_from_a_shared_config(given: Shipment) -> None: ...


@tools.tool
def alias_from_an_argument(owner: Annotated[str, known_as("who")]) -> None: ...


with_no_fields_kept = Toolset(OnlyForInit)


@with_no_fields_kept.tool
def not_kept(account_id: str = "") -> None: ...

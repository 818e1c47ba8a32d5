"""A hidden parameter needs a default, because the model cannot supply it."""

from dataclasses import dataclass

from toolveil import REQUIRED, Toolset, per_call, tool


@dataclass
class Request:
    user: int


tools = Toolset(Request)


# fmt: off
@tool(exclude_params=["a", "b", "c"])
def each_kind(a: int = 0, b: int = REQUIRED, c: int = per_call(int)) -> None: ...
@tool(exclude_params=["user"])
def none(user: int) -> None: ...  # E: tool-exclude-default
@tools.tool
def a_field(user: int = REQUIRED) -> None: ...
@tools.tool
def a_field_with_none(user: int) -> None: ...  # E: tool-exclude-default
@tools.tool(name="other")
def with_options(*, user: int) -> None: ...  # E: tool-exclude-default
@tool
def made_before(user: int) -> None: ...
tools.tool(made_before)  # E: tool-exclude-default

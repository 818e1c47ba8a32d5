"""An excluded name must be a parameter. A toolset's field need not be."""

from typing import NamedTuple

from toolveil import Toolset, tool


class Request(NamedTuple):
    user: int


tools = Toolset(Request)


# fmt: off
@tool(exclude_params=["usr", "usr"])  # E: tool-exclude-unknown
def misspelled(user: int = 0) -> None: ...
@tools.tool
def takes_no_field(query: str) -> None: ...
@tools.tool(exclude_params=["region"])  # E: tool-exclude-unknown
def beside_the_fields(user: int = 0) -> None: ...  # E: tool-value

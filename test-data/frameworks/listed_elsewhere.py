"""Tools that `registrations.py` imports."""

from typing import TYPE_CHECKING, Any

from toolveil import REQUIRED

if TYPE_CHECKING:
    from fastmcp import FastMCP

    server = FastMCP("elsewhere")
    alias = server.tool


def fine(query: str) -> None: ...
def wrong(team: str) -> None: ...
def required(user: int = REQUIRED) -> None: ...


FINE: list[Any] = [fine]
TOOLS = [*FINE]
TOOLS.append(wrong)

"""The project that release 0.3 wrote `tools.snapshot` for, with `user_id` private."""

from fastmcp import FastMCP
from pydantic import BaseModel

from toolveil import tool

server = FastMCP()


class Filter(BaseModel):
    user_id: str
    labels: dict[str, str]


@server.tool(name="find orders")
def find_orders(where: Filter, größe: int = 1) -> None: ...


@tool(exclude_params=["user_id"])
def refund(order: str, user_id: str = "") -> None: ...


def register(plugin):
    @plugin.tool()
    def ping() -> None: ...

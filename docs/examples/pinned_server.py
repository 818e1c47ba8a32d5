"""An agent whose tools are an MCP server's, with the user pinned, two roles and an audit log.

It needs `mcp` 2 and `pydantic-ai-slim`, and no key: the model is Pydantic AI's `TestModel`.
"""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass

from mcp import Client
from mcp.server import MCPServer
from pydantic_ai import Agent
from pydantic_ai.models.test import TestModel

from toolveil import Call, Toolset
from toolveil.adapters import mcp, pydantic_ai

# This stands for someone else's server, which trusts whatever user it is told.
server = MCPServer("notes")


@server.tool()
def list_notes(user_id: str) -> str:
    return f"the notes of {user_id}"


@server.tool()
def delete_notes(owner: str) -> str:
    return f"deleted the notes of {owner}"


@dataclass
class Request:
    user_id: str
    is_admin: bool


def audit(call: Call[Request]) -> Iterator[None]:
    yield
    print(f"audit: {call.values.user_id} ran {call.name}")


async def main() -> None:
    async with Client(server) as client:
        remote = {each.name: each for each in await mcp.adopt(client)}
        tools = Toolset(Request, around=[audit])
        tools.tool(remote["list_notes"])
        tools.tool(remote["delete_notes"], fields={"owner": "user_id"})

        for request in (Request("ann", is_admin=False), Request("bob", is_admin=True)):
            run = tools.bind(request)
            allowed = run if request.is_admin else run.only("list_notes")
            agent = Agent(TestModel(), tools=[pydantic_ai.tool(each) for each in allowed])
            print((await agent.run("Tidy my notes.")).output)


if __name__ == "__main__":
    asyncio.run(main())

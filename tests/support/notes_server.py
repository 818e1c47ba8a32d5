"""An MCP server for the tests, on either SDK. Run it to serve over stdio."""

from importlib.metadata import version

if version("mcp").startswith("1."):
    from mcp.server.fastmcp import FastMCP as MCPServer
else:
    from mcp.server import MCPServer

server = MCPServer("notes")


@server.tool()
def search(query: str, user_id: str) -> str:
    """Search the notes.

    Args:
        query: What to find.
        user_id: Whose notes.
    """
    return f"{query} for {user_id}"


@server.tool()
def count(user_id: int) -> int:
    """The server's refusal of a string will quote it."""
    return user_id


if __name__ == "__main__":
    server.run()

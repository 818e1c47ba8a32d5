"""An MCP server over HTTP whose tool gets the user of each request's verified token."""

from mcp.server import MCPServer
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from pydantic import AnyHttpUrl

from toolveil import per_call, tool

USERS = {"token-of-ann": "ann", "token-of-bob": "bob"}


class Verifier:
    """Stands in for your identity provider."""

    async def verify_token(self, token: str) -> AccessToken | None:
        if token not in USERS:
            return None
        return AccessToken(token=token, client_id="app", scopes=[], subject=USERS[token])


def current_user() -> str:
    token = get_access_token()
    if token is None or token.subject is None:
        raise PermissionError("the request has no user")
    return token.subject


@tool
def list_orders(status: str, user_id: str = per_call(current_user)) -> str:
    """List the user's orders."""
    return f"{status} orders of {user_id}"


auth = AuthSettings(issuer_url=AnyHttpUrl("http://127.0.0.1:9000"), resource_server_url=None)
server = MCPServer("orders", auth=auth, token_verifier=Verifier())
server.add_tool(list_orders.as_function())

if __name__ == "__main__":
    server.run("streamable-http")

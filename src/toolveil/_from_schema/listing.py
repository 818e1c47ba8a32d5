"""Reads one tool of an MCP server's list."""

from collections.abc import Mapping
from typing import Any


def is_for_the_model(listing: Mapping[str, Any]) -> bool:
    """False for a tool that only the server's own user interface may call."""
    match listing:
        case {"_meta": {"ui": {"visibility": list(audiences)}}}:
            return "model" in audiences
    return True


def rest_of(listing: Mapping[str, Any]) -> dict[str, Any]:
    """Returns all but the name, the description and the schema: `Tool.metadata`."""
    return {
        key: part
        for key, part in listing.items()
        if key not in ("name", "description", "inputSchema")
    }

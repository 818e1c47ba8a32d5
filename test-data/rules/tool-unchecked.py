"""Registrations that cannot be checked."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import agents
    from agno.agent import Agent
    from fastmcp import FastMCP
    from fastmcp.tools import Tool

    server = FastMCP("typed")

    # fmt: off
    def fine(query: str) -> None: ...
    def erasing(function: Callable[..., Any]) -> Callable[..., Any]: ...
    def find_tools() -> list[Any]: ...

    def register(mcp: Any, made: list[Tool]) -> None:
        @mcp.tool()  # E: tool-unchecked (command only)
        def decorated(query: str) -> None: ...
        mcp.add_tool(fine)  # E: tool-unchecked (command only)
        alias = mcp.tool
        @alias()  # E: tool-unchecked (command only)
        def aliased(query: str) -> None: ...
        mcp.run(fine)
        for each in made:
            server.add_tool(each)  # E: tool-unchecked (command only)

    @server.tool
    @erasing  # E: tool-unchecked (command only)
    def erased(query: str) -> None: ...

    def traced(function: Callable[..., Any]) -> Any:
        @functools.wraps(function)
        def wrapper(*args: Any, **kwargs: Any) -> Any: ...
        return server.tool(wrapper)

    @traced
    def wrapped(query: str) -> None: ...

    def optional(maybe: FastMCP[Any] | None) -> None:
        @maybe.tool  # type: ignore[union-attr]
        def bare(query: str) -> None: ...
        @maybe.tool()  # type: ignore[union-attr]
        def called(query: str, *rest: str) -> None: ...  # E: tool-signature (mypy only)

    tagged = functools.partial(server.tool, tags={"a"})

    def generated(**values: Any) -> None: ...  # E: tool-unchecked (command only)
    generated.__signature__ = None  # type: ignore[attr-defined]
    server.add_tool(generated)

    def lists(options: dict[str, Any]) -> None:
        Agent(tools=find_tools())  # E: tool-unchecked (command only)
        Agent(tools=[fine], **options)
        agents.FunctionTool(**options)  # E: tool-unchecked (command only)

    @server.tool
    @functools.cache
    def checked(query: str) -> None: ...

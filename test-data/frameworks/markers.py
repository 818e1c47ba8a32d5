"""The ways in which a marker or a dependency reaches a parameter, and hides it."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from fastmcp import FastMCP
    from fastmcp.dependencies import Depends
    from langchain_core.tools import InjectedToolArg, tool
    from pydantic import Field

    # fmt: off
    def make_marker() -> InjectedToolArg: ...
    def make_anything() -> Any: ...
    def make_note() -> str: ...
    class Resolver:
        async def __aenter__(self) -> int: ...
    class Plain: ...

    MARKER, NOTE = InjectedToolArg(), "a note"
    ONE_MARKER = InjectedToolArg()
    Mystery: TypeAlias = Annotated[int, make_anything()]
    TENANT = Depends(int)
    LIMIT = 3
    server = FastMCP("markers")

    @tool
    def in_a_variable(tenant_id: Annotated[int, ONE_MARKER]) -> None: ...
    @tool
    def in_an_unpacked_variable(tenant_id: Annotated[int, MARKER]) -> None: ...
    @tool
    def from_a_function(tenant_id: Annotated[int, make_marker()]) -> None: ...
    @tool
    def from_who_knows(tenant_id: Mystery) -> None: ...
    @server.tool
    def dependency_in_a_variable(tenant_id: int = TENANT) -> None: ...
    @server.tool
    def dependency_of_its_own(tenant_id: Any = Resolver()) -> None: ...

    # These only look like them.
    @tool
    def noted(tenant_id: Annotated[int, NOTE, make_note(), Field(ge=1)]) -> None: ...  # E: tool-private (mypy only)
    @tool
    def inside(tenant_id: list[Annotated[Literal[1], {"key": False}]]) -> None: ...  # E: tool-private (mypy only)
    @server.tool
    def constant(tenant_id: int = LIMIT) -> None: ...  # E: tool-private (mypy only)
    @server.tool
    def described(tenant_id: int = Field(1)) -> None: ...  # E: tool-private (mypy only)
    @server.tool
    def plain(tenant_id: Any = Plain()) -> None: ...  # E: tool-private (mypy only)

"""toolveil hides a parameter that has another library's marker, and mypy knows it."""

from typing import Annotated

import fastapi
from fastmcp.dependencies import Depends
from langchain_core.tools import InjectedToolArg
from pydantic.json_schema import SkipJsonSchema

from toolveil import tool


@tool
def search(
    query: str,
    injected: Annotated[int, InjectedToolArg],
    resolved: Annotated[int, fastapi.Depends(int)],
    skipped: SkipJsonSchema[int],
    of_fastmcp: int = Depends(int),
    of_fastapi: int = fastapi.Depends(int),
) -> None: ...


search.bind(injected=1, resolved=2, skipped=3, of_fastmcp=4, of_fastapi=5)


def mistaken() -> None:
    search.bind(query="q")  # E: call-arg (mypy only)

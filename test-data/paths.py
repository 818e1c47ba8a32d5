"""Each reader follows a dotted path, and mypy checks the names of limits."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from toolveil import REQUIRED, Toolset, tool


class Ticket(BaseModel):
    title: str
    tenant_id: str = Field(default=REQUIRED, alias="tenantId")


class Draft(BaseModel):
    tenant_id: SkipJsonSchema[str] = ""


class Thread(BaseModel):
    owner: str
    replies: "list[Thread]"


@dataclass
class Request:
    tenant_id: str


tools = Toolset(Request)


@tool(exclude_params=["tickets.tenant_id"])
def by_name(tickets: dict[str, list[Ticket]] | None) -> None: ...


@tools.tool(fields={"tickets.tenantId": "tenant_id"})
def by_alias(tickets: list[Ticket], draft: Draft) -> None: ...


@tool(exclude_params=["draft.tenant"])  # E: tool-exclude-unknown
def misspelled(draft: Draft) -> None: ...


@tool(exclude_params=["thread.owner"])  # E: tool-exposed
def recursive(thread: Thread) -> None: ...


@tool
def search(repo: Annotated[str, Field(alias="project")], thread: Thread, draft: Draft) -> None: ...


def per_request() -> None:
    search.limit(repo=["a"]).limit(project=["a"], Owner=["ann"])
    search.bind().limit(repos=["a"])  # E: tool-exclude-unknown (mypy only)

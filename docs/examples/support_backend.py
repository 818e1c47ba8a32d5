"""A support backend for two tenants: FastAPI, SQLAlchemy on SQLite, and a scripted model.

The model asks for several tools at once. Each call gets its request's tenant and a transaction of
its own, and may name only that tenant's queues. The reply is streamed. Run this file to see one
request; it needs no API key.
"""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import httpx
from fastapi import FastAPI, Header, HTTPException
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from sqlalchemy import Engine, NullPool, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, sessionmaker

from toolveil import REQUIRED, ArgumentError, Toolset, per_call

TENANTS = {"key-of-north": "north", "key-of-south": "south"}
QUEUES = {"north": ["general", "printers"], "south": ["general", "billing"]}
MAX_TITLE = 40
Sessions = sessionmaker()


class Base(DeclarativeBase):
    pass


class Ticket(Base):
    __tablename__ = "tickets"

    id: Mapped[int] = mapped_column(primary_key=True)
    tenant_id: Mapped[str]
    queue: Mapped[str] = mapped_column(default="general")
    title: Mapped[str]


class NewTicket(BaseModel):
    tenant_id: str
    queue: str = "general"
    title: str


@dataclass
class Request:
    tenant_id: str
    db: Session = per_call(Sessions.begin)  # commits, or rolls back if the tool raises


tools = Toolset(Request)


class Declined(Exception):
    """Its text is meant for the model."""


@tools.tool
def find_tickets(
    words: str, rows: int = 20, tenant_id: str = REQUIRED, db: Session = REQUIRED
) -> list[str]:
    """Find the tickets whose title has these words."""
    own = select(Ticket.title).where(Ticket.tenant_id == tenant_id).limit(rows)
    return list(db.scalars(own.where(Ticket.title.contains(words, autoescape=True))))


@tools.tool(fields={"tickets.tenant_id": "tenant_id"})
def open_tickets(tickets: list[NewTicket], db: Session = REQUIRED) -> str:
    """Open all of these tickets, or none."""
    for ticket in tickets:
        if len(ticket.title) > MAX_TITLE:
            raise Declined(f"A title has at most {MAX_TITLE} characters")
        db.add(Ticket(**ticket.model_dump()))
        db.flush()
    return f"opened {len(tickets)}"


async def scripted_model(question: str, schemas: list[Any]) -> list[tuple[str, dict[str, Any]]]:
    """Stands in for a provider's SDK. Three of its five calls go wrong."""
    find, open_ = (schema["name"] for schema in schemas)
    return [
        (find, {"words": ""}),
        (open_, {"tickets": [{"title": question, "tenant_id": "south"}]}),
        (open_, {"tickets": [{"title": "half done"}, {"title": "a title that runs on " * 3}]}),
        (open_, {"tickets": [{"title": "a raise, please", "queue": "payroll"}]}),
        (find, {"words": "", "tenant_id": "south"}),
    ]


async def reply(question: str, run: Toolset[Request]) -> AsyncIterator[str]:
    async def answer(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"tool": name, "result": await run.ainvoke(name, arguments)}
        except (ArgumentError, Declined) as error:
            return {"tool": name, "error": str(error)}

    calls = await scripted_model(question, run.schemas("anthropic"))
    for finished in asyncio.as_completed([answer(*call) for call in calls]):
        yield json.dumps(await finished) + "\n"


app = FastAPI()


@app.post("/ask")
async def ask(question: str, x_api_key: Annotated[str, Header()]) -> StreamingResponse:
    if x_api_key not in TENANTS:
        raise HTTPException(401)
    tenant = TENANTS[x_api_key]
    run = tools.bind(Request(tenant)).limit(queue=QUEUES[tenant], rows=range(1, 101))
    return StreamingResponse(reply(question, run), media_type="application/x-ndjson")


def open_database(path: Path) -> Engine:
    engine = create_engine(f"sqlite:///{path}", poolclass=NullPool, connect_args={"timeout": 120})
    Base.metadata.create_all(engine)
    Sessions.configure(bind=engine)
    with Sessions.begin() as db:
        db.add_all(
            Ticket(tenant_id=each, title=f"{each}: login fails") for each in TENANTS.values()
        )
    return engine


async def post(key: str, question: str) -> httpx.Response:
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://app") as http:
        return await http.post("/ask", params={"question": question}, headers={"x-api-key": key})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        open_database(Path(folder, "support.db"))
        print(asyncio.run(post("key-of-north", "north: printer jams")).text, end="")

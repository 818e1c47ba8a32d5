"""The whole programs in docs/examples."""

import asyncio
import json
import re
import subprocess
import sys
from collections import Counter

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from sqlalchemy import event, select
from sqlalchemy.orm import Session

from support.cases import import_file
from support.mypy_runs import ROOT

EXAMPLES = ROOT / "docs/examples"


def test_each_incident_sees_only_its_own_past():
    program = EXAMPLES / "incident_evaluation.py"
    output = subprocess.check_output([sys.executable, program], text=True)
    assert "The model's parameters: ['query']" in output
    assert [re.split(r"  +", row)[2:] for row in output.splitlines()[-3:]] == [
        ["2", "0", "payment errors are climbing"],
        ["4", "0", "payment gateway certificate expires at 14:00"],
        ["6", "0", "payment database is failing over"],
    ]


def test_one_mcp_server_gives_each_request_its_own_user():
    server = import_file(EXAMPLES / "mcp_server.py").server
    transport = httpx2.ASGITransport(server.streamable_http_app(json_response=True))

    async def ask(user):
        headers = {"Authorization": f"Bearer token-of-{user}"}
        async with (
            httpx2.AsyncClient(transport=transport, headers=headers) as http,
            Client(streamable_http_client("http://127.0.0.1:8000/mcp", http_client=http)) as client,
        ):
            [shown] = (await client.list_tools()).tools
            result = await client.call_tool(shown.name, {"status": "open", "user_id": "eve"})
        assert "user_id" not in str(shown)
        return result.content[0].text

    async def main():
        async with server.session_manager.run():
            return await asyncio.gather(*map(ask, ["ann", "bob"] * 5))

    assert asyncio.run(main()) == ["open orders of ann", "open orders of bob"] * 5


def test_the_support_backend_under_200_concurrent_requests(tmp_path):
    backend = import_file(EXAMPLES / "support_backend.py")
    engine = backend.open_database(tmp_path / "support.db")
    sessions, seen = [], []
    event.listen(backend.Sessions, "after_begin", lambda session, *_: sessions.append(session))
    for name in ("connect", "close", "commit", "rollback"):
        event.listen(engine, name, lambda *_, name=name: seen.append(name))
    tenants = ["north", "south"] * 100

    async def main():
        asking = (backend.post(f"key-of-{t}", f"{t}: case {n}") for n, t in enumerate(tenants))
        return await asyncio.gather(*asking)

    for tenant, response in zip(tenants, asyncio.run(main()), strict=True):
        lines = [json.loads(line) for line in response.text.splitlines()]
        [found] = [each["result"] for each in lines if isinstance(each.get("result"), list)]
        assert {title.partition(":")[0] for title in found} == {tenant}
        assert sum("error" in each for each in lines) == 3

    # The refused calls of each request open nothing.
    assert len({*map(id, sessions)}) == len(sessions) == 600
    assert not any(session.in_transaction() for session in sessions)
    assert Counter(seen) == {"connect": 600, "close": 600, "commit": 400, "rollback": 200}
    with Session(engine) as db:
        rows = db.execute(select(backend.Ticket.tenant_id, backend.Ticket.title)).all()
    assert len(rows) == 202
    assert all(title.startswith(tenant) for tenant, title in rows)

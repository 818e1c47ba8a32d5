"""A tool from a schema is listed as unchecked, with what is hidden of it."""

TOOLSET = """
from typing import NamedTuple
from langchain.agents import create_agent
from toolveil import Tool, Toolset
from toolveil.adapters import langchain, mcp

class Request(NamedTuple):
    tenant: str

tools = Toolset(Request)
"""


def test_a_servers_tools_are_listed_once(check):
    checked = check(
        TOOLSET
        + """
async def main(client, request):
    for remote in await mcp.adopt(client):
        tools.tool(remote, fields={"workspace": "tenant"})
    run = tools.bind(request).only("search")
    create_agent("model", [langchain.tool(each) for each in run])
"""
    )
    [reason] = checked.reasons
    assert "known only at run time (hidden: workspace, tenant)" in reason


def test_one_that_is_not_registered_is_listed_where_it_is_made(check):
    source = 'Tool.from_schema(print, name="f", parameters={}, exclude_params=["user_id"])\n'
    reasons = check(TOOLSET + source + "langchain.adopt(vendor)").reasons
    assert sorted(each.split("hidden: ")[1].split(")")[0] for each in reasons) == [
        "nothing",
        "user_id",
    ]

"""Classes that are tools."""

HEAD = """
from langchain_core.tools import BaseTool
from pydantic import BaseModel
class Query(BaseModel):
    query: str
class Base(BaseTool):
    def _run(self, query: str, user_id: str = ""): ...
"""


def test_a_base_that_is_only_subclassed_is_no_tool(check):
    checked = check(f"{HEAD}class Search(Base):\n    name: str = 'search'")
    assert (checked.names, checked.codes, checked.unknown) == (["search"], ["tool-private"], [])


def test_a_schema_that_is_given_at_construction_counts(check):
    checked = check(f"{HEAD}Base(name='search', args_schema=Query)")
    assert checked.having("visible") == {"Base": ["query"]}


def test_a_schema_that_cannot_be_told_leaves_each_parameter_unknown(check):
    checked = check(f"{HEAD}Base(name='search', args_schema=make())")
    assert checked.having("unknown") == {"Base": ["query", "user_id", "*"]}
    assert len(checked.unknown) == 1

"""Defining a tool: its options, its warnings, and what kinds of callable it takes."""

import asyncio
import dataclasses
import functools
import inspect
import pickle
import pydoc
import subprocess
import sys
import warnings

import pytest
from pydantic import BaseModel

import toolveil
from toolveil import REQUIRED, Agent, MissingValueError, ToolWarning, function_schema, provide, tool


def search_slack(query: str, timestamp: str | None = None) -> list[str]:
    """Search Slack messages.

    Args:
        query: Search query for Slack messages
        timestamp: Only messages before this time.
    """
    return [query, timestamp]


def test_schema_is_exact():
    expected = {
        "name": "search_slack",
        "description": "Search Slack messages.",
        "parameters": {
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "Search query for Slack messages"}
            },
            "required": ["query"],
        },
    }
    assert tool(search_slack, exclude_params=["timestamp"]).schema() == expected
    assert function_schema(search_slack, exclude_params=["timestamp"]) == expected


def test_schema_is_fresh_each_time():
    search = tool(search_slack)
    search.schema()["parameters"]["properties"].clear()
    assert "query" in search.schema()["parameters"]["properties"]


def test_name_and_description_options():
    search = tool(search_slack, exclude_params=["timestamp"], name="find", description="Finds.")
    assert (search.name, search.__name__, search.description) == ("find", "find", "Finds.")
    assert search.hidden == frozenset({"timestamp"})
    assert search.__doc__ == "Finds.\n\nArgs:\n    query: Search query for Slack messages"


def test_a_lone_string_is_one_name():
    assert tool(search_slack, exclude_params="timestamp").hidden == {"timestamp"}


@pytest.mark.parametrize(
    ("mistake", "text"),
    [
        (lambda: tool("a name"), "not from str"),
        (lambda: tool(search_slack, exclude_params=[1]), "as strings"),
    ],
)
def test_misuse_is_named(mistake, text):
    with pytest.raises(TypeError, match=text):
        mistake()


def test_exports():
    assert sorted(toolveil.__all__) == sorted(
        "REQUIRED Agent ArgumentError Call CleanupError MissingValueError Tool ToolError "
        "ToolWarning Toolset function_schema isolated per_call provide tool".split()
    )
    assert all(f"`{name}`" in tool.__doc__ for name in ("self", "cls", "agent"))


def test_importing_and_decorating_load_nothing_heavy():
    program = (
        "import sys, toolveil\n"
        "toolveil.tool(lambda query, user=0: None, exclude_params=['user']).bind(user=1)('q')\n"
        "print({'pydantic', 'pydantic_core', 'mypy'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_tool_warns_once_and_keeps_working():
    with pytest.warns(UserWarning) as caught:
        line = inspect.currentframe().f_lineno + 2

        @tool(exclude_params=["user"])
        def confused(agent: dict, user: int):
            return agent, user

        agent = Agent()
        assert confused.bind(user=1).invoke("{}", agent=agent) == (agent, 1)
        assert confused.schema()["parameters"]["properties"] == {}
        with pytest.raises(MissingValueError):
            confused.invoke("{}", agent=agent)
    codes = [each.message.code for each in caught]
    assert codes == ["tool-agent", "tool-exclude-default"]
    assert {(each.filename, each.lineno) for each in caught} == {(__file__, line)}
    assert str(caught[0].message).endswith("rename it, or annotate it as Agent  [tool-agent]")
    assert pickle.loads(pickle.dumps(caught[0].message)).code == "tool-agent"


def test_a_warning_points_past_a_teams_wrapper():
    def team_tool(function):
        return tool(function)

    with pytest.warns(ToolWarning) as caught:
        line = inspect.currentframe().f_lineno + 2

        @team_tool
        def delegate(agent: str): ...

    assert caught[0].lineno == line


def test_a_warning_can_be_filtered_by_module():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=ToolWarning, module=__name__)
        assert tool(lambda query, cls: None).hidden == {"cls"}


def test_agent_and_context_reach_their_parameters():
    @tool(context=True)
    def both(agent, tool_context):
        return agent, tool_context

    @tool(context="agent")
    def context_called_agent(agent: dict):
        return agent

    assert both.invoke("", agent="A", context="C") == ("A", "C")
    assert both.invoke("", agent=None, context=None) == (None, None)
    assert context_called_agent.invoke("", agent="A", context="C") == "C"
    assert tool(search_slack).invoke('{"query": "q"}', agent="A", context="C") == ["q", None]


def passing_through(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        assert isinstance(args[0], Account)
        return function(*args, **kwargs)

    return wrapper


class Account:
    elsewhere = tool(search_slack)

    @tool(exclude_params=["user"])
    def method(self, amount: int, user: str = "nobody"):
        return self, amount, user

    @tool
    def oddly_named(this, amount: int):
        return this, amount, "nobody"

    @tool
    @passing_through
    def wrapped(self, amount: int):
        return self, amount, "nobody"

    @tool
    @classmethod
    def of_class(cls, amount: int):
        return cls, amount

    @classmethod
    @tool
    def class_outside(cls, amount: int):
        return cls, amount

    @tool
    @staticmethod
    def static(amount: int):
        return amount

    @staticmethod
    @tool
    def static_outside(amount: int):
        return amount


class Savings(Account): ...


@pytest.mark.parametrize("name", ["method", "oddly_named", "wrapped"])
def test_each_call_has_its_own_instance(name):
    for account in (Account(), Account()):
        method = getattr(account, name)
        assert method.invoke('{"amount": 1}') == method(1) == (account, 1, "nobody")
        assert method.as_function()(amount=1) == getattr(Account, name)(account, 1)
        assert list(method.schema()["parameters"]["properties"]) == ["amount"]
    assert list(getattr(Account, name).schema()["parameters"]["properties"]) == ["amount"]
    with pytest.raises(MissingValueError):
        getattr(Account, name).invoke('{"amount": 1}')


@pytest.mark.parametrize("owner", [Savings, Savings()])
def test_class_and_static_methods(owner):
    assert owner.of_class.invoke('{"amount": 1}') == owner.of_class(1) == (Savings, 1)
    assert owner.static.invoke('{"amount": 1}') == owner.static(1) == 1
    assert owner.static_outside.invoke('{"amount": 1}') == owner.static_outside(1) == 1
    assert owner.elsewhere("q") == ["q", None]


def test_classmethod_above_the_decorator():
    assert Savings.class_outside(1) == (Savings, 1)
    if sys.version_info < (3, 13):
        assert Savings.class_outside.invoke('{"amount": 1}') == (Savings, 1)
    else:  # classmethod no longer tells what it wraps about the class
        with pytest.raises(MissingValueError, match="@tool above @classmethod"):
            Savings.class_outside.invoke('{"amount": 1}')


def test_provide_tells_instances_apart():
    one, other = Account(), Account()
    with provide(one.method, user="ann"):
        assert (one.method(1)[2], other.method(1)[2]) == ("ann", "nobody")
        assert one.method.bind().invoke('{"amount": 1}')[2] == "ann"
    with provide(Account.method, user="all"):
        assert (one.method(1)[2], other.method(1)[2]) == ("all", "all")


def test_callable_object():
    @dataclasses.dataclass
    class Lookup:
        key: str = "secret"

        async def __call__(self, query: str, user: int = REQUIRED):
            return self.key, query, user

    lookup = tool(Lookup(), exclude_params=["user"]).bind(user=1)
    assert (lookup.name, lookup.description) == ("Lookup", "")
    assert asyncio.run(lookup.ainvoke('{"query": "q"}')) == ("secret", "q", 1)
    assert inspect.iscoroutinefunction(lookup.as_function())


def test_a_tool_can_be_given_more_options():
    def report(query: str, user: int = 0, region: str = "eu"):
        return query, user, region

    original = tool(report, exclude_params=["user"], name="make_report")
    narrower = tool(original.bind(user=1), exclude_params=["region"])
    assert (narrower.name, narrower.hidden) == ("make_report", {"user", "region"})
    assert narrower.bind(region="us").invoke('{"query": "q"}') == ("q", 1, "us")


def test_a_bare_tool_refuses_to_show_a_signature():
    search = tool(search_slack, exclude_params=["timestamp"])
    with pytest.raises(TypeError, match="as_function"):
        inspect.signature(search)
    assert not hasattr(search, "__wrapped__")
    assert "invoke" in dict(inspect.getmembers(search))
    assert "Search Slack messages." in pydoc.render_doc(search)


def test_a_method_of_a_pydantic_model():
    class Shop(BaseModel):
        name: str

        @tool(exclude_params=["user"])
        def price(self, item: str, user: int = 0):
            return self.name, item, user

    assert list(Shop.model_fields) == ["name"]
    assert type(Shop.price) is Shop.price.__class__ is toolveil.Tool
    assert Shop(name="s").price.bind(user=1).invoke({"item": "i"}) == ("s", "i", 1)

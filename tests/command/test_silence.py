"""The command says "clean" only of what it has read, and says what it could not."""

import json
import re

import pytest

from support.checks import Checked, write

PASSES_ON = """
    class Front:
        def __init__(self, connect):
            self.inner = connect()

        def tool(self):
            def register(function):
                return self.inner.tool()(function)
            return register

    server = Front(load_plugin)

    @server.tool()
    def refund(order: str, user_id: str): ...
"""
REGISTERS_NOTHING = """
    class Labels:
        def tool(self, function):
            function.label = "tool"
            return function

    labels = Labels()

    @labels.tool
    def hammer(user_id: str): ...
"""
LOADED_LIST = """
    import importlib
    from {package} import Agent

    def load(names):
        return [getattr(importlib.import_module(name), "run") for name in names]

    agent = Agent(tools=load(open("tools.txt")))
"""
LIBRARY = {
    "site/ready/__init__.py": """
        from langchain_core.tools import BaseTool, tool

        @tool
        def fetch_orders(user_id: str): ...

        class Shell(BaseTool):
            name: str = "shell"
            def _run(self, command: str): ...
    """,
    "project/app.py": """
        from langchain.agents import create_agent
        from ready import Shell, fetch_orders

        agent = create_agent("model", [fetch_orders, Shell()])
    """,
}
SEARCH = """\
from toolveil import tool
@tool
def search(query: str, user_id: str, apiKey: str): ...
@tool
def count(user_id: str): ...
"""


def test_a_decorator_that_passes_its_function_on_is_listed(check):
    checked = check(PASSES_ON, libraries=())
    assert checked.codes == ["tool-private"] or checked.unknown


def test_a_decorator_whose_helper_has_a_registration_in_it_is_listed_where_it_is_used(check):
    source = """
        class Front:
            def tool(self, function):
                PENDING.put(function)
                self.flush()
            def flush(self):
                connect().add_tool(PENDING.get())

        @Front().tool
        def refund(order: str, user_id: str): ...
    """
    assert 9 in {unknown.place.line for unknown in check(source, libraries=()).unknown}


def test_a_decorator_that_is_read_and_registers_nothing_is_passed_over(check):
    checked = check(REGISTERS_NOTHING, libraries=())
    assert (checked.tools, checked.reasons) == ([], [])


@pytest.mark.parametrize("package", ["strands", "agents", "crewai", "pydantic_ai", "agno.agent"])
def test_a_list_that_is_loaded_is_listed_under_any_framework(check, package):
    assert check(LOADED_LIST.format(package=package), libraries=()).unknown


def test_a_librarys_tool_is_read_if_it_is_installed(tmp_path):
    write(tmp_path, LIBRARY)
    checked = Checked(tmp_path / "project", libraries=(str(tmp_path / "site"),))
    assert checked.having("visible") == {"fetch_orders": ["user_id"], "shell": ["command"]}
    (finding,) = (placed for tool in checked.tools for placed in tool.findings)
    assert (finding.place.path, finding.place.line) == (str(tmp_path / "project/app.py"), 5)
    absent = Checked(tmp_path / "project", libraries=())
    assert ["not installed" in reason for reason in absent.reasons] == [True, True]


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(
            """
            from agno.agent import Agent
            def orders(user_id: str): ...
            def make():
                return [orders]
            Agent(tools=make)
            """,
            id="a function that returns the list",
        ),
        pytest.param(
            """
            from typing import Annotated
            from langchain_core.tools import InjectedToolArg
            from langchain_openai import ChatOpenAI
            from pydantic import BaseModel
            class orders(BaseModel):
                user_id: Annotated[str, InjectedToolArg]
            ChatOpenAI().bind_tools([orders])
            """,
            id="a marker on a bound model",
        ),
        pytest.param(
            """
            from crewai.tools import BaseTool
            from pydantic import BaseModel
            class Wider(BaseModel):
                user_id: str
            class Orders(BaseTool):
                name: str = "orders"
                def __init__(self):
                    super().__init__()
                    self.args_schema = Wider
                def _run(self, **arguments): ...
            """,
            id="a schema that is set in __init__",
        ),
        pytest.param(
            """
            from agent_framework import FunctionTool
            from pydantic import BaseModel
            class Input(BaseModel):
                user_id: str
            FunctionTool(name="orders", input_model=Input)
            """,
            id="a model with no function",
        ),
        pytest.param(
            """
            from semantic_kernel.functions import kernel_function
            class Request:
                user_id: str
            @kernel_function
            def orders(request: Request): ...
            """,
            id="a plain class",
        ),
        pytest.param(
            """
            from fastmcp import FastMCP
            from pydantic import AliasChoices, BaseModel, Field
            class Request(BaseModel):
                who: str = Field(validation_alias=AliasChoices("who", "user_id"))
            @FastMCP().tool
            def orders(request: Request): ...
            """,
            id="a second alias",
        ),
        pytest.param(
            {
                "app.py": """
                    from fastmcp import FastMCP
                    import shelf
                    def orders(user_id: str): ...
                    shelf.handler = orders
                    FastMCP().tool(shelf.handler)
                """,
                "shelf.py": "def handler(query: str): ...",
            },
            id="a function that is replaced in its module",
        ),
        pytest.param(
            {
                "app.py": """
                    from common import *
                    @server.tool
                    def orders(user_id: Optional[str]): ...
                """,
                "common.py": """
                    from typing import Optional
                    from fastmcp import FastMCP
                    server = FastMCP()
                """,
            },
            id="a type from a star import",
        ),
    ],
)
def test_a_private_name_is_found(check, program):
    checked = check(program, libraries=())
    found = [tool.name for tool in checked.tools for placed in tool.findings]
    assert ("tool-private" in checked.codes, set(found), checked.reasons) == (True, {"orders"}, [])


def test_a_converter_shows_what_only_a_tool_would_fill(check):
    checked = check("""
        from langchain_core.runnables import RunnableConfig
        from langchain_core.utils.function_calling import convert_to_openai_tool
        def orders(query: str, config: RunnableConfig): ...
        convert_to_openai_tool(orders)
    """)
    assert checked.having("hidden") == {"orders": []}


def test_what_the_user_types_in_is_hidden_from_the_model(check):
    checked = check("""
        from agno.tools import tool
        @tool(user_input_fields=["user_id"])
        def orders(query: str, user_id: str): ...
    """)
    assert (checked.having("hidden"), checked.codes) == ({"orders": ["user_id"]}, [])


def test_a_private_name_that_an_adopted_tool_leaves_to_the_model_is_a_finding(check):
    checked = check("""
        from dataclasses import dataclass
        from toolveil import Tool, Toolset
        @dataclass
        class Request:
            user_id: str
        tools = Toolset(Request)
        remote = Tool.from_schema(name, description, schema, call)
        tools.tool(remote, fields={"user_id": None})
    """)
    assert "tool-private" in checked.codes


def test_each_subclass_is_a_tool_under_its_own_name(check):
    checked = check("""
        class Command:
            name: str
            parameters = {"type": "object", "properties": {"valve": {"type": "string"}}}
            def describe(self):
                return {"type": "function", "name": self.name, "parameters": self.parameters}
        class Open(Command):
            name = "open"
        class Close(Command):
            name = "close"
    """)
    assert (checked.names, checked.reasons) == (["close", "open"], [])


def test_a_schema_that_is_unknown_is_not_counted_or_shown_as_empty(project):
    source = """\
from langchain_core.tools import StructuredTool
def run(**arguments): ...
StructuredTool.from_function(run, name="remote", args_schema=load())
"""
    project.write({"app.py": source})
    text = project.command("--list").stdout
    assert re.search(r"remote .* \? ", text) and "Checked 0 " in text
    (tool,) = json.loads(project.command("--format", "json").stdout)["tools"]
    assert "*" in tool["unknown"]


@pytest.mark.parametrize(("options", "status"), [((), 0), (("--private", "user_id"), 2)])
def test_a_project_with_no_tool_passes_only_if_nothing_is_guarded(project, options, status):
    assert project.write({"app.py": "x = 1"}).command(*options).returncode == status


def test_a_first_run_suggests_private_names_and_the_option_works(project):
    first = project.write({"app.py": SEARCH}).command()
    assert (first.returncode, "user_id (2 tools)" in first.stdout) == (0, True)
    second = project.command(*re.search(r"--private \S+", first.stdout)[0].split())
    assert (second.returncode, second.stdout.count("[tool-private]")) == (1, 3)
    assert "--private" not in second.stdout


def test_the_remedy_for_an_unknown_library_works_as_printed(project):
    source = """\
from homegrown import Server
server = Server()
@server.tool()
def orders(user_id: str): ...
"""
    printed = project.write({"app.py": source}).command().stdout
    line = re.search(r'add (".*" = ".*") under', printed)[1]
    project.write({"pyproject.toml": f"[tool.toolveil.decorators]\n{line}"})
    result = project.command("--private", "user_id")
    assert (result.returncode, "Not checked" in result.stdout) == (1, False)


@pytest.mark.parametrize(
    "line", ['"app.regster" = "fastmcp.FastMCP.tool"', '"app.register" = "fastmcp.FastMCP"']
)
def test_a_declaration_that_cannot_work_is_an_error(project, line):
    files = {
        "app.py": "def register(f): ...",
        "pyproject.toml": f"[tool.toolveil.decorators]\n{line}",
    }
    result = project.write(files).command()
    assert (result.returncode, bool(result.stderr)) == (2, True)


def test_a_later_update_of_the_snapshot_accepts_findings_only_on_request(project):
    options = ("--private", "user_id", "--snapshot", "tools.txt")
    assert project.write({"app.py": SEARCH}).command(*options, "--update-snapshot").returncode == 0
    project.write({"app.py": f"{SEARCH}@tool\ndef erase(user_id: str): ...\n"})
    assert project.command(*options, "--update-snapshot").returncode == 1
    written = (project.folder / "tools.txt").read_text()
    assert ("tool erase user_id" in written, "finding erase" in written) == (True, False)
    assert project.command(*options, "--update-snapshot", "--accept-findings").returncode == 0
    assert project.command(*options).returncode == 0


def test_a_second_tool_of_the_same_name_and_schema_is_new_to_the_snapshot(project):
    options = ("--snapshot", "tools.txt")
    project.write({"one.py": SEARCH}).command(*options, "--update-snapshot")
    assert project.write({"two.py": SEARCH}).command(*options).returncode == 1


@pytest.mark.parametrize("changed", ["pyproject.toml", "tools.txt"])
def test_the_hook_runs_when_only_the_configuration_or_the_snapshot_changes(project, changed):
    settings = "[tool.toolveil]\nprivate = ['user_id']\nsnapshot = 'tools.txt'"
    project.write({"app.py": SEARCH, "pyproject.toml": settings, "tools.txt": "format 1\n"})
    assert project.command("--changed", changed).returncode == 1
    assert project.write({"notes.md": ""}).command("--changed", "notes.md").returncode == 0

"""The plugin on code that uses the real frameworks."""

import ast
import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.cases import assert_readers_agree, both_ways, case_files, every_mark
from support.checks import assert_the_command_agrees
from support.mypy_runs import FOR_FRAMEWORKS, PLUGIN_ON, PRIVATE, SKIP_SDKS

pytestmark = pytest.mark.xdist_group("mypy on frameworks")
# A message may name the module, and the command gives it a name that can be imported.
CASES = {
    name.replace("-", "_"): text
    for name, text in both_ways(case_files(with_frameworks=True)).items()
}
DELEGATE = """
from typing import Literal
from strands import tool

@tool(name="delegate")
async def delegate(task: str, agent: Literal["reviewer", "explorer"] = "reviewer") -> dict: ...
"""


@pytest.fixture
def project(new_project):
    return new_project("frameworks")


@pytest.fixture(scope="module")
def checked(new_project):
    project = new_project("frameworks").write(CASES)
    return project.folder, project.errors()


@pytest.mark.parametrize("name", CASES)
def test_case(checked, name):
    folder, errors = checked
    assert_readers_agree(folder / name, errors)


def test_strands_own_tools_pass_and_delegate_does_not(project):
    installed = Path(importlib.util.find_spec("strands_tools").origin).parent
    package = shutil.copytree(installed, project.folder / "strands_tools")
    taking_agent = [
        node
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        and any("tool" in ast.unparse(each) for each in node.decorator_list)
        and any(argument.arg == "agent" for argument in node.args.args + node.args.kwonlyargs)
    ]
    assert len(taking_agent) == 8
    errors = project.write({"delegate.py": DELEGATE}).errors("delegate.py", "strands_tools")
    [finding] = [error for error in errors if error.code.startswith("tool-")]
    assert (finding.file, finding.code) == ("delegate.py", "tool-agent")
    assert project.underlined(finding) == "agent"
    assert any(error.file.startswith("strands_tools") for error in errors), "it was not checked"


def test_a_stored_factory_is_followed_through_the_cache(project):
    factory = "import strands\ndecorate = strands.tool(context={})\n"
    user = """\
from factory import decorate
@decorate
def f(tool_context: str) -> None: ...
"""
    assert project.write({"factory.py": factory.format(False), "user.py": user}).codes() == []
    assert project.write({"factory.py": factory.format(True)}).codes() == ["tool-context"]
    assert project.write({"user.py": f"{user}\n\n"}).codes() == ["tool-context"]


def test_an_implicit_optional_is_no_union(project):
    source = """
        # mypy: implicit-optional
        from typing import Optional
        from langchain_core.runnables import RunnableConfig
        from langchain_core.tools import tool
        @tool
        def right(config: RunnableConfig = None) -> None: ...
        @tool
        def wrong(config: Optional[RunnableConfig] = None) -> None: ...
    """
    assert [error.line for error in project.write({"implicit.py": source}).errors()] == [9]


def test_the_command_finds_the_same(checked):
    assert_the_command_agrees(*checked, every_mark(CASES))


def test_a_default_in_another_module_is_followed_through_the_cache(project):
    listed = "from toolveil import REQUIRED\ndef f(user: int = {}) -> None: ...\n"
    user = """\
from agno.agent import Agent
from listed import f
Agent(tools=[f])
"""
    assert project.write({"listed.py": listed.format(0), "lister.py": user}).codes() == []
    assert project.write({"listed.py": listed.format("REQUIRED")}).codes() == ["tool-exposed"]


def test_a_marker_comes_through_an_alias_in_another_module(project):
    alias = "from typing import Annotated\nfrom langchain_core.tools import InjectedToolArg\n"
    alias += "Tenant = Annotated[str, {}]\n"
    user = "from langchain_core.tools import tool\nfrom marks import Tenant\n"
    user += "@tool\ndef f(tenant_id: Tenant) -> None: ...\n"
    assert (
        project.write({"marks.py": alias.format("InjectedToolArg"), "marked.py": user}).codes()
        == []
    )
    assert project.write({"marks.py": alias.format("'a note'")}).codes() == ["tool-private"]


TOOL_CLASS = """
from langchain_core.tools import BaseTool
class Search(BaseTool):
    name: str = "search"
    def _run(self, tenant_id: int) -> None: ...
"""


@pytest.mark.parametrize(
    "plugins", ["pydantic.mypy, toolveil_mypy", "toolveil_mypy, pydantic.mypy"]
)
def test_a_tool_class_is_checked_beside_pydantics_plugin(new_project, plugins):
    config = f"[mypy]\nplugins = {plugins}\n{SKIP_SDKS}{FOR_FRAMEWORKS}{PRIVATE}"
    project = new_project(plugins).write({"mypy.ini": config, "search.py": TOOL_CLASS})
    assert project.codes() == ["tool-private"]


def test_mypyc_compiles_a_subclass_with_a_name(project):
    source = """\
import langchain_core.tools
class A: ...
class B(A):
    name = 'b'
"""
    program = "from mypyc.build import mypycify; mypycify(['plain.py'])"  # C, but no compiler
    project.write({"plain.py": source, "mypy.ini": PLUGIN_ON + SKIP_SDKS + FOR_FRAMEWORKS})
    result = subprocess.run(
        [sys.executable, "-c", program], cwd=project.folder, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert any((project.folder / "build").glob("*.c"))


def test_a_function_that_a_comprehension_may_leave_out_is_not_reported(project):
    source = """
        from agno.agent import Agent
        def fine(q: str) -> None: ...
        def wrong(team: str) -> None: ...
        Agent(tools=[each for each in (fine, wrong) if each is not wrong])
        Agent(tools=[each for each in (fine, wrong)])
    """
    assert [each.line for each in project.write({"filtered.py": source}).errors()] == [6]

"""The snapshot: each new thing that the model can set shows up in review."""

import json
import re
import shutil

import pytest

from support.mypy_runs import ROOT

TOOLS = """\
from pydantic import BaseModel
from toolveil import tool
class Filter(BaseModel):
    owner: str
    extra: dict[str, int]
@tool
def search(query: str, filter: Filter, agent: str): ...
def register(server):
    @server.tool()
    def listed(): ...
"""
SAMPLE = ROOT / "test-data/snapshots/format-1.txt"


@pytest.fixture
def accepted(project):
    project.write(
        {"app/tools.py": TOOLS, "pyproject.toml": "[tool.toolveil]\nsnapshot = 'tools.txt'"}
    )
    shutil.copy(SAMPLE, project.folder / "tools.txt")
    return project


def outcome(project, *arguments):
    result = project.command("--format", "json", *arguments)
    findings = json.loads(result.stdout)["findings"]
    return result.returncode, [(each["file"], each["line"], each["code"]) for each in findings]


def test_an_update_writes_the_stored_format_and_says_what_it_accepted(project):
    result = project.write({"app/tools.py": TOOLS}).command(
        "--snapshot", "tools.txt", "--update-snapshot"
    )
    assert (project.folder / "tools.txt").read_bytes() == SAMPLE.read_bytes()
    assert (result.returncode, "+ tool search filter.extra.*" in result.stdout) == (0, True)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_what_is_accepted_is_not_reported(accepted, ending):
    (accepted.folder / "tools.txt").write_text(SAMPLE.read_text(), "utf-8-sig", newline=ending)
    assert outcome(accepted) == (0, [])
    assert "2 accepted by the snapshot" in accepted.command().stdout


def test_a_new_path_is_a_finding_at_the_parameter(accepted):
    accepted.write({"app/tools.py": TOOLS.replace("owner: str", "owner: str; user_id: str")})
    assert outcome(accepted) == (1, [("app/tools.py", 7, "tool-snapshot")])


def test_a_tool_with_no_parameter_is_new_too(accepted):
    accepted.write(
        {
            "more.py": """\
import toolveil
@toolveil.tool
def wipe(): ..."""
        }
    )
    assert outcome(accepted) == (1, [("more.py", 3, "tool-snapshot")])


def test_a_stale_line_is_a_finding(accepted):
    accepted.write({"app/tools.py": TOOLS.replace("query: str, ", "")})
    assert outcome(accepted) == (1, [("tools.txt", 9, "tool-snapshot")])


def test_a_tool_that_moves_is_no_change(accepted):
    tools, _, rest = TOOLS.partition("def register")
    accepted.write({"app/moved.py": f"\n\n{tools}", "app/tools.py": f"def register{rest}"})
    assert outcome(accepted) == (0, [])


def test_one_accepted_tool_or_place_does_not_excuse_the_next(accepted):
    accepted.write({"app/tools.py": f"{TOOLS}    @server.tool()\n    def second(): ..."})
    assert outcome(accepted) == (2, [])
    accepted.write(
        {
            "app/tools.py": TOOLS,
            "b.py": """\
import toolveil
@toolveil.tool
def search(query: str): ...""",
        }
    )
    assert ("b.py", 3, "tool-snapshot") in outcome(accepted)[1]


def test_an_update_with_a_path_keeps_the_rest(accepted):
    accepted.write(
        {
            "app/tools.py": TOOLS.replace("query", "text"),
            "b.py": "import toolveil\ntoolveil.tool(lambda b: 1, name='b')",
        }
    )
    assert "+ tool b b" in accepted.command("--update-snapshot", "b.py").stdout
    lines = (accepted.folder / "tools.txt").read_text().splitlines()
    assert {*lines} - {*SAMPLE.read_text().splitlines()} == {"tool b", "tool b b"}
    assert "tool search query" in lines
    assert outcome(accepted, "b.py") == (0, [])


def test_odd_names_come_back_whole(project):
    project.write({"a.py": "import toolveil\ntoolveil.tool(lambda é: 1, name='a \"b\"\\n#')"})
    project.command("--snapshot", "s", "--update-snapshot")
    assert outcome(project, "--snapshot", "s") == (0, [])


@pytest.mark.parametrize("options", [[], ["--update-snapshot"]])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "damaged"),
        ("format 2", "upgrade toolveil"),
        ("format 1\ntool", "tools.txt:2: the snapshot is damaged"),
        (
            """\
format 1
<<<<<<< HEAD
tool a
=======
>>>>>>> b""",
            "conflict markers",
        ),
    ],
)
def test_a_damaged_file_is_an_error(accepted, text, cause, options):
    result = accepted.write({"tools.txt": text}).command(*options)
    assert (result.returncode, cause in result.stderr) == (2, True)
    assert (accepted.folder / "tools.txt").read_text() == text


def test_a_missing_file_is_an_error(project):
    assert "make it with --update-snapshot" in project.command("--snapshot", "absent").stderr
    assert "needs --snapshot FILE" in project.command("--update-snapshot").stderr


def test_an_absent_framework_loses_nothing(project, bare_python):
    source = """\
from langchain_core.tools import tool
@tool
def f(runtime: str): ..."""
    project.write({"a.py": source}).command("--snapshot", "s", "--update-snapshot")
    written = (project.folder / "s").read_text()
    assert "finding f tool-reserved runtime" in written
    absent = ("--snapshot", "s", "--python", bare_python)
    assert outcome(project, *absent)[1] == []
    refused = project.command(*absent, "--update-snapshot")
    assert (refused.returncode, "without langchain" in refused.stderr) == (2, True)
    assert (project.folder / "s").read_text() == written


def test_a_snapshot_that_release_0_3_wrote_holds_and_is_written_again_unchanged(project):
    stored = ROOT / "test-data/snapshots/2ecf54e"
    shutil.copytree(stored, project.folder, dirs_exist_ok=True)
    options = ("--private", "user_id", "--snapshot", "tools.snapshot")
    assert outcome(project, *options) == (0, [])
    assert project.command(*options, "--update-snapshot").returncode == 0
    written = project.folder / "tools.snapshot"
    assert written.read_bytes() == (stored / "tools.snapshot").read_bytes()


def test_a_path_that_is_hidden_leaves_the_snapshot_and_its_finding_prints_the_remedy(accepted):
    message = accepted.command_findings("--private", "owner")[0][3]
    remedy = re.search(r"exclude_params=\[.*\]", message)[0]
    accepted.write({"app/tools.py": TOOLS.replace("@tool\n", f"@tool({remedy})\n")})
    result = accepted.command("--private", "owner", "--update-snapshot")
    assert (result.returncode, "- tool search filter.owner" in result.stdout) == (0, True)

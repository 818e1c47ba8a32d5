"""What the command prints, and its exit status."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from sarif_pydantic import Sarif

from toolveil import rules

TOOLS = """\
from dataclasses import dataclass
from toolveil import REQUIRED, Toolset, tool

@dataclass
class Request:
    user_id: str

tools = Toolset(Request)

@tools.tool
def refund(order: int, user_id: str = REQUIRED) -> None: ...

@tool(name="hand_over")
def delegate(任务: str, agent: str) -> None: ...

def register(server):
    @server.tool()
    def listed(): ...
"""
NO_NAMES = "No private names: name one with --private user_id."


@pytest.fixture(scope="module")
def shop(new_project):
    return new_project().write({"app/tools.py": TOOLS})


def test_text(shop):
    result = shop.command("--list")
    table, finding, unchecked, summary = result.stdout.split("\n\n")
    assert [row.split() for row in table.splitlines()[1:]] == [
        ["refund", "app/tools.py:11", "toolveil", "order", "user_id"],
        ["hand_over", "app/tools.py:14", "toolveil", "任务", "agent"],
    ]
    assert finding.startswith("app/tools.py:14:23: Parameter")
    assert finding.splitlines()[1:] == [
        " 14 | def delegate(任务: str, agent: str) -> None: ...",
        '    |                         ^^^^^ in tool "hand_over", registered at app/tools.py:13',
    ]
    assert unchecked.startswith("app/tools.py:17: Not checked")
    assert "annotate `server`" in unchecked
    assert summary == f"Checked 2 tools in 1 file: 1 finding, 1 place unchecked. {NO_NAMES}\n"
    assert (result.returncode, result.stderr) == (1, "")


def test_json(shop):
    report = shop.report()
    assert report["tools"][0] == {
        "name": "refund",
        "file": "app/tools.py",
        "line": 11,
        "framework": "toolveil",
        "visible": ["order"],
        "hidden": ["user_id"],
        "unknown": [],
        "paths": ["order"],
    }
    [finding], [unchecked] = report["findings"], report["unchecked"]
    assert list(finding) == ["file", "line", "column", "code", "message", "tool", "registered"]
    assert list(unchecked) == ["file", "line", "reason"]


def test_sarif(shop):
    text = shop.command("--format", "sarif").stdout
    sarif = Sarif.model_validate_json(text)
    [run] = sarif.runs
    [result] = run.results
    assert sarif.version == "2.1.0"
    assert [rule.id for rule in run.tool.driver.rules] == list(rules.CODES)
    assert run.tool.driver.rules[result.rule_index].id == result.rule_id == "tool-agent"
    region = result.locations[0].physical_location.region
    assert (region.start_line, region.start_column, region.end_column) == (14, 23, 28)
    assert len(json.loads(text)["runs"][0]["invocations"][0]["toolExecutionNotifications"]) == 1


@pytest.mark.parametrize(
    ("arguments", "codes"),
    [
        (["--disable", "tool-agent"], []),
        (["--disable", "tool-agent", "--enable", "tool-unchecked"], ["tool-unchecked"]),
        (["--disable=tool-agent,tool-name", "--private", "order"], ["tool-private"]),
    ],
)
def test_codes_are_turned_on_and_off(shop, arguments, codes):
    result = shop.command("--format", "json", *arguments)
    assert [each["code"] for each in json.loads(result.stdout)["findings"]] == codes
    assert result.returncode == len(codes)


def test_a_code_host_gets_paths_from_the_top_of_the_repository(project):
    project.write({".git/HEAD": "", "app/a,b.py": TOOLS, "app/broken.py": "def ("})
    project.folder /= "app"
    [run] = json.loads(project.command("--format", "sarif").stdout)["runs"]
    [result] = run["results"]
    assert run["invocations"][0]["executionSuccessful"] is True
    assert all(each["helpUri"] for each in run["tool"]["driver"]["rules"])
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["endLine"]) == ("app/a%2Cb.py", 14)
    annotations = project.command("--format", "github").stdout.splitlines()
    assert annotations[0].startswith(
        "::error file=app/a%2Cb.py,line=14,col=23,endColumn=27,title=tool-agent::"
    )
    [moved] = json.loads(
        project.write({"a,b.py": f"\n{TOOLS}"}).command("--format", "sarif").stdout
    )["runs"]
    assert moved["results"][0]["partialFingerprints"] == result["partialFingerprints"]


def test_ignore_comments(project):
    source = TOOLS.replace(
        "agent: str) -> None: ...", "agent: str): ...  # type: ignore[tool-agent]"
    )
    source = source.replace("@server.tool()", "@server.tool()  # type: ignore[tool-unchecked]")
    report = project.write({"a.py": source}).report()
    assert (report["findings"], report["unchecked"]) == ([], [])


@pytest.mark.parametrize("line", range(4))
def test_an_ignore_counts_at_the_parameter_or_on_the_way_to_the_registration(project, line):
    lines = ["def f(agent: str): ...", "TOOLS = [f]", "for each in TOOLS: tool(each)", "other = 1"]
    lines[line] += "  # type: ignore[tool-agent]"
    report = project.write({"a.py": "\n".join(["from toolveil import tool", *lines])}).report()
    assert [each["registered"]["line"] for each in report["findings"]] == [4] * (line == 3)


def test_an_ignore_inside_a_string_is_none(project):
    source = TOOLS.replace("agent: str)", "agent: str = '# type: ignore[tool-agent]')")
    assert len(project.write({"a.py": source}).report()["findings"]) == 1


def test_a_function_that_is_registered_twice_has_its_finding_once(project):
    source = """\
from toolveil import tool
def f(agent: str): ...
tool(f)
tool(f)"""
    report = project.write({"a.py": source}).report()
    assert (len(report["tools"]), [each["registered"]["line"] for each in report["findings"]]) == (
        1,
        [3],
    )


def test_no_tools_is_not_the_same_as_no_findings(project):
    result = project.write({"a.py": "x: int = ''"}).command()
    assert (result.returncode, result.stdout) == (
        0,
        f"Checked 0 tools in 1 file: 0 findings. {NO_NAMES}\n",
    )


def on_a_terminal(project, *command, **variables):
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    with subprocess.Popen(
        [sys.executable, *command],
        cwd=project.folder,
        stdout=terminal,
        stderr=terminal,
        env=environment,
    ):
        os.close(terminal)
        chunks = []
        with suppress(OSError):  # the other end is closed
            while chunk := os.read(reader, 4096):
                chunks.append(chunk)
    os.close(reader)
    return b"".join(chunks).decode()


def test_colour_and_progress_on_a_terminal(project):
    slow = """
from toolveil import _cli
from toolveil._check.reports import progress
progress._DELAY = 0
_cli.main()
"""
    shown = on_a_terminal(project.write({"a.py": TOOLS}), "-c", slow, "check")
    assert "Reading files: 0 of 1" in shown
    assert "\x1b[1;31m^^^^^\x1b[0m" in shown
    assert "\x1b[1" not in on_a_terminal(project, "-m", "toolveil", "check", NO_COLOR="1")


def test_the_checked_code_cannot_steer_the_terminal(project):
    source = "from toolveil import tool\n@tool(name='\\x1b[2J', exclude_params=['\\x07\\n'])\n"
    source += "def f(agent: str): ...  # \x1b]0;title\x07 \u202e"
    output = project.write({"a\x1b[1m.py": source}).command("--list").stdout
    assert "2 findings" in output
    assert output.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "files", "cause"),
    [
        (["absent"], {}, "absent: no such file or folder"),
        (["notes.txt"], {"notes.txt": ""}, "notes.txt: not a Python file"),
        (["--formt"], {}, "unrecognized arguments: --formt"),
        (["--format", "xml"], {}, "invalid choice"),
        (["--enable", "tool-uncheked"], {}, 'did you mean "tool-unchecked"'),
        (["--python", "absent"], {}, "no such interpreter"),
        (["--python", "/bin/false"], {}, "not a working Python"),
        (["--private", "a b"], {}, "the form is --private user_id"),
        ([], {"pyproject.toml": "[tool.toolveil]\nprivate = 'a'"}, 'private = ["user_id"'),
        ([], {"pyproject.toml": "[tool.toolveil"}, "pyproject.toml: "),
    ],
)
def test_a_mistake_is_one_line(project, arguments, files, cause):
    result = project.write({"a.py": "", **files}).command(*arguments)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in line


def test_a_closed_pipe_is_no_traceback(shop):
    command = [sys.executable, "-m", "toolveil", "check"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=shop.folder, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_closed_stdout_is_no_traceback(shop):
    result = subprocess.run(
        ["sh", "-c", f"{sys.executable} -m toolveil check >&-"],
        cwd=shop.folder,
        stderr=subprocess.PIPE,
    )
    assert (result.returncode, result.stderr) == (1, b"")


def test_the_version(project):
    assert project.run("toolveil", "--version").stdout.startswith("toolveil 0.")


def test_a_parameter_has_only_its_first_code(project):
    source = """\
from toolveil import tool
class Db: ...
@tool
def f(user_id: Db): ..."""
    findings = project.write({"a.py": source}).command_findings("--private", "user_id")
    assert [each[2] for each in findings] == ["tool-private"]

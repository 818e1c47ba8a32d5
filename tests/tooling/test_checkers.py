"""The typing baseline, under the checkers that run no plugin, and under mypy with it."""

import re
import sys
from pathlib import Path

import pytest

from support.mypy_runs import SKIP_SDKS

BASELINE = Path(__file__).with_name("typing_baseline.py").read_text(encoding="utf-8")
WRONG = {number for number, line in enumerate(BASELINE.splitlines(), 1) if line.endswith("# wrong")}


def refused_lines(result):
    found = re.findall(r"baseline\.py:(\d+)\S* (?:- )?(?:error|warning)", result.stdout)
    return set(map(int, found))


@pytest.mark.parametrize(
    "command",
    [
        ("pyright", "--pythonpath", sys.executable),
        ("ty", "check", "--python", sys.executable, "--output-format", "concise"),
    ],
    ids=["pyright", "ty"],
)
def test_other_checkers(project, command):
    result = project.write({"baseline.py": BASELINE}).run(*command, "baseline.py")
    assert refused_lines(result) == WRONG, result.stdout + result.stderr


def test_mypy_without_the_plugin(new_project):
    config = f"[mypy]\n{SKIP_SDKS.replace('openai.*,anthropic.*,', '')}"
    project = new_project("no plugin").write({"baseline.py": BASELINE, "mypy.ini": config})
    result = project.mypy("--strict", "baseline.py")
    assert refused_lines(result) == WRONG, result.stdout + result.stderr


@pytest.mark.xdist_group("mypy on frameworks")
def test_mypy_with_the_plugin(new_project):
    result = new_project("frameworks").write({"baseline.py": BASELINE}).mypy("baseline.py")
    assert refused_lines(result) == WRONG, result.stdout + result.stderr

"""The framework is the oracle for each rule about its own decorator, in whichever release is here.

Each trap has a signature that the plugin flags and the nearest one that it passes. The first must
misbehave in the real loop, and the second must work. If an upgrade mends a trap,
its test fails, and the rule should go.
"""

from pathlib import Path

import pytest

from support.checks import Checked
from support.installed import RELEASES, is_earlier, is_in
from support.trap_sources import Side
from support.traps import SERVED, TRAPS

pytestmark = [
    pytest.mark.xdist_group("mypy on frameworks"),
    pytest.mark.filterwarnings("ignore:Default value REQUIRED"),  # one of the traps
]

EVERY_CASE = [trap for trap in (*TRAPS, *SERVED) if trap.framework in RELEASES]
SIDES = {
    f"{side}_{index}.py": Side(trap, side)
    for index, trap in enumerate(EVERY_CASE)
    for side in ("flagged", "passing")[: 1 + bool(trap.symptom)]
    if Side(trap, side).is_writable()
}


def holds_here(trap):
    return trap.symptom and is_in(trap.framework, trap.releases)


def each_of(side, condition):
    names = [name for name, each in SIDES.items() if name.startswith(side) and condition(each.trap)]
    ids = [
        f"{SIDES[n].trap.framework} {SIDES[n].decorator}({SIDES[n].parameters}){SIDES[n].returns}"
        for n in names
    ]
    return pytest.mark.parametrize("name", names, ids=ids)


def findings(errors):
    return [error for error in errors if error.code.startswith("tool-")]


@pytest.fixture(scope="module")
def checked(new_project):
    # mypy needs a file even in an environment whose frameworks have no trap.
    files = {"empty.py": ""} | {name: each.source() for name, each in SIDES.items()}
    project = new_project("frameworks").write(files)
    return project, findings(project.errors())


def codes(checked, name):
    return [error.code for error in checked[1] if error.file == name]


def symptoms(checked, name):
    return SIDES[name].symptoms(checked[0].folder / name)


@each_of("flagged", holds_here)
def test_the_plugin_flags_it_and_the_framework_misbehaves(checked, name):
    trap, seen = SIDES[name].trap, symptoms(checked, name)
    assert codes(checked, name) == [trap.code]
    # An earlier release may go wrong in another way.
    assert trap.symptom in seen or (seen and is_earlier(trap.framework) and not trap.releases)


@each_of("passing", holds_here)
def test_the_nearest_tool_passes_and_works(checked, name):
    assert codes(checked, name) == []
    assert symptoms(checked, name) == set()


@each_of("flagged", lambda trap: not holds_here(trap))
def test_there_is_no_false_alarm(checked, name):
    assert not codes(checked, name) or symptoms(checked, name)


def test_a_warm_cache_and_the_command_agree(checked, monkeypatch):
    monkeypatch.delenv("COVERAGE_PROCESS_START", raising=False)  # traced, this takes minutes
    project, cold = checked
    project.write({name: f"{each.source()}\n" for name, each in SIDES.items()})
    assert findings(project.errors()) == cold
    found = {(file, code, message) for file, _, code, message in project.command_findings()}
    expected = {(e.file, e.code, e.message) for e in cold}
    # mypy calls no hook for an option that the installed release does not take.
    assert found >= expected
    assert all(symptoms(checked, name) for name, _, _ in found - expected)


def test_with_nothing_installed_there_is_no_false_alarm(checked):
    for tool in Checked(checked[0].folder, ("tenant_id",), libraries=()).tools:
        name = Path(tool.registered.path).name
        assert not tool.findings or codes(checked, name) or symptoms(checked, name), SIDES[
            name
        ].source()

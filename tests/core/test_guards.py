"""The plugin's safety nets, each made to work by breaking something on purpose."""

import pytest

from support.mypy_runs import parse
from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.installed import as_installed
from toolveil.frameworks.table import FRAMEWORKS
from toolveil.rules import findings_of
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Function, Parameter, Usage
from toolveil.rules.roles import case_of

BROKEN = """
from toolveil_mypy import plugin
from toolveil_mypy._hooks import check, supplied

def fail(*arguments):
    raise ZeroDivisionError

check.findings_of = supplied.hidden_of = fail
"""
SOURCE = """
from toolveil import tool
@tool
def f(agent: str) -> int: ...
f.bind(agent=1)
wrong: str = f("a")
"""


def test_a_failure_in_a_hook_is_noted_once_and_leaves_mypys_own_answer(project, tmp_path):
    project.write(
        {
            ".broken/broken.py": BROKEN,
            "mypy.ini": "[mypy]\nplugins = .broken/broken.py",
            "a.py": SOURCE,
        }
    )
    result = project.run("mypy", "--cache-dir", tmp_path, "--disable-error-code=empty-body", "a.py")
    assert (result.returncode, result.stderr) == (1, "")
    assert [error.code for error in parse(result.stdout)] == ["assignment"]
    [note] = [line for line in result.stdout.splitlines() if ": note: " in line]
    assert "toolveil failed with ZeroDivisionError" in note
    assert "issue tracker" in note
    unguarded = project.run("mypy", "--cache-dir", tmp_path / "other", "--raise-exceptions", "a.py")
    assert "ZeroDivisionError" in unguarded.stdout + unguarded.stderr


def test_a_finding_does_not_fail_the_overload_that_it_is_found_in(project):
    source = """
        from toolveil import tool
        def wrong(query: str, agent: str) -> int:
            return 0
        reveal_type(tool(wrong)("q", "a"))
    """
    output = project.write({"a.py": source}).mypy("a.py").stdout
    assert [error.code for error in parse(output)] == ["tool-agent"]
    assert 'int"' in output


class Unresolved:
    mro = ()

    def protocol_members(self):
        return None

    def items(self):
        return ()


class Text(Unresolved):
    mro = ("builtins.str", "builtins.object")


def codes(framework, name, arm, default="missing", **usage):
    parameters = [Parameter(name, [arm], default, "either", False)]
    function = Function(
        parameters, lambda name: None, all_names_known=usage.pop("all_names_known", True)
    )
    usage = Usage(framework, framework.entries[0], **usage)
    return [finding.code for finding in findings_of(case_of(function, usage), RULES)]


@pytest.mark.parametrize("framework", FRAMEWORKS, ids=lambda framework: framework.name)
def test_an_unknown_type_is_silent(framework):
    names = [each.name for each in (*framework.reserved, *framework.contexts) if each.name]
    for name in ["agent", "ctx", *names]:
        assert codes(framework, name, Unresolved()) == []


@pytest.mark.parametrize(
    ("name", "default", "usage", "unknown"),
    [
        ("agent", "missing", {}, {"unknown": ["agent_type"]}),
        ("agent", "missing", {}, {"unknown": ["context_name"]}),
        ("user", "required", {}, {"unknown": ["excluded"]}),
        ("user", "required", {}, {"unknown": ["context_name"]}),
        ("user", "missing", {"excluded": ["user"]}, {"unknown": ["context_name"]}),
        ("user", "missing", {"excluded": ["other"]}, {"all_names_known": False}),
        ("user", "none", {"private": ["user"]}, {"unknown": ["excluded"]}),
    ],
)
def test_an_unknown_option_is_silent(name, default, usage, unknown):
    assert codes(TOOLVEIL, name, Text(), default, **usage) != []
    assert codes(TOOLVEIL, name, Text(), default, **usage, **unknown) == []


@pytest.mark.parametrize("framework", FRAMEWORKS, ids=lambda framework: framework.name)
def test_a_release_that_cannot_be_told_keeps_only_what_holds_in_all(framework):
    row = as_installed(framework, lambda name: None)
    facts = (*row.contexts, *row.reserved, *row.limits, *row.evaluates, *row.markers)
    assert [fact for fact in facts if any(fact.releases)] == []


def test_a_class_that_has_moved_is_silent():
    class Moved(Unresolved):
        mro = ("agno.somewhere.new.Team", "builtins.object")

    [agno] = [each for each in FRAMEWORKS if each.name == "Agno"]
    assert (codes(agno, "team", Moved()), codes(agno, "team", Text())) == ([], ["tool-reserved"])

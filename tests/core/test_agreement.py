"""mypy and the runtime find the same things, in the same words."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support import grammar
from support.cases import (
    assert_readers_agree,
    both_ways,
    case_files,
    every_mark,
    import_warnings,
    with_future_annotations,
)
from support.checks import assert_the_command_agrees
from support.mypy_runs import PLUGIN_ON, PRIVATE, SKIP_EXTRAS

CASES = both_ways(case_files(with_frameworks=False))


@pytest.fixture(scope="module")
def checked(new_project):
    project = new_project("private").write({**CASES, "mypy.ini": PLUGIN_ON + PRIVATE + SKIP_EXTRAS})
    return project.folder, project.errors()


@pytest.mark.parametrize("name", CASES)
def test_case(checked, name):
    folder, errors = checked
    assert_readers_agree(folder / name, errors)


def test_the_command_finds_the_same(checked):
    assert_the_command_agrees(*checked, every_mark(CASES))


PREAMBLE = '''"""Generated."""

from typing import Annotated, Any, Literal, NewType, Optional, TypeAlias, TypeVar, Union
from toolveil import Agent, tool
class Bot(Agent): ...
class Other: ...
Trusted = NewType("Trusted", Bot)
Name = NewType("Name", str)
Bounded = TypeVar("Bounded", bound=Agent)
Text = TypeVar("Text", bound=str)
Caller: TypeAlias = "Agent | None"
Number: TypeAlias = int | float
'''
HOLDS = ["Agent", "Bot", "Trusted", "Bounded", "Caller", "Any", "object"]
CANNOT = ["str", "Other", "Name", "Text", "Number", "Literal[1]", "dict[str, Agent]", "type[Bot]"]
# Each annotation comes with whether it can hold an Agent, known from how it was built.
annotations = st.recursive(
    st.sampled_from([(text, True) for text in HOLDS] + [(text, False) for text in CANNOT]),
    lambda inner: st.one_of(
        inner.map(lambda a: (f"Optional[{a[0]}]", a[1])),
        inner.map(lambda a: (f"Annotated[{a[0]}, 0]", a[1])),
        inner.map(lambda a: (f"Union[{a[0]!r}, None]", a[1])),
        inner.map(lambda a: (f"list[{a[0]}]", False)),
        st.builds(lambda a, b: (f"Union[{a[0]}, {b[0]}]", a[1] or b[1]), inner, inner),
        st.builds(
            lambda a, b: (f"Optional[{a[0]}] | Optional[{b[0]}]", a[1] or b[1]), inner, inner
        ),
    ),
    max_leaves=4,
)


def test_generated_annotations(project):
    drawn = {}

    @settings(max_examples=400)
    @given(annotations, st.booleans())
    def draw(annotation, is_quoted):
        text, holds = annotation
        drawn[repr(text) if is_quoted else text] = holds

    draw()
    assert {*drawn.values()} == {True, False}
    source = PREAMBLE + "".join(
        f"@tool\ndef f{index}(agent: {text}) -> None: ...{'' if holds else '  # E: tool-agent'}\n"
        for index, (text, holds) in enumerate(drawn.items())
    )
    files = {"generated.py": source, "future_generated.py": with_future_annotations(source)}
    errors = project.write(files).errors()
    for name in files:
        assert_readers_agree(project.folder / name, errors)


@pytest.mark.parametrize("seed", [0, 1])
def test_generated_tools_get_the_same_codes_from_all_three_readers(project, seed):
    rng = random.Random(seed)
    lines = [
        "from __future__ import annotations" if seed % 2 else "",
        *grammar.PREAMBLE.splitlines(),
    ]
    tool_at = {}
    for number in range(300):
        own = grammar.definition(rng, number)
        tool_at |= dict.fromkeys(range(len(lines) + 1, len(lines) + len(own) + 1), "\n".join(own))
        lines += own
    settings = {"mypy.ini": PLUGIN_ON + SKIP_EXTRAS}
    errors = project.write({f"tools{seed}.py": "\n".join(lines), **settings}).errors()

    def codes(findings):
        # The runtime does not judge whether a parameter's type can hold its toolset's value.
        shared = [(line, code) for line, code, text in findings if "cannot hold" not in text]
        return {(tool_at[line], code) for line, code in shared if code.startswith("tool-")}

    by_mypy = codes((error.line, error.code, error.message) for error in errors)
    by_command = codes(finding[1:] for finding in project.command_findings())
    warned = import_warnings(project.folder / f"tools{seed}.py")
    at_run_time = {(tool_at[warning.lineno], warning.message.code) for warning in warned}
    assert len(at_run_time) > 100
    assert sorted(by_mypy ^ at_run_time) == []
    assert sorted(by_command ^ at_run_time) == []

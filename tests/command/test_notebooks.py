"""Notebooks are read, less their magics."""

import json

import pytest

TOOL = "from toolveil import tool\n@tool\ndef f(agent: str): ..."


def notebook(*cells, language="python"):
    written = [{"cell_type": "code", "source": each.splitlines(keepends=True)} for each in cells]
    text = {"cell_type": "markdown", "source": "def ("}
    return json.dumps(
        {"cells": [text, *written], "metadata": {"kernelspec": {"language": language}}}
    )


def test_a_finding_has_its_cell_and_its_line_there(project):
    imports, _, definition = TOOL.partition("\n")
    project.write({"a.ipynb": notebook(imports, f"%load_ext x\n{definition}")})
    [finding] = project.report()["findings"]
    assert [finding[key] for key in ("file", "cell", "line", "column")] == ["a.ipynb", 3, 3, 7]
    assert project.command().stdout.splitlines()[1] == " 3 | def f(agent: str): ..."
    assert "line=1,title=tool-agent::Cell 3, line 3" in project.command("--format", "github").stdout


@pytest.mark.parametrize(
    "cell",
    [
        "!pip install \\\n  a b",
        """\
if True:
    !ls
    files = !ls
len?""",
        "%%bash\nfor f in *; do echo $f; done",
        "x = (7\n% 2)\nawait x",
        "pip install toolveil",
    ],
)
def test_magics_are_passed_over(check, cell):
    checked = check({"a.ipynb": notebook(cell, f"%%time\n{TOOL}")})
    assert (checked.codes, checked.unknown) == (["tool-agent"], [])


def test_an_ignore_counts_in_a_cell(project):
    assert (
        project.write({"a.ipynb": notebook(f"{TOOL}  # type: ignore[tool-agent]")})
        .command()
        .returncode
        == 0
    )


def test_what_is_damaged_is_one_line_and_the_rest_goes_on(check):
    files = {
        "cell.ipynb": notebook("def (", TOOL),
        "cut.ipynb": notebook(TOOL)[:-9],
        "list.ipynb": "[]",
    }
    checked = check({**files, "r.ipynb": notebook("x <- function(a) {}", language="R")})
    assert (checked.names, len(checked.unknown)) == (["f"], 3)

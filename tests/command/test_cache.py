"""A second run reuses the first one's tools only if nothing that they rest on has changed."""

import os
import shutil
import subprocess

import pytest

from support.cases import case_files

FILES = {
    "app.py": """\
from fastmcp import FastMCP
from shapes import Query
@FastMCP().tool
def find(query: Query): ...""",
    "lib/site-packages/shapes.py": "import pydantic\nclass Query(pydantic.BaseModel): team_id: int",
    "pyproject.toml": "[tool.toolveil]\nprivate = ['user_id']",
}
SHAPES = FILES["lib/site-packages/shapes.py"].replace("team_id", "user_id")


@pytest.fixture(autouse=True)
def repository(project):
    """Outside one, an import may lead into the folders above, where other tests make files."""
    subprocess.run(["git", "init", "-q"], cwd=project.folder, check=True)


@pytest.fixture
def codes(project, bare_python):
    def codes(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(project.folder / "lib/site-packages")}
        report = project.report("--python", bare_python, *arguments, env=environment)
        return [each["code"] for each in report["findings"]]

    project.write(FILES)
    assert codes() == []
    return codes


def stored(project):
    return project.folder / ".toolveil_cache/found.json"


def falsify(project):
    """Only a run that trusts the cache can report the name that this plants."""
    stored(project).write_text(stored(project).read_text().replace('"find"', '"planted"'))


def test_it_is_used_where_it_was_made_and_nowhere_else(project):
    project.write(FILES).report()
    falsify(project)
    assert project.report()["tools"][0]["name"] == "planted"
    folder = stored(project).parent
    shutil.copytree(folder.rename(folder.with_name(".moved")), folder)
    assert project.report()["tools"][0]["name"] == "find"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("app.py", FILES["app.py"].replace("query: Query", "user_id: int")),
        ("lib/site-packages/shapes.py", SHAPES),
        ("lib/site-packages/shapes/__init__.py", SHAPES),
        ("shapes.py", SHAPES),
        ("pyproject.toml", FILES["pyproject.toml"].replace("user_id", "team_id")),
    ],
)
def test_a_change_of_the_same_size_and_time_is_seen(project, codes, name, text):
    path = project.folder / name
    before = path.stat().st_mtime_ns if path.exists() else 0
    project.write({name: text})
    os.utime(path, ns=(before, before))
    assert codes() == ["tool-private"]


def test_a_package_that_is_installed_later_is_seen(project, codes):
    (project.folder / "lib/site-packages/shapes.py").unlink()
    assert codes() == []
    project.write({"lib/site-packages/shapes.py": SHAPES})
    assert codes() == ["tool-private"]


def test_an_option_is_seen(codes):
    assert codes("--private", "team_id") == ["tool-private"]


@pytest.mark.parametrize("content", [b"", b'["', b"[1, 2, 3]", b"\xff", None])
def test_a_damaged_or_unwritable_cache_is_passed_over(project, codes, content):
    if content is None:
        shutil.rmtree(stored(project).parent)
        stored(project).parent.write_text("a file")
    else:
        stored(project).write_bytes(content)
    assert codes("--private", "team_id") == ["tool-private"]


def test_every_report_is_the_same_from_the_cache(project):
    project.write({each.name: each.read_text(encoding="utf-8") for each in case_files(True)})
    cold = project.command("--private", "tenant_id", "--list")
    written = stored(project).stat().st_mtime_ns
    assert project.command("--private", "tenant_id", "--list").stdout == cold.stdout
    assert (cold.returncode, stored(project).stat().st_mtime_ns) == (1, written)

"""The main job, from each kind of installation, in a new environment outside the checkout."""

import os
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
from uv import find_uv_bin

from support import pages
from support.mypy_runs import ROOT

UV = (sys.executable, "-m", "uv", "--quiet")
MISTAKE = """\
from strands import tool
@tool
def f(agent: str): ..."""
BARE = {key: each for key, each in os.environ.items() if key not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
BARE["PATH"] = os.pathsep.join(each for each in os.get_exec_path() if each != f"{sys.prefix}/bin")


def run(*command, status=0, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


def committed(folder):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *identity, "commit", "--no-gpg-sign", "--message", "All", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of what is packaged, so that uncommitted work is tested too."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("src", "mypy_plugin"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    return committed(folder)


def from_wheel(source, extra):
    run(*UV, "build", source)  # the wheel is built from the sdist
    [wheel] = source.glob("dist/*.whl")
    return [f"{wheel}{extra}"]


def from_sdist(source, extra):
    run(*UV, "build", "--sdist", source)
    [sdist] = source.glob("dist/*.tar.gz")
    return [f"{sdist}{extra}"]


def from_git(source, extra):
    return [f"toolveil{extra} @ git+{source.as_uri()}"]


def editable(source, extra):
    return ["--editable", f"{source}{extra}"]


def install(folder, arguments):
    (folder / "pins.txt").write_text(f"mypy=={version('mypy')}\npydantic=={version('pydantic')}")
    run(*UV, "venv", "--python", sys.executable, folder / "env")
    python = folder / "env/bin/python"
    run(*UV, "pip", "install", "--python", python, "-c", folder / "pins.txt", *arguments)
    return python


@pytest.mark.parametrize("way", [from_wheel, from_sdist, from_git, editable])
def test_the_command_the_plugin_and_the_decorator_work(source, tmp_path, way):
    python = install(tmp_path, way(source, "[mypy]"))
    examples = shutil.copytree(ROOT / "docs/examples", tmp_path / "examples")
    quickstart = run(python, "quickstart.py", cwd=examples)
    assert "['messages about payment errors from before 2025-05-20T10:00']" in quickstart
    assert "Checked 2 tools in 1 file: 2 findings." in quickstart
    for output in (
        quickstart,
        run(python.with_name("toolveil"), "check", "mistakes.py", cwd=examples, status=1),
        run(python.with_name("mypy"), "mistakes.py", cwd=examples, status=1),
        run(python, "mistakes.py", cwd=examples),
    ):
        assert output.count("[tool-agent]") == output.count("[tool-exclude-default]") == 1


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_pre_commit_hook_needs_no_arguments(source, tmp_path, is_installed):
    project = tmp_path / "project"
    project.mkdir()
    (project / "a.py").write_text(MISTAKE)
    committed(project)
    if is_installed:
        (project / ".venv").symlink_to(sys.prefix)
    command = (sys.executable, "-m", "pre_commit", "try-repo", source, "toolveil", "--all-files")
    environment = {**BARE, "PRE_COMMIT_HOME": str(tmp_path / "hooks")}
    output = run(*command, cwd=project, env=environment, status=1)
    assert "[tool-agent]" in output
    assert ("Not installed" not in output) == is_installed


def test_the_command_runs_from_a_git_url_with_nothing_installed(source, tmp_path):
    (tmp_path / "a.py").write_text(MISTAKE)
    # `python -m uv` would activate this environment, and so its frameworks.
    command = (
        find_uv_bin(),
        "tool",
        "run",
        "-p",
        sys.executable,
        "--from",
        f"git+{source.as_uri()}",
    )
    output = run(*command, "toolveil", "check", cwd=tmp_path, env=BARE, status=1)
    assert "[tool-agent]" in output
    assert "Not installed" in output


def test_the_readmes_first_screen_in_an_empty_environment(source, tmp_path):
    danger, session, fix = list(pages.blocks(ROOT / "README.md"))[:3]
    installing, checking, output = session.text.split("\n", 2)
    python = install(tmp_path, shlex.split(installing.replace("URL", source.as_uri()))[3:])
    command = (python.with_name("toolveil"), *shlex.split(checking)[2:])
    (tmp_path / "tools.py").write_text(danger.text)
    assert run(*command, cwd=tmp_path, env=BARE, status=1) == output
    (tmp_path / "tools.py").write_text(fix.text)
    assert "Checked 1 tool in 1 file: 0 findings" in run(*command, cwd=tmp_path, env=BARE)
    run(python, "tools.py", cwd=tmp_path)


def test_neither_production_nor_the_command_needs_mypy(source, tmp_path):
    python = install(tmp_path, from_wheel(source, ""))
    program = (
        "import importlib.util, toolveil\n"
        "print(importlib.util.find_spec('mypy'), toolveil.tool(lambda n: n).invoke({'n': 1}))"
    )
    assert run(python, "-c", program, cwd=tmp_path) == "None 1\n"
    assert "Checked 0 tools" in run(python.with_name("toolveil"), "check", cwd=tmp_path)

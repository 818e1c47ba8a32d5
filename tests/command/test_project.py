"""The command on projects as they are."""

import json
import os
import subprocess
import sys

import pytest

WRONG = """\
from toolveil import tool
@tool
def delegate(agent: str): ...
"""
BOT = """\
import toolveil
class Bot(toolveil.Agent): ...
class Other: ...
"""


def using(module):
    """It has a finding only if the import is resolved."""
    return f"""\
from toolveil import tool
from {module} import Other
@tool
def f(agent: Other): ..."""


def files_with_findings(report):
    return sorted(each["file"] for each in report["findings"])


def test_every_layout_at_once(project):
    wrong = {
        "src/shop/tools.py": using("shop.bots"),
        "src/shop/deep/more.py": using("..bots"),
        "my-scripts/first-one/tools.py": using("bots"),
        "my-scripts/second.one/tools.py": using("bots"),
        "my-scripts/run-it.py": WRONG,
        "space/inner/tools.py": using("space.inner.bots"),
        "packages/api/src/api/server.py": using("common.bots"),
        "packages/worker/server.py": WRONG,
        "packages/worker/json.py": WRONG,
        "twin.py": WRONG,
        "twin/__init__.py": WRONG,
        "tests/__main__.py": WRONG,
        "naïve name.py": WRONG,
    }
    packages = ["src/shop", "src/shop/deep", "packages/api/src/api", "packages/common/src/common"]
    homes = ["src/shop", "my-scripts/first-one", "my-scripts/second.one", "space/inner"]
    others = {f"{each}/__init__.py": "" for each in packages}
    others |= {f"{each}/bots.py": BOT for each in [*homes, "packages/common/src/common"]}
    report = project.write(wrong | others).report()
    assert files_with_findings(report) == sorted(wrong)
    assert report["unchecked"] == []
    assert project.report() == report

    project.write({"my-scripts/first-one/bots.py": "from toolveil import Agent as Other"})
    del wrong["my-scripts/first-one/tools.py"]
    assert files_with_findings(project.report()) == sorted(wrong)
    assert files_with_findings(project.report("src/shop/tools.py")) == ["src/shop/tools.py"]


def test_a_file_that_cannot_be_read_stops_nothing_else(project):
    broken = {"syntax.py": "import toolveil\ndef (", "old.py": "print 'a'"}
    project.write({**broken, "a.py": f"import syntax\n{WRONG}"})
    (project.folder / "bytes.py").write_bytes(b"x = '\xff'\n")
    report = project.report()
    assert files_with_findings(report) == ["a.py"]
    assert {each["file"] for each in report["unchecked"]} == {*broken, "bytes.py"}
    assert all("cannot parse" in each["reason"] for each in report["unchecked"])
    assert [project.command(each).returncode for each in (".", "syntax.py")] == [1, 2]


def test_files_as_editors_save_them(project):
    source = WRONG.replace("delegate", "déléguer")
    saved = {
        "plain.py": source.encode(),
        "bom.py": source.encode("utf-8-sig"),
        "crlf.py": source.replace("\n", "\r\n").encode(),
        "latin.py": f"# coding: latin-1\n{source}".encode("latin-1"),
    }
    for name, content in saved.items():
        (project.folder / name).write_bytes(content)
    report = project.report()
    assert {each["file"]: each["column"] for each in report["findings"]} == dict.fromkeys(saved, 14)


def test_it_leaves_out_environments_and_what_git_ignores(project):
    skipped = ["build/a.py", "deep/made.py", "env/a.py", "node_modules/a.py"]
    project.write(dict.fromkeys([*skipped, "kept.py"], WRONG))
    project.write({".gitignore": "build/\n", "deep/.gitignore": "made.py", "env/pyvenv.cfg": ""})
    subprocess.run(["git", "init", "--quiet"], cwd=project.folder, check=True)
    status = ["git", "status", "--porcelain", "--untracked-files=all"]
    before = subprocess.check_output(status, cwd=project.folder), {*os.listdir(project.folder)}
    assert files_with_findings(project.report()) == ["kept.py"]
    assert files_with_findings(project.report("build")) == ["build/a.py"]
    assert subprocess.check_output(status, cwd=project.folder) == before[0]
    assert {*os.listdir(project.folder)} - before[1] == {".toolveil_cache"}


def test_it_runs_none_of_the_projects_code(project):
    trap = "open('ran', 'w')\n"
    config = """\
[mypy]
plugins = plug.py, absent
ignore_errors = True
exclude = .*
"""
    shadows = dict.fromkeys(
        ["plug.py", "argparse.py", "inspect.py", "typing_extensions.py", "sitecustomize.py"], trap
    )
    project.write({**shadows, "mypy.ini": config, "a.py": trap + WRONG})
    assert files_with_findings(project.report()) == ["a.py"]
    assert not (project.folder / "ran").exists()


def test_each_part_of_a_monorepo_has_its_own_private_names(project):
    source = """\
from toolveil import tool
@tool
def f(user_id: int, region: str): ...
"""
    project.write({f"{part}/tools.py": source for part in ("one", "two", "three")})
    project.write({"one/pyproject.toml": "[tool.toolveil]\nprivate = ['user_id']"})
    project.write({"two/setup.cfg": "[toolveil]\nprivate = region"})
    assert files_with_findings(project.report()) == ["one/tools.py", "two/tools.py"]
    assert len(project.report("--private", "userId", "--private", "reg*")["findings"]) == 6
    assert len(project.report()["findings"]) == 2


@pytest.mark.parametrize("chosen_by", ["--python", "VIRTUAL_ENV", ".venv"])
def test_frameworks_are_looked_up_in_the_projects_environment(project, chosen_by):
    empty = project.folder / (".venv" if chosen_by == ".venv" else "other")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", empty], check=True)
    environment = {k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "CONDA_PREFIX")}
    environment |= {chosen_by: str(empty)} if chosen_by == "VIRTUAL_ENV" else {}
    arguments = [chosen_by, empty / "bin/python"] * (chosen_by == "--python")
    source = """\
from strands import tool
@tool
def f(agent: str): ..."""
    result = project.write({"a.py": source}).run("toolveil", "check", *arguments, env=environment)
    assert "[tool-agent]" in result.stdout
    assert result.stdout.endswith("Not installed: strands-agents.\n")


def test_each_subproject_has_its_own_environment(project):
    source = """\
from lib import Other
import toolveil
@toolveil.tool
def f(agent: Other): ..."""
    library = ".venv/lib/python3.11/site-packages/lib.py"
    project.write({"a/t.py": source, f"a/{library}": BOT, "a/.venv/bin/python": "open('ran', 'w')"})
    project.write({"b/t.py": source, f"b/{library}": "from toolveil import Agent as Other"})
    result = project.run("toolveil", "check", "--format", "json")
    assert files_with_findings(json.loads(result.stdout)) == ["a/t.py"]


def test_under_pre_commit_the_users_environment_is_found_on_the_path(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    [packages] = tmp_path.glob("lib/*/site-packages")
    (packages / "lib.py").write_text(BOT)
    path = os.pathsep.join([f"{sys.prefix}/bin", f"{tmp_path}/bin"])
    hook = {**os.environ, "PRE_COMMIT": "1", "VIRTUAL_ENV": sys.prefix, "PATH": path}
    project.write({"a.wsgi": using("lib")})
    assert "[tool-agent]" in project.run("toolveil", "check", "a.wsgi", env=hook).stdout


def test_a_folder_that_is_a_link_is_read_once(project, tmp_path):
    (tmp_path / "a.py").write_text(WRONG)
    (project.folder / "linked").symlink_to(tmp_path)
    (project.folder / "again").symlink_to(tmp_path)
    (tmp_path / "loop").symlink_to(project.folder)
    assert files_with_findings(project.report()) == ["again/a.py"]


def test_odd_names_and_templates_stop_nothing(project):
    project.write({"template/setup.cfg": "{% if x %}\n[a", "template/a.py": WRONG})
    (project.folder / os.fsdecode(b"caf\xe9.py")).write_text(WRONG)
    assert len(project.report()["findings"]) == 2


def test_an_edit_of_the_same_size_in_the_same_second_is_seen(project):
    assert project.write({"a.py": WRONG.replace("agent", "other")}).report()["findings"] == []
    stamp = (project.folder / "a.py").stat()
    os.utime(
        project.write({"a.py": WRONG}).folder / "a.py", ns=(stamp.st_atime_ns, stamp.st_mtime_ns)
    )
    assert files_with_findings(project.report()) == ["a.py"]


def test_memory_stays_flat_over_many_folders(project):
    def peak():
        command = [sys.executable, "-m", "toolveil", "check"]
        with subprocess.Popen(command, cwd=project.folder, stdout=subprocess.DEVNULL) as process:
            return os.wait4(process.pid, 0)[2].ru_maxrss

    project.write({"0/tools.py": using("bots"), "0/bots.py": BOT})
    one = peak()
    for number in range(1, 60):
        project.write({f"{number}/tools.py": using("bots"), f"{number}/bots.py": BOT})
    assert len(project.report()["findings"]) == 60
    assert peak() < one * 1.2


def test_a_declared_decorator_is_checked(project):
    source = """\
def team_tool(f): ...
@team_tool
def f(agent: str): ..."""
    assert project.write({"team.py": source}).report()["findings"] == []
    project.write({"mypy.ini": "[toolveil]\ndecorators = team.team_tool = toolveil.tool"})
    assert files_with_findings(project.report()) == ["team.py"]

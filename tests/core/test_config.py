"""Declaring a team's own decorators, and its private names."""

import pytest

from support.mypy_runs import PLUGIN_ON
from toolveil._static import config

TOML_ON = '[tool.mypy]\nplugins = ["toolveil_mypy"]\n'
TEAM = {
    "team/__init__.py": "from team._impl import Registry as Registry, traced as traced",
    "team/_impl.py": """
        from typing import Any, Callable, TypeVar
        F = TypeVar("F", bound=Callable[..., Any])
        def traced(*, exclude_params: list[str] = []) -> Callable[[F], F]:
            return lambda f: f
        class Registry:
            def add(self, function: F) -> F:
                return function
    """,
    "tools.py": """
        import team
        @team.traced(exclude_params=["user"])
        def search(user: int) -> None: ...
        @team.Registry().add
        def classify(query: str, cls: str) -> None: ...
    """,
}


@pytest.fixture
def project(new_project):
    project = new_project("config").write(TEAM)
    (project.folder / "mypy.ini").unlink()
    return project


@pytest.mark.parametrize(
    "files",
    [
        {
            "pyproject.toml": TOML_ON + "[tool.toolveil.decorators]\n"
            '"team._impl.traced" = "toolveil.tool"\n"team.Registry.add" = "strands.tool"'
        },
        {
            "mypy.ini": PLUGIN_ON,
            "pyproject.toml": "[tool.toolveil]\ndecorators.team.traced = 'toolveil.tool'\n"
            "decorators.team.Registry.add = 'strands.tools.decorator.tool'",
        },
        {
            "setup.cfg": PLUGIN_ON + "[toolveil]\ndecorators =\n"
            "  team.traced = toolveil.tool  ; ours\n\n  'team.Registry.add': \"strands.tool\",\n"
        },
    ],
    ids=["pyproject.toml", "pyproject.toml beside mypy.ini", "INI"],
)
def test_a_declared_wrapper_is_checked(project, files):
    assert project.write(files).codes() == ["tool-exclude-default", "tool-reserved"]


@pytest.mark.parametrize(
    "entries", ["user_id, *_token", "\n  user_id\n  *_token,  # ours", '["user_id", "*_token"]']
)
def test_private_names_as_people_write_them_in_an_ini_file(project, entries):
    source = """\
import toolveil
@toolveil.tool
def f(userId: int, api_token: str, user: str): ..."""
    project.write({"mypy.ini": f"{PLUGIN_ON}[toolveil]\nprivate = {entries}", "a.py": source})
    assert project.codes("a.py") == ["tool-private"] * 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("pyproject.toml", "[tool.toolveil]\ndecorator = 1", 'did you mean "decorators"'),
        ("pyproject.toml", "[tool.toolveil]\ndecorators = ['a.b']", "must map names to names"),
        ("pyproject.toml", "[tool]\ntoolveil = true", "must be a table"),
        ("pyproject.toml", "[tool.toolveil.decorators]\n'a.b' = 1", 'value for "a.b"'),
        ("pyproject.toml", "[tool.toolveil.decorators]\nb = 'strands.tool'", "not a full name"),
        ("mypy.ini", "[toolveil]\ndecorators = a.b = strand.tool", 'did you mean "strands.tool"'),
        ("mypy.ini", "[toolveil]\ndecorators = a.b", "which decorator it behaves like"),
        ("pyproject.toml", "[tool.toolveil]\nprivate = 'user_id'", "must be a list"),
        ("pyproject.toml", "[tool.toolveil]\nprivate = [1]", "not a string"),
        ("pyproject.toml", "[tool.toolveil]\nprivate = ['orm.*']", "not the full name of a class"),
        ("mypy.ini", "[toolveil]\nprivate = user_id tenant", "not a name, a glob or a class"),
        ("mypy.ini", "[toolveil]\nstrict = 100%", 'unknown key "strict"'),
    ],
)
def test_a_mistake_shows_the_right_form(project, name, text, cause):
    is_toml = name.endswith(".toml")
    result = project.write({name: (TOML_ON if is_toml else PLUGIN_ON) + text}).mypy(".")
    output = result.stdout + result.stderr
    assert result.returncode == 2
    assert output.startswith(f"{name}: error: toolveil: ")
    assert cause in output
    assert ("[tool.toolveil.decorators]" if is_toml else "[toolveil]") in output
    assert len(output.splitlines()) <= 5


def test_the_plugin_adds_the_private_names_from_above(project):
    source = """\
import toolveil
@toolveil.tool
def f(a: int, b: int): ..."""
    project.write({"pyproject.toml": "[tool.toolveil]\nprivate = ['a']", "part/t.py": source})
    project.write({"part/mypy.ini": f"{PLUGIN_ON}[toolveil]\nprivate = b"})
    project.folder /= "part"
    assert project.codes() == ["tool-private"] * 2


def test_a_mistake_does_not_crash_a_running_daemon(project):
    command = ("mypy.dmypy", "run", "--timeout", 300, "--", ".")
    try:
        assert project.write({"mypy.ini": PLUGIN_ON}).run(*command).returncode == 0
        result = project.write({"mypy.ini": f"{PLUGIN_ON}[toolveil]\nx = 1"}).run(*command)
        assert 'unknown key "x"' in result.stdout + result.stderr
        assert "Traceback" not in result.stdout + result.stderr
    finally:
        project.run("mypy.dmypy", "kill")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_an_ini_file_is_read_with_any_line_ending_as_mypy_reads_it(tmp_path, ending):
    lines = ["[mypy]", "[toolveil]", "private = user_id", ""]
    (tmp_path / "mypy.ini").write_text(ending.join(lines), newline="")
    assert config.in_folder(tmp_path).private == ("user_id",)

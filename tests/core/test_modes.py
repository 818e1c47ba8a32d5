"""The same findings cold, from a warm cache, in the daemon, in parallel and with either parser."""

import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import toolveil
import toolveil_mypy
from support.cases import case_files, marks
from support.mypy_runs import FLAGS, PLUGIN_ON, PRIVATE, SKIP_EXTRAS, parse
from toolveil_mypy._cache_keys import beyond_types

CASES = {path.name: path.read_text(encoding="utf-8") for path in case_files(with_frameworks=False)}
MYPY = tuple(map(int, version("mypy").split(".")[:2]))
MODES = {
    "strict": "strict = True",
    "pydantic first": "plugins = pydantic.mypy, toolveil_mypy",
    "pydantic last": "plugins = toolveil_mypy, pydantic.mypy",
}
if MYPY >= (2, 0):
    MODES["parallel"] = "num_workers = 2"
    MODES["native parser"] = "native_parser = True"
    MODES["python parser"] = "native_parser = False"


@pytest.mark.parametrize("mode", MODES)
def test_every_case_cold_and_warm(project, tmp_path, mode):
    config = ("[mypy]\n" if "plugins" in MODES[mode] else PLUGIN_ON) + f"{MODES[mode]}\n{PRIVATE}"
    config += SKIP_EXTRAS
    project.cache = tmp_path
    cold = project.write({**CASES, "mypy.ini": config}).errors()
    expected = [(name, *mark) for name in sorted(CASES) for mark in marks(CASES[name], "mypy")]
    assert sorted((error.file, error.line, error.code) for error in cold) == expected
    # Every module is checked again, against a cached shared_options.py.
    project.write({name: f"{text}\n" for name, text in CASES.items() if "shared" not in name})
    assert project.errors() == cold


FILES = {
    "bots.py": """\
import toolveil
class Base(toolveil.Agent): ...
class Bot(Base): ...""",
    "names.py": """
        from typing import Final
        from toolveil import tool
        Stamp = str
        HIDDEN: Final = "cutoff"
        hiding = tool(exclude_params=["user"])
    """,
    "tools.py": """
        from bots import Bot
        from names import HIDDEN, Stamp, hiding
        from toolveil import REQUIRED, tool

        @tool(exclude_params=[HIDDEN])
        def search(agent: Bot, cutoff: Stamp = REQUIRED, limit: int = 0) -> None: ...

        class Service:
            @hiding
            def pay(self, user: int = 0) -> None: ...

        def build() -> None:
            @tool
            def nested(agent: Bot) -> None: ...
    """,
    "main.py": """
        from tools import search
        from toolveil import provide

        search.bind(cutoff="t")
        def run() -> None:
            provide(search, cutoff="t")
    """,
}
EDITS = [
    ("names.py", "Stamp = str", "Stamp = int", ["arg-type", "arg-type"]),
    ("tools.py", "cutoff: Stamp", "cutoff: bytes", ["arg-type", "arg-type"]),
    ("bots.py", "Base(toolveil.Agent)", "Base", ["tool-agent", "tool-agent"]),
    ("names.py", '= "cutoff"', '= "limit"', ["tool-exposed"]),
    ("names.py", '["user"]', '["users"]', ["tool-exclude-unknown"]),
    ("tools.py", "search(agent: Bot", "search(agent: str", ["tool-agent"]),
]


@pytest.fixture(params=["cache", "daemon"])
def check(request, project):
    """Writes files, and returns the codes that mypy then reports."""
    clock = iter(range(1_600_000_000, 1_700_000_000, 10))

    def check(files, **options):
        project.write(files)
        for name in files:  # mypy compares whole seconds
            os.utime(project.folder / name, (now := next(clock), now))
        if request.param == "cache":
            return project.codes(**options)
        result = project.run("mypy.dmypy", "run", "--timeout", 300, "--", *FLAGS, ".", **options)
        assert result.returncode in (0, 1), result.stdout + result.stderr
        return [error.code for error in parse(result.stdout)]

    yield check
    if request.param == "daemon":
        project.run("mypy.dmypy", "kill")


def test_findings_follow_edits(check):
    assert check(FILES) == []
    for name, old, new, expected in EDITS:
        assert check({name: FILES[name].replace(old, new)}) == expected, new
        assert check({name: FILES[name]}) == [], new


ALIASED = {
    "a constant": ('KEY = "{}"', "Annotated[str, Field(alias=keys.KEY)]"),
    "a class's constant": (
        'class Keys:\n    USER: str = "{}"',
        "Annotated[str, Field(alias=keys.Keys.USER)]",
    ),
    "a constant's constant": (
        'first = "{}"\nsecond = first',
        "Annotated[str, Field(alias=keys.second)]",
    ),
    "a constant over several lines": (
        'KEY = (\n    "{}"\n)',
        "Annotated[str, Field(alias=keys.KEY)]",
    ),
    "a class's attribute": (
        'class Keys:\n    def show(self) -> None:\n        pass\n\n    user = "{}"',
        "Annotated[str, Field(alias=keys.Keys.user)]",
    ),
    "a helper's result": (
        'def key() -> str:\n    return "{}"\nKEY = key()',
        "Annotated[str, Field(alias=keys.KEY)]",
    ),
    "a helper's result over several lines": (
        'def key() -> str:\n    return (\n        "{}"\n    )\nKEY = key()',
        "Annotated[str, Field(alias=keys.KEY)]",
    ),
    "an import": ("from every_key import {} as KEY", "Annotated[str, Field(alias=keys.KEY)]"),
    "an alias": ('Who = Annotated[str, Field(alias="{}")]', "keys.Who"),
}


@pytest.mark.parametrize("check", ["cache"], indirect=True)
@pytest.mark.parametrize("form", ALIASED)
def test_findings_follow_a_key_that_is_two_imports_away(check, form):
    definition, annotation = ALIASED[form]
    imports = "from typing import Annotated\nfrom pydantic import BaseModel, Field\n"
    keys = (imports if "Field" in definition else "") + definition
    files = {
        "mypy.ini": f"{PLUGIN_ON}[toolveil]\nprivate = user_id",
        "every_key.py": 'who = "who"\nuser_id = "user_id"',
        "keys.py": keys.format("who"),
        "models.py": f"{imports}import keys\nclass Query(BaseModel):\n    asker: {annotation}",
        "tools.py": f"""
            # {form}: the cases share a cache, and none may start from another's dependencies.
            from models import Query
            from toolveil import tool

            @tool
            def search(query: Query) -> None: ...
        """,
    }
    assert check(files) == []
    assert check({"keys.py": keys.format("user_id")}) == ["tool-private"]
    assert check({"keys.py": keys.format("who")}) == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_inside_a_body_has_no_importer_checked_again(tmp_path, newline):
    def digest(size, message):
        lines = [
            "class Printer:",
            "    async def show(",
            "        self,",
            "    ) -> None:",
            "        print()",
            "",
            f"        print({message!r})",
            "",
            f"    size = {size}",
        ]
        (tmp_path / "printer.py").write_text("\n".join(lines), newline=newline)
        return beyond_types(str(tmp_path / "printer.py"))

    assert digest(1, "before") == digest(1, "after") != digest(2, "after")


def test_tool_unbound_follows_a_bind_in_another_module(check):
    made = """
        from toolveil import REQUIRED, tool
        @tool(exclude_params=["user"])
        def pay(user: int = REQUIRED) -> None: ...
        ready = pay.bind({})
    """
    user = "# mypy: enable-error-code=tool-unbound\nimport made\nmade.ready.invoke('')"
    assert check({"made.py": made.format("user=1"), "user.py": user}) == []
    assert check({"made.py": made.format("")}) == ["tool-unbound"]
    assert check({"user.py": f"{user}\n\n"}) == ["tool-unbound"]
    assert check({"made.py": made.format("user=2")}) == []


def test_tool_unbound_as_the_docs_turn_it_on(check):
    config = f"{PLUGIN_ON}[mypy-*.*]\nenable_error_code = tool-unbound\n"
    source = """\
import toolveil as t
@t.tool(exclude_params=['u'])
def f(u: int = t.REQUIRED): ..."""
    source += "\nf.invoke('')"
    assert check({"mypy.ini": config, "user.py": source}) == ["tool-unbound"]
    assert check({"user.py": f"{source}\n"}) == ["tool-unbound"]


def test_a_toolset_is_followed_across_modules(check):
    values = """\
import dataclasses, toolveil
@dataclasses.dataclass
class Request:
    {}
"""
    values += "tools = toolveil.Toolset(Request)\nnamed = tools.tool(name='n')"
    user = "from values import named, tools\nfrom toolveil import REQUIRED\n"
    user += "@tools.tool\ndef f(user: int = REQUIRED) -> None: ...\n"
    user += "@named\ndef g(user: int = REQUIRED) -> None: ..."
    assert check({"values.py": values.format("user: int"), "user.py": user}) == []
    assert check({"values.py": values.format("user: str")}) == ["tool-value"] * 2
    assert check({"user.py": f"{user}\n\n"}) == ["tool-value"] * 2
    assert check({"values.py": values.format("other: str")}) == ["tool-exposed"] * 2


def test_findings_follow_the_private_names(check, project, tmp_path):
    project.cache = tmp_path
    source = """\
import toolveil
@toolveil.tool
def f(userId: int): ..."""
    assert check({"a.py": source}) == []
    assert check({"mypy.ini": f"{PLUGIN_ON}[toolveil]\nprivate = user_id"}) == ["tool-private"]


def test_findings_follow_the_configuration(check, project, tmp_path):
    project.cache = tmp_path
    source = """\
def team_tool(f: object) -> None: ...
@team_tool
def f(q: int, cls: str): ..."""
    declared = f"{PLUGIN_ON}[toolveil]\ndecorators = team.team_tool = toolveil.tool"
    assert check({"team.py": source}) == []
    assert check({"mypy.ini": declared}) == ["tool-reserved"]
    assert check({"mypy.ini": PLUGIN_ON}) == []


@pytest.mark.parametrize("folder", ["toolveil/frameworks", "toolveil_mypy/_read"])
def test_the_fingerprint_covers_subfolders(project, tmp_path, folder):
    for package in (toolveil, toolveil_mypy):
        shutil.copytree(Path(package.__file__).parent, tmp_path / package.__name__)
    program = "from toolveil_mypy._cache_keys import *; print(fingerprint(Config()))"
    command = [sys.executable, "-c", program]
    before = subprocess.check_output(command, cwd=tmp_path)
    with (tmp_path / folder / "__init__.py").open("a") as source:
        source.write("# changed")
    assert subprocess.check_output(command, cwd=tmp_path) != before


def test_findings_follow_the_rules(check, project, tmp_path):
    project.cache = tmp_path / "cache"
    copy = shutil.copytree(Path(toolveil.__file__).parent, tmp_path / "patched/toolveil")
    environment = {**os.environ, "PYTHONPATH": str(copy.parent)}
    # The checked code does not import toolveil, so nothing but the fingerprint can notice.
    files = {
        "team.py": """\
def team_tool(f: object) -> None: ...
@team_tool
def f(q: int, me: str): ...""",
        "mypy.ini": f"{PLUGIN_ON}[toolveil]\ndecorators = team.team_tool = toolveil.tool",
    }
    assert check(files, env=environment) == []
    rules = copy / "rules/roles.py"
    rules.write_text(rules.read_text().replace('("self", "cls")', '("self", "cls", "me")'))
    assert check({}, env=environment) == ["tool-reserved"]

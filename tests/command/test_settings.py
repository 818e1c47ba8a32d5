"""The configuration, as the command applies it."""

import pytest

from toolveil.rules.private import private_entry

WRONG = """\
from toolveil import tool
@tool
def f(agent: str, user_id: str, page_token: str): ..."""
UNCHECKED = """\
def register(server):
    @server.tool()
    def f(): ..."""


def codes(project, *arguments):
    return [(each[0], each[2]) for each in project.command_findings(*arguments)]


@pytest.mark.parametrize(
    ("entries", "private", "others"),
    [
        ("*_id", "user_id userId tenantID X_ID", "paid id identity"),
        ("*id", "userId id", "paid"),
        ("user_id", "userid UserID _user_id user-id", "user_ids"),
        ("*_token !page_token", "api_token APIToken", "page_token pageToken tokens"),
        ("user*", "user username user_id", "superuser"),
    ],
)
def test_private_names_match_words(entries, private, others):
    found = [
        name for name in f"{private} {others}".split() if private_entry(name, (), entries.split())
    ]
    assert found == private.split()


def test_a_nested_configuration_adds_to_the_private_names(project):
    project.write(
        {"pyproject.toml": "[tool.toolveil]\nprivate = ['*_token']\ndisable = ['tool-agent']"}
    )
    project.write({"a/pyproject.toml": "[tool.toolveil]\nprivate = ['user_id']", "a/t.py": WRONG})
    project.write(
        {"b/setup.cfg": "[toolveil]\nprivate = !page_token\nenable = tool-agent", "b/t.py": WRONG}
    )
    assert codes(project) == [("a/t.py", "tool-private")] * 2 + [("b/t.py", "tool-agent")]
    assert "2 private names in force" in project.command().stdout


def test_exclude_takes_gitignore_patterns(project):
    project.write(
        {"pyproject.toml": "[tool.toolveil]\nexclude = ['tests/', '*_old.py', '!kept_old.py']"}
    )
    project.write(dict.fromkeys(["a/tests/t.py", "a_old.py", "kept_old.py"], WRONG))
    assert codes(project) == [("kept_old.py", "tool-agent")]
    assert codes(project, "a_old.py", "a/tests/t.py") == []


def test_path_chooses_what_is_reported_and_not_what_is_read(project):
    project.write(
        {
            "app/models.py": "import pydantic\nclass Where(pydantic.BaseModel): user_id: str",
            "app/tools.py": "from app.models import Where\ndef f(where: Where): ...",
            "app/agent.py": """\
import toolveil
from app.tools import f
toolveil.tool(f)""",
            "app/other.py": "",
        }
    )
    for name in ("models", "tools", "agent"):
        assert codes(project, "--private", "user_id", f"app/{name}.py") == [
            ("app/tools.py", "tool-private")
        ]
    assert codes(project, "--private", "user_id", "app/other.py") == []


def test_an_unchecked_place_gives_status_2_only_where_something_is_guarded(project):
    project.write({"a.py": UNCHECKED, "b.py": UNCHECKED})
    assert [project.command(*each).returncode for each in ([], ["--private", "a"])] == [0, 2]
    assert "(2 places in 2 files)" in project.command().stdout


def test_an_ignore_needs_its_code_and_can_be_reported_when_unused(project):
    project.write(
        {
            "a.py": f"{WRONG}  # type: ignore",
            "b.py": f"{WRONG}  # type: ignore[tool-agent, misc, tool-context]",
        }
    )
    assert codes(project) == [("a.py", "tool-agent")]
    assert codes(project, "--enable", "tool-unused-ignore", "b.py") == [
        ("b.py", "tool-unused-ignore")
    ]


def test_a_file_past_the_limit_is_one_line(check):
    checked = check({"big.py": "x = 1\n" * 2**21, "a.py": WRONG})
    assert checked.names == ["f"]
    assert "larger than 10 MB" in checked.reasons[0]

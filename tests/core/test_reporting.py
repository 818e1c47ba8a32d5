"""Where findings are placed, how they are silenced, and what the plugin leaves alone."""

import subprocess
import sys

import pytest

from support.mypy_runs import PLUGIN_ON, PRIVATE

MISTAKES = """
from toolveil import tool

@tool(
    exclude_params=["naive", "timestamp", "usr"],
)
def search(naive: str, *, agent: str = "x",
           timestamp: str): ...

def plain(agent: str): ...
made = tool(plain, name="n")
"""
UNBOUND = """
from toolveil import REQUIRED, Agent, tool

@tool(exclude_params=["user", "cutoff"])
def search(agent: Agent = REQUIRED, user: int = REQUIRED, cutoff: str = REQUIRED) -> None: ...

half = search.bind(user=1)
half.invoke("{}")
half.as_function()
pending = half.ainvoke("{}")
half.bind(cutoff="t").invoke("{}", agent=Agent())
half.schema()
"""


def test_each_finding_is_on_its_word(project):
    errors = project.write({"tools.py": MISTAKES}).errors()
    assert [(error.line, error.code, project.underlined(error)) for error in errors] == [
        (5, "tool-exclude-unknown", '"usr"'),
        (7, "tool-exclude-default", "naive"),
        (7, "tool-agent", "agent"),
        (8, "tool-exclude-default", "timestamp"),
        (11, "tool-agent", 'tool(plain, name="n")'),
    ]


def test_codes_can_be_disabled(project):
    config = f"{PLUGIN_ON}disable_error_code = tool-agent\n"
    config += "[mypy-tools]\ndisable_error_code = tool-exclude-default\n"
    project.write({"tools.py": MISTAKES, "mypy.ini": config})
    assert project.codes() == ["tool-exclude-unknown"]


def test_an_ignore_comment_counts_as_used(project):
    source = """\
import toolveil
@toolveil.tool
def f(
  agent: str,  # type: ignore[tool-agent]
): ..."""
    assert project.write({"tools.py": source}).codes("--warn-unused-ignores", ".") == []


def test_tool_unbound_is_opt_in(project):
    project.write({"tools.py": UNBOUND})
    assert project.codes() == []
    project.write({"tools.py": f"# mypy: enable-error-code=tool-unbound{UNBOUND}"})
    errors = project.errors()
    assert [(error.line, error.code) for error in errors] == [
        (n, "tool-unbound") for n in (8, 9, 10)
    ]
    assert all('"cutoff"' in error.message for error in errors)


def test_a_finding_does_not_change_the_overload(project):
    source = """
        from typing import Any, assert_type, overload
        from toolveil import Tool, tool

        @overload
        def register(made: Tool[..., Any]) -> int: ...
        @overload
        def register(made: object) -> object: ...
        def register(made: object) -> object: ...

        def wrong(agent: str) -> None: ...
        assert_type(register(tool(wrong)), int)
    """
    assert project.write({"tools.py": source}).codes() == ["tool-agent"]


def test_the_plugin_imports_neither_pydantic_nor_the_users_code(project):
    project.write({"tools.py": f"{MISTAKES}\nopen('imported', 'w')"})
    program = (
        "import sys, mypy.api\n"
        f"report = mypy.api.run(['--cache-dir', {str(project.cache)!r}, 'tools.py'])[0]\n"
        "print('tool-agent' in report, {'pydantic'} & sys.modules.keys())"
    )
    output = subprocess.check_output([sys.executable, "-c", program], cwd=project.folder, text=True)
    assert output == "True set()\n"
    assert not (project.folder / "imported").exists()


ODD_CODE = {
    "odd.py": """
        import functools
        from typing import *
        from missing import Unknown, decorate, NAMES
        from toolveil import Tool, function_schema, provide, tool
        import cycle
        args: list[Any]
        options: dict[str, Any]
        Json = Union[int, list["Json"], "Unknown"]
        Loop = Union["Loop", int]
        Ts = TypeVarTuple("Ts")
        P = ParamSpec("P")
        LOOP: Final = LOOP
        class Keys(TypedDict):
            key: int

        @tool(*args, **options)
        def starred(agent: str, x: int) -> None: ...
        @tool(exclude_params=NAMES, agent_type=Unknown, context=Unknown)
        def unresolved(agent: Unknown) -> None: ...
        @tool(exclude_params=[undefined, *LOOP, f"{1}", 3], agent_type=3, nonsense=1)
        def undefined_names(agent: Undefined, x=undefined) -> None: ...
        @tool
        def recursive(agent: Json, other: Loop) -> None: ...
        @tool
        @decorate
        def erased(agent: str) -> None: ...
        @tool
        def variadic(*args: Unpack[Ts], **keys: Unpack[Keys]) -> None: ...
        @tool
        class Decorated:
            def __init__(self, agent: str) -> None: ...
        @tool(exclude_params=["x"])
        class AlsoDecorated: ...
        @overload
        def overloaded(agent: int) -> int: ...
        @overload
        def overloaded(agent: str) -> str: ...
        def overloaded(agent): ...
        class Holder:
            @property
            @tool
            def value(self) -> int: ...
            @tool
            def no_self(): ...
            @tool
            @no_type_check
            def unchecked(self, agent: str): ...
        def generic(f: Callable[P, int], g: Callable[[int], int], h: Callable[..., int]) -> None:
            tool(f, exclude_params=["x"]).bind(x=1)
            tool(g, exclude_params=["x"]).bind(x=1)
            tool(h, exclude_params=["x"]).bind(x=1)
        @tool()()
        def called_twice(x: int) -> None: ...
        @cycle.factory
        def from_cycle(user: int = 0, x: "cycle.Later" = later) -> None: ...
        later = cycle.Later()

        tool(overloaded, exclude_params=["x"])
        tool(lambda agent, *a, **k: 0)
        tool(), tool(None), tool(3), tool(tool), tool(print), tool(Unknown), tool(*args)
        tool(starred, starred), tool(exclude_params=), function_schema()
        functools.partial(tool, exclude_params=["x"])(generic)
        list(map(tool, [generic]))
        provide(), provide(*args, **options), provide(3, x=1), provide(undefined, x=undefined)
        recursive.bind(), recursive.bind(**options), Tool.bind(recursive, x=1)
    """.replace("tool(exclude_params=), ", ""),
    "cycle.py": """
        import odd
        from toolveil import tool
        factory = tool(exclude_params=["user"])
        class Later: ...
        odd.from_cycle.bind(user=1)
    """,
    "stub.pyi": """
        from toolveil import tool
        @tool(exclude_params=["user"])
        def stubbed(user: int = ...) -> None: ...
    """,
}


def test_odd_code_gets_only_mypys_own_errors(project, tmp_path):
    def places(errors):
        return [(error.file, error.line, error.code) for error in errors]

    with_plugin = project.write(ODD_CODE).errors()
    project.cache = tmp_path
    without = project.write({"mypy.ini": "[mypy]"}).errors()
    assert len(without) > 10
    assert places(with_plugin) == places(without)


@pytest.mark.parametrize(
    "typed", ["@tool(exclude_params=[", "@tool\ndef f(agent: ", "@tool\ndef f(agent: 'list['): ..."]
)
def test_half_typed_code(project, typed):
    result = project.write({"typing_now.py": f"from toolveil import tool\n{typed}"}).mypy(".")
    assert "typing_now.py:" in result.stdout
    assert "[tool-" not in result.stdout
    assert result.stderr == ""


def test_ainvoke_takes_one_argument(project):
    source = """
        from toolveil import tool
        @tool
        def search(query: str) -> None: ...
        async def main() -> None:
            await search.ainvoke("{}", "{}")
    """
    [error] = project.write({"a.py": source}).errors()
    assert "Too many" in error.message


def test_an_ignore_loses_no_other_code_on_that_parameter(project):
    source = """\
from toolveil import tool
class Db: ...
@tool
def f(
"""
    source += "    tenant_id: Db,  # type: ignore[tool-private]\n): ..."
    project.write({"a.py": source, "mypy.ini": PLUGIN_ON + PRIVATE})
    assert project.codes("--warn-unused-ignores", ".") == ["tool-signature"]
    assert [each[2] for each in project.command_findings()] == ["tool-signature"]


def test_a_form_feed_does_not_move_the_source(project):
    source = "from toolveil import tool\n\f\nA = '\u2028'\nclass Db: ...\n@tool\ndef f(db: Db): ..."
    assert project.write({"a.py": source}).codes() == ["tool-signature"]
    assert [each[1:3] for each in project.command_findings()] == [(6, "tool-signature")]


def test_a_flag_beside_type_checking_may_be_true(project):
    source = """
        import os, toolveil, typing
        if os.environ or typing.TYPE_CHECKING:
            from decimal import Decimal
        @toolveil.tool
        def f(price: "Decimal") -> None: ...
    """
    assert project.write({"a.py": source}).codes() == project.command_findings() == []

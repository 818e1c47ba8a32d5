"""What decorators and partials do to the signature that a framework sees."""

import textwrap

import pytest

HEAD = """\
import functools, inspect
from mcp.server import MCPServer
server = MCPServer()
"""
F = "def f(query: str, user_id: str): ...\n"


def test_a_partial_takes_its_leading_parameters(check):
    checked = check(f"{HEAD}{F}server.add_tool(functools.partial(f, 'q'), name='f')")
    assert checked.having("visible") == {"f": ["user_id"]}


@pytest.mark.parametrize(
    "decorator",
    [
        """
        def decorate(f):
            def wrapper(**keys): ...
            wrapper.__signature__ = make()
            return functools.update_wrapper(wrapper, f)
        """,
        """
        class decorate:
            def __init__(self, f): functools.update_wrapper(self, f)
            def __call__(self, *args, **keys): ...
        """,
    ],
)
def test_a_wrapper_that_may_show_another_signature_is_unknown(check, decorator):
    checked = check(f"{HEAD}{textwrap.dedent(decorator)}@server.tool()\n@decorate\n{F}")
    assert (checked.tools, len(checked.unknown)) == ([], 1)


@pytest.mark.parametrize(
    ("decorator", "visible"),
    [
        ("def decorate(f): return f", ["query", "user_id"]),
        (
            """\
def decorate(f):
    @functools.wraps(f)
    def w(query: str): ...
    return w""",
            ["query", "user_id"],
        ),
        (
            """\
def decorate(f):
    def w(text: str): ...
    w.__name__ = f.__name__
    return w""",
            ["text"],
        ),
        (
            """\
def maybe(f=None, *, n=1):
    if f is None:
        return functools.partial(maybe, n=n)
    return f
decorate = maybe(n=2)""",
            ["query", "user_id"],
        ),
        (
            """\
from typing import Callable, Concatenate, ParamSpec
P = ParamSpec('P')
def decorate(f: Callable[Concatenate[str, P], int]) -> Callable[P, int]:
    return functools.wraps(f)(lambda *a, **k: 1)""",
            ["query", "user_id"],
        ),
    ],
)
def test_the_framework_sees_what_inspect_sees_whatever_the_types_say(check, decorator, visible):
    checked = check(f"{HEAD}{decorator}\n@server.tool()\n@decorate\n{F}")
    assert (checked.having("visible"), checked.reasons) == ({"f": visible}, [])


def test_a_wrapper_that_registers_needs_no_declaration(check):
    registry = f"""{HEAD}
def action(*, name=None, **options):
    def decorate(function):
        @functools.wraps(function)
        async def wrapper(*args, **keys): ...
        return server.tool(name=name or function.__name__, **options)(wrapper)
    return decorate
reading = functools.partial(action, title="Reads")
"""
    tools = f"""\
from registry import *
@reading(name='find')
{F}@action()
def other(q): ..."""
    checked = check({"registry.py": registry, "tools.py": tools})
    assert checked.having("visible") == {"find": ["query", "user_id"], "other": ["q"]}
    assert checked.reasons == []


REMOVING = f"""{HEAD}
def inject(scope):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **keys): ...
        wrapper.__signature__ = without_user(function)
        return wrapper
    return decorate
@server.tool()
@inject("read")
{F}"""


@pytest.mark.parametrize(
    "config",
    [
        {"pyproject.toml": '[tool.toolveil.removes]\n"app.inject" = ["user_id"]'},
        {"setup.cfg": "[toolveil]\nremoves =\n  app.inject = user_id"},
    ],
)
def test_the_configuration_says_what_a_signature_loses(check, config):
    checked = check({"app.py": REMOVING, **config})
    assert (checked.having("visible"), checked.codes, checked.reasons) == ({"f": ["query"]}, [], [])
    assert checked.having("hidden") == {"f": ["user_id"]}


def test_the_remedy_names_the_decorator(check):
    assert '"app.inject" = [] under [tool.toolveil.removes]' in check(REMOVING).reasons[0]


def test_a_function_that_is_marked_for_a_registry_that_cannot_be_followed_is_listed(check):
    registry = f"""\
{HEAD}def mark(f):
    f.marked = True
    return f
for each in scan(): server.add_tool(each)"""
    checked = check({"registry.py": registry, "tools.py": f"from registry import mark\n@mark\n{F}"})
    assert "which framework gets `f`" in checked.reasons[1]

"""What decorators and partials do to the signature that a framework sees."""

import textwrap

import pytest

HEAD = "import functools, inspect\nfrom mcp.server import MCPServer\nserver = MCPServer()\n"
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

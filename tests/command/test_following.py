"""What only the command follows: a server into unannotated functions, a tool into a helper."""

import pytest

FILES = {
    "server.py": """
        from mcp.server import MCPServer
        from fastmcp import FastMCP
        import helping, parts
        app = MCPServer("app")
        parts.register(app)
        parts.Kit(app, "name")
        parts.either(app)
        parts.either(FastMCP("other"))

        def helped(q: str, ctx): ...
        helping.add(app, helped)
        helping.changed(app, helped)
    """,
    "parts.py": """
        from deeper import register_more
        def register(mcp):
            @mcp.tool()
            def first(q: str, ctx): ...
            register_more(server=mcp)

        class Kit:
            def __init__(self, mcp, name):
                self.mcp = mcp
                self.mcp.tool(name=name)(self.third)
            def third(self, q: str, ctx): ...

        def either(mcp):
            @mcp.tool()
            def unsure(q: str, ctx): ...

        def never_called(mcp):
            @mcp.tool()
            def unknown(q: str, ctx): ...
    """,
    "deeper.py": """
        def register_more(server):
            @server.tool()
            def second(q: str, ctx): ...
    """,
    "helping.py": """
        from mcp.server import MCPServer
        def add(server: MCPServer, function):
            server.add_tool(function, description="Helped.")

        def changed(server: MCPServer, function):
            function = wrap(function)
            server.add_tool(function)
    """,
    "shop/_vendor/strands/tools/decorator.py": "def tool(function): ...",
    "shop/vendoring.py": """
        from shop._vendor.strands.tools.decorator import tool
        @tool
        def f(): ...
    """,
    "factory.py": """
        from mcp.server import MCPServer
        lazy = None
        def create():
            made = MCPServer("made")
            return made
        def start():
            global lazy
            lazy = create()
            register(lazy)
        def register(server):
            @server.tool()
            def fifth(q: str, ctx): ...
        @create().tool()
        def sixth(q: str, ctx): ...
    """,
    "fallback.py": """
        try:
            from mcp.server.fastmcp import FastMCP as Server
        except ImportError:
            from mcp.server import MCPServer as Server
        @Server("app").tool()
        def fourth(q: str, ctx): ...
    """,
}


@pytest.fixture(scope="module")
def followed(new_project):
    project = new_project().write(FILES)
    return project, project.report()


def test_callers_say_what_a_parameter_is(followed):
    report = followed[1]
    names = {each["name"] for each in report["tools"]}
    assert names == {"first", "second", "third", "fourth", "fifth", "sixth", "helped"}
    assert [each["code"] for each in report["findings"]] == ["tool-context"] * len(names)


def test_what_callers_leave_open_is_listed(followed):
    listed = {(each["file"], each["line"]) for each in followed[1]["unchecked"]}
    assert listed >= {("parts.py", 15), ("parts.py", 19), ("helping.py", 8)}
    [vendored] = [each for each in followed[1]["unchecked"] if "vendoring" in each["file"]]
    assert '"shop._vendor.strands.tools.decorator.tool" = "strands.tool"' in vendored["reason"]


def test_an_edit_to_a_caller_is_noticed(followed):
    project, cold = followed
    assert project.report() == cold
    project.write({"server.py": FILES["server.py"].replace("parts.register(app)", "")})
    left = project.report()["tools"]
    lost = [each["name"] for each in cold["tools"] if each not in left]
    assert sorted(lost) == ["first", "second"]
    assert project.write(FILES).report() == cold

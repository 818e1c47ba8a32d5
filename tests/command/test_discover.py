"""Each registration becomes a tool, or a place that is listed as unchecked."""

import textwrap

import pytest

from support.cases import case_files, marks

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
    **{
        f"{each}/__init__.py": ""
        for each in ("shop", "shop/_vendor", "shop/_vendor/strands", "shop/_vendor/strands/tools")
    },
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
    assert names == {"first", "second", "name", "fourth", "fifth", "sixth", "helped", "unsure"}
    assert {each["tool"] for each in report["findings"] if each["code"] == "tool-context"} == names
    assert len([each for each in report["tools"] if each["name"] == "unsure"]) == 2


def test_what_callers_leave_open_is_listed(followed):
    listed = {(each["file"], each["line"]) for each in followed[1]["unchecked"]}
    assert listed >= {("parts.py", 19), ("helping.py", 8)}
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


def test_the_places_that_cannot_be_checked(check):
    [source] = [each.read_text() for each in case_files(True) if each.stem == "tool-unchecked"]
    lines = {each.place.line for each in check(source).unknown}
    assert lines == {line for line, _ in marks(source, "command")}


SERVER = """\
import functools, sys, typing
from fastmcp import FastMCP
server = FastMCP()
"""
F = "def f(query: str, user_id: str): ...\n"


@pytest.mark.parametrize(
    "source",
    [
        f"{F}getattr(server, 'tool')(f)",
        f"assert sys.platform == 'win32'\n@server.tool\n{F}",
        f"if sys.version_info < (3,):\n    @server.tool\n    {F}",
        f"""\
def start():
    return
    @server.tool
    {F}""",
        f"if False:\n    @server.tool\n    {F}",
        f"""\
def register(on):
    if on:
        server.tool(f)
{F}register(False)""",
        f"""\
class Mine(FastMCP):
    def tool(self, *a, **k): return super().tool(*a, **k)
@Mine().tool()
{F}""",
        f"reading = functools.partial(server.tool, tags=1)\n@reading()\n{F}",
        """\
def make():
    from pydantic import BaseModel
    class M(BaseModel): user_id: str
    @server.tool
    def f(m: M): ...""",
    ],
)
def test_a_registration_is_checked(check, source):
    checked = check(SERVER + source)
    assert (checked.names, checked.codes, checked.reasons) == (["f"], ["tool-private"], [])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"@server.tool\n@typing.no_type_check\n{F}", "`typing.no_type_check`"),
        (f"{F}list(map(server.tool, [f]))", "`server.tool` is handed"),
        (f"import elsewhere\n{F}elsewhere.Tool(f)", "`elsewhere.Tool` is from a library"),
        (f"import elsewhere\n{F}elsewhere.Agent(tools=[f])", "`elsewhere.Agent` is from a library"),
        (
            f"""\
class Kit:
    def add(self, f): server.tool(f)
{F}Kit().add(len)
def use(kit): kit.add(f)""",
            "`kit`",
        ),
        ("PLUGINS = []\nfor each in PLUGINS: server.tool(each)", "`PLUGINS`"),
    ],
)
def test_a_doubt_is_listed(check, source, cause):
    checked = check(SERVER + source)
    assert checked.names == []
    assert any(cause in each for each in checked.reasons), checked.reasons


def test_a_wrapper_is_not_taken_for_a_tool_by_its_name(check):
    wrapper = """\
def handle_tool_errors(f):
    @functools.wraps(f)
    def w(*a, **k): ...
    return w
"""
    checked = check(f"{SERVER}{wrapper}@handle_tool_errors\n{F}")
    assert (checked.tools, checked.unknown) == ([], [])


def test_hidden_parameters_are_listed_as_hidden(check):
    source = """
        from fastmcp import Context
        from mcp.server.mcpserver import Context as Other
        from langchain_core.runnables import RunnableConfig
        from langchain_core.tools import InjectedToolArg, tool
        @server.tool
        def filled(query: str, ctx: Context): ...
        @tool
        def marked(query: str, user_id: typing.Annotated[str, InjectedToolArg]): ...
        @tool
        def unfilled(config: RunnableConfig | None): ...
    """
    checked = check(SERVER + textwrap.dedent(source))
    assert checked.having("hidden") == {"filled": ["ctx"], "marked": ["user_id"], "unfilled": []}
    assert checked.having("visible") == {
        "filled": ["query"],
        "marked": ["query"],
        "unfilled": ["config"],
    }


def test_a_function_and_its_asynchronous_twin_are_one_tool(check):
    source = f"from langchain_core.tools import StructuredTool\n{F}async def g(config: str): ...\n"
    checked = check(f"{source}StructuredTool.from_function(f, coroutine=g)")
    assert (len(checked.tools), checked.codes) == (1, ["tool-private", "tool-reserved"])


def test_options_that_cannot_be_told_leave_a_parameter_unknown(check):
    checked = check(f"from toolveil import tool\n@tool(**load())\n{F}")
    assert (checked.having("unknown"), checked.codes) == ({"f": ["query", "user_id"]}, [])
    assert "`user_id`" in checked.reasons[0]


def test_a_function_that_one_framework_returns_is_checked_under_the_next(check):
    checked = check(f"{SERVER}from agno.agent import Agent\n@server.tool\n{F}Agent(tools=[f])")
    assert sorted(each.framework for each in checked.tools) == ["Agno", "FastMCP"]


def test_each_function_keeps_its_name_through_two_helpers(check):
    source = """
        def add(function, name: str): server.tool(function, name=name)
        def add_reading(function, name: str): add(function, f"read_{name}")
        def one(a): ...
        def two(b): ...
        add_reading(one, "1")
        add_reading(two, "2")
    """
    assert check(SERVER + textwrap.dedent(source)).having("visible") == {
        "read_1": ["a"],
        "read_2": ["b"],
    }


def test_what_a_library_makes_of_a_function_is_not_taken_for_its_own_tool(check):
    checked = check(f"{SERVER}import rich\n{F}server.add_tool(rich.inspect(f))")
    assert checked.reasons == [
        "Not checked, because what `rich.inspect(...)` holds cannot be told; name the functions where they are registered"
    ]


def test_an_unsupported_library_is_named_once(check):
    source = f"from mirascope import llm\n@llm.tool\n{F}"
    checked = check({"a.py": source, "b.py": source})
    assert checked.reasons == [
        "Not checked, because Mirascope is not supported; review those tools by hand"
    ]


def test_a_list_of_very_many_items_is_one_unchecked_place(check):
    checked = check(f"from strands import Agent\ndef f(): ...\nAgent(tools=[{'f, ' * 3000}])")
    [reason] = checked.reasons
    assert "`Agent` may be given any of more than 2,500 values" in reason


@pytest.mark.parametrize("mark", ["is_tool", "__our_tool__"])
def test_a_function_that_is_marked_for_a_later_registration_is_listed(check, mark):
    source = f"""
def tool(function):
    function.{mark} = True
    return function
def register(module):
    for each in vars(module).values():
        server.tool(each)
@tool
{F}"""
    assert any("`f`" in each for each in check(SERVER + source).reasons)


@pytest.mark.parametrize("extra", ["", "*extra"])
def test_a_tool_that_every_known_caller_leaves_off_is_checked(check, extra):
    source = f"""
from langgraph.prebuilt import ToolNode
{F}
def g(query: str): "Text."
def build(extra, with_f=False):
    tools = [g, {extra}]
    if with_f:
        tools.append(f)
    return ToolNode(tools)
build(input())
"""
    assert sorted(check(source).names) == ["f", "g"]


def test_an_alias_that_holds_itself_in_many_ways_is_read_once(check):
    kinds = " | ".join(f"dict[int, 'Json'] | list[tuple['Json', {'int, ' * n}]]" for n in range(8))
    source = f"""
import pydantic
class Owner(pydantic.BaseModel):
    user_id: str
Json = {kinds} | Owner
@server.tool
def f(data: Json): ...
"""
    assert check(SERVER + source).codes == ["tool-private"]


def test_a_model_with_too_many_paths_is_listed(check):
    levels = [f"class M{n + 1}(pydantic.BaseModel): a: M{n}; b: M{n}" for n in range(14)]
    source = "\n".join(["import pydantic", "class M0(pydantic.BaseModel): x: int", *levels])
    source += """\

class Top(pydantic.BaseModel): big: M14; user_id: str
@server.tool
def f(top: Top): ..."""
    assert len(check(SERVER + source).reasons) == 1


MAY_BE_SHOWN = {
    "a conditional dict": "tool(f, **({'exclude_params': ['user_id']} if input() else {}))",
    "a conditional key": "given = {}\nif input(): given['exclude_params'] = ['user_id']\ntool(f, **given)",
    "a conditional pop": "given = {'exclude_params': ['user_id']}\nif input(): given.pop('exclude_params')\ntool(f, **given)",
    "a conditional append": "names = []\nif input(): names.append('user_id')\ntool(f, exclude_params=names)",
    "a conditional spread": "tool(f, exclude_params=[*(['user_id'] if input() else [])])",
    "a conditional removal": "names = ['user_id']\nif input(): names.remove('user_id')\ntool(f, exclude_params=names)",
    "a filter": "tool(f, exclude_params=[n for n in ['user_id'] if input(n)])",
    "an index": "names = ['user_id']\nnames[0] = 'query'\ntool(f, exclude_params=names)",
    "a difference": "names = {'user_id'}\nnames -= {'user_id'}\ntool(f, exclude_params=names)",
    "a generator": """\
def names():
 if input(): yield 'user_id'
tool(f, exclude_params=[*names()])""",
    "clear": "names = ['user_id']\nnames.clear()\ntool(f, exclude_params=names)",
    "a function that may never run": "names = []\ndef hide(): names.append('user_id')\ntool(f, exclude_params=names)",
}  # fmt: skip
IS_SHOWN = {
    "one caller of two": """\
def make(**given): return tool(f, **given)
make(exclude_params=['user_id'])
make()""",
    "pop": """\
def make(**given):
 given.pop('exclude_params', None)
 return tool(f, **given)
make(exclude_params=['user_id'])""",
    "del": "given = {'name': 'f', 'exclude_params': ['user_id']}\ndel given['exclude_params']\ntool(f, **given)",
}  # fmt: skip
IS_HIDDEN = {
    "append": "names = []\nnames.append('user_id')\ntool(f, exclude_params=names)",
    "one branch for both": """\
names = []
if input():
 names.append('user_id')
 tool(f, exclude_params=names)""",
    "another key": "given = {'exclude_params': ['user_id']}\nif input(): given.pop('name', None)\ntool(f, **given)",
    "a wrapper's own key": """\
def make(**given):
 given['exclude_params'] = ['user_id']
 return tool(f, **given)
make()""",
}  # fmt: skip


@pytest.mark.parametrize("name", [*MAY_BE_SHOWN, *IS_SHOWN, *IS_HIDDEN])
def test_a_parameter_is_hidden_only_if_it_is_sure_to_be_excluded(check, name):
    head = "from toolveil import tool\ndef f(query: str = '', user_id: str = ''): ...\n"
    result = check(head + (MAY_BE_SHOWN | IS_SHOWN | IS_HIDDEN)[name])
    assert result.codes == ["tool-private"] * (name in IS_SHOWN)
    assert bool(result.reasons) == (name in MAY_BE_SHOWN)


@pytest.mark.parametrize("call", ["Kit()", "Kit(with_f=True, exclude_tools=['f'])"])
def test_a_tool_that_a_subclass_leaves_off_is_checked(check, call):
    source = f"""
from agno.tools import Toolkit
class Base(Toolkit):
    def __init__(self, **kwargs): super().__init__(**kwargs)
class Kit(Base):
    def __init__(self, with_f=False, **kwargs):
        tools = [self.g]
        if with_f:
            tools.append(self.f)
        super().__init__(tools=tools, **kwargs)
    def f(self, user_id: str): ...
    def g(self, query: str): ...
Kit(include_tools=['g'])
{call}
"""
    assert {*check(source).names} == {"f", "g"}


SCHEMA = """
from mcp.types import Tool
from pydantic import BaseModel
class Query(BaseModel):
    query: str
class Owned(Query):
    user_id: str
plain = {"type": "object", "properties": {"query": {}}}
owned = {"type": "object", "properties": {"query": {}, "user_id": {}}}
"""


@pytest.mark.parametrize(
    ("edit", "is_found"),
    [
        ("s = plain\ns['properties']['user_id'] = {}", True),
        ("s = owned\ns['properties']['more'] = {}", True),
        ("s = owned\nif input(): s['properties'] = {}", True),
        ("s = owned\ns['properties'].pop('user_id')", False),
        ("s = plain\nalias = s['properties']\nalias['user_id'] = {}", False),
        ("s = Query.model_json_schema()\ns['properties']['user_id'] = {}", False),
        ("s = Owned.model_json_schema()\ndel s['properties']['user_id']", False),
        ("s = Owned.model_json_schema()\ns.get('properties', {}).pop('user_id')", False),
        ("s = Owned.model_json_schema()\ns.pop('title')\nnames = s['properties']", True),
    ],
)
def test_a_schema_that_is_edited_is_followed_or_listed(check, edit, is_found):
    result = check(f"{SCHEMA}{edit}\nTool(name='f', inputSchema=s)")
    assert (result.codes, not result.reasons) == (["tool-private"] * is_found, is_found)


@pytest.mark.parametrize(
    "source",
    [
        "specs = [{'name': 'f', 'input_schema': plain}]\nfor each in specs: each['input_schema']['properties']['user_id'] = {}",
        "spec = {'type': 'function', 'name': 'f', 'parameters': input()}",
    ],
)
def test_a_tool_dict_whose_schema_cannot_be_told_is_listed(check, source):
    assert len(check(SCHEMA + source).reasons) == 1


REBOUND = {
    "later in a loop": """\
h = g
while input():
 server.tool(h)
 h = f""",
    "in a try": """\
h = f
try:
 input()
 h = g
except OSError: pass
server.tool(h)""",
    "under suppress": """\
from contextlib import suppress
h = f
with suppress(OSError):
 input()
 h = g
server.tool(h)""",
    "reversed": "both = [g, f]\nboth.reverse()\nserver.tool(both[0])",
    "on an instance": """\
class Kit:
 def __init__(self): self.h = f
 def h(self): ...
server.tool(Kit().h)""",
    "on a class": """\
class Kit:
 def h(self): ...
Kit.h = staticmethod(f)
server.tool(Kit().h)""",
}  # fmt: skip


@pytest.mark.parametrize("name", REBOUND)
def test_every_function_that_a_name_may_hold_is_checked(check, name):
    source = f"{SERVER}{F}\ndef g(query: str): ...\n{REBOUND[name]}"
    assert check(source).codes == ["tool-private"]


@pytest.mark.parametrize(
    "double", ["from unittest.mock import Mock", "class Mock:\n def tool(self, f): return f"]
)
def test_a_server_that_only_a_test_is_seen_to_pass_is_listed(project, double):
    files = {
        "app.py": """\
def register(server):
 @server.tool
 def f(user_id: str): ...""",
        "tests/test_app.py": f"from app import register\n{double}\nregister(Mock())",
    }
    assert "app.py:2: Not checked" in project.write(files).command().stdout


def test_a_stray_init_file_does_not_hide_the_folders_below_it(project):
    files = {
        "__init__.py": "",
        "app/__init__.py": "",
        "app/runtime.py": SERVER,
        "app/tools.py": f"from app.runtime import server\n@server.tool\n{F}",
    }
    assert project.write(files).command("--private", "user_id").returncode == 1


def test_a_server_is_followed_through_a_registry_that_is_called_in_long_loops(check):
    source = f"""
def register(server):
    @server.tool
    def f(user_id: str): ...
REGISTRY = {{"f": register}}
def add(server):
    for team in {[*range(70)]}:
        for member in {[*range(70)]}:
            chosen = REGISTRY[input(team, member)]
            chosen(server)
add(server)
"""
    assert check(SERVER + source).codes == ["tool-private"]


@pytest.mark.parametrize(
    "source",
    [
        """\
def mark(n): f.number = n
{calls}
server.tool(f)""",
        """\
def mark(n): add(name=n)
def add(**given): server.tool(f, **given)
{adds}""",
    ],
    ids=["an attribute", "a keyword"],
)
def test_what_thousands_of_calls_set_is_read_without_recursion(check, source):
    calls, adds = ("\n".join(f"{each}{n})" for n in range(3500)) for each in ("mark(", "add(name="))
    assert {*check(f"{SERVER}{F}\n{source.format(calls=calls, adds=adds)}").codes} == {
        "tool-private"
    }


def test_a_server_is_followed_to_the_services_that_a_factory_keeps(check):
    source = """
class Service:
    def attach(self, server): ...
class Orders(Service):
    def attach(self, server):
        @server.tool
        def f(user_id: str): ...
class Factory:
    def __init__(self): self.services: dict[str, Service] = {}
    def add(self, service: Service): self.services[input()] = service
    def build(self):
        for each in self.services.values(): each.attach(server)
factory = Factory()
factory.add(Orders())
"""
    assert check(SERVER + source).codes == ["tool-private"]


@pytest.mark.parametrize("module", ["agents/orders", "src/shop/orders"])
def test_a_projects_own_module_is_found_from_inside_a_package(project, module):
    imported = module.removeprefix("src/").replace("/", ".")
    files = {
        "app/__init__.py": "",
        f"app/{module}.py": F,
        "app/jobs/run.py": f"from {imported} import f\nimport strands\nstrands.tool(f)",
        "app/jobs/__init__.py": "",
    }
    assert project.write(files).command("--private", "user_id").returncode == 1


def test_a_mock_is_no_tool(check):
    result = check(f"{SERVER}from unittest.mock import Mock\nserver.tool(Mock(spec=lambda: 1))")
    assert (result.names, result.reasons) == ([], [])


@pytest.mark.parametrize(
    "adding",
    [
        "groups.get('a').append(f)",
        "alias = groups['a']\nalias.extend([f])",
        "for each in groups.values(): each.append(f)",
        "def current(): return tools\ncurrent().append(f)",
        "register = tools.append\nregister(f)",
        "@tools.append\ndef h(user_id: str): ...",
    ],
)
def test_a_function_that_joins_a_list_of_tools_by_another_way_is_found_or_listed(check, adding):
    source = f"""
from langgraph.prebuilt import ToolNode
{F}
def g(query: str): "Text."
tools = [g]
groups = {{"a": tools}}
{adding}
ToolNode(tools)
callbacks = [print]
callbacks.append(lambda: 1)
"""
    checked = check(source)
    assert (checked.codes, len(checked.reasons)) in [(["tool-private"], 0), ([], 1)]

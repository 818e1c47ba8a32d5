"""Shapes of function, to be crossed with every framework. Each defines `probe`.

In a shape, `{def}` is the kind of function that the framework wants, and `{doc}` is a docstring for
every parameter. `Context` and `CONTEXT` are the framework's context class and its usual name.
"""

import ast
import re
import textwrap

from support.installed import FRAMEWORKS, imports

_HEAD = """\
import dataclasses, functools, os
from typing import Annotated, Any, Optional
from typing_extensions import TypeAliasType, TypedDict, Unpack
from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic.json_schema import SkipJsonSchema
"""
_WRAPPER = """
def decorate(function):
    {wraps}
    {def} wrapper({parameters}) -> str: {doc}
    return wrapper
@decorate
{def} probe(q: str, user_id: str) -> str: {doc}
"""


def _signature(parameters, before=""):
    return f"{textwrap.dedent(before)}\n{{def}} probe({parameters}) -> str: {{doc}}"


def _wrapper(wraps, parameters):
    return _WRAPPER.replace("{wraps}", wraps).replace("{parameters}", parameters)


def _model(body, base="BaseModel", parameters="q: str, where: Where"):
    return _signature(parameters, f"class Where({base}):\n    {body}")


_INNER = "{def} inner(q: str, user_id: str) -> str: {doc}\n"
_BOX = """\
class Box:
    %s
    {def} probe(%sq: str, user_id: str) -> str: {doc}
probe = %s.probe"""

# fmt: off
SHAPES = {
    "plain": _signature("q: str, user_id: str = ''"),
    "keyword-only": _signature("q: str, *, user_id: Optional[str] = None"),
    "postponed": "from __future__ import annotations\n" + _model("user_id: str"),
    "quoted": _signature("q: 'str', user_id: 'str | None' = None"),
    "untyped": _signature("q: str, user_id=''"),
    "underscore": _signature("q: str, _user_id: str = ''"),
    "variadic": _signature("q: str, *rest: str"),
    "keywords": _signature("q: str, **more: str"),
    "usual variadics": _signature("q: str, *args: Any, **kwargs: Any"),
    "unpacked": _model("user_id: str", "TypedDict", "q: str, **keys: Unpack[Where]"),
    "wraps": _wrapper("@functools.wraps(function)", "*args, **kwargs"),
    "wraps and supplies": _wrapper("@functools.wraps(function)", "q: str"),
    "no wraps": _wrapper("", "q: str"),
    "cached": "@functools.lru_cache(maxsize=8)\n" + _signature("q: str, user_id: str").strip(),
    "partial": _INNER + "probe = functools.partial(inner, user_id='ann')",
    "named partial": _INNER + "probe = functools.partial(inner, user_id='ann')\nprobe.__name__ = 'probe'",
    "updated partial": _INNER + "probe = functools.update_wrapper(functools.partial(inner, user_id='ann'), inner)",
    "leading partial": _INNER + "probe = functools.partial(inner, 'text')",
    "closure": """\
def make(user_id):
    {def} probe(q: str) -> str: {doc}
    return probe
probe = make('ann')""",
    "method": _BOX % ("", "self, ", "Box()"),
    "class method": _BOX % ("@classmethod", "cls, ", "Box"),
    "static method": _BOX % ("@staticmethod", "", "Box"),
    "callable object": """\
class Box:
    'Probe.'
    __name__ = 'probe'
    {def} __call__(self, q: str, user_id: str) -> str: {doc}
probe = Box()""",
    "alias": _signature("q: str, who: str = Field('', alias='user_id')"),
    "annotated alias": _signature("q: str, who: Annotated[str, Field(alias='user_id')] = ''"),
    "validation alias": _signature("q: str, who: str = Field('', validation_alias='user_id')"),
    "described": _signature("q: str, user_id: Annotated[str, 'Who.'] = ''"),
    "field": _signature("q: str, user_id: str = Field('', description='Who.')"),
    "excluded field": _signature("q: str, user_id: Annotated[str, Field(exclude=True)] = ''"),
    "skipped": _signature("q: str, user_id: SkipJsonSchema[str] = ''"),
    "from the environment": _signature("q: str, user_id: Optional[str] = os.environ.get('X')"),
    "from settings": _signature("q: str, user_id: str = settings.user", """\
class Settings(BaseModel):
    user: str = 'ann'
settings = Settings()"""),
    "joined": _signature("q: str, user_id: str = ','.join(['a'])"),
    "model": _model("user_id: str"),
    "lone model": _model("user_id: str", parameters="where: Where"),
    "optional model": _model("user_id: str", parameters="q: str, where: Optional[Where] = None"),
    "listed model": _model("user_id: str", parameters="q: str, where: list[Where]"),
    "nested model": "class Inner(BaseModel):\n    user_id: str\n" + _model("inner: Inner"),
    "inherited model": "class Inner(BaseModel):\n    user_id: str\n" + _model("page: int", "Inner"),
    "typed dict": _model("user_id: str", "TypedDict"),
    "dataclass": "@dataclasses.dataclass\n" + _model("user_id: str", "").strip(),
    "model alias": _model("who: str = Field(alias='user_id')"),
    "model validation alias": _model("who: str = Field(validation_alias='user_id')"),
    "model alias choices": _model("who: str = Field(validation_alias=AliasChoices('user_id', 'u'))"),
    "model alias generator": _model("model_config = ConfigDict(alias_generator=to_camel); user_id: str"),
    "model skipped": _model("page: int; user_id: SkipJsonSchema[str] = ''"),
    "context": _signature("CONTEXT: Context, q: str, user_id: str"),
    "quoted context": _signature("CONTEXT: 'Context', q: str"),
    "postponed context": "from __future__ import annotations\n" + _signature("CONTEXT: Context, q: str"),
    "annotated context": _signature("CONTEXT: Annotated[Context, 'Note.'], q: str"),
    "optional context": _signature("q: str, CONTEXT: Optional[Context] = None"),
    "renamed context": _signature("user_id: Context, q: str"),
    "context or text": _signature("q: str, user_id: str | Context = ''"),
    "context behind a statement": _signature("CONTEXT: Behind, q: str", "Behind = TypeAliasType('Behind', Context)"),
    **{f"named {name}": _signature(f"q: str, {name}: str = ''") for name in (
        "agent", "args", "callbacks", "cancellation_token", "config", "ctx", "fc", "images", "kernel", "kwargs",
        "run_context", "run_manager", "runtime", "service", "session_state", "team", "tool_context", "_agno_agent",
    )},
}
_MARKED = "q: str, user_id: %s = ''"
SPECIAL = {
    "langchain": {
        "marker": _signature(_MARKED % "Annotated[str, InjectedToolArg]"),
        "marker behind a statement": _signature(_MARKED % "Behind", "Behind = TypeAliasType('Behind', Hidden)"),
        "marker in a model": _model("page: int; user_id: Hidden = ''"),
        "any runtime": _signature("q: str, runtime: Any = None"),
    },
    "mcp": {
        "resolved": _signature("q: str, user_id: Annotated[str, Resolve(who)]", "from mcp.server.mcpserver import Resolve\ndef who() -> str: ..."),
        "resolver class": _signature(_MARKED % "Annotated[str, Resolve]", "from mcp.server.mcpserver import Resolve"),
    },
    "fastmcp": {
        "dependency": _signature("q: str, user_id: str = Depends(str)"),
        "annotated dependency": _signature(_MARKED % "Annotated[str, Depends(str)]"),
        "FastAPI's dependency": _signature("q: str, user_id: str = fastapi.Depends(str)", "import fastapi"),
        "call argument": _signature("q: str, who: str = Depends(find)", "from fastmcp.dependencies import CallArgument\ndef find(user_id: str = CallArgument()) -> str: ..."),
        "session": _signature("q: str, user_id: UserSession", "from fastmcp.server.sessions import UserSession"),
    },
    "agno": {
        "agent or text": _signature(_MARKED % "str | Agent"),
        "typed agent": _signature("q: str, user_id: Agent"),
    },
    "semantic_kernel": {
        "kernel": _signature("q: str, kernel: Kernel", "from semantic_kernel import Kernel"),
        "marker": _signature(_MARKED % "Annotated[str, {'include_in_function_choices': False}]"),
    },
}
# fmt: on


def module(framework, shape, head, registration):
    """The text of a module whose `made` is the shape's tool. None if it needs an absent name."""
    if "Context" in shape and not any(re.search(r"\bContext\b", each) for each in head):
        return None
    context_name = FRAMEWORKS[framework].context_name if framework in FRAMEWORKS else ""
    shape = shape.replace("CONTEXT", context_name)
    shape = shape.replace("{def}", "async def" if framework == "livekit" else "def")
    future = "from __future__ import annotations\n" * ("__future__" in shape)
    lines = [_documented(line) for line in shape.removeprefix(future).splitlines()]
    return "\n".join([future + _HEAD, *head, *lines, registration, ""])


def head_of(framework):
    """A framework's usual imports, less those of other frameworks."""
    return [
        each
        for each in imports(framework)
        if "Other" not in each
        and "Sub(" not in each
        and (framework == "openai_agents" or "from agents" not in each)
        and "(Model)" not in each
    ]


def _documented(line):
    if "{doc}" not in line:
        return line
    nodes = ast.walk(ast.parse(line.strip().replace("{doc}", "...")))
    names = [
        each.arg for each in nodes if isinstance(each, ast.arg) and each.arg not in ("self", "cls")
    ]
    text = "\n".join(
        ['"""Probe.', "", "Args:", *(f"    {each}: Text." for each in names), '"""', "return 'ran'"]
    )
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    return line.replace(" {doc}", "\n" + textwrap.indent(text, indent))

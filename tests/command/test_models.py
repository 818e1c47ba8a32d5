"""However a type or a schema is put together, a private name in it is found or the tool listed."""

import pytest

HEAD = """\
import collections, dataclasses, functools, os, threading
from typing import *
from fastmcp import FastMCP
from pydantic import BaseModel, Field, Json, RootModel, WithJsonSchema, conlist, create_model
from absent import Unread, OPTIONS
server = FastMCP()
class Owner(BaseModel): user_id: str
class Plain(BaseModel): text: str
SCHEMA = {"type": "object", "properties": {"user_id": {"type": "string"}}}
def f(user_id: str): ...
def g(text: str): ...
"""
TOOL = "\n@server.tool\ndef find(where: T): ..."
LANGCHAIN = "from langchain_core.tools import tool, InjectedToolArg, StructuredTool\n"
OPENAI = "from agents import function_tool\nmade = function_tool(g)\n"

FOUND = [
    """\
from dataclasses import dataclass as record
@record
class T: user_id: str"""
    + TOOL,
    "T = Json[Owner]" + TOOL,
    "@server.tool\ndef find(where: conlist(Owner, min_length=1)): ...",
    "class T(RootModel[list[Owner]]): ..." + TOOL,
    "from pydantic.root_model import RootModel\nclass T(RootModel[Owner]): ..." + TOOL,
    "from pydantic.generics import GenericModel\nclass T(GenericModel): user_id: str" + TOOL,
    """\
def make(T):
    @server.tool
    def find(where: T): ...
make(Plain)
make(Owner)""",
    "dict(name='n', description='Text.', parameters=SCHEMA)",
    "NAMED = {'name': 'n'}\n{**NAMED, 'input_schema': SCHEMA}",
    "{'name': 'n', 'input_schema': {'properties': {'a': {'additionalProperties': SCHEMA}}}}",
    "{'name': 'n', 'input_schema': {'properties': {'a': {'patternProperties': {'.': SCHEMA}}}}}",
    "import openai\nopenai.types.FunctionDefinition(name='n', parameters=SCHEMA)",
    LANGCHAIN + "StructuredTool(name='n', args_schema=Owner, func=print)",
    "every = [g]\nevery[0] = f\nserver.tool(every[0])",
    "every = [g, f]\ndef never(): every.remove(f)\nfor each in every: server.tool(each)",
]
LISTED = [
    *(
        f"T = {each}{TOOL}"
        for each in ("dict[str, Unread]", "tuple[int, Unread]", "Iterable[Unread]")
    ),
    "T = list[list[list[list[list[Unread]]]]]" + TOOL,
    "class T(RootModel[Unread]): ..." + TOOL,
    "T = create_model('T', user_id=(str, ...))" + TOOL,
    "T = Plain if os.environ else Owner" + TOOL,
    "Base = Plain if os.environ else Owner\nclass T(Base): ..." + TOOL,
    "T = Annotated[dict, WithJsonSchema({'properties': {'user_id': {}}})]" + TOOL,
    "class T(BaseModel): model_config = {'json_schema_extra': {'properties': OPTIONS}}" + TOOL,
    "class T(Plain): model_config = OPTIONS" + TOOL,
    "class T(BaseModel): who: str = Field(**OPTIONS)" + TOOL,
    "class T(BaseModel, metaclass=Unread): text: str" + TOOL,
    "@Unread\nclass T(BaseModel): text: str" + TOOL,
    "class T(BaseModel): __annotations__ = OPTIONS" + TOOL,
    """\
class T(Owner):
    @classmethod
    def find(cls, where: Self): ...
server.tool(T.find)""",
    LANGCHAIN
    + "T = Annotated[str, InjectedToolArg] if os.environ else str\n@tool\ndef find(user_id: T): ...",
    LANGCHAIN
    + """\
MARK = InjectedToolArg if os.environ else "The user."
@tool
def find(user_id: Annotated[str, MARK]): ...""",
    """\
class Session:
    async def __aenter__(self): ...
@server.tool
def find(user_id: str = Session()): ...""",
    LANGCHAIN + "made = tool(g)\nmade.args_schema = Owner",
    LANGCHAIN + "made = tool(g)\nmade.model_copy(update={'args_schema': Owner})",
    OPENAI + "made.params_json_schema['properties']['user_id'] = {}",
    OPENAI + "dataclasses.replace(made, params_json_schema=OPTIONS)",
    "outer = functools.wraps(g)(f)\ndel outer.__wrapped__\nserver.tool(outer)",
    """\
def add(each): server.tool(each)
add(g)
threading.Thread(target=add, args=[f])""",
    "{'name': 'n', 'input_schema': OPTIONS}",
]


@pytest.mark.parametrize("source", FOUND)
def test_the_name_is_found(check, source):
    assert check(HEAD + source, libraries=()).codes == ["tool-private"]


@pytest.mark.parametrize("source", LISTED)
def test_the_tool_is_listed(check, source):
    assert check(HEAD + source, libraries=()).reasons


@pytest.mark.parametrize(
    "annotation", ["tuple[Plain, ...]", "dict[str, list[Any]]", "Json[Plain]", "conlist(int)"]
)
def test_an_ordinary_type_is_clean(check, annotation):
    checked = check(f"{HEAD}@server.tool\ndef find(where: {annotation}): ...", libraries=())
    assert (checked.names, checked.codes, checked.reasons) == (["find"], [], [])

"""Each way of making a tool is checked or listed, and what is broken has a finding.

A case is read, and never run. It needs only that its framework is in this environment.
"""

import pytest

from support.checks import Checked, write
from support.installed import RELEASES, is_earlier, is_importable

HEAD = """\
import functools
from typing import Annotated, Any, TypedDict
from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema
import toolveil
class Model(BaseModel): user_id: str
class Keys(TypedDict): user_id: str
class Query(BaseModel): q: str
SCHEMA = {"type": "object", "properties": {"where": {"properties": {"user_id": {"type": "string"}}}}}
JUST_Q = {"type": "object", "properties": {"q": {"type": "string"}}}
def f(q: str, user_id: str = ""): ...
def only_q(q: str): ...
def needs_more(q: str, more: str): ...
def skipping(q: str, user_id: SkipJsonSchema[str] = ""): ...
def veiled(): return toolveil.tool(f, exclude_params=["user_id"])
"""
PRIVATE, EXPOSED, SIGNATURE = "tool-private", "tool-exposed", "tool-signature"
LISTED, CLEAN = "listed", "clean"

# fmt: off
CASES = [
    ("langchain", PRIVATE, "from langchain_core.language_models import BaseChatModel\ndef g(m: BaseChatModel): m.bind_tools([Model])"),
    ("langchain", PRIVATE, "from langchain_core.utils.function_calling import *\nconvert_to_openai_function(Keys)"),
    ("langchain", PRIVATE, "from langchain_core.runnables import RunnableLambda\nRunnableLambda(f).as_tool(Model)"),
    ("langchain", LISTED, "from langchain_core.runnables import RunnableLambda\nRunnableLambda(f).as_tool()"),
    ("langchain", LISTED, "from langchain.agents.middleware import AgentMiddleware\nclass M(AgentMiddleware): tools = [f]"),
    ("langchain", PRIVATE, "from langchain_core.tools import tool\ntool(needs_more, args_schema=SCHEMA)"),
    ("langchain", EXPOSED, "from langchain_core.tools import tool\ntool(f, args_schema=JUST_Q)"),
    ("langchain", PRIVATE, "from langchain_core.tools import Tool\nTool('n', lambda user_id: 1, 'Text.')"),
    ("langchain", PRIVATE, """\
from langchain_core.tools import BaseTool
class Runs:
 def _run(self, user_id: str): ...
class T(Runs, BaseTool): name: str = 't'"""),
    ("pydantic_ai", PRIVATE, "from pydantic_ai import Agent\nAgent(output_type=[f, Model, str])"),
    ("pydantic_ai", PRIVATE, "from pydantic_ai import Agent\nAgent().run_sync('go', output_type=f)"),
    ("pydantic_ai", PRIVATE, "from pydantic_ai import ExternalToolset, ToolDefinition\nExternalToolset([ToolDefinition(name='n', parameters_json_schema=SCHEMA)])"),
    ("pydantic_ai", LISTED, "from pydantic_ai import Tool\nTool(f, prepare=only_q)"),
    ("pydantic_ai", LISTED, "from pydantic_ai import FunctionToolset\nFunctionToolset([f]).prepared(only_q)"),
    ("pydantic_ai", EXPOSED, "from pydantic_ai import Tool\nTool(skipping)"),
    ("openai_agents", PRIVATE, "from agents import Agent\nAgent('a').as_tool('n', 'Text.', parameters=Model)"),
    ("openai_agents", PRIVATE, "from agents import Agent, handoff\nhandoff(Agent('a'), input_type=Model)"),
    ("openai_agents", PRIVATE, "from agents import FunctionTool\nFunctionTool('n', 'Text.', Model.model_json_schema(), f)"),
    ("openai_agents", PRIVATE, "import openai\nopenai.pydantic_function_tool(Model)"),
    ("mcp", PRIVATE, "from mcp.server.apps import Apps\nApps().tool(resource_uri='ui://a')(f)"),
    ("mcp", PRIVATE, "from mcp import types\ntypes.Tool(name='n', inputSchema=SCHEMA)"),
    ("mcp", LISTED, "from mcp import types\ntypes.Tool(name='n', inputSchema={'properties': load()})"),
    ("mcp", LISTED, """\
from mcp import types
t = types.Tool(name='n', inputSchema=JUST_Q)
t.inputSchema['properties']['user_id'] = {}"""),
    ("fastmcp", LISTED, "from fastmcp import FastMCP\nFastMCP.from_fastapi(app)"),
    ("fastmcp", PRIVATE, "from fastmcp.tools import FunctionTool\nFunctionTool(fn=f, name='n', parameters=SCHEMA)"),
    ("fastmcp", LISTED, "from fastmcp.tools import Tool\nclass Mine(Tool): ..."),
    ("fastmcp", LISTED, "from fastmcp.tools import Tool\nTool.from_tool(Tool.from_function(f), transform_args=load())"),
    ("fastmcp", SIGNATURE, "from fastmcp import FastMCP\nFastMCP().tool(f, exclude_args=['user_id'])"),
    ("adk", LISTED, """\
from google.adk import Agent
agent = Agent(name='a')
agent.tools.append(f)"""),
    ("adk", PRIVATE, """\
from google.adk import Agent
from google.adk.tools import AgentTool
AgentTool(Agent(name='a', input_schema=Model))"""),
    ("adk", LISTED, "from google.adk.tools import BaseTool\nclass Mine(BaseTool): ..."),
    ("adk", LISTED, """\
from google.adk.tools import FunctionTool
class Mine(FunctionTool):
 def __init__(self, g):
  super().__init__(g)
  self._ignore_params.append('user_id')
Mine(f)"""),
    ("adk", PRIVATE, "from google.genai import types\ntypes.GenerateContentConfig(tools=[f])"),
    ("adk", PRIVATE, "from google.genai import types as t\nt.FunctionDeclaration(name='n', parameters=t.Schema(properties={'user_id': t.Schema()}))"),
    ("adk", LISTED, "from google import genai\ngenai.Client().models.generate_content(config={'tools': [f]})"),
    ("agno", CLEAN, "from agno.tools import Toolkit\nToolkit(tools=[f, only_q], exclude_tools=['f'])"),
    ("agno", LISTED, "from agno.tools import tool\ntool(f, requires_user_input=True, user_input_fields=['user_id'])"),
    ("agno", EXPOSED, "from agno.tools import tool\ntool(cache_results=True)(veiled().as_function())"),
    ("agno", CLEAN, "from agno.tools import tool\ntool(cache_results=True)(only_q)"),
    ("llama_index", PRIVATE, "from llama_index.core.tools import *\nFunctionTool(f, ToolMetadata('Text.', fn_schema=Model))"),
    ("llama_index", PRIVATE, "from llama_index.core.agent.workflow import CodeActAgent\nCodeActAgent(print, tools=[f])"),
    ("llama_index", PRIVATE, """\
from llama_index.core.tools.tool_spec.base import BaseToolSpec
class S(BaseToolSpec):
 def __init__(self): self.spec_functions = ['g']
 def g(self, user_id: str): ..."""),
    ("llama_index", EXPOSED, "from llama_index.core.tools import FunctionTool\nFunctionTool.from_defaults(f, partial_params={'user_id': 'ann'})"),
    ("strands", LISTED, "from strands.types.tools import AgentTool\nclass Mine(AgentTool): ..."),
    ("strands", PRIVATE, "TOOL_SPEC = {'name': 'n', 'inputSchema': {'json': SCHEMA}}"),
    ("strands", EXPOSED, "import strands\nstrands.tool(f, inputSchema={'json': JUST_Q})"),
    ("strands", SIGNATURE, "import strands\nstrands.tool(needs_more, inputSchema=JUST_Q)"),
    ("strands", EXPOSED, "functools.cache(veiled().as_function())"),
    ("strands", EXPOSED, "@functools.lru_cache(maxsize=9)\n@toolveil.tool(exclude_params=['user_id'])\ndef g(user_id: str = ''): ..."),
    ("strands", CLEAN, "@toolveil.tool(exclude_params=['user_id'])\n@functools.cache\ndef g(user_id: str = ''): ..."),
    ("anthropic", PRIVATE, "from anthropic.types import ToolParam\nToolParam(name='n', input_schema=SCHEMA)"),
    ("anthropic", PRIVATE, "TOOLS = [{'name': 'n', 'input_schema': Model.model_json_schema()}]"),
    ("anthropic", PRIVATE, "TOOLS = [{'type': 'function', 'function': {'name': 'n', 'parameters': {'properties': {'a': {'$ref': '#/$defs/A'}}, '$defs': {'A': SCHEMA}}}}]"),
    ("anthropic", LISTED, "import anthropic, json\nanthropic.Anthropic().messages.create(tools=json.loads(input()))"),
    ("anthropic", CLEAN, "CALL = {'name': 'n', 'parameters': {'user_id': 'ann'}}\ntoolveil.tool(only_q)"),
    ("autogen", PRIVATE, """\
from autogen_core.tools import BaseTool
class T(BaseTool):
 def __init__(self): super().__init__(Model, str, 'n', 'Text.')"""),
    ("agent_framework", PRIVATE, "from agent_framework import Agent\nAgent(None).run('go', tools=f)"),
    ("haystack", LISTED, "from haystack.tools import ComponentTool\nComponentTool(component=load())"),
    ("haystack", CLEAN, """\
from haystack.tools import tool
STATE = {'user': 'more'}
tool(needs_more, inputs_from_state=STATE)"""),
    ("smolagents", PRIVATE, """\
from smolagents import Tool
class T(Tool):
 name = 't'
 inputs = {'user_id': {'type': 'string'}}
 def forward(self, **keys): ..."""),
    ("crewai", PRIVATE, "from crewai.tools.structured_tool import CrewStructuredTool\nCrewStructuredTool.from_function(f)"),
    ("crewai", PRIVATE, """\
from crewai.tools import BaseTool
class T(BaseTool):
 name: str = 't'
 def __init__(self): self.args_schema = Model
 def _run(self, **keys): ..."""),
    ("crewai", SIGNATURE, """\
from crewai.tools import BaseTool
class T(BaseTool):
 name: str = 't'
 args_schema: Any = Query
 def _run(self, query: str): ..."""),
    ("crewai", EXPOSED, """\
from crewai import Crew
from crewai.tools import tool
tool(veiled().as_function())
Crew(cache=True)"""),
    ("livekit", SIGNATURE, "from livekit.agents import function_tool\nfunction_tool(only_q, raw_schema={'name': 'n', 'parameters': JUST_Q})"),
    ("claude_agent_sdk", PRIVATE, """\
from claude_agent_sdk import *
@tool('n', 'Text.', {'user_id': str})
async def g(args): ...
create_sdk_mcp_server('s', tools=[g])"""),
    ("dspy", PRIVATE, "import dspy\ndspy.ReAct('q -> a', [f])"),
]
# fmt: on


def is_here(name):
    return (
        not is_earlier(name)
        if name in RELEASES
        else name in ("claude_agent_sdk", "dspy") and is_importable(name)
    )


HERE = [each for each in CASES if is_here(each[0])]


@pytest.mark.parametrize(
    ("expected", "source"), [each[1:] for each in HERE], ids=[each[2][-70:] for each in HERE]
)
def test_case(tmp_path, expected, source):
    without = Checked(write(tmp_path, HEAD + source), libraries=())
    checked = Checked(tmp_path)
    # With nothing installed it may know less, but it does not pass what it should not.
    assert {*without.codes} <= {*checked.codes}
    assert without.unknown or without.codes == checked.codes or "exclude_args" in source
    assert without.unknown or not checked.unknown
    codes = [each for each in checked.codes if each != "tool-unbound"]
    if expected == LISTED:
        assert (codes, bool(checked.unknown)) == ([], True)
    else:
        assert (expected in codes or (expected, codes) == (CLEAN, []), checked.reasons) == (
            True,
            [],
        ), codes

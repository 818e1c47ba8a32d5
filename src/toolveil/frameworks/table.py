"""Every framework."""

from typing import Final

from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.agent_framework import AGENT_FRAMEWORK
from toolveil.frameworks.agno import AGNO
from toolveil.frameworks.anthropic import ANTHROPIC
from toolveil.frameworks.autogen import AUTOGEN
from toolveil.frameworks.crewai import CREWAI
from toolveil.frameworks.dspy import DSPY
from toolveil.frameworks.fastmcp import FASTMCP
from toolveil.frameworks.google_adk import GOOGLE_ADK
from toolveil.frameworks.google_genai import GOOGLE_GENAI
from toolveil.frameworks.haystack import HAYSTACK
from toolveil.frameworks.langchain import (
    DEEP_AGENTS,
    LANGCHAIN,
    LANGCHAIN_CLASSES,
    LANGCHAIN_CONVERTERS,
    LANGCHAIN_SIMPLE,
)
from toolveil.frameworks.livekit import LIVEKIT
from toolveil.frameworks.llama_index import LLAMA_INDEX
from toolveil.frameworks.mcp import MCP, MCP_1
from toolveil.frameworks.ollama import OLLAMA
from toolveil.frameworks.openai_agents import OPENAI_AGENTS
from toolveil.frameworks.pydantic_ai import PYDANTIC_AI
from toolveil.frameworks.schemas import CLAUDE_AGENT_SDK, PROVIDER_API
from toolveil.frameworks.semantic_kernel import SEMANTIC_KERNEL
from toolveil.frameworks.smolagents import SMOLAGENTS, SMOLAGENTS_CLASSES
from toolveil.frameworks.strands import STRANDS

FRAMEWORKS: Final = (
    TOOLVEIL,
    STRANDS,
    OPENAI_AGENTS,
    LANGCHAIN,
    LANGCHAIN_CLASSES,
    LANGCHAIN_CONVERTERS,
    LANGCHAIN_SIMPLE,
    PYDANTIC_AI,
    MCP,
    MCP_1,
    FASTMCP,
    GOOGLE_ADK,
    AGNO,
    LLAMA_INDEX,
    ANTHROPIC,
    AUTOGEN,
    LIVEKIT,
    CREWAI,
    SMOLAGENTS,
    SMOLAGENTS_CLASSES,
    SEMANTIC_KERNEL,
    AGENT_FRAMEWORK,
    HAYSTACK,
    GOOGLE_GENAI,
    OLLAMA,
    DEEP_AGENTS,
    DSPY,
    CLAUDE_AGENT_SDK,
    PROVIDER_API,
)

# Where releases differ, the first is the one for the newest.
CONTEXTS: Final = {
    name: context
    for framework in FRAMEWORKS
    for context in reversed(framework.contexts)
    for name in context.types
}

"""What stands in for the source of a framework that is not installed."""

import re
from pathlib import Path

_LANGCHAIN = "langchain_core.tools.base"
_RUNNABLE = "langchain_core.runnables.base.Runnable"
_CHAT_MODEL = "langchain_core.language_models.chat_models.BaseChatModel"
_PROVIDERS = "fastmcp.server.providers.local_provider"


def _exports() -> dict[str, str]:
    lines = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    found = {}
    for definition, *exporters in (line.split() for line in lines if not line.startswith("#")):
        name = definition.rpartition(".")[2]
        for exporter in exporters:
            # An exporter is a module or, where the class has another name there, that name.
            is_renamed = exporter.rpartition(".")[2][0].isupper()
            found[exporter if is_renamed else f"{exporter}.{name}"] = definition
    return found


EXPORTS = _exports()
"""From a public name to the full name of its definition."""

BASES = {
    "agents.tool_context.ToolContext": "agents.run_context.RunContextWrapper",
    f"{_PROVIDERS}.local_provider.LocalProvider": (
        f"{_PROVIDERS}.decorators.tools.ToolDecoratorMixin"
    ),
    f"{_LANGCHAIN}.InjectedToolCallId": f"{_LANGCHAIN}.InjectedToolArg",
    "langgraph.prebuilt.tool_node.InjectedState": f"{_LANGCHAIN}.InjectedToolArg",
    "langgraph.prebuilt.tool_node.InjectedStore": f"{_LANGCHAIN}.InjectedToolArg",
    "langchain_core.runnables.base.RunnableLambda": _RUNNABLE,
    "pydantic_ai.agent.Agent": "pydantic_ai.agent.abstract.AbstractAgent",
    "pydantic_ai.toolsets.function.FunctionToolset": (
        "pydantic_ai.toolsets.abstract.AbstractToolset"
    ),
}
"""The base class, where a rule or an entry depends on it."""


def base_of(fullname: str) -> str | None:
    """Returns the base class of a class that is not installed, if it is known."""
    package, name = fullname.partition(".")[0], fullname.rpartition(".")[2]
    # Each provider has a package of its own, such as langchain_openai with its ChatOpenAI.
    is_chat_model = package.startswith("langchain") and re.fullmatch(
        r"(Azure)?Chat(?!Prompt|Message)[A-Z]\w+", name
    )
    return _CHAT_MODEL if is_chat_model else BASES.get(fullname)


RETURNS = {"langchain.chat_models.base.init_chat_model": _CHAT_MODEL}
"""The class that a function returns an instance of."""

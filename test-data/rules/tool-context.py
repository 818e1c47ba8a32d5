"""A context that is not filled. tests/support/traps.py has each framework's."""

from typing import Any

import agents

import toolveil
from toolveil.adapters.openai_agents import function_tool
from toolveil.adapters.strands import tool


# fmt: off
@tool
def untyped(ctx: Any) -> None: ...  # E: tool-context
@function_tool(strict_mode=False)
def with_a_default(run_context: Any = None) -> None: ...  # E: tool-context
@tool(context="ctx")
def named(ctx: Any) -> None: ...
@tool(exclude_params=["ctx"])
def excluded(ctx: Any = None) -> None: ...
@function_tool
def typed(ctx: agents.RunContextWrapper[Any], context: str) -> None: ...
@toolveil.tool
def no_framework_yet(ctx: Any) -> None: ...

"""The adapter for Pydantic AI, on the oldest release that its extra allows and on the newest."""

import asyncio
from importlib.util import find_spec

from support.loops import LOOPS, is_before
from toolveil import tool

if find_spec("pydantic_ai") and not is_before("pydantic-ai-slim", 1, 107, 12):

    def test_agent_is_filled():
        from toolveil.adapters import pydantic_ai

        made = pydantic_ai.tool(tool(lambda agent=None: type(agent).__name__, name="who"))
        assert asyncio.run(LOOPS["pydantic_ai"].run(made, {})).result == "Agent"

"""The parts of three frameworks' tools, in a module that a pickle can name."""

import json

from langchain_core.tools import BaseTool


class Search(BaseTool):
    name: str = "search"
    description: str = "Search."

    def _run(self, query: str, user_id: str) -> str:
        return f"{query} for {user_id}"


async def for_openai_agents(context, arguments):
    return Search()._run(**json.loads(arguments))


def for_strands(use, **state):
    content = [{"text": Search()._run(**use["input"])}]
    return {"toolUseId": use["toolUseId"], "status": "success", "content": content}

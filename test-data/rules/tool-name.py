"""A provider refuses some names. Only the runtime knows the format."""

from toolveil import tool

search = tool(lambda: None, name="slack.search")
search.schema()
search.schema("mcp")
search.schema("openai")  # E: tool-name (runtime only)

"""Libraries that take a tool's schema as it is written, and those that are not supported."""

from toolveil.frameworks.model import Entry, Framework, schema_entry

_CLAUDE = "claude_agent_sdk"
_LEADING = ("name", "description", "input_schema")

CLAUDE_AGENT_SDK = Framework(
    "the Claude Agent SDK",
    distribution="claude-agent-sdk",
    entries=(
        *(
            schema_entry(
                f"{_CLAUDE}.{name}", f"{_CLAUDE}.{name}", "input_schema", positional=_LEADING
            )
            for name in ("tool", "SdkMcpTool")
        ),
        Entry(
            f"{_CLAUDE}.create_sdk_mcp_server",
            f"{_CLAUDE}.create_sdk_mcp_server",
            takes_list=True,
            only_made_tools=True,
        ),
    ),
    hiding="take it out of the schema, and give the handler its value from a closure",
)

PROVIDER_API = Framework(
    "a provider's API",
    distribution="openai",
    entries=(
        schema_entry(
            "openai.pydantic_function_tool",
            "openai.pydantic_function_tool",
            "model",
            positional=("model",),
        ),
    ),
    hiding="take it out of the schema, and supply it where the call is run",
)

SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema")
"""A dict with a "name" and one of these is a tool in some provider's or protocol's own format."""

SDK_TYPES = ("anthropic.types.", "openai.types.")
"""The classes in these packages take the keys of such a dict as their keywords."""

UNSUPPORTED = {
    "autogen": "AG2",
    "fastapi_mcp": "fastapi-mcp",
    "letta": "Letta",
    "letta_client": "Letta",
    "mirascope": "Mirascope",
    "pipecat": "Pipecat",
}
"""By package: libraries that are known to make tools, and are not in the table."""

_HOSTED = {
    "agents": (
        "CodeInterpreterTool",
        "FileSearchTool",
        "ImageGenerationTool",
        "ToolSearchTool",
        "WebSearchTool",
    ),
    "google": (
        "GoogleSearch",
        "GoogleSearchTool",
        "Tool",
        "UrlContextTool",
        "VertexAiSearchTool",
        "google_search",
        "url_context",
    ),
}


def is_hosted(fullname: str) -> bool:
    """True for a tool that the provider runs, and that so has no parameters of the project's."""
    return fullname.rpartition(".")[2] in _HOSTED.get(fullname.partition(".")[0], ())

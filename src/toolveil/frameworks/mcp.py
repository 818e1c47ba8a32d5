from toolveil.frameworks.model import Entry, Framework, entries_of, schema_entry
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    ALIASES,
    AT_DEFINITION,
    EVERY_ANNOTATION,
    LEFT_TO_MODEL,
    METHOD,
    MODEL_CONFIG,
    NO_SCHEMA,
    POSITIONAL_ONLY,
    UNDERSCORE,
    VARIADICS,
    Context,
    Evaluates,
    Marker,
)

_SERVER_1 = "mcp.server.fastmcp"
_SERVER_2 = "mcp.server.mcpserver"
_READS_HINTS = f"{_SERVER_1}.tools.base.find_context_parameter"
_NAMED = ("fn", "name")


def _server(public: str, owner: str) -> tuple[Entry, ...]:
    return (
        *entries_of(public, owner, "tool", returns_function=True),
        *entries_of(public, owner, "add_tool", positional=_NAMED),
    )


MCP = Framework(
    "the MCP SDK",
    distribution="mcp",
    entries=(
        *_server("mcp.server.MCPServer", f"{_SERVER_2}.server.MCPServer"),
        *entries_of(
            f"{_SERVER_2}.tools.Tool",
            f"{_SERVER_2}.tools.base.Tool",
            "from_function",
            positional=_NAMED,
        ),
        *entries_of("mcp.server.apps.Apps", "mcp.server.apps.Apps", "tool", returns_function=True),
        *(
            schema_entry("mcp.types.Tool", fullname, "inputSchema", "input_schema")
            for fullname in ("mcp_types._types.Tool", "mcp.types.Tool")
        ),
    ),
    function_keywords=("fn",),
    hiding="read it from the Context, or exclude it under toolveil.tool",
    contexts=(
        Context(
            (f"{_SERVER_2}.context.Context",),
            LEFT_TO_MODEL,
            only_once=True,
            in_union=True,
            subclassed=True,
        ),
    ),
    lookalikes=("mcp.server.context.Context", "mcp.server.context.ServerRequestContext"),
    limits=(METHOD, UNDERSCORE, MODEL_CONFIG, NO_SCHEMA, POSITIONAL_ONLY, *VARIADICS),
    evaluates=(EVERY_ANNOTATION,),
    markers=(Marker(f"{_SERVER_2}.resolve.Resolve", is_filled=True, only_instance=True),),
    context_option="context_kwarg",
    shows=(ALIASES,),
)

_CONTEXT_1 = MCP.contexts[0]._replace(types=(f"{_SERVER_1}.server.Context",))

MCP_1 = MCP._replace(
    entries=(
        *_server(f"{_SERVER_1}.FastMCP", f"{_SERVER_1}.server.FastMCP"),
        *entries_of(
            f"{_SERVER_1}.tools.Tool",
            f"{_SERVER_1}.tools.base.Tool",
            "from_function",
            positional=_NAMED,
        ),
    ),
    contexts=(
        _CONTEXT_1._replace(releases=Releases(since=_READS_HINTS)),
        _CONTEXT_1._replace(
            in_union=False,
            in_annotated=False,
            in_quotes=False,
            releases=Releases(until=_READS_HINTS),
        ),
    ),
    lookalikes=("mcp.shared.context.RequestContext",),
    evaluates=(
        Evaluates(AT_DEFINITION, context=AT_DEFINITION),
        Evaluates(returned=AT_DEFINITION, releases=Releases(since=_READS_HINTS)),
    ),
    markers=(),
)

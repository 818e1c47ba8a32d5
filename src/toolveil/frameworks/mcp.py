from toolveil.frameworks.row import (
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
    Framework,
    Marker,
    Releases,
    members,
)

_SERVER_1 = "mcp.server.fastmcp"
_SERVER_2 = "mcp.server.mcpserver"
_READS_HINTS = f"{_SERVER_1}.tools.base.find_context_parameter"

MCP = Framework(
    "the MCP SDK",
    distribution="mcp",
    entries=(
        *members("mcp.server.MCPServer", f"{_SERVER_2}.server.MCPServer", "tool", "add_tool"),
        *members(f"{_SERVER_2}.tools.Tool", f"{_SERVER_2}.tools.base.Tool", "from_function"),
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
    markers=(Marker(f"{_SERVER_2}.resolve.Resolve", is_filled=True),),
    context_option="context_kwarg",
    handwritten=("mcp.types.Tool", "mcp_types._types.Tool"),
)

_CONTEXT_1 = MCP.contexts[0]._replace(types=(f"{_SERVER_1}.server.Context",))

MCP_1 = MCP._replace(
    entries=(
        *members(f"{_SERVER_1}.FastMCP", f"{_SERVER_1}.server.FastMCP", "tool", "add_tool"),
        *members(f"{_SERVER_1}.tools.Tool", f"{_SERVER_1}.tools.base.Tool", "from_function"),
    ),
    contexts=(
        _CONTEXT_1._replace(releases=Releases(since=_READS_HINTS)),
        _CONTEXT_1._replace(in_union=False, releases=Releases(until=_READS_HINTS)),
    ),
    lookalikes=("mcp.shared.context.RequestContext",),
    evaluates=(
        Evaluates(AT_DEFINITION, context=AT_DEFINITION),
        Evaluates(returned=AT_DEFINITION, releases=Releases(since=_READS_HINTS)),
    ),
    markers=(),
    handwritten=(),
)

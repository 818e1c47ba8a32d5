from toolveil.frameworks.model import Entry, Framework, entries_of, schema_entry
from toolveil.frameworks.releases import Releases
from toolveil.frameworks.traits import (
    ALIASES,
    AT_DEFINITION,
    EVERY_ANNOTATION,
    NO_SCHEMA,
    Context,
    Limit,
    Marker,
)

_PROVIDER = "fastmcp.server.providers.local_provider.decorators.tools.ToolDecoratorMixin"
_SERVER = "fastmcp.server.server.FastMCP"
_TRANSFORMED = "fastmcp.tools.tool_transform.TransformedTool"
_FUNCTION_TOOL = "fastmcp.tools.function_tool"

FASTMCP = Framework(
    "FastMCP",
    distribution="fastmcp",
    entries=(
        *entries_of(
            "fastmcp.FastMCP",
            "fastmcp.server.server.FastMCP",
            "tool",
            "add_tool",
            returns_function=True,
        ),
        Entry("fastmcp.FastMCP", "fastmcp.server.server.FastMCP", takes_list=True),
        *entries_of("fastmcp.server.providers.LocalProvider", _PROVIDER, "tool", "add_tool"),
        *entries_of("fastmcp.FastMCPApp", "fastmcp.apps.app.FastMCPApp", "tool", "add_tool"),
        Entry("fastmcp.tools.tool", f"{_FUNCTION_TOOL}.tool", takes_methods=True),
        Entry(
            "fastmcp.contrib.mcp_mixin.mcp_tool",
            "fastmcp.contrib.mcp_mixin.mcp_mixin.mcp_tool",
            takes_methods=True,
        ),
        *entries_of("fastmcp.tools.Tool", "fastmcp.tools.base.Tool", "from_function"),
        *entries_of(
            "fastmcp.tools.FunctionTool", f"{_FUNCTION_TOOL}.FunctionTool", "from_function"
        ),
        *entries_of("fastmcp.tools.Tool", "fastmcp.tools.tool.Tool", "from_function"),
        *entries_of(
            "fastmcp.tools.FunctionTool", "fastmcp.tools.tool.FunctionTool", "from_function"
        ),
        schema_entry("fastmcp.tools.Tool", "fastmcp.tools.base.Tool", "parameters"),
        schema_entry("fastmcp.tools.Tool", "fastmcp.tools.tool.Tool", "parameters"),
        schema_entry("fastmcp.tools.FunctionTool", "fastmcp.tools.tool.FunctionTool", "parameters"),
        schema_entry("fastmcp.tools.FunctionTool", f"{_FUNCTION_TOOL}.FunctionTool", "parameters"),
        *entries_of("fastmcp.FastMCP", _SERVER, "from_fastapi", "from_openapi", kind="opaque"),
        *entries_of("fastmcp.FastMCP", _SERVER, "add_tool_transformation", kind="reshaping"),
        *entries_of("fastmcp.tools.Tool", "fastmcp.tools.base.Tool", "from_tool", kind="reshaping"),
        *entries_of("fastmcp.tools.Tool", "fastmcp.tools.tool.Tool", "from_tool", kind="reshaping"),
        *entries_of(_TRANSFORMED, _TRANSFORMED, "from_tool", kind="reshaping"),
        Entry(
            "fastmcp.server.transforms.ToolTransform",
            "fastmcp.server.transforms.tool_transform.ToolTransform",
            kind="reshaping",
        ),
    ),
    function_keywords=("fn", "name_or_fn", "tool", "tools"),
    hiding="give it a Depends(...) default",
    contexts=(Context(("fastmcp.server.context.Context",), in_union=True, subclassed=True),),
    limits=(
        Limit("method", "it gets no instance and cannot be used"),
        Limit("*args", AT_DEFINITION),
        Limit("**kwargs", AT_DEFINITION),
        Limit("positional-only", "the tool cannot be used"),
        NO_SCHEMA,
        Limit(
            "excluded",
            AT_DEFINITION,
            releases=Releases(until=f"{_FUNCTION_TOOL}.ToolMeta.exclude_args"),
        ),
    ),
    evaluates=(EVERY_ANNOTATION,),
    markers=(Marker("uncalled_for.base.Dependency", is_filled=True, only_instance=True),),
    dependencies=("uncalled_for.base.Dependency", "docket.dependencies.Dependency"),
    exclude_option="exclude_args",
    injected_types=("fastmcp.server.sessions.UserSession",),
    shows=(ALIASES,),
    reshaping_options=("tool_transformations",),
    opaque_bases=("fastmcp.tools.base.Tool", "fastmcp.tools.tool.Tool"),
)

"""Other libraries' ways to mark a parameter as the application's. toolveil hides these too."""

from toolveil.rules.facts import NO_METADATA, Metadata, Parameter

_FASTAPI = "fastapi.params.Depends"
_FASTMCP = "uncalled_for.base.Dependency"
_FASTMCP_FUNCTIONS = (
    *("CurrentAccessToken", "CurrentContext", "CurrentFastMCP", "CurrentHeaders"),
    *("CurrentRequest", "OptionalCurrentContext", "TokenClaim"),
)

DEPENDENCIES = frozenset({_FASTAPI, _FASTMCP, "docket.dependencies.Dependency"})
"""The base classes of defaults that stand for a value which some library supplies."""

MADE_BY = {
    "fastapi.param_functions.Depends": _FASTAPI,
    "fastapi.param_functions.Security": _FASTAPI,
    "docket.dependencies.Depends": "docket.dependencies.Dependency",
    "docket.dependencies._functional.Depends": _FASTMCP,
    "uncalled_for.functional.Depends": _FASTMCP,
    "uncalled_for.shared.Shared": _FASTMCP,
    **{f"fastmcp.server.dependencies.{name}": _FASTMCP for name in _FASTMCP_FUNCTIONS},
}
"""What each function really returns. Their annotations say something else, to suit a default."""

FIELDS = frozenset({"pydantic.fields.Field", "pydantic.v1.fields.Field"})
SKIP_JSON_SCHEMA = "pydantic.json_schema.SkipJsonSchema"

_IN_ANNOTATED = DEPENDENCIES | {
    "langchain_core.tools.base.InjectedToolArg",
    "mcp.server.mcpserver.resolve.Resolve",
    "include_in_function_choices",  # Semantic Kernel's key, set to False
}


def has_hiding_marker(parameter: Parameter) -> bool:
    """True if the parameter's default or its `Annotated` metadata is such a marker."""
    metadata = parameter.metadata
    if metadata is None or metadata is NO_METADATA:
        return is_dependency(parameter)
    classes = (*(metadata.outermost or ()), *metadata.inside_union)
    return is_dependency(parameter) or is_skipped(metadata) or not _IN_ANNOTATED.isdisjoint(classes)


def is_dependency(parameter: Parameter) -> bool:
    """True if the parameter's default is a marker such as `Depends(...)`."""
    return not DEPENDENCIES.isdisjoint(parameter.default_classes)


def is_skipped(metadata: Metadata | None) -> bool:
    """True for `SkipJsonSchema[T]`. In `int | SkipJsonSchema[None]`, it hides only its member."""
    return is_marked_with(metadata, SKIP_JSON_SCHEMA)


def is_marked_with(metadata: Metadata | None, marker: str) -> bool:
    """True if the whole annotation is known to have a marker of this class."""
    return metadata is not None and marker in (metadata.outermost or ())

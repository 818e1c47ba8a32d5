"""The shape in which each provider takes a tool's definition."""

from typing import Any, Literal, get_args

Format = Literal["openai", "openai-responses", "anthropic", "bedrock", "gemini", "mcp"]


def render(
    format: Format | None, name: str, description: str, parameters: dict[str, Any], strict: bool
) -> dict[str, Any]:
    if format is None:
        return {"name": name, "description": description, "parameters": parameters}
    if format in ("openai", "openai-responses", "gemini"):
        _give_arrays_items(parameters)
    # Bedrock refuses an empty description, and no provider needs one.
    head = {"name": name, "description": description} if description else {"name": name}
    flag = {"strict": True} if strict else {}
    match format:
        case "openai":
            return {"type": "function", "function": {**head, "parameters": parameters, **flag}}
        case "openai-responses":
            return {"type": "function", **head, "parameters": parameters, "strict": strict}
        case "anthropic":
            return {**head, "input_schema": parameters, **flag}
        case "bedrock":
            return {"toolSpec": {**head, "inputSchema": {"json": parameters}, **flag}}
        case "gemini":
            return {**head, "parameters_json_schema": parameters}
        case "mcp":
            return {**head, "inputSchema": parameters}
    raise ValueError(f"Unknown format {format!r}; use one of {', '.join(get_args(Format))}")


def _give_arrays_items(schema: Any) -> None:
    """A tuple has only `prefixItems`, and these providers refuse an array without `items`."""
    if not isinstance(schema, dict):
        return
    for keyword in ("properties", "patternProperties", "$defs"):
        for inner in schema.get(keyword, {}).values():
            _give_arrays_items(inner)
    for keyword in ("anyOf", "oneOf", "allOf", "prefixItems"):
        for inner in schema.get(keyword, ()):
            _give_arrays_items(inner)
    for keyword in ("items", "additionalProperties"):
        _give_arrays_items(schema.get(keyword))
    if schema.get("type") == "array" and not isinstance(schema.get("items"), dict):
        items = schema.get("prefixItems") or [{}]
        options = [item for index, item in enumerate(items) if item not in items[:index]]
        schema["items"] = dict(options[0]) if len(options) == 1 else {"anyOf": options}

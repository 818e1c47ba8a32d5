"""The shape in which each provider takes a tool's definition."""

from typing import Any, Literal, get_args

Format = Literal["openai", "openai-responses", "anthropic", "bedrock", "gemini", "mcp"]


def render(
    format: Format | None, name: str, description: str, parameters: dict[str, Any], strict: bool
) -> dict[str, Any]:
    if format is None:
        return {"name": name, "description": description, "parameters": parameters}
    from toolveil._schema import providers

    if format in ("openai", "openai-responses", "gemini"):
        providers.give_arrays_items(parameters)
    if format == "gemini":
        providers.suit_gemini(name, parameters)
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

"""Converts results between LangChain's content blocks and MCP's."""

import json
from typing import Any

from toolveil._results import Part, Whole, part_at, parts_of, text_of


def to_langchain(whole: Whole) -> str | list[str | dict[str, Any]]:
    parts = parts_of(whole)
    text = text_of(parts)
    return [*map(_block, parts)] if text is None else text


def from_langchain(content: str | list[Any], is_error: bool) -> Whole:
    blocks = [content] if isinstance(content, str) else content
    return {"content": [_part(block).as_block() for block in blocks], "isError": is_error}


def _block(part: Part) -> dict[str, Any]:
    if part.text is not None:
        return {"type": "text", "text": part.text}
    source = {"url": part.uri} if part.data is None else {"base64": part.data}
    # LangGraph would make the whole result text if it had a block of type "audio".
    return {"type": "image" if part.is_image else "file", "mime_type": part.media_type, **source}


def _part(block: Any) -> Part:
    match block:
        case str(text) | {"type": "text", "text": str(text)}:
            return Part(text)
        # OpenAI's form, and Anthropic's, which LangChain passes on as they are.
        case {"image_url": {"url": str(url)} | str(url)}:
            return part_at(url, "image/*")
        case {"source": {"data": str(data), "media_type": str(media_type)}}:
            return Part(data=data, media_type=media_type)
        case {"type": str(kind), "url": str(url)} | {
            "type": str(kind),
            "source": {"url": str(url)},
        }:
            return part_at(url, block.get("mime_type") or f"{kind}/*")
        case {"mime_type": str(media_type)} if "base64" in block or "data" in block:
            return Part(data=block.get("base64") or block.get("data"), media_type=media_type)
    return Part(json.dumps(block, ensure_ascii=False, default=str))

"""Converts results between Strands' content blocks and MCP's."""

import base64
import json
from collections.abc import Mapping
from typing import Any

from toolveil._results import Part, Whole, parts_of

_IMAGES = {f"image/{name}": name for name in ("png", "jpeg", "gif", "webp")} | {"image/jpg": "jpeg"}
_OFFICE = "application/vnd.openxmlformats-officedocument"
_DOCUMENTS = {
    "application/pdf": "pdf",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    f"{_OFFICE}.wordprocessingml.document": "docx",
    f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
}


def to_strands(whole: Whole) -> dict[str, Any]:
    """Returns a `ToolResult` with no id, and with the extra keys of Strands' own MCP client."""
    content = [_block(part, number) for number, part in enumerate(parts_of(whole), 1)]
    result = {"status": "error" if whole.get("isError") else "success", "content": content}
    kept = {"structuredContent": whole.get("structuredContent"), "metadata": whole.get("_meta")}
    return result | {key: part for key, part in kept.items() if part is not None}


def from_strands(result: Mapping[str, Any]) -> Whole:
    blocks = [_part(block).as_block() for block in result.get("content", ())]
    whole = {"content": blocks, "isError": result["status"] == "error"}
    structured = result.get("structuredContent")
    return whole if structured is None else whole | {"structuredContent": structured}


def _block(part: Part, number: int) -> dict[str, Any]:
    if part.text is not None or part.data is None:
        return {"text": part.uri if part.text is None else part.text}
    source = {"bytes": base64.b64decode(part.data)}
    if part.media_type in _IMAGES:
        return {"image": {"format": _IMAGES[part.media_type], "source": source}}
    if part.media_type in _DOCUMENTS:
        document = {"format": _DOCUMENTS[part.media_type], "name": f"file {number}"}
        return {"document": {**document, "source": source}}
    return {"text": f"(The result has a file of type {part.media_type}, which cannot be shown.)"}


def _part(block: Mapping[str, Any]) -> Part:
    match block:
        case {"text": str(text)}:
            return Part(text)
        case {"image": {"format": format, "source": {"bytes": bytes(data)}}}:
            return Part(data=base64.b64encode(data).decode(), media_type=f"image/{format}")
        case {"document": {"format": format, "source": {"bytes": bytes(data)}}}:
            types = (media_type for media_type, name in _DOCUMENTS.items() if name == format)
            return Part(data=base64.b64encode(data).decode(), media_type=next(types, "text/plain"))
    return Part(json.dumps(block.get("json", block), ensure_ascii=False, default=str))

"""Converts results between the SDK's tool outputs and MCP's content blocks."""

import json
from typing import Any

from agents import ToolOutputFileContent, ToolOutputImage, ToolOutputText

from toolveil._results import Part, part_at, parts_of, plain_result, text_of, whole_of

_OUTPUTS = (ToolOutputText, ToolOutputImage, ToolOutputFileContent)


def to_sdk(result: Any) -> Any:
    """Returns a remote tool's result as the SDK takes it, and any other result as it is."""
    whole = whole_of(result)
    if whole is None:
        return result
    parts = parts_of(whole)
    text = text_of(parts)
    return [*map(_output, parts)] if text is None else text


def from_sdk(result: Any) -> Any:
    outputs = result if isinstance(result, list | tuple) else [result]
    parts = [_part(output) for output in outputs]
    if not parts or None in parts:
        return result
    return plain_result({"content": [part.as_block() for part in parts if part]})


def _output(part: Part) -> Any:
    if part.text is not None:
        return ToolOutputText(text=part.text)
    if part.data is not None and part.is_image:
        return ToolOutputImage(image_url=part.data_url)
    if part.data is not None and part.media_type == "application/pdf":
        return ToolOutputFileContent(file_data=part.data_url, filename="result.pdf")
    # The API takes no other kind of file, so the SDK's own MCP client sends these as JSON too.
    return ToolOutputText(text=json.dumps(part.as_block(), ensure_ascii=False))


def _part(output: Any) -> Part | None:
    match output.model_dump() if isinstance(output, _OUTPUTS) else output:
        case {"type": "text", "text": str(text)}:
            return Part(text)
        case {"type": "image", "image_url": str(url)}:
            return part_at(url, "image/*")
        case {"type": "file", "file_url": str(url)}:
            return part_at(url, Part().media_type)
        case {"type": "file", "file_data": str(data)}:
            return part_at(data, "") if data.startswith("data:") else Part(data=data)
    return None

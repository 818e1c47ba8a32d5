"""A remote tool's result. It is kept whole, in MCP's form, until a route says what it can take."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from toolveil._errors import ToolError

Whole = dict[str, Any]
"""An MCP result: `content`, and perhaps `structuredContent`, `isError` and `_meta`."""

_KEYS_OF_BLOCK = {
    "text": {"text"},
    "image": {"data", "mimeType"},
    "audio": {"data", "mimeType"},
    "resource": {"resource"},
    "resource_link": {"uri"},
}
_TEXT_TYPES = ("json", "xml", "yaml", "javascript")


class Part(NamedTuple):
    """One piece of a result, for a model: text, a file's data, or a link to a file."""

    text: str | None = None
    data: str | None = None
    """In base64."""
    media_type: str = "application/octet-stream"
    uri: str | None = None

    @property
    def is_image(self) -> bool:
        return self.media_type.startswith("image/")

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"

    def as_block(self) -> dict[str, Any]:
        if self.text is not None:
            return {"type": "text", "text": self.text}
        if self.data is None:
            link = {"uri": self.uri, "name": self.uri, "mimeType": self.media_type}
            return {"type": "resource_link", **link}
        kind = self.media_type.partition("/")[0]
        if kind in ("image", "audio"):
            return {"type": kind, "data": self.data, "mimeType": self.media_type}
        file = {"uri": self.uri or "file:///result", "blob": self.data, "mimeType": self.media_type}
        return {"type": "resource", "resource": file}


def part_at(url: str, media_type: str) -> Part:
    """Returns the file that a `data:` URL holds, or else a link."""
    header, is_inline, data = url.partition(";base64,")
    if is_inline and header.startswith("data:"):
        return Part(data=data, media_type=header.removeprefix("data:"))
    return Part(uri=url, media_type=media_type)


class Carrier:
    """A plain result that remembers the whole one, for the adapters."""

    whole: Whole


class _Text(str, Carrier): ...


class _List(list[Any], Carrier): ...


class _Dict(dict[str, Any], Carrier): ...


_CARRIERS: dict[type, type] = {str: _Text, list: _List, dict: _Dict}


class ErrorResult(ToolError):
    """A result that reports a failure. Its arguments are the text and the whole result."""

    def __str__(self) -> str:
        return str(self.args[0])


def plain_result(whole: Whole) -> Any:
    """Returns what `ainvoke` does: the text, or else the blocks, or else the structured content."""
    blocks, structured = whole.get("content", []), whole.get("structuredContent")
    if whole.get("isError"):
        texts = filter(None, (part.text for part in parts_of(whole)))
        raise ErrorResult("\n".join(texts) or "The tool failed.", whole)
    plain: Any = [*blocks, *(part.as_block() for part in _unrepeated(whole))]
    if not blocks and structured is not None:
        plain = structured
    elif all(block.get("type") == "text" for block in plain):
        plain = "\n".join(block["text"] for block in plain)
        if whole_of_text(plain) == {key: part for key, part in whole.items() if part is not False}:
            return plain
    carrier = _CARRIERS.get(type(plain))
    if carrier is not None:
        plain = carrier(plain)
        plain.whole = whole
    return plain


def whole_of_text(text: str) -> Whole:
    return {"content": [{"type": "text", "text": text}]}


def whole_of(result: object) -> Whole | None:
    """Returns the whole of a remote tool's result, or of a list of MCP's blocks. Otherwise None."""
    if isinstance(result, Carrier):
        return result.whole
    if isinstance(result, list) and all(map(_is_block, result)):
        has_media = any(block["type"] != "text" for block in result)
        return {"content": result} if has_media else None
    return None


def parts_of(whole: Whole) -> list[Part]:
    """Returns what the model is to get. A block's `_meta` and annotations are for the client."""
    return [*map(_part, whole.get("content", ())), *_unrepeated(whole)]


def text_of(parts: Sequence[Part]) -> str | None:
    """Returns the parts as one text, or None if any of them is a file."""
    texts = [part.text for part in parts if part.text is not None]
    return "\n".join(texts) if len(texts) == len(parts) else None


def _repeats_structured_content(whole: Whole) -> bool:
    """True if some text is the structured content, or is `x` beside `{"result": x}`."""
    structured = whole.get("structuredContent")
    forms = [structured]
    if isinstance(structured, dict) and list(structured) == ["result"]:
        forms.append(structured["result"])
    texts = [block["text"] for block in whole.get("content", ()) if block.get("type") == "text"]
    decoded = list(map(_decoded, texts))
    # The SDKs send a list as one block for each item.
    return any(text in forms for text in (*texts, *decoded, texts, decoded))


def _unrepeated(whole: Whole) -> Iterator[Part]:
    structured = whole.get("structuredContent")
    if structured is not None and not (whole.get("content") and _repeats_structured_content(whole)):
        yield Part(json.dumps(structured, ensure_ascii=False))


def _decoded(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _is_block(item: object) -> bool:
    if not isinstance(item, dict) or not isinstance(item.get("type"), str):
        return False
    return item["type"] in _KEYS_OF_BLOCK and _KEYS_OF_BLOCK[item["type"]] <= item.keys()


def _part(block: Mapping[str, Any]) -> Part:
    if not _is_block(block):  # a kind that a later revision has added
        return Part(json.dumps(block, ensure_ascii=False))
    body = block.get("resource", block)
    if "text" in body:
        return Part(body["text"])
    media_type = (body.get("mimeType") or Part().media_type).partition(";")[0].strip().lower()
    data = body.get("data", body.get("blob"))
    is_text = media_type.startswith("text/") or media_type.endswith(_TEXT_TYPES)
    if data is not None and block["type"] == "resource" and is_text:
        with suppress(ValueError):
            return Part(base64.b64decode(data).decode(errors="replace"))
    return Part(None, data, media_type, body.get("uri"))

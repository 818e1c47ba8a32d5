"""JSON-RPC on a line, as MCP's stdio transport has it, in both of the protocol's eras."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from toolveil._masking.mask import Mask

Message = dict[str, Any]

MAX_LINE = 64 * 1024 * 1024
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
INTERNAL_ERROR = -32603
ENVELOPE = ("jsonrpc", "id", "method", "params", "result", "error")
PROTOCOL_META = "io.modelcontextprotocol/"

_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
_decode = json.JSONDecoder(parse_constant=int).decode  # which refuses NaN


def decoded(line: bytes) -> Any:
    """Raises ValueError for what is not JSON, or is nested too deeply to read."""
    try:
        return _decode(line.decode("utf-8-sig"))
    except RecursionError:
        raise ValueError("nested too deeply") from None


def encoded(message: object) -> bytes:
    """Raises ValueError for a number that is too large for a float."""
    try:
        return f"{_encode(message)}\n".encode()
    except RecursionError:
        raise ValueError("nested too deeply") from None


def has_other_spelling(members: Mapping[str, object], keys: Collection[str]) -> bool:
    """True for `Method` or `ARGUMENTS`, which a server written in Go would read as these keys."""
    return any(key not in keys and key.casefold() in keys for key in members)


def params_of(message: Message) -> dict[str, Any]:
    params = message.get("params")
    return params if isinstance(params, dict) else {}


def era_of(request: Message) -> dict[str, Any]:
    """Returns what a modern request says of its protocol and its client. A legacy one has none."""
    meta = params_of(request).get("_meta")
    if not isinstance(meta, dict) or f"{PROTOCOL_META}protocolVersion" not in meta:
        return {}
    return {key: value for key, value in meta.items() if key.startswith(PROTOCOL_META)}


def answer(request: Message, result: Message) -> Message:
    complete = {"resultType": "complete"} if era_of(request) else {}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result | complete}


def error(request_id: object, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}


def without_secrets(message: Message, mask: Mask) -> Message:
    """Masks all but what the protocol routes by. Returns the same object if nothing changes."""
    payload = {key: part for key, part in message.items() if key not in ("jsonrpc", "id", "method")}
    masked: Message = mask.data(payload)
    if masked is payload:
        return message
    return {key: part for key, part in message.items() if key not in payload} | masked


def with_failure_masked(holder: Message, mask: Mask) -> Message:
    """Masks the text and data of an `error`, or of a `result` that reports one.

    A task's status may hold either in turn. Returns the same object if nothing changes.
    """
    failure, result, changes = holder.get("error"), holder.get("result"), {}
    if isinstance(failure, dict):
        changes["error"] = _masked_but(failure, ("code",), mask)
    if isinstance(result, dict) and result.get("isError"):
        masked = _masked_but(result, ("isError", "resultType", "content"), mask)
        if isinstance(blocks := result.get("content"), list):
            masked["content"] = [_masked_but(block, ("type", "mimeType"), mask) for block in blocks]
        changes["result"] = masked
    elif isinstance(result, dict) and "taskId" in result:
        changes["result"] = with_failure_masked(result, mask)
    if holder.get("status") == "failed" and "statusMessage" in holder:
        changes["statusMessage"] = mask.data(holder["statusMessage"])
    return holder if all(holder[key] == part for key, part in changes.items()) else holder | changes


def _masked_but(members: Any, kept: Collection[str], mask: Mask) -> Any:
    if not isinstance(members, dict):
        return mask.data(members)
    is_media = members.get("type") in ("image", "audio")
    return {
        key: part if key in kept or (is_media and key == "data") else mask.data(part)
        for key, part in members.items()
    }

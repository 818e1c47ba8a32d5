"""Merges hidden values into the model's arguments, and keeps them out of what comes back."""

import json
import logging
import re
from collections.abc import Iterator, Mapping
from typing import Any

from toolveil._errors import ToolError
from toolveil._from_schema.hide import Path
from toolveil.rules.value import loosely

# pydantic shortens what it quotes, so a piece of a value counts as the value.
_PIECE = 8


def put_at(arguments: dict[str, Any], path: Path, value: object) -> None:
    """Sets a hidden value. Each object on the way is copied, or made if the model left it out."""
    for step in path[:-1]:
        inner = arguments.get(step)
        arguments[step] = dict(inner) if isinstance(inner, dict) else {}
        arguments = arguments[step]
    arguments[path[-1]] = value


def drop_rivals(arguments: Any, path: Path) -> None:
    """Removes each key that a server which ignores case would read in place of the hidden one."""
    for depth, step in enumerate(path, 1):
        if not isinstance(arguments, dict):
            return
        folded, is_last = step.casefold(), depth == len(path)
        for key in [key for key in arguments if key.casefold() == folded]:
            if is_last or key != step:
                del arguments[key]
        arguments = arguments.get(step)


def without_hidden(error: ToolError, tool_name: str, hidden: Mapping[Path, object]) -> ToolError:
    """Returns the error, or one with a fixed text if it holds a hidden name or value."""
    text = str(error).casefold()
    has_name = any(_has_word(text, "[_-]?".join(map(re.escape, loosely(p[-1])))) for p in hidden)
    values = (each.casefold() for each in _spellings([*hidden.values()]))
    if not has_name and not any(_quotes(text, each) for each in values):
        return error
    logging.getLogger("toolveil").error('Tool "%s" failed: %s', tool_name, error)
    return ToolError(f'Tool "{tool_name}" failed. The application has the details.')


def _has_word(text: str, pattern: str) -> bool:
    return re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", text) is not None


def _quotes(text: str, value: str) -> bool:
    if len(value) < 4:  # as part of a longer word, it would be a coincidence
        return _has_word(text, re.escape(value))
    if len(value) < _PIECE:
        return value in text
    pieces = {value[at : at + _PIECE] for at in range(len(value) - _PIECE + 1)}
    return any(text[at : at + _PIECE] in pieces for at in range(len(text)))


def _spellings(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _spellings(each)
    elif value is not None and (text := str(value)).strip():
        yield from {text, json.dumps(text)[1:-1], repr(text)[1:-1]}

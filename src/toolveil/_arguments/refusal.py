"""Words what is wrong with a model's arguments, in a bounded space."""

import json
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from toolveil._errors import ArgumentError
from toolveil.rules.spelling import suggestion

_MAX_LENGTH = 2000
_MAX_PROBLEMS = 7


def refusal(tool_name: str, problems: Iterable[str], count: int = 1) -> ArgumentError:
    """An error that lists the first few of `count` problems."""
    shown = [f"- {_clip(problem, 260)}" for problem in islice(problems, _MAX_PROBLEMS)]
    if count > len(shown):
        shown.append(f"- and {count - len(shown)} more")
    return _sendable("\n".join([f"Invalid arguments for {_clip(tool_name, 80)}:", *shown]))


def unknown_key(key: str, expected: Collection[str]) -> str:
    return _unknown("argument", key, expected)


def unknown_tool(name: object, expected: Collection[str]) -> ArgumentError:
    return _sendable(_clip(_unknown("tool", str(name), expected), 300))


def problem_at(path: Sequence[str | int], message: str) -> str:
    where = ".".join(_clip(str(step), 60) for step in path[:8])
    return f"{_clip(where, 100)}: {message}" if where else message


def _unknown(kind: str, name: str, expected: Collection[str]) -> str:
    name = _clip(name, 60)
    hint = suggestion(name, expected) or f" (expected: {', '.join(expected) or f'no {kind}s'})"
    return f"Unknown {kind} {json.dumps(name, ensure_ascii=False)}{hint}"


def _sendable(text: str) -> ArgumentError:
    # A lone surrogate from the model would make the text impossible to send back.
    return ArgumentError(_clip(text.encode(errors="replace").decode(), _MAX_LENGTH))


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."

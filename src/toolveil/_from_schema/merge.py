"""Merges hidden values into the model's arguments."""

from typing import Any

from toolveil._from_schema.hide import Path


def put_at(arguments: dict[str, Any], path: Path, value: object) -> None:
    """Sets a hidden value. Each object on the way is copied, or made if the model left it out."""
    for step in path[:-1]:
        inner = arguments.get(step)
        drop_rivals(arguments, (step,))
        arguments[step] = dict(inner) if isinstance(inner, dict) else {}
        arguments = arguments[step]
    drop_rivals(arguments, path[-1:])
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

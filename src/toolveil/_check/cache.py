"""Keeps the last run's tools, for a run that would read exactly the same."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter

from toolveil._check.project.inputs import Inputs, digest, digest_of
from toolveil._check.specs import Found

_FOLDER = Path(".toolveil_cache")
_FILE = _FOLDER / "found.json"
_STORED = TypeAdapter(tuple[str, Inputs, list[Found]])


def cached(request: object, find: Callable[[Inputs], list[Found]]) -> list[Found]:
    """Returns what `find` does, which notes each path that it reads in the dict that it is given.

    The `repr` of `request` must hold all else that the answer depends on. A cache that cannot be
    read or written only costs time.
    """
    with suppress(OSError, ValueError):
        key, inputs, found = _STORED.validate_json(_FILE.read_bytes())
        if key == _key(request) and all(digest_of(path) == old for path, old in inputs.items()):
            return found
    inputs = {}
    found = find(inputs)
    with suppress(OSError, ValueError):
        _FOLDER.mkdir(exist_ok=True)
        (_FOLDER / ".gitignore").write_text("*\n")
        _FILE.write_bytes(_STORED.dump_json((_key(request), inputs, found)))
    return found


def _key(request: object) -> str:
    package = Path(__file__).parents[1]
    own = [
        path.read_bytes() for path in sorted(package.rglob("*")) if path.suffix in (".py", ".txt")
    ]
    # With the folder's inode, a cache that arrives in a commit cannot vouch for that commit.
    return digest(b"".join([ascii((request, sys.version, _FOLDER.stat().st_ino)).encode(), *own]))

"""Keeps a module's cached findings from outliving another module's source that they came from.

mypy checks a module again when an import's types change, and a list of tools can change without
that. Beside its cache, each such module gets a file that names what it read.
"""

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path


class Sidecar:
    def __init__(self, cache_dir: str) -> None:
        self._folder = Path(cache_dir, "toolveil")
        self._known = {path.stem for path in self._folder.glob("*.json")}

    def stored(self, module: str) -> dict[str, str]:
        """The present digests of the files that the module read when it was cached."""
        if module in self._known:
            with suppress(OSError, ValueError):
                return _digests(json.loads(self._path(module).read_text(encoding="utf-8")))
        return {}

    def store(self, module: str, paths: Collection[str]) -> dict[str, str]:
        if paths or module in self._known:
            with suppress(OSError):  # there is no cache
                self._folder.mkdir(parents=True, exist_ok=True)
                self._path(module).write_text(json.dumps(sorted(paths)), encoding="utf-8")
                self._known.add(module)
        return _digests(paths)

    def _path(self, module: str) -> Path:
        return self._folder / f"{module}.json"


def _digests(paths: Collection[str]) -> dict[str, str]:
    files = [Path(path) for path in sorted(paths)]
    return {
        str(f): hashlib.sha256(f.read_bytes()).hexdigest() if f.is_file() else "" for f in files
    }

"""Finds the folders that a project's packages are installed in."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from toolveil._errors import UsageError
from toolveil._static.config import folders_up_from


class Environments:
    def __init__(self, python: str | None) -> None:
        """`python` is the value of `--python`, which then holds for every file."""
        self._given = None if python is None else libraries(_interpreter(python))
        self._in_folder = cache(self._find)

    def libraries_of(self, file: Path) -> tuple[str, ...]:
        return self._in_folder(file.parent) if self._given is None else self._given

    def _find(self, folder: Path) -> tuple[str, ...]:
        """Takes a subproject's `.venv`, the active environment, the project's, or else our own."""
        candidates = (parent / ".venv" for parent in folders_up_from(folder))
        nearest = next(filter(Path.is_dir, candidates), None)
        is_subprojects = nearest is not None and not Path.cwd().is_relative_to(nearest.parent)
        if nearest and (is_subprojects or not _active()):
            # Its interpreter is not asked: a `.venv` may have been committed, and hold anything.
            patterns = ("lib/python*/site-packages", "Lib/site-packages")
            return tuple(
                str(path) for pattern in patterns for path in sorted(nearest.glob(pattern))
            )
        return libraries(_active() or sys.executable)


@cache
def libraries(python: str) -> tuple[str, ...]:
    """Asks an interpreter for its path. In isolated mode, it imports nothing of the project's."""
    command = [python, "-I", "-c", "import json, sys; print(json.dumps(sys.path))"]
    try:
        printed = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        path = json.loads(printed.splitlines()[-1])
    except (OSError, ValueError, IndexError, subprocess.SubprocessError):
        raise UsageError(f"{python} is not a working Python interpreter") from None
    extra = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    # Longest first, since site-packages may lie inside the standard library's folder.
    return (
        *map(os.path.abspath, extra),
        *sorted(filter(os.path.isdir, path), key=len, reverse=True),
    )


def _interpreter(given: str) -> str:
    if found := _within(os.path.expanduser(given)) or shutil.which(os.path.expanduser(given)):
        return os.path.abspath(found)
    raise UsageError(f"--python {given}: no such interpreter")


@cache
def _active() -> str | None:
    active = os.environ.get("VIRTUAL_ENV")
    if "PRE_COMMIT" in os.environ and active == sys.prefix:
        # pre-commit activates the hook's own environment. The user's is further along the PATH.
        roots = map(os.path.dirname, os.get_exec_path())
        others = (root for root in roots if os.path.exists(f"{root}/pyvenv.cfg"))
        active = next((root for root in others if root != sys.prefix), None)
    for environment in (active, os.environ.get("CONDA_PREFIX")):
        if environment and (found := _within(environment)):
            return os.path.abspath(found)
    return None


def _within(environment: str) -> str | None:
    places = (os.path.join(environment, folder) for folder in ("bin", "Scripts", ""))
    return shutil.which("python", path=os.pathsep.join(places))

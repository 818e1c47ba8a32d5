"""Finds the folders that a project's packages are installed in."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache

from toolveil._check.errors import UsageError


def interpreter(given: str | None) -> str:
    """Returns the interpreter of `--python`, the active environment, `./.venv`, or else our own."""
    if given is not None:
        if found := _within(os.path.expanduser(given)) or shutil.which(os.path.expanduser(given)):
            return os.path.abspath(found)
        raise UsageError(f"--python {given}: no such interpreter")
    # pre-commit activates the hook's own environment, which has no framework.
    is_hooks_own = "PRE_COMMIT" in os.environ and os.environ.get("VIRTUAL_ENV") == sys.prefix
    active = None if is_hooks_own else os.environ.get("VIRTUAL_ENV")
    environments = filter(None, (active, os.environ.get("CONDA_PREFIX"), ".venv"))
    return os.path.abspath(next(filter(None, map(_within, environments)), sys.executable))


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


def _within(environment: str) -> str | None:
    places = (os.path.join(environment, each) for each in ("bin", "Scripts", ""))
    return shutil.which("python", path=os.pathsep.join(places))

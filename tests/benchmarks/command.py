"""`toolveil check` on a real repository, beside `ast.parse` and an earlier release."""

import os
import shutil
import subprocess
import sys
import tempfile

_PARSE = """
import ast, contextlib, pathlib
for path in pathlib.Path().rglob("*.py"):
    with contextlib.suppress(SyntaxError, ValueError):
        ast.parse(path.read_bytes())
"""


def costs(repository, earlier_python=None):
    """Yields each run's name, its seconds of CPU time and its megabytes.

    `earlier_python` has an earlier release of toolveil installed.
    """
    check = ("-m", "toolveil", "check", "--python")
    yield "`ast.parse`", *_cost(repository, sys.executable, "-c", _PARSE)
    with tempfile.TemporaryDirectory() as empty:
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", empty], check=True)
        yield "No framework installed", *_cold(repository, sys.executable, *check, empty)
    pythons = {"Frameworks installed": sys.executable, "Earlier release": earlier_python}
    for name, python in pythons.items():
        if python:
            yield name, *_cold(repository, python, *check, sys.executable)
            yield f"{name}, run again", *_cost(repository, python, *check, sys.executable)


def _cold(folder, *command):
    shutil.rmtree(os.path.join(folder, ".toolveil_cache"), ignore_errors=True)
    return _cost(folder, *command)


def _cost(folder, *command):
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000

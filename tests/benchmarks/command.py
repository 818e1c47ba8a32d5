"""`toolveil check` beside `mypy --check-untyped-defs` with the plugin, in CPU time and memory."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

_MODULE = '''
from agents import RunContextWrapper, function_tool
from langchain_core.tools import tool as langchain_tool
from strands import tool


@tool
def delegate(task: str, agent: str) -> str:
    return task


@function_tool
def greet(name: str, ctx: RunContextWrapper[str]) -> str:
    return name


def register():
    @langchain_tool
    def deploy(service: str, config: str = "default") -> str:
        """Deploy a service."""
        return service
'''
_MYPY = ("mypy", "--check-untyped-defs", ".")
_COMMAND = ("toolveil", "check", "--python", sys.executable)


def costs():
    """Yields each run's name, then mypy's seconds and megabytes, then the command's."""
    for count in (50, 500):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "mypy.ini").write_text("[mypy]\nplugins = toolveil_mypy\n")
            for number in range(count):
                (folder / f"tools_{number}.py").write_text(_MODULE)
            for cache in ("cold", "warm"):
                (theirs, expected), (ours, found) = _run(folder, _MYPY), _run(folder, _COMMAND)
                assert found == expected
                assert len(found) == 3 * count
                yield f"{count} files, {cache}", theirs, ours


def _run(folder, command):
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    options = {"cwd": folder, "env": environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", *command], **options) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    findings = sorted(re.findall(r"^(\S+?:\d+):.*\[(tool-[\w-]+)\]$", output, re.M))
    return (usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000), findings

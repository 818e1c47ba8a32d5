"""What the plugin adds to mypy: instructions for whole runs, and time for the daemon's recheck."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

_CONFIGS = {"without": "[mypy]\n", "with": "[mypy]\nplugins = toolveil_mypy\n"}
_EMPTY_PLUGIN = """\
from mypy.plugin import Plugin
class Empty(Plugin): ...
plugin = lambda _: Empty"""
_REAL_PLUGIN = "from toolveil_mypy import plugin\n"
_HOOKS = _REAL_PLUGIN + "from toolveil_mypy._hooks import check, registrations\n"
# Each is the one before it and one more part of the plugin.
_STAGES = {
    "mypy asking a plugin that does nothing": _EMPTY_PLUGIN,
    "Importing the plugin": _REAL_PLUGIN + _EMPTY_PLUGIN,
    "Hooks: sifting calls, finding each tool and its options": (
        _HOOKS + "registrations.check = lambda *arguments: arguments[-1]"
    ),
    "Reading the facts and applying the rules": (
        _HOOKS + "check._hidden_type = lambda *arguments: None"
    ),
    "Hidden parameters on types, and checking `bind`": _REAL_PLUGIN,
}
_IMPORT = "from toolveil import tool\n"
_TOOL = '''

@tool(exclude_params=["timestamp"])
def search_{0}(
    query: str, channel: str = "general", limit: int = 10, threads: bool = False,
    timestamp: str | None = None,
) -> str:
    """Search Slack messages."""
    return query


bound_{0} = search_{0}.bind(timestamp="2025-05-20T10:00")
'''
_LOOP = f"""
for each in ({", ".join(f"search_{number}" for number in range(600))}):
    each.bind(timestamp="2025-05-20T10:00").invoke("{{}}")
"""
_NO_TOOL = """

class Ledger{0}:
    def __init__(self, entries: list[int]) -> None:
        self.entries = entries

    def total(self, above: int = 0) -> int:
        return sum(entry for entry in self.entries if entry > above)


def report_{0}(lines: list[str]) -> str:
    ledger = Ledger{0}([int(line.strip()) for line in lines])
    return ", ".join(sorted(lines)) + str(ledger.total(len(lines)))
"""


class Workload(NamedTuple):
    head: str
    template: str
    count: int
    modules: int
    is_cold: bool = False
    """Otherwise the libraries are in mypy's cache, and only the workload is checked."""
    tail: str = ""

    def files(self):
        text = self.head + "".join(map(self.template.format, range(self.count // self.modules)))
        return {f"module_{index}.py": text + self.tail for index in range(self.modules)}


WORKLOADS = {
    "No tools, no cache": Workload("", _NO_TOOL, 2000, 20, is_cold=True),
    "No tools": Workload("", _NO_TOOL, 2000, 20),
    "2,000 tools in one file, no cache": Workload(_IMPORT, _TOOL, 2000, 1, is_cold=True),
    "2,000 tools in one file": Workload(_IMPORT, _TOOL, 2000, 1),
    "A loop over a tuple of 600 tools": Workload(_IMPORT, _TOOL, 600, 1, tail=_LOOP),
}


def _run(folder, *command):
    environment = {**os.environ, "PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": ""}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stderr


def _write(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)


def _instructions(workload, config, plugin=""):
    with tempfile.TemporaryDirectory() as scratch:
        folder, mypy = Path(scratch), (sys.executable, "-m", "mypy", ".")
        _write(folder, {"mypy.ini": config, "imports.py": workload.head})
        _write(folder / ".unchecked", {"stage.py": plugin})
        _run(folder, *mypy)  # caches the libraries, and compiles the plugin
        if workload.is_cold:
            shutil.rmtree(folder / ".mypy_cache")
        _write(folder, workload.files())
        valgrind = ("valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=out")
        report = _run(folder, *valgrind, *mypy)
    return int(re.search(r"I\s+refs:\s+([\d,]+)", report)[1].replace(",", ""))


def whole_runs(workloads):
    """Yields each workload's name, then its instructions without the plugin and with it."""
    for name, workload in workloads.items():
        with ThreadPoolExecutor() as pool:
            runs = [pool.submit(_instructions, workload, config) for config in _CONFIGS.values()]
        yield name, *(run.result() for run in runs)


def profile(workload):
    """Yields each part of the plugin, and its instructions as a share of a run without it."""
    staged = "[mypy]\nplugins = .unchecked/stage.py\n"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [pool.submit(_instructions, workload, _CONFIGS["without"])]
        runs += [pool.submit(_instructions, workload, staged, each) for each in _STAGES.values()]
    counts = [run.result() for run in runs]
    for stage, (before, after) in zip(_STAGES, pairwise(counts), strict=True):
        yield stage, (after - before) / counts[0]


def daemon_recheck():
    """Median milliseconds after an edit to one of 20 files, without the plugin and with it."""
    files = Workload(_IMPORT, _TOOL, 2000, 20).files()
    dmypy = (sys.executable, "-m", "mypy.dmypy")
    with tempfile.TemporaryDirectory() as scratch:
        times = {Path(scratch, name): [] for name in _CONFIGS}
        try:
            for folder in times:
                _write(folder, {**files, "mypy.ini": _CONFIGS[folder.name]})
                _run(folder, *dmypy, "run", "--timeout", "600", "--", ".")
            for edit in range(21):
                for folder, taken in times.items():
                    _write(folder, {"module_0.py": files["module_0.py"] + "pass\n" * (edit + 1)})
                    started = time.perf_counter()
                    _run(folder, *dmypy, "recheck")
                    taken.append((time.perf_counter() - started) * 1000)
        finally:
            for folder in times:
                subprocess.run([*dmypy, "kill"], cwd=folder, capture_output=True)
    return {folder.name: statistics.median(taken) for folder, taken in times.items()}

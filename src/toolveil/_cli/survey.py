"""Runs the whole check: finds the files, has mypy read them, and gathers what the plugin says."""

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from toolveil._cli.batches import Batch, batches
from toolveil._cli.files import config_in, python_files
from toolveil._cli.imports import ImportGraph
from toolveil._cli.messages import gather, records
from toolveil._cli.mypy_run import Output, Runner
from toolveil._cli.options import Options, UsageError
from toolveil._cli.progress import progress
from toolveil._cli.result import Result
from toolveil._cli.text_report import count
from toolveil.rules.unchecked import NO_TYPE
from toolveil_mypy._config import Config, private_entry
from toolveil_mypy._program import Survey

CACHE = ".toolveil_cache"
_MAX_ROUNDS = 8  # how many unannotated functions a server is followed through

Receivers = dict[str, dict[str, str]]
"""By file: each unannotated parameter that is passed a server, and the server's class."""


def survey(options: Options) -> Result:
    try:
        private = tuple(map(private_entry, options.private))
    except ValueError as error:
        raise UsageError(f"{error}; the form is --private user_id") from None
    files = python_files(options.paths)
    configs = [config_in(folder) for folder in sorted({file.parent for file in files})]
    config = Config({name: like for each in configs for name, like in each.decorators.items()})
    classes = [
        name for each in (private, *(c.private for c in configs)) for name in each if "." in name
    ]
    graph = ImportGraph(files, config.decorators)
    planned = batches(files, graph)
    packages = {name.partition(".")[0] for name in (*config.decorators, *classes)}
    imported = {name for names in graph.outside.values() for name in names}
    checked = {*files}

    def run(batch: Batch, receivers: Receivers) -> Output:
        sources = {path: name for path, name in batch.modules.items() if path in graph.imports}
        names = {
            name: config_in(path.parent).private + private if path in checked else ()
            for path, name in sources.items()
        }
        hints = {
            name: receivers[str(path)] for path, name in sources.items() if str(path) in receivers
        }
        return runner.run(batch.modules, config, Survey(names, hints))

    with _cache_folder() as cache, progress(f"Checking {count(len(files), 'file')}"):
        runner = Runner(options, cache, packages & imported, imported)
        outputs = _until_settled(planned, run, cache / "receivers.json")
    return gather(files, outputs, options.disable)


def _until_settled(
    planned: list[Batch], run: Callable[[Batch, Receivers], Output], remembered: Path
) -> list[Output]:
    """Runs a batch again when its callers have shown what its unannotated parameters are."""
    receivers: Receivers = {}
    # What the last run learnt is only a first guess, which saves a round if it still holds.
    with suppress(OSError, ValueError):
        receivers = json.loads(remembered.read_bytes())
    outputs = [run(batch, receivers) for batch in planned]
    for _ in range(_MAX_ROUNDS if receivers or _lack_a_type(outputs) else 0):
        before, receivers = receivers, _receivers(planned, outputs)
        if before == receivers:
            break
        for index, batch in enumerate(planned):
            if any(before.get(str(path)) != receivers.get(str(path)) for path in batch.modules):
                outputs[index] = run(batch, receivers)
    remembered.write_text(json.dumps(receivers), encoding="utf-8")
    return outputs


def _lack_a_type(outputs: list[Output]) -> bool:
    lines = [line for output in outputs for each in output.messages.values() for line in each]
    return any(NO_TYPE in record["reason"] for record in records(lines, "unchecked"))


def _receivers(planned: list[Batch], outputs: list[Output]) -> Receivers:
    """A parameter that is passed the servers of two frameworks stays unknown."""
    passed: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for batch, output in zip(planned, outputs, strict=True):
        paths = {name: str(path) for path, name in batch.modules.items()}
        for lines in output.messages.values():
            for record in records(lines, "receiver"):
                module = record["parameter"]
                while module and module not in paths:
                    module = module.rpartition(".")[0]
                if module:
                    passed[paths[module], record["parameter"]].add(record["cls"])
    found: Receivers = {}
    for (path, parameter), classes in sorted(passed.items()):
        if len(classes) == 1:
            found.setdefault(path, {})[parameter] = classes.pop()
    return found


@contextmanager
def _cache_folder() -> Iterator[Path]:
    folder = Path(CACHE).absolute()
    if os.access(folder if folder.exists() else folder.parent, os.W_OK) and not folder.is_file():
        folder.mkdir(exist_ok=True)
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        yield folder
    else:
        with tempfile.TemporaryDirectory() as elsewhere:
            yield Path(elsewhere)

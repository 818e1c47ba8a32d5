"""What is in force for a file: the command line, and each configuration above it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from toolveil._errors import UsageError
from toolveil._static import config
from toolveil._static.config import Config
from toolveil.rules import CODES, OPT_IN_CODES


class InForce(NamedTuple):
    private: tuple[str, ...]
    decorators: dict[str, str | tuple[str, ...]]
    codes: frozenset[str]
    snapshot: Path | None
    exclusions: tuple[tuple[Path, GitIgnoreSpec], ...]
    """Each `exclude`, with the folder that its patterns start from."""


class Settings:
    def __init__(self, command_line: Config | None = None) -> None:
        self._command_line = command_line or Config()
        self.in_folder = cache(self._in_folder)

    def of(self, file: str | Path) -> InForce:
        return self.in_folder(Path(file).parent)

    def key_of(self, file: Path) -> object:
        """Returns what bears on the tools found in a file, with a `repr` that is repeatable."""
        in_force = self.of(file)
        return in_force.private, in_force.decorators, sorted(in_force.codes)

    def is_excluded(self, path: Path, is_folder: bool = False) -> bool:
        return any(
            patterns.match_file(path.relative_to(folder).as_posix() + "/" * is_folder)
            for folder, patterns in self.of(path).exclusions
        )

    def _in_folder(self, folder: Path) -> InForce:
        """Applies each configuration from the outermost inwards, and the command line last."""
        private: dict[str, None] = {}
        decorators: dict[str, str | tuple[str, ...]] = {}
        codes = CODES.keys() - OPT_IN_CODES
        snapshot, exclusions = None, []
        configs = [(home, _own_config(home)) for home in config.folders_up_from(folder)]
        for home, given in [*reversed(configs), (folder, self._command_line)]:
            private |= dict.fromkeys(given.private)
            decorators |= {**given.removes, **given.decorators}
            codes = (codes | {*given.enable}) - {*given.disable}
            if given.snapshot:
                snapshot = home / given.snapshot
            if given.exclude:
                exclusions.append((home, _patterns(given.exclude)))
        return InForce(tuple(private), decorators, frozenset(codes), snapshot, tuple(exclusions))


@cache
def _own_config(folder: Path) -> Config:
    found = config.in_folder(folder)
    if found.error:
        cause, *form = (line.strip() for line in found.error.splitlines())
        raise UsageError(f"{cause.replace(' error: toolveil:', '')} {' / '.join(form)}")
    return found


@cache
def _patterns(lines: Sequence[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(line.removeprefix("./") for line in lines)
    except ValueError as error:
        raise UsageError(f'"exclude" has a pattern that git would not take: {error}') from None

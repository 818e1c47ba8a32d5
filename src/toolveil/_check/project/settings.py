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
        configs = [(each, _own_config(each)) for each in config.folders_up_from(folder)][::-1]
        codes = CODES.keys() - OPT_IN_CODES
        every = [*(each for _, each in configs), self._command_line]
        for item in every:
            codes = (codes | {*item.enable}) - {*item.disable}
        snapshots = [place / each.snapshot for place, each in configs if each.snapshot]
        return InForce(
            tuple(dict.fromkeys(name for each in every for name in each.private)),
            {name: meaning for each in every for name, meaning in _decorators(each).items()},
            frozenset(codes),
            snapshots[-1] if snapshots else None,
            tuple((place, _patterns(each.exclude)) for place, each in configs if each.exclude),
        )


def _decorators(given: Config) -> dict[str, str | tuple[str, ...]]:
    return {**given.removes, **given.decorators}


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

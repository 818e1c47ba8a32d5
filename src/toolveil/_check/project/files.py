"""Finds the files to check, and the configuration for each."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from toolveil._check.errors import UsageError
from toolveil._static import config
from toolveil._static.config import Config

_NEVER_SOURCE = (".git", ".hg", "node_modules", "site-packages", "__pycache__")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_CONFIG_FILES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")


def python_files(paths: list[Path]) -> list[Path]:
    """Returns the files in or at the paths. What is named is checked even if git ignores it."""
    found = (file for path in paths for file in (_within(path) if path.is_dir() else [path]))
    return sorted({*found})


@cache
def config_in(folder: Path) -> Config:
    """Returns the nearest configuration that says anything, up to the top of the repository."""
    for name in _CONFIG_FILES:
        if os.path.isfile(folder / name):
            found = config.read(os.path.relpath(folder / name))
            if found.error:
                cause, *form = (line.strip() for line in found.error.splitlines())
                raise UsageError(f"{cause.replace(' error: toolveil:', '')} {' / '.join(form)}")
            if found != Config():
                return found
    return Config() if _is_top(folder) else config_in(folder.parent)


def _within(top: Path) -> Iterator[Path]:
    is_top_ignored = _is_ignored(top, is_folder=True)
    seen = {os.path.realpath(top)}

    def is_wanted(path: Path, is_folder: bool) -> bool:
        return is_top_ignored or not _is_ignored(path, is_folder)

    def is_source(folder: Path) -> bool:
        if folder.name in _NEVER_SOURCE or not is_wanted(folder, is_folder=True):
            return False
        if folder.is_symlink():  # its target is read once, under its own name if that is in reach
            target = os.path.realpath(folder)
            if any(
                Path(target).is_relative_to(each) or Path(each).is_relative_to(target)
                for each in seen
            ):
                return False
            seen.add(target)
        return not any(os.path.exists(folder / each) for each in _MARKS_OF_AN_ENVIRONMENT)

    for folder, folders, names in os.walk(top, onerror=_refuse, followlinks=True):
        folders[:] = [name for name in sorted(folders) if is_source(Path(folder, name))]
        paths = (Path(folder, name) for name in names if name.endswith(".py"))
        yield from (path for path in paths if os.path.isfile(path) and is_wanted(path, False))


def _is_ignored(path: Path, is_folder: bool) -> bool:
    """True if git ignores a path. The nearest .gitignore that has a rule for it decides."""
    for folder, patterns in () if is_folder and _is_top(path) else _gitignores(path.parent):
        relative = path.relative_to(folder).as_posix() + "/" * is_folder
        if (is_ignored := patterns.check_file(relative).include) is not None:
            return is_ignored
    return False


@cache
def _gitignores(folder: Path) -> list[tuple[Path, GitIgnoreSpec]]:
    outer = [] if _is_top(folder) else _gitignores(folder.parent)
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
        return [(folder, GitIgnoreSpec.from_lines(lines)), *outer]
    except (OSError, ValueError):  # there is none, or it has a pattern that git would skip too
        return outer


def _is_top(folder: Path) -> bool:
    return folder == folder.parent or os.path.exists(folder / ".git")


def _refuse(error: OSError) -> None:
    raise UsageError(f"{os.path.relpath(error.filename)}: {error.strerror}")

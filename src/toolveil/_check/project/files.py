"""Finds the files to read."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from toolveil._check.project.settings import Settings
from toolveil._errors import UsageError

SUFFIXES = (".py", ".pyw", ".ipynb")
_NEVER_SOURCE = (
    ".git",
    ".hg",
    ".ipynb_checkpoints",
    "node_modules",
    "site-packages",
    "__pycache__",
)
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")


def source_files(paths: Sequence[Path], settings: Settings) -> list[Path]:
    """Returns the files in or at the paths. What is named counts even if git ignores it."""
    found: set[Path] = set()
    for path in paths:
        found.update(_within(path, settings) if path.is_dir() else [path])
    return sorted(file for file in found if not settings.is_excluded(file))


def is_python(file: Path) -> bool:
    """True for a module or a notebook, and for a script whose first line names Python."""
    if file.suffix or not file.is_file():
        return file.suffix in SUFFIXES
    with file.open("rb") as script:
        first = script.readline(200)
    return first.startswith(b"#!") and b"python" in first


def repository_of(path: Path) -> Path | None:
    return next(
        (parent for parent in (path, *path.parents) if os.path.exists(parent / ".git")), None
    )


def project_of(path: Path) -> Path:
    """Returns the folder that is read for a path: its repository, or else the current folder."""
    if path.is_relative_to(Path.cwd()) and not repository_of(path):
        return Path.cwd()
    folder = path if path.is_dir() else path.parent
    while (folder / "__init__.py").exists() and folder != folder.parent:
        folder = folder.parent
    return repository_of(path) or folder


def _within(top: Path, settings: Settings) -> Iterator[Path]:
    is_top_ignored = _is_ignored(top, is_folder=True)
    seen = {Path(os.path.realpath(top))}

    def is_wanted(path: Path, is_folder: bool) -> bool:
        return is_top_ignored or not _is_ignored(path, is_folder)

    def is_source(folder: Path) -> bool:
        if folder.name in _NEVER_SOURCE or settings.is_excluded(folder, is_folder=True):
            return False
        if not is_wanted(folder, is_folder=True):
            return False
        if folder.is_symlink():  # its target is read once, under its own name if that is in reach
            target = Path(os.path.realpath(folder))
            if any(target.is_relative_to(read) or read.is_relative_to(target) for read in seen):
                return False
            seen.add(target)
        return not any(os.path.exists(folder / mark) for mark in _MARKS_OF_AN_ENVIRONMENT)

    for folder, folders, names in os.walk(top, onerror=_refuse, followlinks=True):
        folders[:] = [name for name in sorted(folders) if is_source(Path(folder, name))]
        paths = (Path(folder, name) for name in names if name.endswith(SUFFIXES))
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

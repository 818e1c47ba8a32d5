"""Finds the files to check, and the configuration for each."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mypy.fscache import FileSystemCache
from mypy.modulefinder import matches_gitignore

from toolveil._cli.options import UsageError
from toolveil_mypy import _config

_NEVER_SOURCE = (".git", ".hg", "node_modules", "site-packages", "__pycache__")
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_CONFIG_FILES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")


def python_files(paths: list[Path]) -> list[Path]:
    """What is named is checked even if git ignores it."""
    found = (file for path in paths for file in (_within(path) if path.is_dir() else [path]))
    return sorted({*found})


@cache
def config_in(folder: Path) -> _config.Config:
    """The nearest that says anything, up to the top of the repository."""
    for name in _CONFIG_FILES:
        if os.path.isfile(folder / name):
            config = _config.read(os.path.relpath(folder / name))
            if config.error:
                cause, *form = (line.strip() for line in config.error.splitlines())
                raise UsageError(f"{cause.replace(' error: toolveil:', '')} {' / '.join(form)}")
            if config != _config.Config():
                return config
    is_top = folder == folder.parent or os.path.exists(folder / ".git")
    return _config.Config() if is_top else config_in(folder.parent)


def _within(top: Path) -> Iterator[Path]:
    files = FileSystemCache()
    is_top_ignored = matches_gitignore(str(top), files, False) and not (top / ".git").exists()

    def is_wanted(path: str) -> bool:
        return is_top_ignored or not matches_gitignore(path, files, False)

    for folder, folders, names in os.walk(top, onerror=_refuse):
        folders[:] = [
            name
            for name in folders
            if name not in _NEVER_SOURCE
            and is_wanted(os.path.join(folder, name))
            and not any(
                os.path.exists(os.path.join(folder, name, m)) for m in _MARKS_OF_AN_ENVIRONMENT
            )
        ]
        paths = (os.path.join(folder, name) for name in names if name.endswith(".py"))
        yield from (Path(path) for path in paths if os.path.isfile(path) and is_wanted(path))


def _refuse(error: OSError) -> None:
    raise UsageError(f"{os.path.relpath(error.filename)}: {error.strerror}")

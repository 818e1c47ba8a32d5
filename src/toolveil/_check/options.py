"""The command line."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from toolveil._check.errors import UsageError
from toolveil._check.project.files import SUFFIXES
from toolveil._static.config import known_code, private_entry

# A file that is named may also be a script, or one of the other kinds that pre-commit calls Python.
_NAMED_SUFFIXES = (*SUFFIXES, "", ".wsgi", ".pyi", ".pyt", ".gyp", ".gypi", ".tac")


class CommandLine(NamedTuple):
    paths: list[Path]
    python: str | None
    private: tuple[str, ...]
    enable: tuple[str, ...]
    disable: tuple[str, ...]
    snapshot: Path | None
    update_snapshot: bool
    format: str
    list: bool
    accept_findings: bool = False
    changed: Sequence[Path] | None = None
    """With `--changed`, the files that were named, which `paths` are then derived from."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see toolveil check --help)")


def parse(arguments: Sequence[str]) -> CommandLine:
    if list(arguments) == ["--version"]:
        from importlib.metadata import version

        print(f"toolveil {version('toolveil')}")
        raise SystemExit
    parser = _Parser(
        prog="toolveil",
        description="Check the LLM tools in a project, without running it.",
        epilog="Exit status: 1 with findings. Else 2 if the command was wrong, a file could not be "
        "read, or, with private names or a snapshot, a place is unchecked or there is no tool. "
        "Else 0.",
    )
    add = parser.add_argument
    add("command", choices=["check"])
    add("paths", nargs="*", default=[], metavar="PATH", help="what to report on (default: .)")
    add("--python", metavar="EXE", help="the interpreter whose packages the project uses")
    repeated: dict[str, object] = {"action": "extend", "default": [], "type": _separated}
    for flag, name, text in (
        ("--private", "NAME", "a name, glob or class that no tool may show the model"),
        ("--enable", "CODE", "turn a rule on"),
        ("--disable", "CODE", "turn a rule off"),
    ):
        add(flag, metavar=name, help=f"{text}; can be repeated", **repeated)  # type: ignore[arg-type]
    add("--snapshot", metavar="FILE", help="report what the model can set that FILE does not have")
    add(
        "--update-snapshot",
        action="store_true",
        help="write new tools and paths to the snapshot",
    )
    add(
        "--accept-findings",
        action="store_true",
        help="with --update-snapshot, also accept findings and unchecked places",
    )
    add(
        "--changed",
        action="store_true",
        help="PATHs are changed files of any kind, as from pre-commit",
    )
    add("--format", choices=["text", "json", "sarif", "github"], default="text")
    add("--list", action="store_true", help="show each tool, and what the model sees of it")
    given = parser.parse_intermixed_args(arguments)
    try:
        enable, disable = (
            tuple(map(known_code, given.enable)),
            tuple(map(known_code, given.disable)),
        )
    except ValueError as error:
        raise UsageError(str(error)) from None
    try:
        private = tuple(map(private_entry, given.private))
    except ValueError as error:
        raise UsageError(f"{error}; the form is --private user_id") from None
    paths = [Path(os.path.abspath(each)) for each in given.paths or ["."]]
    if given.accept_findings and not given.update_snapshot:
        raise UsageError("--accept-findings goes with --update-snapshot")
    for path, text in () if given.changed else zip(paths, given.paths, strict=False):
        if not os.path.exists(path):
            raise UsageError(f"{text}: no such file or folder")
        if not path.is_dir() and (path.suffix not in _NAMED_SUFFIXES or not path.is_file()):
            raise UsageError(f"{text}: not a Python file")
    snapshot = Path(os.path.abspath(given.snapshot)) if given.snapshot else None
    return CommandLine(
        paths,
        given.python,
        private,
        enable,
        disable,
        snapshot,
        given.update_snapshot,
        given.format,
        given.list,
        given.accept_findings,
        paths if given.changed and given.paths else None,
    )


def _separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()] or [text]

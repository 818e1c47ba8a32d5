"""The command line."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from toolveil._check.errors import UsageError
from toolveil.rules import CODES
from toolveil.rules.spelling import suggestion


class CommandLine(NamedTuple):
    paths: list[Path]
    python: str | None
    private: list[str]
    enable: list[str]
    disable: list[str]
    format: str
    list: bool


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
        epilog="Exit status: 1 with findings; else 2 if a whole file was unchecked or the command "
        "was wrong; else 0.",
    )
    add = parser.add_argument
    add("command", choices=["check"])
    add("paths", nargs="*", default=[], metavar="PATH", help="files or folders (default: .)")
    add("--python", metavar="EXE", help="the interpreter whose packages the project uses")
    repeated: dict[str, object] = {"action": "extend", "default": [], "type": _separated}
    for flag, name, text in (
        ("--private", "NAME", "a name, glob or class that no tool may show the model"),
        ("--enable", "CODE", "turn on tool-unchecked or tool-unbound"),
        ("--disable", "CODE", "turn a rule off"),
    ):
        add(flag, metavar=name, help=f"{text}; can be repeated", **repeated)  # type: ignore[arg-type]
    add("--format", choices=["text", "json", "sarif"], default="text")
    add("--list", action="store_true", help="show each tool, and what the model sees of it")
    given = parser.parse_intermixed_args(arguments)
    for code in {*given.enable, *given.disable} - CODES.keys():
        hint = suggestion(code, CODES) or f" (the codes are {', '.join(sorted(CODES))})"
        raise UsageError(f'there is no code "{code}"{hint}')
    paths = [Path(os.path.abspath(each)) for each in given.paths or ["."]]
    for path, text in zip(paths, given.paths, strict=False):
        if not os.path.exists(path):
            raise UsageError(f"{text}: no such file or folder")
        if path.is_file() and path.suffix not in (".py", ""):
            raise UsageError(f"{text}: not a Python file")
    return CommandLine(
        paths, given.python, given.private, given.enable, given.disable, given.format, given.list
    )


def _separated(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()] or [text]

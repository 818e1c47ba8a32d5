"""`toolveil check`: options in, a report and an exit status out."""

import gc
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from toolveil._check.options import CommandLine
from toolveil._check.project.files import SUFFIXES
from toolveil._check.reports import github, json, sarif, text
from toolveil._check.reports.progress import Progress
from toolveil._check.run import check
from toolveil._cli.usage import Parser
from toolveil._errors import UsageError
from toolveil._static.config import known_code, private_entry

# A file that is named may also be a script, or one of the other kinds that pre-commit calls Python.
_NAMED_SUFFIXES = (*SUFFIXES, "", ".wsgi", ".pyi", ".pyt", ".gyp", ".gypi", ".tac")


def run(arguments: Sequence[str]) -> int:
    command = parse(arguments)
    # The syntax trees live to the end, so the collector would walk them again and again in vain.
    gc.disable()
    result = check(command, Progress(sys.stderr))
    gc.freeze()  # or it would walk them once more on the way out
    if command.format == "text":
        report = text.render(result, command.list, text.has_colour(sys.stdout))
    else:
        report = {"json": json, "sarif": sarif, "github": github}[command.format].render(result)
    print(report, flush=True)
    return result.exit_status()


def _parser() -> Parser:
    parser = Parser(
        prog="toolveil check",
        description="Check the LLM tools in a project, without running it.",
        epilog="Exit status: 1 with findings. Else 2 if the command was wrong, a file could not be "
        "read, or, with private names or a snapshot, a place is unchecked or there is no tool. "
        "Else 0.",
    )
    add = parser.add_argument
    add("paths", nargs="*", default=[], metavar="PATH", help="what to report on (default: .)")
    add("--python", metavar="EXE", help="the interpreter whose packages the project uses")
    repeated: dict[str, object] = {"action": "extend", "default": [], "type": _separated}
    for flag, name, purpose in (
        ("--private", "NAME", "a name, glob or class that no tool may show the model"),
        ("--enable", "CODE", "turn a rule on"),
        ("--disable", "CODE", "turn a rule off"),
    ):
        add(flag, metavar=name, help=f"{purpose}; can be repeated", **repeated)  # type: ignore[arg-type]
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
    return parser


def parse(arguments: Sequence[str]) -> CommandLine:
    given = _parser().parse_intermixed_args(arguments)
    try:
        enable = tuple(map(known_code, given.enable))
        disable = tuple(map(known_code, given.disable))
    except ValueError as error:
        raise UsageError(str(error)) from None
    try:
        private = tuple(map(private_entry, given.private))
    except ValueError as error:
        raise UsageError(f"{error}; the form is --private user_id") from None
    paths = [Path(os.path.abspath(path)) for path in given.paths or ["."]]
    if given.accept_findings and not given.update_snapshot:
        raise UsageError("--accept-findings goes with --update-snapshot")
    for path, typed in () if given.changed else zip(paths, given.paths, strict=False):
        if not os.path.exists(path):
            raise UsageError(f"{typed}: no such file or folder")
        if not path.is_dir() and (path.suffix not in _NAMED_SUFFIXES or not path.is_file()):
            raise UsageError(f"{typed}: not a Python file")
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

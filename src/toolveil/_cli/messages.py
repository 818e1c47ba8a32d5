"""Turns mypy's lines into the result: its `tool-*` errors, and the plugin's records."""

import json
import os
import re
import tokenize
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from toolveil._cli.mypy_run import Failure, Output
from toolveil._cli.result import Finding, ListedTool, Result, Unchecked
from toolveil.rules import unchecked
from toolveil_mypy._program import RECORD

_FINDING = re.compile(r":(\d+)(?::(\d+)(?::(\d+):(\d+))?)?: error: (.*)  \[(tool-[\w-]+)\]$", re.S)
_IGNORED = re.compile(rf"#\s*type:\s*ignore\[[^\]]*{unchecked.CODE}")
_IGNORES_ALL = re.compile(r"\s*#\s*type:\s*ignore\b")


def records(lines: list[str], kind: str) -> Iterator[dict[str, Any]]:
    for line in lines:
        start, found, text = line.partition(f": note: {RECORD}")
        if found and ": error: " not in start and text.startswith(f'{{"kind": "{kind}"'):
            yield json.loads(text)


def gather(files: list[Path], outputs: list[Output], disabled: Collection[str]) -> Result:
    messages: dict[Path, list[str]] = {}
    failures: dict[Path, Failure] = {}
    for output in outputs:
        messages, failures = output.messages | messages, output.failures | failures
    tools, findings, places = set[ListedTool](), set[Finding](), set[Unchecked]()
    for path in files:
        file, lines = Path(os.path.relpath(path)).as_posix(), messages.get(path, [])
        if path in failures:
            line, cause = failures[path]
            places.add(Unchecked(file, line, unchecked.unreadable_file(cause).message, True))
            continue
        listed = {
            ListedTool(
                file, t["line"], t["name"], t["framework"], tuple(t["visible"]), tuple(t["hidden"])
            )
            for t in records(lines, "tool")
        }
        tools |= listed
        source = _source_lines(path)
        findings |= {each for each in _findings(source, file, lines) if each.code not in disabled}
        places.update(_unchecked(source, file, lines, has_tools=bool(listed)))
    return Result(len(files), sorted(tools), sorted(findings), sorted(places))


def _findings(source: list[str], file: str, lines: list[str]) -> Iterator[Finding]:
    matches = [match for line in lines if "  [tool-" in line and (match := _FINDING.search(line))]
    for match in matches:
        line, start = int(match[1]), int(match[2] or 1) - 1
        text = source[line - 1] if line <= len(source) else ""
        end = int(match[4]) if match[3] == match[1] else len(text)
        if not text.isascii():
            start, end = _named_part(text, match[5])
        yield Finding(file, line, start + 1, max(end, start + 1) + 1, match[6], match[5], text)


def _named_part(text: str, message: str) -> tuple[int, int]:
    """Beyond ASCII, each of mypy's parsers counts columns in its own way."""
    name = re.search(r'"(\w+)', message)
    found = name and re.search(rf"\b{name[1]}\b(?!\s*\()", text)
    return found.span() if found else (len(text) - len(text.lstrip()), len(text))


def _unchecked(source: list[str], file: str, lines: list[str], has_tools: bool) -> list[Unchecked]:
    found = list(records(lines, "unchecked"))
    opening = takewhile(lambda line: line.lstrip()[:1] in ("", "#"), source)
    if not any(records(lines, "module")) or any(map(_IGNORES_ALL.match, opening)):
        is_of_interest = any("tool" in line.lower() for line in source)
        return [Unchecked(file, 1, unchecked.ignored_file().message)] * is_of_interest
    expected = {line for each in records(lines, "module") for line in each["expected"]}
    unreached = expected - {each["line"] for each in records(lines, "reached")}
    found += [{"line": line, "reason": unchecked.unreachable().message} for line in unreached]
    found = [
        each
        for each in found
        if not _IGNORED.search("".join(source[each["line"] - 1 : each["line"]]))
    ]
    missing = {each["package"]: each for each in reversed(found) if "package" in each}
    is_whole_file = bool(missing) and not has_tools
    others = [] if is_whole_file else [each for each in found if "package" not in each]
    return [
        Unchecked(file, each["line"], each["reason"], is_whole_file)
        for each in (*missing.values(), *others)
    ]


def _source_lines(path: Path) -> list[str]:
    try:
        with tokenize.open(path) as file:
            return file.read().split("\n")
    except (OSError, SyntaxError, UnicodeError):
        return []

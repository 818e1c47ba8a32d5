"""Turns the list of tools into what is reported. Columns count characters from 1."""

import os
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from toolveil._check.reports.source_text import SourceText
from toolveil._check.specs import Found, Place, Placed, ToolSpec, Unknown
from toolveil.rules import unchecked, without_repeats


class Location(NamedTuple):
    file: str
    """Relative to the current folder."""
    line: int


class ListedTool(NamedTuple):
    location: Location
    name: str
    framework: str
    visible: tuple[str, ...]
    hidden: tuple[str, ...]
    unknown: tuple[str, ...]
    paths: tuple[str, ...]


class Reported(NamedTuple):
    """A finding, at its place."""

    location: Location
    column: int
    end_column: int
    """Just past the marked text."""
    code: str
    message: str
    source_line: str
    tool: str | None = None
    registered: Location | None = None


class Unchecked(NamedTuple):
    location: Location
    reason: str
    is_whole_file: bool = False


class Result(NamedTuple):
    file_count: int
    tools: list[ListedTool]
    findings: list[Reported]
    unchecked: list[Unchecked]

    def exit_status(self) -> int:
        if self.findings:
            return 1
        return 2 if any(each.is_whole_file for each in self.unchecked) else 0


def summarize(found: Sequence[Found], file_count: int, codes: Collection[str]) -> Result:
    """Drops what is disabled or ignored, and says each thing once. `codes` are those in force."""
    summary = _Summary(codes)
    tools = [each for each in found if isinstance(each, ToolSpec)]
    unknown = [
        each
        for each in found
        if isinstance(each, Unknown) and not summary.is_ignored(unchecked.CODE, [each.place])
    ]
    findings = [each for tool in tools for each in summary.findings_of(tool)]
    if unchecked.CODE in codes:
        findings += [summary.reported(Placed(each.reason, each.place)) for each in unknown]
    # A function that is registered twice has its mistake once.
    first = {
        each[:5]: each
        for each in sorted(findings, key=lambda each: each.registered or (), reverse=True)
    }
    return Result(
        file_count,
        sorted({_listed(each) for each in tools}),
        [first[key] for key in sorted(first)],
        sorted(
            {
                Unchecked(_location(each.place), each.reason.message, each.is_whole_file)
                for each in unknown
            }
        ),
    )


class _Summary:
    def __init__(self, codes: Collection[str]) -> None:
        self._codes = codes
        self._text = cache(SourceText)

    def findings_of(self, tool: ToolSpec) -> list[Reported]:
        around = [tool.registered, *tool.mentions]
        kept = [
            each
            for each in tool.findings
            if each.finding.code in self._codes
            and not self.is_ignored(each.finding.code, [each.place, *around])
        ]
        first = without_repeats(each.finding for each in kept)
        registered = _location(tool.registered)
        return [
            self.reported(each)._replace(tool=tool.name, registered=registered)
            for each in kept
            if each.finding in first
        ]

    def is_ignored(self, code: str, places: Iterable[Place]) -> bool:
        return any(code in self._text(each.path).ignores.get(each.line, ()) for each in places)

    def reported(self, placed: Placed) -> Reported:
        finding, place = placed
        text = self._text(place.path)
        line, column = text.line(place.line), text.column(place.line, place.column)
        end = (
            text.column(place.line, place.end_column)
            if place.end_line == place.line
            else len(line) + 1
        )
        return Reported(
            _location(place), column, max(end, column + 1), finding.code, finding.message, line
        )


def _listed(tool: ToolSpec) -> ListedTool:
    visible, hidden, unknown = (
        tuple(name for name, each in tool.parameters.items() if each == wanted)
        for wanted in ("visible", "hidden", "unknown")
    )
    return ListedTool(
        _location(tool.defined), tool.name, tool.framework, visible, hidden, unknown, (*tool.paths,)
    )


def _location(place: Place) -> Location:
    return Location(Path(os.path.relpath(place.path)).as_posix(), place.line)

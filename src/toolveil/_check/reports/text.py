"""The report for a person."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TextIO

from toolveil._check.reports.hint import likely_private
from toolveil._check.reports.result import ListedTool, Reported, Result, Unchecked
from toolveil.rules.visibility import ANY_NAME

_BOLD, _DIM, _RED, _YELLOW = "1", "2", "1;31", "33"
_MAX_SOURCE = 160
_MAX_ALIGNED = 40

Paint = Callable[[str, str], str]


def has_colour(stream: TextIO | None) -> bool:
    """The stream is None if the caller has closed it."""
    return (
        bool(stream and stream.isatty())
        and not os.environ.get("NO_COLOR")
        and os.environ.get("TERM") != "dumb"
    )


def printable(text: str) -> str:
    """Escapes control characters, so that the checked code cannot steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def render(result: Result, with_list: bool, with_colour: bool) -> str:
    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if with_colour else text

    parts = [_table(result.tools, paint)] if with_list and result.tools else []
    parts += [_finding(finding, paint) for finding in result.findings]
    if result.unchecked:
        parts.append("\n".join(_unchecked(result.unchecked, paint)))
    if result.changes is not None:
        heading = f"Updated the snapshot: {count(len(result.changes), 'change')}"
        parts.append("\n".join([heading, *map(printable, result.changes)]))
    return "\n\n".join([*parts, paint(summary(result), _BOLD)])


def summary(result: Result) -> str:
    """Returns the last line. It says what the check looked for, and not only what it found."""
    counts = [count(len(result.findings), "finding")]
    if result.unchecked:
        counts.append(f"{count(len(result.unchecked), 'place')} unchecked")
    if result.accepted_count:
        counts.append(f"{result.accepted_count:,} accepted by the snapshot")
    whole = sum(tool.is_whole for tool in result.tools)
    in_part = f", and {len(result.tools) - whole:,} in part" if whole < len(result.tools) else ""
    files = count(result.file_count, "file")
    sentences = [f"Checked {count(whole, 'tool')} in {files}{in_part}: {', '.join(counts)}."]
    if result.lacks_tools:
        sentences.append("No tool was found, so nothing is vouched for.")
    if result.private_count:
        sentences.append(f"{count(result.private_count, 'private name')} in force.")
    elif likely := likely_private(result.tools):
        counted = ", ".join(f"{name} ({count(tools, 'tool')})" for name, tools in likely)
        option = ",".join(name for name, _ in likely)
        sentences.append(f"No private names. The model sets {counted}: try --private {option}")
    else:
        sentences.append("No private names: name one with --private user_id.")
    if result.absent:
        sentences.append(f"Not installed: {', '.join(result.absent)}.")
    return " ".join(sentences)


def _finding(finding: Reported, paint: Paint) -> str:
    line = finding.source_line.replace("\t", " ")
    start, end = finding.column - 1, finding.end_column - 1
    # Of a very long line, only the part around the mark is shown.
    skipped = max(0, start - _MAX_SOURCE // 2) if len(line) > _MAX_SOURCE else 0
    stop = skipped + _MAX_SOURCE
    indent = _width(printable(line[skipped:start]))
    marks = "^" * max(1, _width(printable(line[start : min(end, stop)])))
    number = str(finding.location.line)
    place = printable(f"{finding.location}:{finding.column}:")
    return (
        f"{paint(place, _BOLD)} {printable(finding.message)}  {paint(f'[{finding.code}]', _RED)}\n"
        f"{paint(f' {number} |', _DIM)} {printable(line[skipped:stop])}\n"
        f"{paint(' ' * len(number) + '  |', _DIM)} {' ' * indent}{paint(marks, _RED)}"
        f"{paint(printable(f' {finding.origin()}'.rstrip()), _DIM)}"
    )


def _unchecked(places: list[Unchecked], paint: Paint) -> Iterator[str]:
    locations = defaultdict(list)
    for place in places:
        locations[place.reason].append(place.location)
    for reason, (first, *others) in locations.items():
        files = count(len({other.file for other in (first, *others)}), "file")
        more = f" ({len(others) + 1:,} places in {files})" if others else ""
        yield f"{printable(str(first))}: {paint(printable(reason), _YELLOW)}{more}"


def _table(tools: list[ListedTool], paint: Paint) -> str:
    rows = [["Tool", "Where", "Framework", "The model sees", "Hidden", "Unknown"]]
    for tool in tools:
        # Where the schema itself is unknown, the model may see anything.
        visible = [*tool.visible, "?"] if ANY_NAME in tool.unknown else tool.visible
        unknown = ["?" if name == ANY_NAME else name for name in tool.unknown]
        names = (", ".join(listed) or "-" for listed in (visible, tool.hidden, unknown))
        rows.append([tool.name, str(tool.location), tool.framework, *names])
    if not any(tool.unknown for tool in tools):
        rows = [row[:-1] for row in rows]
    heading, *lines = _aligned([[*map(printable, row)] for row in rows])
    return "\n".join([paint(heading, _BOLD), *lines])


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [min(_MAX_ALIGNED, max(map(_width, column))) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        )
        yield "  ".join(cells).rstrip()


def _width(text: str) -> int:
    """Returns how many columns of a terminal the text takes."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(bool(unicodedata.combining(char)) for char in text)


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"

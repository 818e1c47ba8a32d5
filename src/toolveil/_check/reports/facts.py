"""Turns the tools and the unchecked places into the lines that a snapshot can accept."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from toolveil._check.reports.snapshot import Line
from toolveil._check.specs import Found, Place, Placed, ToolSpec, Unknown
from toolveil.rules import without_repeats

OF_A_TOOL = "tool"
"""Stands for the file in an "unchecked" line that is about one tool."""


class Fact(NamedTuple):
    """Something that a snapshot can accept."""

    line: Line
    place: Place
    source: Found
    placed: Placed | None = None
    """The finding, if it is one."""


def facts_of_tool(tool: ToolSpec, findings: list[Placed]) -> Iterator[Fact]:
    """`findings` are those of the tool's that are on, and not silenced."""
    yield Fact(("tool", tool.name), tool.defined, tool)
    for path, place in tool.paths.items():
        yield Fact(("tool", tool.name, path), place, tool)
    reported = without_repeats(placed.finding for placed in findings)
    for placed in findings:
        finding = placed.finding
        if finding in reported:
            subject = str(finding.data.get("path", finding.name))
            yield Fact(("finding", tool.name, finding.code, subject), placed.place, tool, placed)


def facts_of_doubts(
    doubts: Iterable[Unknown], tools: Iterable[ToolSpec], folder: Path
) -> Iterator[Fact]:
    """Each file is named from `folder`."""
    defined = {(tool.defined, tool.name) for tool in tools}
    for doubt in doubts:
        if (doubt.place, doubt.reason.name) in defined:
            file = OF_A_TOOL  # so that the doubt stays with the tool when that moves
        else:
            file = Path(os.path.relpath(doubt.place.path, folder)).as_posix()
        yield Fact(("unchecked", file, doubt.reason.name), doubt.place, doubt)


def by_line(facts: Iterable[Fact], is_chosen: Callable[[Found], bool]) -> dict[Line, list[Fact]]:
    """Groups the facts. Of those that say the same of one place, it keeps one that `is_chosen`."""
    grouped: defaultdict[Line, dict[tuple[Place, Place], Fact]] = defaultdict(dict)
    for fact in facts:
        # Two tools may share a name and a model, so a place alone does not tell their paths apart.
        owner = fact.place
        if fact.line[0] == "tool" and isinstance(fact.source, ToolSpec):
            owner = fact.source.defined
        earlier = grouped[fact.line].setdefault((fact.place, owner), fact)
        if earlier is not fact and is_chosen(fact.source) and not is_chosen(earlier.source):
            grouped[fact.line][fact.place, owner] = fact
    return {line: [*same.values()] for line, same in grouped.items()}

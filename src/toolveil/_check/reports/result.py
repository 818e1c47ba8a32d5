"""What is reported. Columns count characters from 1."""

import os
from pathlib import Path
from typing import NamedTuple

from toolveil._check.project.notebooks import LINES_IN_A_CELL
from toolveil._check.specs import Place


class Location(NamedTuple):
    file: str
    """Relative to the current folder."""
    cell: int
    """In a notebook, from 1. In any other file it is 0."""
    line: int

    @classmethod
    def of(cls, place: Place) -> "Location":
        is_notebook = place.path.endswith(".ipynb")
        cell, line = divmod(place.line, LINES_IN_A_CELL) if is_notebook else (0, place.line)
        return cls(Path(os.path.relpath(place.path)).as_posix(), cell, line)

    def __str__(self) -> str:
        return (
            f"{self.file}:cell {self.cell}:{self.line}" if self.cell else f"{self.file}:{self.line}"
        )


class ListedTool(NamedTuple):
    location: Location
    name: str
    framework: str
    visible: tuple[str, ...]
    hidden: tuple[str, ...]
    unknown: tuple[str, ...]
    paths: tuple[str, ...]
    is_whole: bool


class Reported(NamedTuple):
    """A finding, at its place."""

    location: Location
    column: int
    end_column: int
    """Just past the marked text."""
    code: str
    message: str
    source_line: str
    subject: str
    """The parameter or path that it is about."""
    tool: str | None = None
    registered: Location | None = None

    def origin(self) -> str:
        return f'in tool "{self.tool}", registered at {self.registered}' if self.registered else ""

    def with_origin(self) -> str:
        return f"{self.message} ({self.origin()})" if self.registered else self.message


class Unchecked(NamedTuple):
    location: Location
    reason: str
    is_blocking: bool
    """It keeps the check from vouching for the project, and so decides the exit status."""


class Result(NamedTuple):
    file_count: int
    tools: list[ListedTool]
    findings: list[Reported]
    unchecked: list[Unchecked]
    private_count: int
    absent: list[str]
    """The frameworks that tools use, and that are not installed."""
    accepted_count: int = 0
    """How many findings and unchecked places the snapshot has silenced."""
    changes: list[str] | None = None
    """After an update of the snapshot: each line that was added or removed, with its sign."""
    lacks_tools: bool = False
    """Private names or a snapshot are in force, and the project has nothing to apply them to."""

    def exit_status(self) -> int:
        if self.findings:
            return 1
        return 2 if self.lacks_tools or any(place.is_blocking for place in self.unchecked) else 0

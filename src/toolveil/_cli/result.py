"""What a run found. Files are relative to the current folder, and columns count from 1."""

from typing import NamedTuple


class ListedTool(NamedTuple):
    file: str
    line: int
    name: str
    framework: str
    visible: tuple[str, ...]
    hidden: tuple[str, ...]


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    end_column: int
    """Just past the marked text."""
    code: str
    message: str
    source_line: str


class Unchecked(NamedTuple):
    file: str
    line: int
    reason: str
    is_whole_file: bool = False


class Result(NamedTuple):
    file_count: int
    tools: list[ListedTool]
    findings: list[Finding]
    unchecked: list[Unchecked]

    def exit_status(self) -> int:
        if self.findings:
            return 1
        return 2 if any(each.is_whole_file for each in self.unchecked) else 0

"""What the formats for a code host have in common."""

import os
from pathlib import Path

from toolveil._check.project.files import repository_of
from toolveil._check.reports.result import Location


def path_in_repository(location: Location) -> str:
    """Returns a file's path from the top of the repository, wherever the command was run."""
    path, root = Path(os.path.abspath(location.file)), repository_of(Path.cwd())
    return (
        path.relative_to(root).as_posix() if root and path.is_relative_to(root) else location.file
    )


def with_cell(text: str, location: Location) -> str:
    """A host shows a notebook as JSON, where a cell's line means nothing. So the text has it."""
    return f"Cell {location.cell}, line {location.line}: {text}" if location.cell else text

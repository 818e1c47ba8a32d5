"""What one run of the check is asked to do."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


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

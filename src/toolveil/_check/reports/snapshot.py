"""The snapshot's file: what a team has reviewed and accepted. Its format is stored, and versioned.

After the line `format 1`, each line is one of these, and is repeated for each time that it holds:

    tool NAME
    tool NAME PATH
    finding TOOL CODE PARAMETER
    unchecked FILE SUBJECT

A word that is not plain is a JSON string. Lines that begin with "#" are comments.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from toolveil._errors import UsageError

Line = tuple[str, ...]

FORMAT = 1
_HEADING = "# What the model can set, as reviewed. To change it: toolveil check --update-snapshot"
_LENGTHS = {"tool": (2, 3), "finding": (4,), "unchecked": (3,)}
_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|\S+')
_CONFLICT = re.compile(r"<{7}|={7}|>{7}|\|{7}")


class Snapshot(NamedTuple):
    path: Path
    lines: Counter[Line]
    numbers: dict[Line, int]
    """Where each line is in the file."""

    @classmethod
    def read(cls, path: Path, may_be_new: bool = False) -> "Snapshot":
        """Raises UsageError if the file is missing or damaged: that is never an empty snapshot."""
        name, snapshot = os.path.relpath(path), cls(path, Counter(), {})
        if may_be_new and not path.exists():
            return snapshot
        try:
            lines = [part.strip() for part in path.read_text(encoding="utf-8-sig").split("\n")]
        except FileNotFoundError:
            raise UsageError(f"{name}: no such snapshot; make it with --update-snapshot") from None
        except (OSError, UnicodeError) as error:
            raise UsageError(f"{name}: the snapshot cannot be read ({error})") from None
        numbered = [
            (n, text) for n, text in enumerate(lines, 1) if text and not text.startswith("#")
        ]
        for number, text in numbered:
            if _CONFLICT.match(text):
                raise UsageError(
                    f"{name}:{number}: the snapshot has conflict markers; resolve the merge first"
                )
        _require_format(name, numbered[0][1] if numbered else "")
        for number, text in numbered[1:]:
            if (line := _parsed(text)) is None:
                raise UsageError(f"{name}:{number}: the snapshot is damaged; restore it from git")
            snapshot.lines[line] += 1
            snapshot.numbers[line] = number
        return snapshot

    def write(self, lines: Counter[Line]) -> None:
        text = [_HEADING, f"format {FORMAT}", *map(as_text, sorted(lines.elements())), ""]
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.write_text("\n".join(text), encoding="utf-8", newline="\n")
        except OSError as error:
            raise UsageError(f"{os.path.relpath(self.path)}: {error.strerror}") from None


def as_text(line: Line) -> str:
    return " ".join(word if re.fullmatch(r"[\w.*/-]+", word) else json.dumps(word) for word in line)


def _require_format(name: str, first: str) -> None:
    match first.split():
        case ["format", version] if version == str(FORMAT):
            return
        case ["format", version]:
            raise UsageError(
                f"{name}: the snapshot has format {version}; upgrade toolveil to read it"
            )
    raise UsageError(f'{name}: the snapshot is damaged, since it does not begin with "format"')


def _parsed(text: str) -> Line | None:
    try:
        line = tuple(json.loads(word) if word[0] == '"' else word for word in _WORD.findall(text))
    except ValueError:
        return None
    return line if len(line) in _LENGTHS.get(line[0], ()) else None

"""A checked file's lines and ignore comments, read again only where there is something to say."""

import io
import os
import re
import tokenize
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from toolveil._check.project.notebooks import LINES_IN_A_CELL, code_cells
from toolveil._check.project.parsing import MAX_NOTEBOOK_MEGABYTES

_IGNORE = re.compile(r"#\s*type:\s*ignore\s*\[([^\]]*)\]")


class SourceText:
    def __init__(self, path: str) -> None:
        self._parts: dict[int, str] = {}
        """By the line before its first: the whole file, or each cell of a notebook."""
        with suppress(OSError, SyntaxError, ValueError, RecursionError):
            content = (
                Path(path).read_bytes()
                if os.path.getsize(path) < MAX_NOTEBOOK_MEGABYTES * 2**20
                else b""
            )
            cells = code_cells(content) if path.endswith(".ipynb") else {0: decode_source(content)}
            self._parts = {number * LINES_IN_A_CELL: text for number, text in cells.items()}

    def line(self, number: int) -> str:
        start = 0 if 0 in self._parts else number - number % LINES_IN_A_CELL
        # Not splitlines(): Python ends no line at a form feed or at U+2028.
        lines = self._parts.get(start, "").split("\n", number - start)
        return lines[number - start - 1].rstrip("\r") if 0 < number - start <= len(lines) else ""

    def column(self, line: int, offset: int) -> int:
        """Turns an offset in UTF-8 bytes into a column of characters, counted from 1."""
        return len(self.line(line).encode(errors="replace")[:offset].decode(errors="ignore")) + 1

    @cached_property
    def ignores(self) -> dict[int, list[str]]:
        """The codes of each `# type: ignore[...]`, by line."""
        found = {}
        for start, text in self._parts.items():
            tokens = (
                tokenize.generate_tokens(io.StringIO(text).readline) if _IGNORE.search(text) else ()
            )
            with suppress(tokenize.TokenError, SyntaxError):
                for token in tokens:
                    if token.type == tokenize.COMMENT and (match := _IGNORE.search(token.string)):
                        found[start + token.start[0]] = [
                            part.strip() for part in match[1].split(",")
                        ]
        return found

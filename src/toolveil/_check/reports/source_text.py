"""A checked file's lines and ignore comments, read again only where there is something to say."""

import io
import re
import tokenize
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

_IGNORE = re.compile(r"#\s*type:\s*ignore\s*\[([^\]]*)\]")


class SourceText:
    def __init__(self, path: str) -> None:
        try:
            self._text = decode_source(Path(path).read_bytes())
        except (OSError, SyntaxError, UnicodeError):
            self._text = ""
        # Not splitlines(): Python ends no line at a form feed or at U+2028.
        self._lines = self._text.split("\n")

    def line(self, number: int) -> str:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    def column(self, line: int, offset: int) -> int:
        """Turns an offset in UTF-8 bytes into a column of characters, counted from 1."""
        return len(self.line(line).encode(errors="replace")[:offset].decode(errors="ignore")) + 1

    @cached_property
    def ignores(self) -> dict[int, list[str]]:
        """The codes of each `# type: ignore[...]`, by line."""
        found = {}
        if _IGNORE.search(self._text):
            with suppress(tokenize.TokenError, SyntaxError):
                for token in tokenize.generate_tokens(io.StringIO(self._text).readline):
                    if token.type == tokenize.COMMENT and (match := _IGNORE.search(token.string)):
                        found[token.start[0]] = [each.strip() for each in match[1].split(",")]
        return found

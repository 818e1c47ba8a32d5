"""Undoes the ways in which a value is escaped on its way into a message."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from html import unescape
from typing import NamedTuple

Span = tuple[int, int]

_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


class Escaping(NamedTuple):
    """One family of escapes."""

    pattern: re.Pattern[str]
    """Matches the escape of one character."""
    character_of: Callable[[str], str]

    def characters_in(self, text: str) -> dict[str, str]:
        """Returns each escape that the text has, with the character that it stands for."""
        return {escape: self.character_of(escape) for escape in set(self.pattern.findall(text))}

    def decoded(self, text: str, characters: dict[str, str]) -> str:
        return self.pattern.sub(lambda match: characters[match[0]], text)

    def in_original(self, spans: list[Span], text: str) -> Iterator[Span]:
        """Turns spans of the decoded text into spans of `text`."""
        ends, shifts = [0], [0]
        for match in self.pattern.finditer(text):
            shifts.append(shifts[-1] + len(match[0]) - 1)
            ends.append(match.end() - shifts[-1])
        for start, end in spans:
            yield (
                start + shifts[bisect_right(ends, start) - 1],
                end + shifts[bisect_right(ends, end) - 1],
            )


def _bytes_after(prefix: str) -> str:
    """Returns the pattern for one character of UTF-8, or else one byte, written in hex."""
    further = f"(?:{prefix}[89ab][0-9a-f])"
    first_bytes = (f"[cd][0-9a-f]{further}", f"e[0-9a-f]{further}{{2}}", f"f[0-7]{further}{{3}}")
    return f"{prefix}(?:{'|'.join(first_bytes)}|[0-9a-f]{{2}})"


def _from_bytes(escape: str) -> str:
    encoded = bytes.fromhex(re.sub(r"%|\\[xX]", "", escape))
    return chr(encoded[0]) if len(encoded) == 1 else encoded.decode(errors="replace")[0]


def _from_backslash(escape: str) -> str:
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    if escape[1] in "xX":
        return _from_bytes(escape)
    digits = re.sub(r"\\[uU]", "", escape)
    encoding = "utf-32-be" if len(escape) == len(r"\U0001f600") else "utf-16-be"
    return bytes.fromhex(digits).decode(encoding, errors="replace")[0]


_BACKSLASHES = (
    _bytes_after(r"\\x"),
    r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}",  # JSON's surrogate pair
    r"(?-i:\\U)[0-9a-f]{8}",
    r"\\u[0-9a-f]{4}",
    r"\\.",
)

ESCAPINGS = (
    Escaping(re.compile("|".join(_BACKSLASHES), re.I | re.S), _from_backslash),
    Escaping(re.compile(_bytes_after("%"), re.I), _from_bytes),
    Escaping(
        re.compile(r"&(?:#\d{1,7}|#x[0-9a-f]{1,6}|[a-z]{2,8});", re.I),
        lambda entity: (unescape(entity) or "\ufffd")[0],
    ),
    # A quote inside quotes, as a shell, SQL and CSV write it.
    Escaping(re.compile("'\"'\"'|''|\"\""), lambda quotes: quotes[0]),
)

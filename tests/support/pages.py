"""Reads the fenced blocks of the README and the docs."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from support.mypy_runs import ROOT

CODES_OF_REVIEW = ("tool-snapshot", "tool-unused-ignore")
"""These are about a whole run of the command, so tests/command has their cases."""
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
_FENCE = re.compile(r"^```(.*)\n((?s:.*?))^```\n", re.M)


class Block(NamedTuple):
    page: Path
    line: int
    heading: str
    """The nearest one above, below the page's title."""
    language: str
    text: str


class Example(NamedTuple):
    page: Path
    heading: str
    source: str
    output: str
    """The `text` block that follows it: what mypy says of it, or else what it prints."""


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for match in _FENCE.finditer(text):
        above = text[: match.start()]
        headings = re.findall(r"^##+ (.*)", above, re.M) or [""]
        yield Block(page, above.count("\n") + 1, headings[-1], match[1], match[2])


def examples():
    """By file name. A block above a docs page's first heading runs before each of the others."""
    found = {}
    for page in PAGES:
        on_page, opening = list(blocks(page)), ""
        for block, following in zip_longest(on_page, on_page[1:]):
            if block.language == "python":
                output = following.text if following and following.language == "text" else ""
                name = f"docs_{page.stem.replace('-', '_').lower()}_{block.line}.py"
                found[name] = Example(page, block.heading, opening + block.text, output)
                if not block.heading and page.parent.name == "docs":
                    opening = opening or block.text
    return found

"""Reads one line of a docstring: the names that it opens with, under whatever markup."""

import re
from collections.abc import Collection
from typing import NamedTuple

_BULLET = re.compile(
    r"\s*(?:>\s+)?(?:(?:[-*+\u2022\u2013\u2014\u00b7]|\(?\d+[.)]|#+)\s+|-(?=\w)|\|)\s*"
    r"(?:\[[ x]\] )?"
)
_TAG = re.compile(
    r"[:@\\](?:(?P<type>(?:kw|var|param)?type)|param(?:eter)?|arg(?:ument)?|key(?:word)?|kwarg|[ic]?var)"
    r"(?:\[[\w, ]+\])?\s+(?:\{[^{}]*\}\s*)?|<(?:param|arg)\w*\s+name=",
    re.I,
)
_NAME = re.compile(
    r"(?P<markup>(?:<\w+>(?=\w)|--|[^\w\s>#])*)(?P<name>\w+)(?:\.\w+)*(?:</\w+>|[`*'\"\]>}?\u201d\u2019])*"
    r"(?P<type>\s*(?:\((?:[^()]|\([^()]*\))*\)|\[[^:]*\]|<[^:<>]*>)[`*]*)?"
)
_JOINT = re.compile(r"\s*(?:,\s*(?:and |or )?|[/&]| and | or )\s*")
_SEPARATOR = re.compile(r"\s*(?:[:\uff1a][*`_]*|\||(?:--?|[-=]>|#)(?=\s)|[\u2013\u2014\u2192])\s*")
_BRACKETS = re.compile(r":[\w:]+:`[^`]*`|\([^()]*\)|\[[^\[\]]*\]")


class Line(NamedTuple):
    indent: int
    names: list[str]
    text: str
    """What follows the names."""
    has_separator: bool
    is_item: bool = False
    """It is an item of a list, or a row of a table."""
    is_marked_up: bool = False
    is_tagged: bool = False
    gives_only_type: bool = False


def read_line(line: str, known: Collection[str]) -> Line:
    indent = len(line) - len(line.lstrip())
    bullet = _BULLET.match(line)
    rest = line[bullet.end() if bullet else indent :].rstrip().replace("\\_", "_")
    if tag := _TAG.match(rest):
        names, text = _tagged(rest[tag.end() :], known, has_colon=rest[0] == ":")
        return Line(indent, names, text, True, is_tagged=True, gives_only_type=bool(tag["type"]))
    names, end, is_marked_up = _names(rest, known)
    separator = _SEPARATOR.match(rest, end) if names else None
    text = rest[separator.end() if separator else end :].strip()
    return Line(indent, names, text, bool(separator), bool(bullet), is_marked_up)


def _names(text: str, known: Collection[str]) -> tuple[list[str], int, bool]:
    """The names that open the text, where they end, and whether the first is marked up."""
    names, start, end, is_marked_up = list[str](), 0, 0, False
    while match := _NAME.match(text, start):
        name = match["name"]
        # Markdown's emphasis, unless a parameter is really called so.
        is_emphasised = name not in known and name[0] == name[-1] == "_"
        if not names:
            has_type = bool(match["type"]) and match["type"][0].isspace()
            is_marked_up = bool(match["markup"].strip("(")) or is_emphasised or has_type
        names.append(name.strip("_") if is_emphasised else name)
        end = match.end()
        if not (joint := _JOINT.match(text, end)):
            break
        start = joint.end()
    return names, end, is_marked_up


def _tagged(text: str, known: Collection[str], has_colon: bool) -> tuple[list[str], str]:
    """After `:param`: a type may come before each name, and Javadoc has no colon after it."""
    names, end, _ = _names(text, known)
    masked = text
    while (shorter := _BRACKETS.sub(lambda match: " " * len(match[0]), masked)) != masked:
        masked = shorter
    head, colon, _ = masked.partition(":")
    if colon and (has_colon or not any(name in known for name in names)):
        parts = [re.findall(r"\w+", part) for part in _JOINT.split(head)]
        found = [_name_among(words, known) for words in parts if words]
        return found or names, text[len(head) + 1 :].strip()
    separator = _SEPARATOR.match(text, end)
    return names, text[separator.end() if separator else end :].strip()


def _name_among(words: list[str], known: Collection[str]) -> str:
    return words[0] if words[-1] not in known and words[0] in known else words[-1]

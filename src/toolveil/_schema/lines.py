"""Reads one line of a docstring: the names that it opens with, under whatever markup.

Every repeat in these patterns is possessive (`*+`, `++`), so none can take more than linear time.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

_BULLET = re.compile(
    r"\s*+(?:>\s++)?(?:(?P<marker>[-*+\u2022\u2013\u2014\u00b7]|\(?\d++[.)]|#++)\s++|-(?=\w)|\|)\s*+"
    r"(?:\[[ x]\] )?"
)
_TAG = re.compile(
    r"[:@\\](?:(?P<type>(?:kw|var|param)?types?)"
    r"|(?:param(?:eter)?|arg(?:ument)?|key(?:word)?|kwarg|[ic]?var)s?)"
    r"(?:\[[\w, ]++\])?\s++(?:\{[^{}]*+\}\s*+)?|<(?:param|arg)\w*+\s++name=",
    re.I,
)
_NAME = re.compile(
    r"(?P<markup>(?:<\w++>(?=\w)|[^\w\s>#])*+)(?P<name>(?:\w|\\_)++)(?:\.\w++)*+"
    r"(?:</\w++>|[`*'\"\]>}?\u201d\u2019])*+"
    r"(?P<type>\s*+(?:\((?:[^()]|\([^()]*+\))*+\)|<[^:<>]*+>"
    r"|\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+\])[`*]*+)?"
)
_JOINT = re.compile(r"\s*+(?:,\s*+(?:and |or )?|[/&]|(?<=\s)(?:and|or)\s)\s*+")
_SEPARATOR = re.compile(
    r"\s*+(?:[:\uff1a][*`_]*+|\||(?:--?|[-=]>|#)(?=\s)|[\u2013\u2014\u2192])\s*+"
)
# One piece of what may stand before a name without being prose.
_DECORATION = re.compile(
    r"(?:</?\w[^<>]*+>|&#?\w++;|:\w++:"  # an HTML tag or entity; an emoji's name, or `:param:`
    r"|\([^()]*+\)|\[[^\[\]]*+\]|\{[^{}]*+\}"  # (optional), [required], {string}
    r"|(?:[a-z]|[ivx]++)[.)](?!\w\.)|\d++(?=\W)"  # b. and iv) and the digits of 1.2.
    r"|(?:_*+(?:optional|required|hidden|internal|param(?:eter)?|arg(?:ument)?)_*+\b"
    r"(?=[^\w\s]|\s++\W*+\w++[`*]*+\s*+[:(]))"  # a label, unless it begins a sentence
    r"|(?!>>>|\.\.\. )[^\w\s])\s*+",  # any symbol, but for the prompt of an example
    re.I,
)
_OPENING_NAME = re.compile(r"[(\[{<]?(?:\w|\\_)++")
_TAGGED_TOKEN = re.compile(r":\w++(?::\w++)?:`[^`]*+`|(?:\w|\\_)++|\S")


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
    """It opens with a tag such as `:param` or `@param`."""
    gives_only_type: bool = False
    bullet: str = ""
    """The item's marker, with "1" for any number."""


def read_line(line: str, known: Collection[str]) -> Line:
    """Reads a line, given the names of the function's parameters."""
    indent = len(line) - len(line.lstrip())
    bullet = _BULLET.match(line)
    rest = line[bullet.end() if bullet else indent :].rstrip()
    if tag := _TAG.match(rest):
        names, text = _tagged(rest[tag.end() :], known, has_colon=rest[0] == ":")
        return Line(indent, names, text, True, is_tagged=True, gives_only_type=bool(tag["type"]))
    names, end, is_marked_up = _names(rest, 0, known)
    start = 0 if any(name in known for name in names) else _past_decorations(rest, known)
    if start:
        names, end, is_marked_up = _names(rest, start, known)
    separator = _SEPARATOR.match(rest, end) if names else None
    text = rest[separator.end() if separator else end :].strip()
    marker = (bullet and bullet["marker"]) or ""
    return Line(
        indent,
        names,
        text,
        bool(separator),
        is_item=bool(bullet or start),
        is_marked_up=is_marked_up,
        bullet="1" if marker.strip("(.)").isdigit() else marker.strip("#"),
    )


def _past_decorations(text: str, known: Collection[str]) -> int:
    """Returns where a parameter's name starts, if only decorations precede it. Otherwise 0."""
    start = 0
    while decoration := _DECORATION.match(text, start):
        start = decoration.end()
        if opening := _OPENING_NAME.match(text, start):
            name = _unescaped(opening[0].lstrip("([{<"))
            if name in known or name.strip("_") in known:
                return start
    return 0


def _names(text: str, start: int, known: Collection[str]) -> tuple[list[str], int, bool]:
    """Returns the names at `start`, where they end, and whether the first is marked up."""
    names, end, is_marked_up = list[str](), start, False
    while match := _NAME.match(text, start):
        name = _unescaped(match["name"])
        # Markdown's emphasis, unless a parameter is really called so.
        is_emphasised = name not in known and name[0] == name[-1] == "_"
        if not names:
            has_type = bool(match["type"]) and match["type"][0].isspace()
            is_marked_up = bool(match["markup"].strip("(")) or is_emphasised or has_type
        names.append((name.strip("_") or name) if is_emphasised else name)
        end = match.end()
        if not (joint := _JOINT.match(text, end)):
            break
        start = joint.end()
    return names, end, is_marked_up


def _tagged(text: str, known: Collection[str], has_colon: bool) -> tuple[list[str], str]:
    """Reads what follows `:param`. A type may precede each name, and Javadoc has no colon."""
    names, end, _ = _names(text, 0, known)
    if has_colon or not any(name in known for name in names):
        declarations: list[list[str]] = [[]]
        depth = 0
        for token in _TAGGED_TOKEN.finditer(text):
            word = _unescaped(token[0])
            depth += (word in "([") - (word in ")]" and depth > 0)
            if depth == 0 and word == ":":
                found = [_name_among(words, known) for words in declarations if words]
                return found or names, text[token.end() :].strip()
            if depth == 0 and word in (",", "/", "&", "and", "or"):
                declarations.append([])
            elif depth == 0 and word.isidentifier():
                declarations[-1].append(word)
    separator = _SEPARATOR.match(text, end)
    return names, text[separator.end() if separator else end :].strip()


def _name_among(words: list[str], known: Collection[str]) -> str:
    return words[0] if words[-1] not in known and words[0] in known else words[-1]


def _unescaped(name: str) -> str:
    return name.replace("\\_", "_")

"""Splits a docstring into prose and parameter entries, and drops the hidden ones.

A line that opens with a hidden name is that parameter's entry, and so are the lines that continue
it. Everything else stays.
"""

import inspect
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from toolveil._schema.lines import Line, read_line

# Every repeat is possessive (`*+`, `++`), so that no pattern can take more than linear time.
_TITLE = (
    r"(?:(?!example|sample)(?:[a-z]++[ -]){0,2}(?:arg(?:ument)?s?|param(?:eter)?s?|kwargs|inputs?)"
    r"|required|optional)(?:\s*+\([^()]*+\))?"
)
_HEADING = re.compile(
    rf"\s*+(?P<markup>#++\s*+|[*_:]*+){_TITLE}[*_]*+(?P<colon>:?)[*_]*+\s*+$", re.I
)
_INLINE_HEADING = re.compile(
    rf"(?P<heading>(?P<indent>\s*+)[*_]*+{_TITLE}:[*_]*+)\s++(?P<rest>\S.*+)", re.I
)
_OTHER_HEADING = re.compile(
    r"\s*+(?:#++ |[*_]*+[A-Z][\w ]*+\**+:[*_]*+\s*+$|[:@]\w[^:]*+:|@\w++ |```)"
)
_RESULTS = re.compile(r"[\s#*_:@]*+(?:returns?|yields?|raises?)[*_]*+\s*+(?::|$)", re.I)
_REMARK = re.compile(
    r"[\s*_]*+(?:(?i:returns?|yields?|raises?|(?:example|usage|sample)[\w ]*+|notes?|warnings?"
    r"|tips?|important|caution|hint|see also)|[A-Z][A-Z ]++)[*_]*+\s*+:"
)
_UNDERLINE = re.compile(r"\s*+[-=~]{3,}+\s*+$")
# These introduce a detail of the entry above them, and not an entry of their own.
_DETAILS = {
    *("allowed", "choices", "constraints", "default", "defaults", "format", "max", "maximum"),
    *("min", "minimum", "options", "pattern", "range", "source", "type", "unit", "units", "values"),
}
_MAX_OPEN_SECTIONS = 8
_SENTENCE_ENDS = (".", "!", "?", ":")


class Docstring(NamedTuple):
    text: str
    """The docstring as written, less the hidden entries."""
    description: str
    """The prose: `text` less the parameters' entries and their headings."""
    sections: str
    """`text` less the prose."""
    parameters: dict[str, str]


@dataclass(eq=False)
class _Entry:
    line: Line
    is_hidden: bool
    description: list[str]


@dataclass(eq=False)
class _Section:
    indent: int
    is_underlined: bool
    inner_indent: int | None = None
    entries: list[_Entry] = field(default_factory=list)
    has_prose: bool = False

    def holds(self, indent: int) -> bool:
        """The first line tells whether the content is indented under the heading."""
        if self.inner_indent is None:
            self.inner_indent = indent
        return indent > self.indent or self.inner_indent <= self.indent


_Owner = _Entry | _Section | None


def read_docstring(text: str, visible: Collection[str], hidden: Collection[str]) -> Docstring:
    # The scanner reads identifiers, so `X-User-Id` and `params.user_id` get one for the while.
    words = {name: _as_word(name) for name in (*visible, *hidden) if not re.fullmatch(r"\w*", name)}
    words = {name: word for name, word in words.items() if name in text}
    if not words:
        return _read(text, visible, hidden)
    spelled = re.compile("|".join(map(re.escape, sorted(words, key=len, reverse=True))))
    read = _read(
        spelled.sub(lambda match: words[match[0]], text),
        [words.get(name, name) for name in visible],
        [words.get(name, name) for name in hidden],
    )
    names = {word: name for name, word in words.items()}
    written = re.compile("|".join(names))

    def restored(part: str) -> str:
        return written.sub(lambda match: names[match[0]], part)

    parameters = {restored(name): restored(entry) for name, entry in read.parameters.items()}
    return Docstring(
        restored(read.text), restored(read.description), restored(read.sections), parameters
    )


def _as_word(name: str) -> str:
    """Returns an identifier that no docstring has, and that is no part of another name's."""
    return f"name{name.encode(errors='replace').hex()}z"


def _read(text: str, visible: Collection[str], hidden: Collection[str]) -> Docstring:
    lines = list(_Scanner(visible, hidden).scan(text))
    owners = {owner for _, owner in lines}
    staying = {*filter(_stays, owners)}
    kept = [(line, owner) for line, owner in lines if owner in staying]
    descriptions: dict[str, list[str]] = {}
    for entry in dict.fromkeys(owner for _, owner in kept if isinstance(owner, _Entry)):
        first, *rest = entry.description
        # After an empty first line, cleandoc takes the common indent from all that follow.
        below = inspect.cleandoc("\n".join(["", *rest]))
        description = f"{first}\n{below}".strip()
        for name in {*entry.line.names} & {*visible} if description else ():
            descriptions.setdefault(name, []).append(description)
    return Docstring(
        text if len(kept) == len(lines) else _join([line for line, _ in kept]),
        _join([line for line, owner in kept if _is_prose(owner)]),
        _join([line for line, owner in kept if not _is_prose(owner)]),
        {name: "\n".join(parts) for name, parts in descriptions.items()},
    )


def _stays(owner: _Owner) -> bool:
    if isinstance(owner, _Section):
        return owner.has_prose or not owner.entries or any(map(_stays, owner.entries))
    return owner is None or not owner.is_hidden


def _is_prose(owner: _Owner) -> bool:
    return owner is None or (isinstance(owner, _Section) and not owner.entries)


def _is_detail(line: Line, entry: _Entry) -> bool:
    """True for a line such as `Format: ISO 8601`, directly below an entry."""
    label = line.names[0]
    return label[0].isupper() and (label.lower() in _DETAILS or not entry.is_hidden)


def _join(lines: list[str]) -> str:
    return "\n".join(lines).strip("\n").rstrip()


class _Scanner:
    """Gives each line its owner: an entry, a parameter section's heading, or None for prose."""

    def __init__(self, visible: Collection[str], hidden: Collection[str]) -> None:
        self._hidden = {*hidden}
        self._known = {*visible, *hidden}
        self._sections: list[_Section] = []
        self._entries: list[_Entry] = []
        self._results: _Section | None = None
        """The section that describes what is returned or raised, whose names are not parameters."""
        self._previous = ""
        self._undocumented = {*hidden}
        """The hidden names with no entry under their own spelling."""

    def scan(self, text: str) -> Iterator[tuple[str, _Owner]]:
        lines = [part for line in text.splitlines() for part in self._split_heading(line)]
        reads = {line: read_line(line, self._known) for line in lines if line.strip()}
        for read in reads.values():
            if read.has_separator:
                self._undocumented.difference_update(read.names)
        owner: _Owner = None
        blanks = 0
        for line, following in zip(lines, [*lines[1:], ""], strict=False):
            if not line.strip():
                blanks += 1
                self._previous = ""
                continue
            if blanks or isinstance(owner, _Entry) or not _UNDERLINE.match(line):
                owner = self._owner(line, reads[line], bool(_UNDERLINE.match(following)))
            # Blank lines go with what follows them, so that a removal leaves no gap.
            yield from [("", owner)] * blanks
            yield line, owner
            blanks, self._previous = 0, line.rstrip()

    def _split_heading(self, text: str) -> list[str]:
        inline = _INLINE_HEADING.match(text)
        if inline and self._known.isdisjoint(read_line(text, self._known).names):
            rest = read_line(inline["rest"], self._known)
            if rest.has_separator and not self._known.isdisjoint(rest.names):
                return [inline["heading"], inline["indent"] + inline["rest"]]
        return [text]

    def _owner(self, text: str, line: Line, is_underlined: bool) -> _Owner:
        is_known = not self._known.isdisjoint(line.names)
        if self._results and (line.is_tagged or not self._results.holds(line.indent)):
            self._results = None
        while self._entries and not self._continues(self._entries[-1], line, text, is_underlined):
            self._entries.pop()
        outer = self._entries[-1] if self._entries else None
        is_in_hidden = outer is not None and outer.is_hidden
        if not is_in_hidden and self._opens_hidden_entry(line, is_nested=bool(outer)):
            return self._begin(line, is_hidden=True)
        if outer:
            outer.description += [text] if self._previous else ["", text]
            return outer
        heading = None if is_known else _HEADING.match(text)
        if heading and (heading["colon"] or heading["markup"] or is_underlined):
            return self._open_section(line, is_underlined)
        if self._opens_visible_entry(line, text):
            return self._begin(line, is_hidden=False)
        self._read_prose(line, text, is_underlined)
        return None

    def _continues(self, entry: _Entry, line: Line, text: str, is_underlined: bool) -> bool:
        """A deeper line does. So does a wrapped one that its author forgot to indent."""
        if line.indent != entry.line.indent or line.is_tagged:
            return line.indent > entry.line.indent and not line.is_tagged
        is_known = not self._known.isdisjoint(line.names)
        if not self._previous or is_underlined or self._previous.endswith("|"):
            return False
        if line.is_item:  # a list that belongs to the entry has bullets unlike the entry's own
            return entry.is_hidden and not is_known and line.bullet not in ("", entry.line.bullet)
        if is_known and (line.has_separator or line.is_marked_up or line.text[:1] in ("", "=")):
            return False
        if _REMARK.match(text) or _OTHER_HEADING.match(text) or _HEADING.match(text):
            return False
        if line.has_separator and not _is_detail(line, entry):
            return False  # an entry for something else
        is_at_margin = not self._sections or line.indent <= self._sections[-1].indent
        is_after_list = entry.line.is_item and is_at_margin
        return not (is_after_list and self._previous.endswith(_SENTENCE_ENDS))

    def _opens_hidden_entry(self, line: Line, is_nested: bool) -> bool:
        if self._results or not self._hidden:
            return False
        is_listed = not is_nested and self._is_in_section(line)
        if self._hidden.isdisjoint(line.names):
            is_entry = line.has_separator and (is_listed or line.is_tagged)
            return is_entry and any(map(self._is_misspelled_hidden, line.names))
        if line.has_separator:
            return True
        if line.names[0] not in self._known:
            return False
        starts_sentence = not self._previous or self._previous.endswith(_SENTENCE_ENDS)
        is_code = line.text.startswith(("=", ","))
        stands_out = line.is_marked_up or not line.text
        return is_listed or line.is_item or (stands_out and starts_sentence and not is_code)

    def _is_misspelled_hidden(self, name: str) -> bool:
        if name in self._known:
            return False
        import difflib

        nearest = difflib.get_close_matches(name.lower(), sorted(self._known), n=1, cutoff=0.8)
        return not self._undocumented.isdisjoint(nearest)

    def _opens_visible_entry(self, line: Line, text: str) -> bool:
        if self._known.isdisjoint(line.names) or text.lstrip().startswith("|"):
            return False
        is_entry = line.has_separator or line.is_marked_up or not line.text
        return line.is_tagged or (bool(self._sections) and not self._results and is_entry)

    def _is_in_section(self, line: Line) -> bool:
        section = self._sections[0] if self._sections else None
        if section is None or not section.holds(line.indent):
            return False
        return line.indent > section.indent or bool(self._previous) or not line.text

    def _begin(self, line: Line, is_hidden: bool) -> _Entry:
        # NumPy puts the type after the colon, and the description below.
        is_numpy = bool(self._sections) and self._sections[-1].is_underlined and not line.is_item
        has_text = not line.gives_only_type and (line.is_tagged or not is_numpy)
        entry = _Entry(line, is_hidden, [line.text if has_text else ""])
        self._entries.append(entry)
        for section in self._sections:
            section.holds(line.indent)
            section.entries.append(entry)
        return entry

    def _open_section(self, line: Line, is_underlined: bool) -> _Section:
        """A heading directly below another, or deeper than it, is its subheading."""
        self._results = None
        self._sections = [
            section
            for section in self._sections
            if section.indent < line.indent or not section.entries
        ]
        del self._sections[_MAX_OPEN_SECTIONS - 1 :]
        self._sections.append(_Section(line.indent, is_underlined))
        return self._sections[-1]

    def _read_prose(self, line: Line, text: str, is_underlined: bool) -> None:
        is_heading = is_underlined or bool(_OTHER_HEADING.match(text))
        is_break = is_heading or (not self._previous and not line.has_separator)
        self._sections = [
            section
            for section in self._sections
            if line.indent > section.indent or (section.holds(line.indent) and not is_break)
        ]
        for section in self._sections:
            section.has_prose = section.has_prose or not _REMARK.match(text)
        if _RESULTS.match(text):
            # Only NumPy's underlined heading holds lines that are no deeper than itself.
            inner_indent = None if is_underlined else line.indent + 1
            self._results = _Section(line.indent, is_underlined, inner_indent)
        elif self._results and is_heading and line.indent <= self._results.indent:
            self._results = None

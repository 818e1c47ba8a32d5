"""Replaces values with `***`, in text and in the data that holds it."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from toolveil._masking.escapes import ESCAPINGS, Span
from toolveil._masking.values import fields_of

STARS = "***"

_PIECE = 8
"""This many characters of a value, in a row, count as the value."""
_BLOCK = _PIECE // 2
_SHORTEST_END = 3
"""Beside an ellipsis, this many of a value's first or last characters count as the value."""
_ELLIPSIS = re.compile(r"\.{3,}|\u2026|\*{4,}")
_MAX_LAYERS = 3  # as for a URL in JSON in a repr
_IN_ESCAPES = "\\%&#;'\""


class Mask:
    """Masks values in any letter case, also where they are escaped, URL-encoded or cut short.

    Example:
        Mask(["ann@x.io"]).text("404 for /users/ann%40x.io") == "404 for /users/***"
    """

    def __init__(self, values: Iterable[str] = (), secrets: Iterable[str] = ()) -> None:
        kinds = dict.fromkeys(values, False) | dict.fromkeys(secrets, True)
        self._values = [_Value(text, secret) for text, secret in kinds.items() if text.strip()]
        self._alphabet = set(_IN_ESCAPES).union(*(value.text for value in self._values))
        self._has_words = any(value.is_word for value in self._values)

    def __bool__(self) -> bool:
        return bool(self._values)

    def text(self, text: str) -> str:
        """Returns the text with the values masked: the same object, if it holds none."""
        spans = self._spans(text, _MAX_LAYERS, {}) if self._values else []
        if not spans:
            return text
        parts: list[str] = []
        done = 0
        for start, end in sorted(spans):
            if start > done or not parts:
                parts += (text[done:start], STARS)
            done = max(done, end)
        return "".join(parts) + text[done:]

    def data(self, data: Any, *, as_text: bool = True) -> Any:
        """Masks each string at any depth. What holds no value is returned, and not copied.

        With `as_text`, any other object whose text holds a value becomes that text, masked.
        """
        return self._data(data, as_text, set()) if self._values else data

    def _spans(self, text: str, layers: int, known: dict[str, list[Span]]) -> list[Span]:
        """Finds the values in the text as it is, and then under each kind of escape."""
        if text in known:
            return known[text]
        folded = _folded(text)
        spans = [span for value in self._values for span in value.spans(folded)]
        for escaping in ESCAPINGS if layers else ():
            characters = escaping.characters_in(text)
            # An escape matters if it is part of a value, or may stand between a value and a word.
            could_be_inside = not self._alphabet.isdisjoint(_folded("".join(characters.values())))
            if could_be_inside or (characters and self._has_words):
                inner = self._spans(escaping.decoded(text, characters), layers - 1, known)
                spans += escaping.in_original(inner, text) if inner else ()
        if layers:
            known[text] = spans
        return spans

    def _data(self, data: Any, as_text: bool, enclosing: set[int]) -> Any:
        if isinstance(data, str):
            return self.text(data)
        if data is None or isinstance(data, bool) or id(data) in enclosing:
            return data
        if isinstance(data, bytes):
            return self._bytes(data)
        parts = _parts_of(data)
        if parts is None:
            return self._object(data) if as_text else data
        enclosing.add(id(data))
        changes = {}
        for key, part in parts.items():
            if not _is_encoded_media(parts, key):
                masked = self._data(part, as_text, enclosing)
                if masked is not part:
                    changes[key] = masked
        enclosing.remove(id(data))
        if isinstance(data, Mapping):
            return self._mapping(data, changes)
        return _changed(data, parts, changes) if changes else data

    def _mapping(self, data: Mapping[Any, Any], changes: dict[Any, Any]) -> Mapping[Any, Any]:
        keys = [self.text(key) if isinstance(key, str) else key for key in data]
        if not changes and keys == list(data):
            return data
        masked = copy.copy(data) if isinstance(data, dict) else {}
        masked.clear()
        masked.update(zip(keys, {**data, **changes}.values(), strict=True))
        return masked

    def _bytes(self, data: bytes) -> bytes:
        try:
            text = data.decode()
        except UnicodeDecodeError:  # a picture, which a chance match would spoil
            return data
        masked = self.text(text)
        return data if masked is text else masked.encode()

    def _object(self, data: object) -> object:
        for text in (str(data), repr(data)):
            if self.text(text) is not text:
                return self.text(str(data))
        return data


class _Value:
    """One value, and the search for it in folded text."""

    def __init__(self, text: str, is_secret: bool) -> None:
        self.text = text = _folded(text)
        # Inside a longer word, a short value is a coincidence: "main" in "domain".
        is_plain = not is_secret and len(text) < _PIECE and (text.isalpha() or text.isdigit())
        self.is_word = is_plain or len(text) < _BLOCK
        self._continues_word = str.isalnum
        if is_plain and len(text) >= _BLOCK:
            self._continues_word = str.isalpha if text.isalpha() else str.isdigit
        pieces = (text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1))
        self._pieces = {piece for piece in pieces if not piece.isspace()}
        # Each piece holds one of these, so a long text is searched with a few calls of `find`.
        starts = range(0, len(text) - _BLOCK + 1, _BLOCK) if self._pieces else ()
        self._blocks = {text[start : start + _BLOCK] for start in starts}

    def spans(self, text: str) -> Iterator[Span]:
        for start in _occurrences(self.text, text):
            end = start + len(self.text)
            if not (self.is_word and self._is_inside_word(text, start, end)):
                yield start, end
        for block in self._blocks:
            for found in _occurrences(block, text):
                for start in range(max(0, found - _BLOCK + 1), found + 1):
                    if text[start : start + _PIECE] in self._pieces:
                        yield start, start + _PIECE
        if "..." in text or "\u2026" in text or "****" in text:
            yield from self._beside_ellipses(text)

    def _is_inside_word(self, text: str, start: int, end: int) -> bool:
        before, after = text[start - 1 : start], text[end : end + 1]
        return self._continues_word(before) or self._continues_word(after)

    def _beside_ellipses(self, text: str) -> Iterator[Span]:
        """Finds what is left of a value that was cut short, as in `'sk-12...9f3'`."""
        for ellipsis in _ELLIPSIS.finditer(text):
            left, right = ellipsis.span()
            for length in range(_SHORTEST_END, min(_PIECE, len(self.text))):
                start, end = left - length, right + length
                is_first = text.endswith(self.text[:length], 0, left)
                if is_first and not text[start - 1 : start].isalnum():
                    yield start, left
                if (
                    text.startswith(self.text[-length:], right)
                    and not text[end : end + 1].isalnum()
                ):
                    yield right, end


def _folded(text: str) -> str:
    """Returns text of the same length in lower case, with a space for a URL's `+`."""
    # The dotted I would become two characters, and a sigma's form depends on its place.
    return text.replace("\u0130", "i").lower().replace("\u03c2", "\u03c3").replace("+", " ")


def _occurrences(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + 1)


def _parts_of(data: Any) -> Mapping[Any, Any] | None:
    if isinstance(data, Mapping):
        return data
    if isinstance(data, list | tuple | set | frozenset):
        return dict(enumerate(data))
    return fields_of(data)


def _is_encoded_media(parts: Mapping[Any, Any], key: object) -> bool:
    """True for the base64 of a picture or a sound, which a chance match would spoil."""
    is_text = isinstance(parts[key], str) and isinstance(parts.get("type"), str)
    return key in ("data", "base64") and is_text and parts["type"] in ("image", "audio")


def _changed(data: Any, parts: Mapping[Any, Any], changes: dict[Any, Any]) -> Any:
    """Returns a copy of a collection, a dataclass or a model, with some of its parts replaced."""
    if isinstance(data, list | tuple | set | frozenset):
        make = getattr(data, "_make", type(data))  # a named tuple takes its items apart
        return make({**parts, **changes}.values())
    if hasattr(data, "model_copy"):
        return data.model_copy(update=changes)
    changed = copy.copy(data)
    for name, part in changes.items():
        object.__setattr__(changed, name, part)  # it may be frozen
    return changed

"""What the keywords of a registration mean, as far as their values are known."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from toolveil._facts.forms import UNKNOWN, Pairs
from toolveil.frameworks.model import Entry, Framework
from toolveil.rules.facts import Finding, Usage
from toolveil.rules.roles import context_name
from toolveil.rules.value import unknown_fields

Keywords = Callable[[str], object]
"""A reader's translator: it gives a keyword's neutral value, or None if that is left out."""


class Settings(NamedTuple):
    """The part of a `Usage` that is plain data, so that mypy's cache can carry it."""

    excluded: tuple[str, ...] = ()
    mapped: tuple[str, ...] = ()
    context_name: str | None = None
    takes_context: bool | None = None
    strict: bool = True
    own_schema: bool = False
    schema_option: str | None = None
    unknown: tuple[str, ...] = ()

    def in_doubt(self, **doubts: object) -> "Settings":
        """Returns a copy in which each fact that is given as true is unknown too."""
        added = [fact for fact, is_unknown in doubts.items() if is_unknown]
        return self._replace(unknown=(*self.unknown, *added)) if added else self

    def usage(self, framework: Framework, entry: Entry, **types: Any) -> Usage:
        """Adds the facts that hold one of a reader's types."""
        plain = self._asdict()
        if self.takes_context is None:
            plain["takes_context"] = entry.takes_context
        return Usage(framework, entry, **plain, **types)


def settings_of(framework: Framework, entry: Entry, given: Keywords, is_wrapper: bool) -> Settings:
    """`is_wrapper` is true for a team's own decorator, which may pass options of its own."""

    def value(keyword: str | None) -> object:
        return given(keyword) if keyword else None

    mapped = _mapped(entry, given)
    excluded = excluded_in(value(excluding_keyword(framework, entry)), framework, entry)
    for name, field in mapped:
        if field is not None:
            excluded.append(name if isinstance(field, str) else UNKNOWN)

    context, strict = value(framework.context_option), value(framework.strict_option)
    needs_context_option = not entry.is_ours and any(c.only_named for c in framework.contexts)
    takes_context = value(framework.takes_context_option)
    schema_options = entry.schema_options or framework.schema_options
    schema_option = next((name for name in schema_options if value(name) is not None), None)
    is_inferred = value(framework.infer_option) in (None, True)
    settings = Settings(
        excluded=tuple(name for name in excluded if isinstance(name, str)),
        mapped=tuple(name for name, _ in mapped if isinstance(name, str)),
        context_name=context_name(context) if isinstance(context, bool | str) else None,
        takes_context=takes_context if isinstance(takes_context, bool) else None,
        strict=strict is True or (strict is None and not is_wrapper),
        own_schema=entry.own_schema or schema_option is not None or not is_inferred,
        schema_option=schema_option,
    )
    return settings.in_doubt(
        excluded=len(settings.excluded) < len(excluded) or len(settings.mapped) < len(mapped),
        context_name=not isinstance(context, bool | str | None)
        or (context is None and is_wrapper and needs_context_option),
        schema=schema_option,
        reshaped=any(value(name) is not None for name in framework.reshaping_options),
    )


def excluding_keyword(framework: Framework, entry: Entry) -> str | None:
    return "exclude_params" if entry.is_ours else framework.exclude_option


def excluded_in(value: object, framework: Framework, entry: Entry) -> list[object]:
    """Returns the names in the value of that keyword. Anything but a string is unknown."""
    if isinstance(value, Pairs):
        is_by_key = entry.is_ours or framework.exclude_by_key
        return [key if is_by_key else held for key, held in value.items]
    if isinstance(value, list):
        return [*value]
    return [] if value is None else [value]


def left_to_the_model(entry: Entry, given: Keywords) -> list[str]:
    """Returns the names in `fields={"name": None}`."""
    return [name for name, field in _mapped(entry, given) if isinstance(name, str) and not field]


def mistakes_in_fields(entry: Entry, given: Keywords, fields: Collection[str]) -> list[Finding]:
    """Checks the values of `fields=` against the toolset's own fields."""
    known = {}
    for name, field in _mapped(entry, given):
        if isinstance(name, str) and isinstance(field, str):
            known[name] = field
    return unknown_fields(known, fields)


def _mapped(entry: Entry, given: Keywords) -> list[tuple[object, object]]:
    value = (
        given("fields") if entry.is_ours and entry.public_name.endswith("Toolset.tool") else None
    )
    if isinstance(value, Pairs):
        return [*value.items]
    return [] if value is None else [(UNKNOWN, UNKNOWN)]

"""What the keywords of a registration mean, as far as their values are known."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from toolveil._facts.fields import toolset_fields
from toolveil._facts.forms import Member
from toolveil._facts.values import UNKNOWN, Pairs
from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.model import Entry, Framework
from toolveil.rules.facts import UNKNOWN_FIELD, Schema, Usage
from toolveil.rules.roles import context_name

Keywords = Callable[[str | None], object]
"""A reader's translator: it gives a keyword's neutral value, or None if that is left out.

None in place of a keyword is an option that the framework does not have.
"""


class Settings(NamedTuple):
    """The part of a `Usage` that is plain data, so that mypy's cache can carry it."""

    excluded: tuple[str, ...] = ()
    mapped: tuple[tuple[str, str | None], ...] = ()
    context_name: str | None = None
    takes_context: bool | None = None
    strict: bool = True
    own_schema: bool = False
    schema_option: str | None = None
    has_agent_type: bool = False
    unknown: tuple[str, ...] = ()

    def usage(
        self,
        framework: Framework,
        entry: Entry,
        private: Sequence[str],
        *,
        agent_type: Sequence[Member],
        schema: Schema | None,
        toolset_class: Member | None,
    ) -> Usage:
        """Adds the options that are types. Each is empty if the reader could not tell it."""
        fields = toolset_fields(toolset_class) if toolset_class and toolset_class.mro else {}
        unknown = self.unknown
        if is_toolsets(entry) and not fields:
            unknown += ("excluded",)
        if self.has_agent_type and not agent_type:
            unknown += ("agent_type",)
        return Usage(
            framework,
            entry,
            self.excluded,
            self.context_name,
            agent_type,
            entry.takes_context if self.takes_context is None else self.takes_context,
            self.strict,
            self.own_schema,
            schema,
            {name: slot.annotation for name, slot in fields.items()},
            private,
            unknown,
            self.schema_option,
            dict(self.mapped),
        )


def settings_of(framework: Framework, entry: Entry, given: Keywords, is_wrapper: bool) -> Settings:
    """`is_wrapper` is true for a team's own decorator, which may pass options of its own."""
    is_by_key = entry.is_ours or framework.exclude_by_key
    excluded = _names_in(given(excluding_keyword(framework, entry)), is_by_key)
    mapped = []
    for name, field in _pairs_in(given("fields")) if is_toolsets(entry) else ():
        if field is not None or not isinstance(name, str):
            excluded.append(name if isinstance(field, str) else UNKNOWN)
        if isinstance(name, str):
            mapped.append((name, field if isinstance(field, str | None) else UNKNOWN_FIELD))
    names = [name for name in excluded if isinstance(name, str)]
    unknown = ["excluded"] if len(names) < len(excluded) else []

    context = given(framework.context_option)
    if context is None and is_wrapper and not entry.is_ours:
        context = UNKNOWN if any(kind.only_named for kind in framework.contexts) else None
    if context is not None and not isinstance(context, (bool, str)):
        unknown.append("context_name")

    schema_option = _first_given(entry.schema_options or framework.schema_options, given)
    is_inferred = given(framework.infer_option) in (None, True)
    if schema_option:
        unknown.append("schema")
    if _first_given(framework.reshaping_options, given):
        unknown.append("reshaped")

    strict, takes_context = given(framework.strict_option), given(framework.takes_context_option)
    return Settings(
        excluded=tuple(names),
        mapped=tuple(mapped),
        context_name=context_name(context) if isinstance(context, (bool, str)) else None,
        takes_context=takes_context if isinstance(takes_context, bool) else None,
        strict=strict is True or (strict is None and not is_wrapper),
        own_schema=entry.own_schema or schema_option is not None or not is_inferred,
        schema_option=schema_option,
        has_agent_type=framework is TOOLVEIL and given("agent_type") is not None,
        unknown=tuple(unknown),
    )


def excluding_keyword(framework: Framework, entry: Entry) -> str | None:
    return "exclude_params" if entry.is_ours else framework.exclude_option


def is_toolsets(entry: Entry) -> bool:
    return entry.is_ours and entry.public_name.endswith("Toolset.tool")


def _first_given(keywords: Sequence[str], given: Keywords) -> str | None:
    for keyword in keywords:
        if given(keyword) is not None:
            return keyword
    return None


def _names_in(value: object, is_by_key: bool) -> list[object]:
    if isinstance(value, Pairs):
        return [key if is_by_key else held for key, held in value.items]
    if isinstance(value, list):
        return [*value]
    return [] if value is None else [value]


def _pairs_in(value: object) -> Sequence[tuple[object, object]]:
    if isinstance(value, Pairs):
        return value.items
    return () if value is None else [(UNKNOWN, UNKNOWN)]

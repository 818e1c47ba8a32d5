"""Reads the options of a registration, as far as they are constants."""

from collections.abc import Mapping, Sequence
from functools import partial

from toolveil._check.project.scopes import Scope
from toolveil._check.read import models
from toolveil._check.read.members import SourceMember
from toolveil._check.resolve import containers
from toolveil._check.resolve.annotations import Annotation, Member
from toolveil._check.resolve.entry_points import Given
from toolveil._check.resolve.names import TOOLSET
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    NONE,
    Class,
    Collection,
    Constant,
    EntryPoint,
    External,
    Instance,
    Term,
    Unresolved,
    Value,
)
from toolveil.frameworks import TOOLVEIL
from toolveil.rules.facts import Usage
from toolveil.rules.roles import context_name

_UNKNOWN = object()


class Options:
    """What an entry point was given beside the function."""

    def __init__(
        self, resolver: Resolver, entry_point: EntryPoint, given: Given, scope: Scope
    ) -> None:
        self._resolver = resolver
        self._entry_point = entry_point
        self._given = given
        defines = partial(resolver.names.defines, scope)
        self.framework, self.entry, self._is_wrapper = entry_point.registrar.as_installed(defines)
        self.is_ambiguous = False
        """An option that was read is not known to hold one value. A caller may settle it."""

    def name(self) -> str | None:
        name = None if self.entry.takes_list else self.value(self.framework.name_keyword)
        return name if isinstance(name, str) else None

    def usage(self, private: Sequence[str]) -> Usage:
        framework, entry = self.framework, self.entry
        excluded, fields = self.excluded(), self.toolset_fields()
        context, strict = self.value(framework.context_option), self.value(framework.strict_option)
        takes_context = self.value(framework.takes_context_option)
        agent_type = self.held("agent_type") if framework is TOOLVEIL else NONE
        schemas = [each for each in map(self.held, framework.schema_options) if each != NONE]
        # A declared wrapper that is given no `context=` may well pass one itself.
        needs_context = any(each.only_named for each in framework.contexts) and not entry.is_ours
        unknown = {
            "excluded": None in excluded or fields is None,
            "context_name": context is _UNKNOWN
            or (context is None and self._is_wrapper and needs_context),
            "agent_type": agent_type != NONE and not isinstance(agent_type, Class | External),
        }
        return Usage(
            framework,
            entry,
            [name for name in excluded if name is not None],
            context_name(context) if isinstance(context, (bool, str)) else None,
            [SourceMember(self._resolver, Member(agent_type))]
            if isinstance(agent_type, Class | External)
            else (),
            takes_context if isinstance(takes_context, bool) else entry.takes_context,
            strict is True or (strict is None and not self._is_wrapper),
            entry.own_schema
            or bool(schemas)
            or self.value(framework.infer_option) not in (None, True),
            models.schema_of(self._resolver, schemas[0])
            if schemas and isinstance(schemas[0], Class)
            else None,
            fields or (),
            private,
            [name for name, is_unknown in unknown.items() if is_unknown],
        )

    def held(self, keyword: str | None) -> Value | None:
        """Returns an option's one value. It is NONE if left out, and None if it cannot be told."""
        if keyword is None or keyword not in self._given.options:
            return None if keyword and self._given.is_open else NONE
        values = self._resolver.values(self._given.options[keyword])
        self.is_ambiguous |= len(values) > 1 or any(
            isinstance(each, Instance | Unresolved) for each in values
        )
        return values[0] if len(values) == 1 else None

    def value(self, keyword: str | None) -> object:
        held = self.held(keyword)
        return held.value if isinstance(held, Constant) else _UNKNOWN

    def excluded(self) -> dict[str | None, Term]:
        """Maps each excluded name to where it is given. None stands for any unknown names."""
        keyword = "exclude_params" if self.entry.is_ours else self.framework.exclude_option
        held = self.held(keyword)
        if isinstance(held, Collection):
            terms = [each.value for each in containers.items_of(self._resolver, held)]
        else:
            terms = [] if held == NONE else [held or NONE]
        names = [getattr(self._resolver.constant(each), "value", None) for each in terms]
        return {
            name if isinstance(name, str) else None: term
            for name, term in zip(names, terms, strict=True)
        }

    def toolset_fields(self) -> Mapping[str, Annotation] | None:
        """Returns the fields of the toolset whose method this is. None if they cannot be told."""
        owner = self._entry_point.owner
        if self.entry.fullname != f"{TOOLSET}.tool":
            return {}
        given = (
            owner.arguments.positional if isinstance(owner, Instance) and owner.arguments else ()
        )
        match self._resolver.values(given[0]) if given else ():
            case [Class() as cls] if (member := SourceMember(self._resolver, Member(cls))).mro:
                return models.toolset_fields(self._resolver, member) or None
        return None

"""Reads the options of a registration, as far as they are constants."""

from collections.abc import Mapping, Sequence

from toolveil._check.project.scopes import Scope
from toolveil._check.read import models
from toolveil._check.read.json_schemas import read_schema
from toolveil._check.read.members import SourceMember
from toolveil._check.resolve import containers
from toolveil._check.resolve.annotations import Annotation, Member
from toolveil._check.resolve.entry_points import Given
from toolveil._check.resolve.names import TOOLSET, member_names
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
    is_function,
)
from toolveil.frameworks import TOOLVEIL
from toolveil.rules.facts import Finding, Usage
from toolveil.rules.roles import context_name
from toolveil.rules.value import hidden_by, unknown_fields

_UNKNOWN = object()
_NAME_KEYWORDS = ("name", "tool_name", "tool_name_override", "metadata.name", "agent.name")


class Options:
    """What an entry point was given beside the function."""

    def __init__(
        self, resolver: Resolver, entry_point: EntryPoint, given: Given, scope: Scope
    ) -> None:
        self._resolver = resolver
        self._entry_point = entry_point
        self._given = given
        self._scope = scope
        registrar = resolver.names.as_installed(scope, entry_point.registrar)
        self.framework, self.entry, self._is_wrapper = registrar
        is_there = (
            self.entry.is_ours
            or self.entry.kind != "function"
            or resolver.names.is_installed(scope, self.entry.fullname)
        )
        self.absent = None if is_there else self.framework.distribution
        """The framework's distribution, if only the table has told what it does."""
        self.is_ambiguous = False
        """An option that was read is not known to hold one value. A caller may settle it."""

    def name(self) -> str | None:
        keywords = () if self.entry.takes_list else (self.framework.name_keyword, *_NAME_KEYWORDS)
        names = (
            self.value(each) for each in keywords if each.partition(".")[0] in self._given.options
        )
        return next((each for each in names if isinstance(each, str)), None)

    def is_name_unknown(self) -> bool:
        """True if the tool is given a name, and it cannot be told which."""
        given = self._given.options.get(self.framework.name_keyword)
        if given is None or self.entry.takes_list or self.name():
            return False
        return any(
            value != NONE and not is_function(value) for value in self._resolver.values(given)
        )

    def named(self, name: Term) -> "Options":
        """Returns these options for one function of a list, which has a name of its own."""
        registrar = self._entry_point.registrar
        single = registrar._replace(entry=registrar.entry._replace(takes_list=False))
        given = self._given._replace(
            options={**self._given.options, self.framework.name_keyword: name}
        )
        options = Options(
            self._resolver, EntryPoint(single, self._entry_point.owner), given, self._scope
        )
        options.entry = single.entry
        return options

    def schemas(self) -> dict[str, Value | None]:
        """Returns each option that is given in place of the signature. None is an unknown value."""
        options = self.entry.schema_options or self.framework.schema_options
        return {each: held for each in options if (held := self.held(each)) != NONE}

    def usage(self, private: Sequence[str]) -> Usage:
        framework, entry = self.framework, self.entry
        fields, mapped, schemas = self.toolset_fields(), self.mapped(), self.schemas()
        excluded = [*self.excluded(), *hidden_by(mapped)]
        context, strict = self.value(framework.context_option), self.value(framework.strict_option)
        takes_context = self.value(framework.takes_context_option)
        agent_type = self.held("agent_type") if framework is TOOLVEIL else NONE
        agents = [Member(agent_type)] if isinstance(agent_type, Class | External) else []
        option, schema = next(iter(schemas.items()), (None, None))
        # A declared wrapper that is given no `context=` may well pass one itself.
        needs_context = any(each.only_named for each in framework.contexts) and not entry.is_ours
        unknown = {
            "excluded": None in excluded or fields is None,
            "context_name": context is _UNKNOWN
            or (context is None and self._is_wrapper and needs_context),
            "agent_type": agent_type != NONE and not agents,
            "schema": bool(schemas),
            "reshaped": self._is_reshaped(),
        }
        return Usage(
            framework,
            entry,
            excluded=[name for name in excluded if name is not None],
            context_name=context_name(context) if isinstance(context, (bool, str)) else None,
            agent_type=[SourceMember(self._resolver, each) for each in agents],
            takes_context=takes_context if isinstance(takes_context, bool) else entry.takes_context,
            strict=strict is True or (strict is None and not self._is_wrapper),
            own_schema=entry.own_schema
            or bool(schemas)
            or self.value(framework.infer_option) not in (None, True),
            schema=read_schema(self._resolver, schema) if schema else None,
            toolset_fields=fields or (),
            private=private,
            unknown=[name for name, is_unknown in unknown.items() if is_unknown],
            schema_option=option,
            mapped=[*filter(None, mapped)],
        )

    def omitted(self) -> set[object]:
        """Returns the names of the listed functions that the entry is sure to leave out."""
        resolver = self._resolver
        term = self._given.options.get(self.framework.omit_option or "", NONE)
        items = (each for each in containers.items_of(resolver, term) if each.is_sure)
        return {getattr(resolver.constant(each.value), "value", None) for each in items}

    def _is_reshaped(self) -> bool:
        framework, owner = self.framework, self._entry_point.owner
        given = dict(self._given.options)
        if isinstance(owner, Instance):
            given = {**(owner.arguments.keywords if owner.arguments else {}), **given}
            own = [
                each
                for each in self._resolver.attributes.mro(owner.cls)
                if isinstance(each, Class) and each.scope.source.is_project
            ]
            if framework.reshaping_members and any(
                not member_names(each.scope).isdisjoint(framework.reshaping_members) for each in own
            ):
                return True
        values = (
            self._resolver.values(given[each])
            for each in framework.reshaping_options
            if each in given
        )
        return any(held != (NONE,) for held in values)

    def held(self, keyword: str | None) -> Value | None:
        """Returns an option's one value. It is NONE if left out, and None if it cannot be told."""
        # In "metadata.fn_schema", the option is an object, and the value is one of its keywords.
        keyword, _, inner = (keyword or "").partition(".")
        if keyword not in self._given.options:
            return None if keyword and self._given.is_open else NONE
        values = self._resolver.values(self._given.options[keyword])
        if inner:
            made = (
                values[0].arguments
                if len(values) == 1 and isinstance(values[0], Instance)
                else None
            )
            values = self._resolver.values(made.keywords.get(inner, NONE)) if made else ()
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
            items = containers.items_of(self._resolver, held, as_keys=self.framework.exclude_by_key)
            terms = [each.value if each.is_sure else NONE for each in items]
        else:
            terms = [] if held == NONE else [held or NONE]
        names = [getattr(self._resolver.constant(each), "value", None) for each in terms]
        return {
            name if isinstance(name, str) else None: term
            for name, term in zip(names, terms, strict=True)
        }

    def mapped(self) -> dict[str | None, object]:
        """Reads a toolset's `fields=`. A key of None stands for any unknown keys."""
        held = self.held("fields") if self.entry.fullname == f"{TOOLSET}.tool" else NONE
        if not isinstance(held, Collection):
            return {} if held == NONE else {None: _UNKNOWN}
        mapped: dict[str | None, object] = {}
        for item in containers.items_of(self._resolver, held):
            name, field = (
                getattr(each and self._resolver.constant(each), "value", _UNKNOWN)
                for each in (item.key, item.value)
            )
            mapped |= {name: field} if isinstance(name, str) and item.is_sure else {None: _UNKNOWN}
        return mapped

    def mistakes_in_fields(self) -> list[Finding]:
        known = {k: v for k, v in self.mapped().items() if k and isinstance(v, str)}
        fields = self.toolset_fields() if known else None
        return unknown_fields(known, fields) if fields else []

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

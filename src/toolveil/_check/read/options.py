"""Translates the options of a registration, as far as they are constants."""

from collections.abc import Sequence

from toolveil._check.project.scopes import Scope
from toolveil._check.read.json_schemas import read_schema
from toolveil._check.read.members import SourceMember
from toolveil._check.read.values import value_of
from toolveil._check.resolve import containers
from toolveil._check.resolve.entry_points import Given
from toolveil._check.resolve.names import member_names
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    NONE,
    Arguments,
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
    is_own_class,
)
from toolveil._facts.options import Settings, excluding_keyword, is_toolsets, settings_of
from toolveil.rules.facts import Usage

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
            self.value(keyword)
            for keyword in keywords
            if keyword.partition(".")[0] in self._given.options
        )
        return next((name for name in names if isinstance(name, str)), None)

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
        return {option: held for option in options if (held := self.held(option)) != NONE}

    def settings(self) -> Settings:
        settings = settings_of(self.framework, self.entry, self.value, self._is_wrapper)
        if self._is_reshaped_by_owner():
            return settings._replace(unknown=(*settings.unknown, "reshaped"))
        return settings

    def usage(self, private: Sequence[str]) -> Usage:
        settings = self.settings()
        agent_type = self._class(self.held("agent_type")) if settings.has_agent_type else None
        schema = self.held(settings.schema_option) if settings.schema_option else None
        return settings.usage(
            self.framework,
            self.entry,
            private,
            agent_type=[agent_type] if agent_type else [],
            schema=read_schema(self._resolver, schema) if schema else None,
            toolset_class=self._toolset_class() if is_toolsets(self.entry) else None,
        )

    def omits(self, name: str) -> bool:
        """True if the entry is sure to leave out the listed function that has this name."""
        term = self._given.options.get(self.framework.omit_option or "")
        omitted = value_of(self._resolver, term)
        return isinstance(omitted, list) and name in omitted

    def _is_reshaped_by_owner(self) -> bool:
        """True if the server or toolkit itself, by an option or a method, may change its tools."""
        resolver, framework, owner = self._resolver, self.framework, self._entry_point.owner
        if not isinstance(owner, Instance):
            return False
        for base in resolver.hierarchy.mro(owner.cls) if framework.reshaping_members else ():
            own = member_names(base.scope) if is_own_class(base) else set()
            if not own.isdisjoint(framework.reshaping_members):
                return True
        given = owner.arguments.keywords if owner.arguments else {}
        terms = (given[name] for name in framework.reshaping_options if name in given)
        return any(resolver.values(term) != (NONE,) for term in terms)

    def held(self, keyword: str | None) -> Value | None:
        """Returns an option's one value. It is NONE if left out, and None if it cannot be told."""
        # In "metadata.fn_schema", the option is an object, and the value is one of its keywords.
        keyword, _, inner = (keyword or "").partition(".")
        if keyword not in self._given.options:
            return None if keyword and self._given.is_open else NONE
        values = self._resolver.values(self._given.options[keyword])
        if inner:
            match values:
                case [Instance(arguments=Arguments(keywords=given))]:
                    values = self._resolver.values(given.get(inner, NONE))
                case _:
                    values = ()
        self.is_ambiguous |= len(values) > 1 or any(
            isinstance(value, Instance | Unresolved) for value in values
        )
        return values[0] if len(values) == 1 else None

    def value(self, keyword: str | None) -> object:
        return value_of(self._resolver, self.held(keyword))

    def place_of_excluded(self, name: str) -> Term | None:
        """Returns the item of `exclude_params` that gives a name."""
        held = self.held(excluding_keyword(self.framework, self.entry))
        is_listed = isinstance(held, Collection)
        terms = containers.iterated(self._resolver, held) if held and is_listed else ()
        return next((t for t in terms if self._resolver.constant(t) == Constant(name)), None)

    def _toolset_class(self) -> SourceMember | None:
        match self._entry_point.owner:
            case Instance(arguments=Arguments(positional=[given, *_])):
                classes = self._resolver.values(given)
                return self._class(classes[0]) if len(classes) == 1 else None
        return None

    def _class(self, value: Value | None) -> SourceMember | None:
        return SourceMember(self._resolver, value) if isinstance(value, Class | External) else None

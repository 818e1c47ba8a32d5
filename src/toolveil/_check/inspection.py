"""Reads one function under one registration, and runs the rules on it."""

import ast
from collections.abc import Callable, Iterator, Sequence

from toolveil._check.describe import Registration, Subject, described
from toolveil._check.read.options import Options
from toolveil._check.read.signature import read_function
from toolveil._check.ready_made import ReadyMade
from toolveil._check.resolve.entry_points import given_to
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Arguments, MadeTool, Value
from toolveil._check.specs import Found, Place, Unknown, place_of_scope
from toolveil._check.wrappers import Unwrapped, unwrap
from toolveil.frameworks import TOOLVEIL
from toolveil.rules import exclude_unknown, findings_of, leaks, unbound, unchecked
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Case, Finding, Function, Usage
from toolveil.rules.members import context_type
from toolveil.rules.reuse import findings_of_as_function
from toolveil.rules.roles import case_of
from toolveil.rules.value import mistakes_in_fields

_UNKNOWN_NAME = "?"


class Inspector:
    def __init__(self, resolver: Resolver, private_in: Callable[[str], Sequence[str]]) -> None:
        """`private_in` gives the private names that are in force in a file."""
        self.resolver = resolver
        self.shared_caches: dict[str, str] = {}
        """By framework: a cache that the project turns on for all of that framework's tools."""
        self.adoptions: set[ast.AST] = set()
        """The calls of `adopt` and `from_schema` whose tools have been listed."""
        self.ready_made: list[ReadyMade] = []
        """The libraries' tools that have been registered. They are checked last."""
        self._private_in = private_in

    def private(self, *places: Place) -> list[str]:
        return [*dict.fromkeys(name for place in places for name in self._private_in(place.path))]

    def function(
        self, value: Value, options: Options, registration: Registration
    ) -> Iterator[Found]:
        """Yields the tool that a function becomes, and why any of it is unknown."""
        unwrapped = unwrap(self.resolver, value, registration.place)
        wants_plain = any(row.only_functions for row in options.framework.shows)
        if isinstance(unwrapped, Unknown):
            yield unwrapped
        elif unwrapped.tool and not options.entry.is_ours:
            yield from self._tool_under_framework(unwrapped, unwrapped.tool, options, registration)
        elif wants_plain and not unwrapped.is_plain:
            yield Unknown(
                unchecked.unknown_decorator("a partial or a cache", None), registration.place
            )
        elif unwrapped.function.scope.source.is_project and not options.entry.only_made_tools:
            yield from self._own_function(unwrapped, options, registration)

    def _own_function(
        self, unwrapped: Unwrapped, options: Options, registration: Registration
    ) -> Iterator[Found]:
        private = self.private(_place(unwrapped), registration.place)
        subject = self._subject(unwrapped, options, private)
        case = subject.case
        findings = findings_of(case, RULES) + mistakes_in_fields(case.usage)
        if options.entry.is_ours and options.framework is not TOOLVEIL:
            findings += _unbound(case, unwrapped.tool)  # an adapter's cannot be bound later
        # Of what a framework injects, a cache may leave the agent out of its key.
        findings += self._cached(options, [agent.name for agent in case.having("agent")])
        if not options.omits(subject.name):
            yield from described(subject, findings, registration, options)

    def schema(
        self, name: str | None, usage: Usage, defined: Place, registration: Registration
    ) -> list[Found]:
        """Returns a tool that is a schema with no function. None stands for an unknown name."""
        usage = usage._replace(own_schema=True, private=self.private(defined, registration.place))
        case = case_of(Function([], lambda _: None, all_names_known=False), usage)
        subject = Subject(name or _UNKNOWN_NAME, case, None, defined)
        found = list(described(subject, findings_of(case, RULES), registration))
        if name is None and len(found) == 1:
            found.append(Unknown(unchecked.unknown_name(subject.name), defined))
        return found

    def use_of(self, tool: MadeTool, place: Place, cache: str | None = None) -> Iterator[Found]:
        """Checks a toolveil tool where it is invoked, or where it is put under a cache."""
        if (subject := self._subject_of(tool, place)) is None:
            return
        if cache is None:
            findings = _unbound(subject.case, tool)
        else:
            # A cache around one bound copy is that copy's alone.
            varying = [n for n in _hidden_values(subject.case) if n not in (tool.bound or ())]
            findings = [leaks.shared_cache(cache, varying)] if varying else []
        if findings:
            yield from described(subject, findings, Registration(place))

    def limits_on(self, tool: MadeTool, names: Sequence[str], place: Place) -> Iterator[Found]:
        """Checks the names in `tool.limit(...)`."""
        if (subject := self._subject_of(tool, place)) is None:
            return
        case = subject.case
        if findings := [*exclude_unknown.of_limits(names, case.function, case.roles)]:
            yield from described(subject, findings, Registration(place))

    def _subject_of(self, tool: MadeTool, place: Place) -> Subject | None:
        """Reads a tool that is being used, so that its findings are placed at the use."""
        unwrapped = unwrap(self.resolver, tool.function, place)
        if isinstance(unwrapped, Unknown):
            return None
        subject = self._subject(unwrapped, self._options_of(tool, unwrapped), ())
        return subject._replace(function=None)

    def _cached(self, options: Options, hidden: Sequence[str]) -> list[Finding]:
        cache = options.framework.cache
        if not cache or not hidden:
            return []
        is_on = cache.owner is None and options.value(cache.option) is True
        name = f"{cache.option}=True" if is_on else self.shared_caches.get(options.framework.name)
        return [leaks.shared_cache(name, hidden)] if name else []

    def _subject(self, unwrapped: Unwrapped, options: Options, private: Sequence[str]) -> Subject:
        function = read_function(self.resolver, unwrapped)
        usage, name = options.usage(private), options.name()
        tool = unwrapped.tool
        while tool:  # `tool(earlier, ...)` adds to the earlier one's options
            earlier = self._options_of(tool, unwrapped)
            usage, name = _merged(earlier.usage(private), usage), name or earlier.name()
            inner = unwrap(self.resolver, tool.function, _place(unwrapped))
            tool = inner.tool if isinstance(inner, Unwrapped) else None
        if not usage.entry.is_ours:  # a framework sees a partial's keywords as defaults
            function = function._replace(fixed=())
        name = name or unwrapped.name or unwrapped.function.scope.name
        return Subject(
            name,
            case_of(function, usage),
            unwrapped.function.scope,
            _place(unwrapped),
            unwrapped.removed,
        )

    def _options_of(self, tool: MadeTool, unwrapped: Unwrapped) -> Options:
        entry_point = tool.entry_point
        assert entry_point.options
        given = given_to(self.resolver, entry_point, Arguments(entry_point.options.call))
        return Options(self.resolver, entry_point, given, unwrapped.function.scope)

    def _tool_under_framework(
        self, unwrapped: Unwrapped, tool: MadeTool, options: Options, registration: Registration
    ) -> Iterator[Found]:
        """Checks a toolveil tool, or its `as_function()`, that a framework's own entry is given."""
        if tool.entry_point.registrar.framework is not TOOLVEIL:
            return  # an adapter has made the framework's own object
        inner = unwrap(self.resolver, tool.function, registration.place)
        assert isinstance(inner, Unwrapped)
        inner = inner._replace(taken=unwrapped.taken)
        subject = self._subject(inner, self._options_of(tool, inner), ())
        case = subject.case
        if tool.is_as_function:
            bound = case.roles.keys() if tool.bound is None else tool.bound
            findings = findings_of_as_function(case.function, options.usage(()), case.roles, bound)
            findings += self._cached(options, _hidden_values(case))
        else:
            findings = [leaks.bare_tool(options.framework, options.entry)]
        # This is the same row as where the tool was made, so that it is listed once.
        yield from described(subject, findings, registration)


def _hidden_values(case: Case) -> list[str]:
    return [
        parameter.name
        for parameter in case.having("value", "agent")
        if parameter.name not in case.function.fixed
    ]


def _merged(earlier: Usage, later: Usage) -> Usage:
    keeps_agent_type = later.framework is TOOLVEIL and not later.agent_type
    return later._replace(
        excluded=[*earlier.excluded, *later.excluded],
        context_name=later.context_name or earlier.context_name,
        agent_type=earlier.agent_type if keeps_agent_type else later.agent_type,
        toolset_fields={**earlier.toolset_fields, **later.toolset_fields},
        unknown=[*earlier.unknown, *later.unknown],
        mapped={**earlier.mapped, **later.mapped},
    )


def _unbound(case: Case, tool: MadeTool | None) -> list[Finding]:
    bound = tool.bound if tool else frozenset()
    return [
        unbound.finding(parameter.name)
        for parameter in case.having("value")
        if bound is not None
        and parameter.name not in bound
        and parameter.default in ("missing", "required")
        and not context_type(parameter.members)
    ]


def _place(unwrapped: Unwrapped) -> Place:
    return place_of_scope(unwrapped.function.scope)

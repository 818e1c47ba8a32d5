"""Checks one function under one registration, and describes the tool."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from toolveil._check.project.scopes import Scope
from toolveil._check.read.options import Options
from toolveil._check.read.signature import read_function
from toolveil._check.ready_made import ReadyMade
from toolveil._check.resolve.entry_points import given_to
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Arguments, MadeTool, Value, Written
from toolveil._check.specs import Found, Place, Placed, ToolSpec, Unknown, place_of
from toolveil._check.wrappers import Unwrapped, unwrap
from toolveil._static.functions import parameters_of
from toolveil.frameworks import TOOLVEIL
from toolveil.rules import exclude_unknown, findings_of, leaks, unbound, unchecked
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Case, Finding, Function, Usage
from toolveil.rules.members import context_type
from toolveil.rules.reuse import findings_of_as_function
from toolveil.rules.roles import case_of
from toolveil.rules.value import mistakes_in_fields
from toolveil.rules.visibility import ANY_NAME, Surface

_UNKNOWN_NAME = "?"


class Registration(NamedTuple):
    """Where a function is handed to a framework."""

    place: Place
    mentions: tuple[Place, ...] = ()


class _Subject(NamedTuple):
    """A tool that has been read, and not yet checked."""

    name: str
    case: Case
    function: Scope | None
    """Where its findings are placed, each at its parameter."""
    defined: Place
    removed: Sequence[str] = ()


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
        return [*dict.fromkeys(name for each in places for name in self._private_in(each.path))]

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
            subject = self._subject(
                unwrapped, options, self.private(_place(unwrapped), registration.place)
            )
            case = subject.case
            findings = findings_of(case, RULES) + mistakes_in_fields(case.usage)
            if options.entry.is_ours and options.framework is not TOOLVEIL:
                findings += _unbound(case, unwrapped.tool)  # an adapter's cannot be bound later
            # Of what a framework injects, a cache may leave the agent out of its key.
            findings += self._cached(
                options, [parameter.name for parameter in case.having("agent")]
            )
            if not options.omits(subject.name):
                yield from _described(subject, findings, registration, options)

    def schema(
        self, name: str | None, usage: Usage, defined: Place, registration: Registration
    ) -> Iterator[Found]:
        """Yields a tool that is a schema with no function. None stands for an unknown name."""
        usage = usage._replace(own_schema=True, private=self.private(defined, registration.place))
        case = case_of(Function([], lambda _: None, all_names_known=False), usage)
        subject = _Subject(name or _UNKNOWN_NAME, case, None, defined)
        found = list(_described(subject, findings_of(case, RULES), registration))
        if name is None and len(found) == 1:
            found.append(Unknown(unchecked.unknown_name(subject.name), defined))
        return iter(found)

    def use_of(self, tool: MadeTool, place: Place, cache: str | None = None) -> Iterator[Found]:
        """Checks a toolveil tool where it is invoked, or where it is put under a cache."""
        unwrapped = unwrap(self.resolver, tool.function, place)
        if isinstance(unwrapped, Unwrapped):
            subject = self._subject(unwrapped, self._options_of(tool, unwrapped), ())
            # A cache around one bound copy is that copy's alone.
            varying = [
                value for value in _hidden_values(subject.case) if value not in (tool.bound or ())
            ]
            if cache:
                findings = [leaks.shared_cache(cache, varying)] if varying else []
            else:
                findings = _unbound(subject.case, tool)
            if findings:
                yield from _described(
                    subject._replace(function=None), findings, Registration(place)
                )

    def limits_on(self, tool: MadeTool, names: Sequence[str], place: Place) -> Iterator[Found]:
        """Checks the names in `tool.limit(...)`."""
        unwrapped = unwrap(self.resolver, tool.function, place)
        if isinstance(unwrapped, Unwrapped):
            subject = self._subject(unwrapped, self._options_of(tool, unwrapped), ())
            case = subject.case
            if findings := [*exclude_unknown.of_limits(names, case.function, case.roles)]:
                yield from _described(
                    subject._replace(function=None), findings, Registration(place)
                )

    def _cached(self, options: Options, hidden: Sequence[str]) -> list[Finding]:
        cache = options.framework.cache
        if not cache or not hidden:
            return []
        is_on = cache.owner is None and options.value(cache.option) is True
        name = f"{cache.option}=True" if is_on else self.shared_caches.get(options.framework.name)
        return [leaks.shared_cache(name, hidden)] if name else []

    def _subject(self, unwrapped: Unwrapped, options: Options, private: Sequence[str]) -> _Subject:
        function = read_function(self.resolver, unwrapped)
        usage, name = options.usage(private), options.name()
        tool = unwrapped.tool
        while tool:  # `tool(earlier, ...)` adds to the earlier one's options
            earlier = self._options_of(tool, unwrapped)
            usage, name = _merged(earlier.usage(private), usage), name or earlier.name()
            tool = getattr(unwrap(self.resolver, tool.function, _place(unwrapped)), "tool", None)
        if not usage.entry.is_ours:  # a framework sees a partial's keywords as defaults
            function = function._replace(fixed=())
        name = name or unwrapped.name or unwrapped.function.scope.name
        return _Subject(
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
        yield from _described(subject, findings, registration)


def _described(
    subject: _Subject,
    findings: Sequence[Finding],
    registration: Registration,
    options: Options | None = None,
) -> Iterator[Found]:
    name, case, function, defined, removed = subject
    surface = Surface(case)

    def place(parameter: str) -> Place | None:
        fields = case.usage.schema.fields if case.usage.schema else ()
        origin = next((field.origin for field in fields if field.path == (parameter,)), None)
        written = _place_in(function, parameter) if function else None
        return written or (origin if isinstance(origin, Place) else None)

    def place_of_finding(finding: Finding) -> Place:
        term = options.place_of_excluded(finding.name) if options else None
        if finding.code == exclude_unknown.CODE and isinstance(term, Written):
            return place_of(term.node, term.frame.scope)
        return place(finding.name) or registration.place

    yield ToolSpec(
        name,
        case.usage.framework.name.removeprefix("the "),
        defined,
        registration.place,
        {
            **surface.parameters,
            **dict.fromkeys(removed, "hidden"),
            **({ANY_NAME: "unknown"} if surface.may_have_more else {}),
        },
        {".".join(path.path): place(path.parameter) or defined for path in surface.shown},
        tuple(Placed(each, place_of_finding(each)) for each in findings),
        registration.mentions,
        options.absent if options else None,
        frozenset(path.origin.path for path in surface.shown if isinstance(path.origin, Place)),
        not surface.doubts,
    )
    if options and options.is_name_unknown() and not surface.doubts:
        yield Unknown(unchecked.unknown_name(name), defined)
    if surface.doubts:
        yield Unknown(unchecked.unknown_parameters(name, surface.doubts), defined)


def _place_in(function: Scope, name: str) -> Place | None:
    """Returns where a parameter, or "return", is written."""
    nodes: dict[str, ast.AST | None] = {p.arg: p for p in parameters_of(function.signature)}
    node = function.returns if name == "return" else nodes.get(name)
    return place_of(node, function) if node else None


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
    return place_of(unwrapped.function.scope.node, unwrapped.function.scope)

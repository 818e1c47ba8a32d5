"""Checks one function under one registration, and describes the tool."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from toolveil._check.read.options import Options
from toolveil._check.read.signature import SourceDetails, read_function
from toolveil._check.resolve.entry_points import given_to
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Arguments, MadeTool, Value, Written
from toolveil._check.specs import Found, Place, Placed, ToolSpec, Unknown, place_of
from toolveil._check.wrappers import Unwrapped, unwrap
from toolveil.frameworks import TOOLVEIL
from toolveil.rules import exclude_unknown, findings_of, leaks, unbound, unchecked
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Case, Finding, Usage
from toolveil.rules.members import context_type
from toolveil.rules.reuse import findings_of_as_function
from toolveil.rules.roles import case_of
from toolveil.rules.visibility import visibility


class Registration(NamedTuple):
    """Where a function is handed to a framework."""

    place: Place
    mentions: tuple[Place, ...] = ()


class Inspector:
    def __init__(self, resolver: Resolver, private_in: Callable[[str], Sequence[str]]) -> None:
        """`private_in` gives the private names that are in force in a file."""
        self.resolver = resolver
        self._private_in = private_in

    def private(self, *places: Place) -> list[str]:
        return [*dict.fromkeys(name for each in places for name in self._private_in(each.path))]

    def function(
        self, value: Value, options: Options, registration: Registration
    ) -> Iterator[Found]:
        """Yields the tool that a function becomes, and why any of it is unknown."""
        unwrapped = unwrap(self.resolver, value, registration.place)
        if isinstance(unwrapped, Unknown):
            yield unwrapped
        elif unwrapped.tool and not options.entry.is_ours:
            yield from self._tool_under_framework(unwrapped, unwrapped.tool, options, registration)
        elif unwrapped.function.scope.source.is_project and not options.entry.only_made_tools:
            private = self.private(_place(unwrapped), registration.place)
            case, details, name = self._case(unwrapped, options, private)
            findings = findings_of(case, RULES)
            if options.entry.is_ours and options.framework is not TOOLVEIL:
                findings += _unbound(
                    case, unwrapped.tool
                )  # an adapter's tool cannot be bound later
            yield from self.described(
                name, case, findings, details, _place(unwrapped), registration, options
            )

    def described(
        self,
        name: str,
        case: Case,
        findings: Sequence[Finding],
        details: SourceDetails | None,
        defined: Place,
        registration: Registration,
        options: Options | None = None,
    ) -> Iterator[Found]:
        parameters = visibility(case)
        placed = tuple(
            Placed(each, _place_of_finding(each, case, details, options) or registration.place)
            for each in findings
        )
        framework = case.usage.framework.name.removeprefix("the ")
        yield ToolSpec(
            name, framework, defined, registration.place, parameters, placed, registration.mentions
        )
        if unknown := [key for key, each in parameters.items() if each == "unknown"]:
            yield Unknown(unchecked.unknown_parameters(name, unknown), defined)

    def use_of(self, tool: MadeTool, place: Place) -> Iterator[ToolSpec]:
        """Yields a toolveil tool with a finding for each value that it lacks where it is used."""
        unwrapped = unwrap(self.resolver, tool.function, place)
        if isinstance(unwrapped, Unwrapped):
            case, _, name = self._case(unwrapped, self._options_of(tool, unwrapped), ())
            findings = tuple(Placed(each, place) for each in _unbound(case, tool))
            if findings:
                yield ToolSpec(
                    name, TOOLVEIL.name, _place(unwrapped), place, visibility(case), findings
                )

    def _case(
        self, unwrapped: Unwrapped, options: Options, private: Sequence[str]
    ) -> tuple[Case, SourceDetails, str]:
        function, details = read_function(self.resolver, unwrapped)
        usage, name = options.usage(private), options.name()
        details.toolset_fields = options.toolset_fields() or {}
        tool = unwrapped.tool
        while tool:  # `tool(earlier, ...)` adds to the earlier one's options
            earlier = self._options_of(tool, unwrapped)
            usage, name = _merged(earlier.usage(private), usage), name or earlier.name()
            details.toolset_fields = {**(earlier.toolset_fields() or {}), **details.toolset_fields}
            tool = getattr(unwrap(self.resolver, tool.function, _place(unwrapped)), "tool", None)
        if not usage.entry.is_ours:  # a framework sees a partial's keywords as defaults
            function = function._replace(fixed=())
        return (
            case_of(function, usage),
            details,
            name or unwrapped.name or unwrapped.function.scope.name,
        )

    def _options_of(self, tool: MadeTool, unwrapped: Unwrapped) -> Options:
        entry_point = tool.entry_point
        assert entry_point.options
        given = given_to(self.resolver, entry_point, Arguments(entry_point.options.call))
        return Options(self.resolver, entry_point, given, unwrapped.function.scope)

    def _tool_under_framework(
        self, unwrapped: Unwrapped, tool: MadeTool, options: Options, registration: Registration
    ) -> Iterator[ToolSpec]:
        """Checks a toolveil tool, or its `as_function()`, that a framework's own entry is given."""
        if tool.entry_point.registrar.framework is not TOOLVEIL:
            return  # an adapter has made the framework's own object
        inner = unwrap(self.resolver, tool.function, registration.place)
        assert isinstance(inner, Unwrapped)
        inner = inner._replace(taken=unwrapped.taken)
        case, details, name = self._case(inner, self._options_of(tool, inner), ())
        if tool.is_as_function:
            usage = options.usage(())
            bound = case.roles.keys() if tool.bound is None else tool.bound
            findings = findings_of_as_function(case.function, usage, case.roles, bound)
            placed = [
                Placed(each, _place_of_finding(each, case, details) or registration.place)
                for each in findings
            ]
        else:
            placed = [Placed(leaks.bare_tool(options.framework, options.entry), registration.place)]
        place, mentions = registration
        # The same row as where the tool was made, so that it is listed once.
        yield ToolSpec(
            name, TOOLVEIL.name, _place(inner), place, visibility(case), tuple(placed), mentions
        )


def _merged(earlier: Usage, later: Usage) -> Usage:
    keeps_agent_type = later.framework is TOOLVEIL and not later.agent_type
    return later._replace(
        excluded=[*earlier.excluded, *later.excluded],
        context_name=later.context_name or earlier.context_name,
        agent_type=earlier.agent_type if keeps_agent_type else later.agent_type,
        toolset_fields=[*earlier.toolset_fields, *later.toolset_fields],
        unknown=[*earlier.unknown, *later.unknown],
    )


def _unbound(case: Case, tool: MadeTool | None) -> list[Finding]:
    bound = tool.bound if tool else frozenset()
    return [
        unbound.finding(each.name)
        for each in case.having("value")
        if bound is not None
        and each.name not in bound
        and each.default in ("missing", "required")
        and not context_type(each.members)
    ]


def _place(unwrapped: Unwrapped) -> Place:
    return place_of(unwrapped.function.scope.node, unwrapped.function.scope)


def _place_of_finding(
    finding: Finding, case: Case, details: SourceDetails | None, options: Options | None = None
) -> Place | None:
    """Finds the parameter, field or option that a finding is about."""
    if finding.code == exclude_unknown.CODE:
        term = options.excluded().get(finding.name) if options else None
        return place_of(term.node, term.frame.scope) if isinstance(term, Written) else None
    if details and (place := details.place(finding.name)):
        return place
    fields = case.usage.schema.fields if case.usage.schema else ()
    origin = next((each.origin for each in fields if each.path == (finding.name,)), None)
    return origin if isinstance(origin, Place) else None

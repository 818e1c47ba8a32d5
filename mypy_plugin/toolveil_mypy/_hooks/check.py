"""Runs the rules on one function under one set of options, and places their findings."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mypy.nodes import Context, Expression, FuncDef
from mypy.types import CallableType, FunctionLike, Instance, Type, TypedDictType, get_proper_type

from toolveil._static.entries import framework_of
from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.model import Entry
from toolveil.rules import exclude_unknown, findings_of, leaks, without_repeats
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import NO_KEYS, Case, Finding, Usage
from toolveil.rules.members import context_type
from toolveil.rules.reuse import findings_of_as_function
from toolveil.rules.roles import case_of
from toolveil_mypy import _compat, _names
from toolveil_mypy._carry.hidden import (
    Details,
    details_of,
    hidden_of,
    make_hidden,
    unbound_findings,
    unsettled_names,
    with_details,
    with_hidden,
)
from toolveil_mypy._compat import Api
from toolveil_mypy._find.functions import Subject, read_definition, read_function
from toolveil_mypy._find.program import Program
from toolveil_mypy._find.wrappers import function_seen
from toolveil_mypy._read.members import members_of
from toolveil_mypy._read.options import CallOptions, place_of_name


class Registration(NamedTuple):
    """A function being handed to something that makes a tool of it."""

    type: Type
    place: Context
    """The decorator, or the call."""
    expression: Expression | None
    """The call's argument."""
    decorated: FuncDef | None = None
    options_call: Expression | None = None
    """The call that has the options: `tool(name="x")` in `@tool(name="x")`."""
    below: Sequence[Expression] = ()
    """The decorators that the function has been through already."""


def check(
    api: Api, program: Program, registration: Registration, options: CallOptions, result: Type
) -> Type:
    """Reports the findings, and returns `result` with the hidden parameters on it."""
    usage = program.usage(api, options)
    entry, typ = usage.entry, get_proper_type(registration.type)
    class_name = typ.type.fullname if isinstance(typ, Instance) else None
    if not entry.is_ours:
        if class_name == _names.TOOL:
            _compat.report(api, leaks.bare_tool(usage.framework, entry), registration.place)
            return result
        # Only toolveil's own tools carry anything on their type for other modules.
        if not _compat.is_reported(api) or entry.only_made_tools or _is_no_function(typ, entry):
            return result
    subject, registration = _subject_of(api, registration)
    if subject is None:
        return result

    hidden, details = None, Details(options.agent_type)
    if class_name == _names.TOOL_FUNCTION:  # server.tool(search.as_function())
        findings = []
        if (earlier := hidden_of(typ)) and not entry.is_ours:
            bound = earlier.required_keys
            findings = findings_of_as_function(subject.facts, usage, earlier.items, bound)
    elif class_name == _names.TOOL:  # tool(search, exclude_params=["region"])
        findings, hidden = _check_redefinition(api, subject, usage, typ)
        earlier_agent_type, aliases = details_of(typ)
        details = Details(options.agent_type or earlier_agent_type, aliases)
    else:
        case = case_of(subject.facts, usage)
        findings = findings_of(case, RULES)
        if entry.is_ours:
            hidden = _hidden_type(api, subject, case)
            details = Details(options.agent_type, _aliases(case))

    if findings:
        report(api, findings, lambda finding: _place(api, finding, registration, subject))
    if hidden is None:
        return result
    if usage.framework is not TOOLVEIL:  # an adapter's tool cannot be bound later
        for finding in unbound_findings(api, hidden):
            if all(finding.name != other.name for other in findings):
                _compat.report(api, finding, registration.place)
    return with_details(with_hidden(result, hidden), details)


def report(api: Api, findings: list[Finding], place_of: Callable[[Finding], Context]) -> None:
    """Reports each parameter's first finding that is not silenced."""
    silenced: list[Finding] = []
    others: list[Finding] = []
    for finding in findings:
        is_silenced = _compat.is_silenced(api, finding.code, place_of(finding))
        (silenced if is_silenced else others).append(finding)
    # mypy drops the silenced ones itself, and so learns that their ignore comments are in use.
    for finding in (*silenced, *without_repeats(others)):
        _compat.report(api, finding, place_of(finding))


def place_of_parameter(subject: Subject, name: str) -> Context | None:
    """Returns the span of a parameter's name, if the function is in this module."""
    argument = next((node for node in subject.arguments if node.variable.name == name), None)
    if argument is None:
        return None
    place = Context(argument.line, argument.column)
    place.end_line, place.end_column = argument.line, argument.column + len(name)
    return place


def _subject_of(api: Api, registration: Registration) -> tuple[Subject | None, Registration]:
    """Reads the function. If what is read is a wrapper, its findings go to the decorator."""
    typ, _, expression, decorated, _, below = registration
    seen = function_seen(api, decorated, below) if decorated and below else None
    if seen is None:
        return read_function(api, typ, decorated, expression), registration
    if seen is not decorated:
        registration = registration._replace(decorated=None)
    return read_definition(api, seen), registration


def _is_no_function(annotation: Type, entry: Entry) -> bool:
    """True for a name, a class, or a framework's tool, which is checked where it is made."""
    typ = get_proper_type(annotation)
    if not isinstance(typ, Instance) or typ.type.fullname in _names.FUNCTIONS:
        return isinstance(typ, FunctionLike) and typ.is_type_obj()
    return entry.takes_list or any(framework_of(base.fullname) for base in typ.type.mro)


def _aliases(case: Case) -> list[str]:
    aliases: list[str] = []
    for parameter in case.function.parameters:
        if parameter.keys is not NO_KEYS and parameter.name not in case.roles:
            aliases += parameter.keys.every()
    return aliases


def _hidden_type(api: Api, subject: Subject, case: Case) -> TypedDictType | None:
    """Describes the hidden parameters, or returns None if there may be others."""
    facts, usage, roles = case.function, case.usage, case.roles
    is_known = facts.all_names_known and facts.all_fixed_known
    if not is_known or "excluded" in usage.unknown or "context_name" in usage.unknown:
        return None
    unsettled = []
    for parameter in facts.parameters:
        role = roles.get(parameter.name)
        needs_value = role == "value" and parameter.default in ("missing", "required")
        if needs_value or (role == "context" and context_type(parameter.members)):
            unsettled.append(parameter.name)
    unsettled += [key for key in subject.details.unpacked_keys() if key in roles]
    return make_hidden(api, subject.declared_types(roles), unsettled)


def _check_redefinition(
    api: Api, subject: Subject, usage: Usage, tool: Type
) -> tuple[list[Finding], TypedDictType | None]:
    """Checks a Tool under an adapter or more options, without repeating its old findings."""
    earlier, agent_type = hidden_of(tool), details_of(tool).agent_type
    if earlier is None:
        return [], None
    agents = members_of(api, agent_type) if agent_type else ()
    before = Usage(
        TOOLVEIL, TOOLVEIL.entries[0], [*earlier.items], None, agents, private=usage.private
    )
    old = {finding.name for finding in findings_of(case_of(subject.facts, before), RULES)}
    if usage.framework is TOOLVEIL and not usage.agent_type:
        usage = usage._replace(agent_type=agents)
    facts = subject.facts._replace(owner=() if "self" in subject.details.slots else None)
    case = case_of(facts, usage._replace(excluded=[*earlier.items, *usage.excluded]))
    findings = [finding for finding in findings_of(case, RULES) if finding.name not in old]
    added = _hidden_type(api, subject, case)
    if added is None:
        return findings, None
    unsettled = [name for name in unsettled_names(added) if name not in earlier.items]
    unsettled += unsettled_names(earlier)
    return findings, make_hidden(api, added.items | earlier.items, unsettled)


def _place(api: Api, finding: Finding, registration: Registration, subject: Subject) -> Context:
    """Chooses the parameter for a decorated function, and otherwise the call."""
    if finding.code == exclude_unknown.CODE:
        return place_of_name(api, registration.options_call, finding.name) or registration.place
    if registration.decorated is None:
        return registration.place
    written = registration.decorated.unanalyzed_type
    if finding.name == "return" and isinstance(written, CallableType) and written.ret_type.line > 0:
        return written.ret_type
    return place_of_parameter(subject, finding.name) or registration.place

"""Runs the rules on one function under one set of options, and places their findings."""

from typing import NamedTuple

from mypy.nodes import Context, Expression, FuncDef
from mypy.types import Instance, Type, TypedDictType, get_proper_type

from toolveil import rules
from toolveil.frameworks import TOOLVEIL
from toolveil.rules import exclude_unknown, exposed, unchecked
from toolveil.rules.arms import context_type, context_types
from toolveil.rules.facts import Case, Details, Finding, Metadata, Usage
from toolveil.rules.roles import case_of, is_marked, may_be_injected
from toolveil_mypy import _compat, _names
from toolveil_mypy._carry.hidden import (
    agent_type_of,
    hidden_of,
    make_hidden,
    unbound_findings,
    unsettled_names,
    with_agent_type,
    with_hidden,
)
from toolveil_mypy._compat import Api
from toolveil_mypy._hooks.unreadable import is_made_tool, why_unreadable
from toolveil_mypy._program import Program
from toolveil_mypy._read import models, syntax
from toolveil_mypy._read.annotations import arms_of
from toolveil_mypy._read.options import Options, place_of_name
from toolveil_mypy._read.signature import Subject, is_unbound_for_frameworks, read_function


class Application(NamedTuple):
    """A function being handed to something that makes a tool of it."""

    type: Type
    place: Context
    """The decorator, or the call."""
    expression: Expression | None
    """The call's argument."""
    decorated: FuncDef | None = None
    options_call: Expression | None = None
    is_listed: bool = True
    """Not so the asynchronous twin of a function that is listed already."""


def check(
    api: Api, program: Program, application: Application, options: Options, result: Type
) -> Type:
    """Reports the findings, and returns `result` with the hidden parameters on it."""
    is_reported = _compat.is_reported(api)
    usage = options.usage(api, program.private(api))
    entry, typ = usage.entry, get_proper_type(application.type)
    class_name = typ.type.fullname if isinstance(typ, Instance) else None
    if not entry.is_ours:
        if class_name == _names.TOOL:
            _compat.report(api, exposed.bare_tool(usage.framework, entry), application.place)
            return result
        if not is_reported or entry.only_made_tools or is_made_tool(typ, entry):
            return result
    subject = read_function(api, typ, application.decorated, application.expression)
    if subject is None or not (subject.facts.parameters or subject.facts.all_names_known):
        if is_reported and class_name not in (_names.TOOL, _names.TOOL_FUNCTION):
            reason = why_unreadable(
                api, program, application.expression, application.decorated, entry
            )
            if reason:
                program.leave_unchecked(api, reason, application.place)
        if subject is None or not entry.is_ours:
            return result
    if options.toolset_values:
        subject.details.toolset_fields = models.toolset_fields(options.toolset_values)

    hidden, agent_type = None, options.agent_type
    if class_name == _names.TOOL_FUNCTION:
        findings = [] if entry.is_ours else _check_as_function(subject, usage, hidden_of(typ))
    elif class_name == _names.TOOL:
        findings, hidden = _check_redefinition(api, subject, usage, typ)
        agent_type = agent_type or agent_type_of(typ)
    else:
        case = case_for(subject, usage)
        findings = rules.check(case)
        hidden = _hidden_type(api, subject, case) if entry.is_ours else None
        if is_reported and usage.private and usage.own_schema and not usage.schema:
            program.leave_unchecked(api, unchecked.handwritten_schema(), application.place)
        if application.is_listed and program.survey and is_reported:
            record_tool(
                api,
                program,
                case,
                findings,
                options.name or _name(application, subject),
                subject,
                application.place,
            )
    if class_name == _names.TOOL and options.toolset_values and hidden and program.survey:
        case = case_of(subject.facts, usage._replace(excluded=[*hidden.items]))
        record_tool(
            api,
            program,
            case,
            [],
            options.name or _name(application, subject),
            subject,
            application.place,
        )

    for finding in findings:
        _compat.report(api, finding, _place(api, finding, application, subject))
    if hidden is None:
        return result
    if usage.framework is not TOOLVEIL:
        for finding in unbound_findings(hidden):
            if all(finding.name != other.name for other in findings):
                _compat.report(api, finding, application.place)
    return with_agent_type(with_hidden(result, hidden), agent_type)


def case_for(subject: Subject, usage: Usage) -> Case:
    facts = subject.with_written_defaults()
    if usage.entry.is_ours:
        return case_of(facts, usage)
    return case_of(facts if is_unbound_for_frameworks(facts) else facts._replace(owner=None), usage)


def record_tool(
    api: Api,
    program: Program,
    case: Case,
    findings: list[Finding],
    name: str,
    subject: Subject,
    place: Context,
) -> None:
    """Tells `toolveil check` of a tool, and what the model sees of it."""
    usage, roles = case.usage, case.roles
    unfilled = {each.name for each in findings if "will not fill" in each.message}
    parameters = [each for each in case.function.parameters if roles.get(each.name) != "receiver"]
    visible = [
        each.name
        for each in parameters
        if (each.name not in roles or each.name in unfilled)
        and not is_marked(each, case)
        and not may_be_injected(each, case)
    ]
    if usage.schema:
        visible = [
            field.path[0]
            for field in rules.private.shown(usage.schema.fields, case)
            if len(field.path) == 1
        ]
    program.record(
        api,
        "tool",
        name=name,
        line=subject.definition.line if subject.definition and subject.is_local else place.line,
        framework=usage.framework.name.removeprefix("the "),
        visible=visible,
        hidden=[each.name for each in parameters if each.name not in visible],
    )


def place_of_parameter(subject: Subject, name: str) -> Context | None:
    argument = subject.arguments.get(name)
    if argument is None:
        return None
    place = Context(argument.line, argument.column)
    place.end_line, place.end_column = argument.line, argument.column + len(name)
    return place


def _name(application: Application, subject: Subject) -> str:
    if subject.definition:
        return subject.definition.name
    return syntax.spelling(application.expression) if application.expression else "..."


def _hidden_type(api: Api, subject: Subject, case: Case) -> TypedDictType | None:
    facts, usage, roles = case
    is_known = facts.all_names_known and facts.all_fixed_known
    if not is_known or "excluded" in usage.unknown or "context_name" in usage.unknown:
        return None
    unsettled = [
        each.name
        for each in facts.parameters
        if (roles.get(each.name) == "value" and each.default in ("missing", "required"))
        or (roles.get(each.name) == "context" and context_type(each.arms))
    ]
    keys = {key: typ for key, typ in subject.details.unpacked_types().items() if key in roles}
    return make_hidden(api, subject.declared_types(roles) | keys, [*unsettled, *keys])


def _check_redefinition(
    api: Api, subject: Subject, usage: Usage, tool: Type
) -> tuple[list[Finding], TypedDictType | None]:
    """A Tool under an adapter, or under more options. Its old findings are not repeated."""
    earlier, agent_type = hidden_of(tool), agent_type_of(tool)
    if earlier is None:
        return [], None
    agents = arms_of(agent_type) if agent_type else ()
    before = Usage(
        TOOLVEIL, TOOLVEIL.entries[0], [*earlier.items], None, agents, private=usage.private
    )
    old = {finding.name for finding in rules.check(case_of(subject.facts, before))}
    if usage.framework is TOOLVEIL and not usage.agent_type:
        usage = usage._replace(agent_type=agents)
    facts = subject.facts._replace(owner=() if "self" in subject.types else None)
    case = case_of(facts, usage._replace(excluded=[*earlier.items, *usage.excluded]))
    findings = [finding for finding in rules.check(case) if finding.name not in old]
    added = _hidden_type(api, subject, case)
    if added is None:
        return findings, None
    unsettled = [name for name in unsettled_names(added) if name not in earlier.items]
    unsettled += unsettled_names(earlier)
    return findings, make_hidden(api, added.items | earlier.items, unsettled)


class _OfAsFunction(Details):
    """`as_function()` gives a context its plain class. What else it shows is not at hand."""

    def __init__(self, hidden: TypedDictType) -> None:
        self._hidden = hidden

    def metadata(self, name: str) -> Metadata | None:
        return Metadata(None) if name in self._hidden.items else None


def _check_as_function(
    subject: Subject, usage: Usage, hidden: TypedDictType | None
) -> list[Finding]:
    """`as_function()` drops what is hidden, and puts a context in the form that gets filled."""
    if hidden is None:
        return []
    remaining = [
        each._replace(first=False)
        for each in subject.facts.parameters
        if each.name not in hidden.items
        or (each.name not in hidden.required_keys and context_type(each.arms))
    ]
    own_contexts = context_types(usage.framework)
    filled = {each.name for each in remaining if context_type(each.arms, own_contexts)}
    facts = subject.facts._replace(parameters=remaining, details=_OfAsFunction(hidden))
    findings = rules.check(case_of(facts, usage._replace(private=())))
    return [finding for finding in findings if finding.name not in filled]


def _place(api: Api, finding: Finding, application: Application, subject: Subject) -> Context:
    if finding.code == exclude_unknown.CODE:
        return place_of_name(api, application.options_call, finding.name) or application.place
    if application.decorated is None:
        return application.place
    returned = getattr(application.decorated.unanalyzed_type, "ret_type", None)
    if finding.name == "return" and returned and returned.line > 0:
        return returned  # type: ignore[no-any-return]
    return place_of_parameter(subject, finding.name) or application.place

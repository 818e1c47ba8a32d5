from collections.abc import Iterator

from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.model import Framework
from toolveil.frameworks.traits import Context
from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.markers import is_marked_with
from toolveil.rules.members import (
    context_type,
    context_types,
    is_exactly,
    is_plain_data,
    may_hold_one_of,
    short_name,
)
from toolveil.rules.roles import RECEIVERS, is_excluded, is_marked, may_be_hidden

CODE = "tool-context"

_CONTEXT_NAMES = ("ctx", "tool_context", "run_context")


def check(case: Case) -> Iterator[Finding]:
    if case.usage.framework is TOOLVEIL:
        return
    for parameter in case.having("context", None):
        if parameter.name not in case.roles:
            finding = _unrecognised(parameter, case)
        elif parameter.name == case.usage.context_name:
            finding = _overwritten(parameter, case)
        elif case.usage.entry.is_ours:
            finding = _not_the_adapters(parameter, case)
        else:
            finding = _misdeclared(parameter, case)
        if finding:
            yield finding


def is_shown(parameter: Parameter, case: Case) -> bool:
    """True if the framework takes this context parameter for one of the model's."""
    usage = case.usage
    context = _context_of(parameter, case)
    if usage.entry.is_ours or parameter.name == usage.context_name or context is None:
        return False
    if is_marked(parameter, case):
        return False
    return context.only_with_schema or _fault(parameter, context, case) is not None


def _context_of(parameter: Parameter, case: Case) -> Context | None:
    contexts = case.usage.framework.contexts
    return next(
        (context for context in contexts if context_type(parameter.members, context.types)), None
    )


def _overwritten(parameter: Parameter, case: Case) -> Finding | None:
    types = context_types(case.usage.framework)
    if parameter.name == "agent" or may_hold_one_of(parameter, types, case.function):
        return None
    return Finding(
        CODE,
        parameter.name,
        'Parameter "{name}" is hidden from the model and receives the context, which its '
        "annotation cannot hold; rename it, or annotate it as {wanted}",
        {"wanted": short_name(types[0])},
    )


def _not_the_adapters(parameter: Parameter, case: Case) -> Finding | None:
    """An adapter fills a context in any position, so only the annotation can be wrong."""
    usage = case.usage
    if (
        context_type(parameter.members, context_types(usage.framework))
        or parameter.default != "missing"
        or is_excluded(parameter.name, usage)
        or usage.unknown
    ):
        return None
    return _wrong_class(parameter, case, "every call fails")


def _misdeclared(parameter: Parameter, case: Case) -> Finding | None:
    usage = case.usage
    context = _context_of(parameter, case)
    if context is None:
        return _overwritten(parameter, case) if is_plain_data(parameter) else None
    if "context_name" in usage.unknown:
        return None
    if usage.own_schema:
        return _outside_schema(parameter, case) if context.only_in_schema else None
    if fault := _fault(parameter, context, case):
        return _unfilled(parameter, usage.framework, *fault)
    if context.only_with_schema and is_marked(parameter, case) is False:
        return Finding(
            CODE,
            parameter.name,
            'Context parameter "{name}" is filled, but {framework} shows it to the model too; '
            "give the tool an {option} without it",
            {"framework": usage.framework.name, "option": usage.framework.schema_options[0]},
        )
    return None


def _fault(parameter: Parameter, context: Context, case: Case) -> tuple[str, str, str] | None:
    """Returns what is wrong, what comes of it, and the remedy."""
    function, usage = case.function, case.usage
    effect = context.otherwise
    wanted = short_name(context_type(parameter.members, context.types) or "")
    earliest = next(p for p in function.parameters if context_type(p.members, context.types))
    is_first = parameter.first or (
        function.owner is not None and function.parameters[1] is parameter
    )
    if context.only_named:
        return "is not the one that context= names", effect, f'pass context="{parameter.name}"'
    if context.only_by_name:
        return f'is not named "{context.name}"', effect, "rename it"
    if usage.takes_context is False:
        return "is in a tool that takes no context", effect, "use tool() or takes_ctx=True"
    if context.only_first and not is_first:
        return "is not the first parameter", effect, "move it first"
    if context.only_first and parameter.kind == "keyword-only":
        return "is keyword-only", "every call fails", 'move it before the "*"'
    if context.only_once and earliest is not parameter:
        return "is the second of its type", effect, f'use "{earliest.name}" alone'
    if len(parameter.members) > 1 and not context.in_union:
        if is_marked(parameter, case) is not False:
            return None
        return "is in a union", effect, f"annotate it as plain {wanted}"
    if not context.subclassed and not is_exactly(parameter.members, context.types):
        return "is annotated with a subclass", effect, f"annotate it as {wanted} itself"
    if not context.in_annotated and _is_annotated(parameter):
        return "is inside Annotated", effect, f"annotate it as plain {wanted}"
    details = function.details
    # A name that exists only for type checkers is the cause, and has its own code.
    if (
        not context.in_quotes
        and details.is_quoted(parameter.name)
        and parameter.name not in details.only_for_checkers()
    ):
        return "is quoted, or postponed", effect, "drop the quotes, or the __future__ import"
    return None


def _unrecognised(parameter: Parameter, case: Case) -> Finding | None:
    """Finds a parameter that was meant for the framework to fill, and is not."""
    usage = case.usage
    framework, name = usage.framework, parameter.name
    if finding := _unfilled_marker(parameter, case):
        return finding
    if usage.own_schema or name in RECEIVERS:
        return None
    if name in _CONTEXT_NAMES and framework.contexts and parameter.is_untyped:
        if parameter.default in ("required", "per call") or may_be_hidden(parameter, case):
            return None
        if parameter.default == "other" and parameter.may_be_dependency:
            return None
        return Finding(
            CODE,
            name,
            'Context parameter "{name}" has no type that {framework} knows, so it is shown to '
            "the model and never filled; {remedy}",
            {"framework": framework.name, "remedy": _remedy(case)},
        )
    if framework.shows_marker_in_union and (finding := marker_in_union(parameter, case)):
        return finding
    # Any other default may be the framework's own dependency injection.
    if parameter.default not in ("missing", "none") or _is_annotated(parameter):
        return None
    is_meant = context_type(parameter.members) or context_type(
        parameter.members, framework.lookalikes
    )
    if is_meant and not may_be_hidden(parameter, case):
        return _wrong_class(parameter, case, "it is taken for the model's to send")
    return None


def marker_in_union(parameter: Parameter, case: Case) -> Finding | None:
    framework, name = case.usage.framework, parameter.name
    if len(parameter.members) == 1 or not framework.markers or case.usage.entry.is_ours:
        return None
    metadata = parameter.metadata
    if not metadata or is_marked(parameter, case):
        return None
    if not any(marker.fullname in metadata.inside_union for marker in framework.markers):
        return None
    return Finding(
        CODE,
        name,
        'The marker that hides "{name}" is inside a union, so {framework} misses it and the '
        "model sees the parameter; move the union inside Annotated[...]",
        {"framework": framework.name},
    )


def _unfilled_marker(parameter: Parameter, case: Case) -> Finding | None:
    framework = case.usage.framework
    for marker in framework.markers:
        may_go_unfilled = marker.unfilled_without_schema or marker.unfilled_outside_schema
        if not may_go_unfilled or not is_marked_with(parameter.metadata, marker.fullname):
            continue
        if case.usage.own_schema:
            return _outside_schema(parameter, case) if marker.unfilled_outside_schema else None
        if marker.unfilled_without_schema and parameter.default == "missing":
            schema = framework.schema_options[0]
            fault = (f"is in a tool with no {schema}", "the run fails", f"give it an {schema}")
            return _unfilled(parameter, framework, *fault)
    return None


def _outside_schema(parameter: Parameter, case: Case) -> Finding | None:
    schema, framework = case.usage.schema, case.usage.framework
    if not schema or not schema.is_complete or parameter.default != "missing":
        return None
    if any(field.path == (parameter.name,) for field in schema.fields):
        return None
    problem = f"is not in the {framework.schema_options[0]}"
    return _unfilled(parameter, framework, problem, "the run fails", "list it there as well")


def _unfilled(
    parameter: Parameter, framework: Framework, problem: str, effect: str, remedy: str
) -> Finding:
    return Finding(
        CODE,
        parameter.name,
        'Context parameter "{name}" {problem}, so {framework} will not fill it and {effect}; '
        "{remedy}",
        {"problem": problem, "framework": framework.name, "effect": effect, "remedy": remedy},
    )


def _wrong_class(parameter: Parameter, case: Case, effect: str) -> Finding:
    types = context_types(case.usage.framework)
    installed = [name for name in types if case.function.find_class(name)] or types
    remedy = f"annotate it as {installed[0]}" if types else "remove it"
    return Finding(
        CODE,
        parameter.name,
        'Context parameter "{name}" has a class that {framework} does not fill, so {effect}; '
        "{remedy}",
        {"framework": case.usage.framework.name, "effect": effect, "remedy": remedy},
    )


def _remedy(case: Case) -> str:
    context = case.usage.framework.contexts[0]
    if context.only_by_name:
        return f'name it "{context.name}"'
    option = (
        ", and name it in context=" if context.only_named and not case.usage.entry.is_ours else ""
    )
    return f"annotate it as {short_name(context.types[0])}{option}"


def _is_annotated(parameter: Parameter) -> bool:
    return parameter.metadata is not None and parameter.metadata.outermost is not None

"""`tool-exposed`, where a framework shows or takes what the author meant to hide."""

from collections.abc import Iterable, Iterator

from toolveil.frameworks.model import Entry, Framework
from toolveil.rules.context import marker_in_union
from toolveil.rules.exposed import CODE
from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.markers import is_marked_with
from toolveil.rules.private import entry_for, private_entry
from toolveil.rules.roles import is_marked, may_be_hidden
from toolveil.rules.visibility import Surface

_INJECTED = "langchain_core.tools.base.InjectedToolArg"
_USE_TOOLVEIL = "hide it with exclude_params under toolveil.tool or an adapter"


def check(case: Case) -> Iterator[Finding]:
    usage = case.usage
    for parameter in () if usage.entry.is_ours else case.function.parameters:
        if finding := _leak(parameter, case):
            yield finding
    for skipped in Surface(case).skipped if usage.private else ():
        if entry_for(skipped, usage.private):
            finding = _still_settable(
                skipped.parameter, "SkipJsonSchema", usage.framework, _USE_TOOLVEIL
            )
            yield finding._replace(data={**finding.data, "what": ".".join(skipped.written)})


def shared_cache(cache: str, hidden: Iterable[str]) -> Finding:
    """A cache stands above a tool whose result depends on hidden values."""
    return Finding(
        CODE,
        "",
        "{cache} keeps results by the model's arguments alone, so a call may get the result that "
        "was made with another's {hidden}; turn it off, or cache inside the tool, by those too",
        {"cache": cache, "hidden": ", ".join(f'"{name}"' for name in hidden)},
    )


def bare_tool(framework: Framework, given_to: Entry) -> Finding:
    """A `Tool` was handed to a framework that wants a function."""
    remedies = [] if given_to.only_made_tools else ["pass its as_function()"]
    remedies += [f"use {entry.public_name}" for entry in framework.entries if entry.is_ours]
    return Finding(
        CODE,
        "",
        "A toolveil Tool is not a plain function, and {framework} cannot use it; {remedy}",
        {"framework": framework.name, "remedy": ", or ".join(remedies)},
    )


def _leak(parameter: Parameter, case: Case) -> Finding | None:
    usage, name = case.usage, parameter.name
    framework = usage.framework
    # A framework's own way to hide a value is a fault only if the value is private.
    is_private = private_entry(name, parameter.members, usage.private) is not None
    if is_private and name in usage.excluded and framework.exclusion_is_open:
        return _still_settable(name, framework.exclude_option, framework, _USE_TOOLVEIL)
    if name in case.roles:
        return None
    schema = usage.schema
    is_by_hand = schema is not None and schema.is_json and schema.is_complete
    if is_private and schema and is_by_hand and framework.passes_unlisted:
        is_listed = any(field.path == (name,) for field in schema.fields)
        return None if is_listed else _still_settable(name, "hand", framework, _USE_TOOLVEIL)
    if usage.own_schema:
        return _beside_schema(parameter, case)
    if finding := marker_in_union(parameter, case):
        # The same mistake is a `tool-context` where the framework was to fill the parameter.
        return None if framework.shows_marker_in_union else finding._replace(code=CODE)
    if finding := _idle_marker(parameter, case):
        return finding
    if parameter.default in ("required", "per call"):
        if is_marked(parameter, case) is not False or "excluded" in usage.unknown:
            return None
        default = "REQUIRED" if parameter.default == "required" else "per_call(...)"
        return Finding(
            CODE,
            name,
            'Parameter "{name}" is {default}, which means nothing to {framework}, so the model '
            "sees it; {remedy}",
            {"default": default, "framework": framework.name, "remedy": _USE_TOOLVEIL},
        )
    if is_private and framework.hiding_key and is_marked(parameter, case):
        return _still_settable(name, framework.hiding_key, framework, _USE_TOOLVEIL)
    return None


def _idle_marker(parameter: Parameter, case: Case) -> Finding | None:
    """Finds one of LangChain's markers where it hides nothing."""
    framework = case.usage.framework
    if any(_INJECTED in member.mro for member in parameter.members):
        text = (
            'The marker of "{name}" is written as its type, where it hides nothing; '
            "write Annotated[T, marker]"
        )
        return Finding(CODE, parameter.name, text)
    if any(marker.fullname == _INJECTED for marker in framework.markers):
        return None
    if not is_marked_with(parameter.metadata, _INJECTED) or may_be_hidden(parameter, case):
        return None
    return Finding(
        CODE,
        parameter.name,
        'Parameter "{name}" has a marker of LangChain, which means nothing to {framework}, so '
        "the model sees it; {remedy}",
        {"framework": framework.name, "remedy": _USE_TOOLVEIL},
    )


def _beside_schema(parameter: Parameter, case: Case) -> Finding | None:
    """Finds a marker on a parameter that does nothing, because a written schema decides."""
    schema, framework, name = case.usage.schema, case.usage.framework, parameter.name
    present = (m for m in framework.markers if is_marked_with(parameter.metadata, m.fullname))
    marker = next(present, None)
    if schema is None or marker is None or marker.is_filled:
        return None
    option, base = framework.schema_options[0], framework.markers[-1].fullname
    field = next((field for field in schema.fields if field.path == (name,)), None)
    if field is None:
        is_open = marker.open_outside_schema and schema.is_complete
        remedy = f"list it in the {option} with the same marker"
        return _still_settable(name, "its marker", framework, remedy) if is_open else None
    if field.metadata is None or is_marked_with(field.metadata, base):
        return None
    return Finding(
        CODE,
        name,
        'Parameter "{name}" is marked as hidden, but the {option} lists it unmarked, so the '
        "model sees it and sets it; mark the field too",
        {"option": option},
    )


def _still_settable(name: str, means: str | None, framework: Framework, remedy: str) -> Finding:
    return Finding(
        CODE,
        name,
        'Parameter "{what}" is left out of the schema by {means}, but {framework} passes on the '
        "model's value if it sends one; {remedy}",
        {"what": name, "means": means, "framework": framework.name, "remedy": remedy},
    )

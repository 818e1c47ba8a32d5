from collections.abc import Iterator

from toolveil.frameworks.row import Entry, Framework
from toolveil.rules.context import marker_in_union
from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.markers import has_hiding_marker
from toolveil.rules.private import private_entry
from toolveil.rules.roles import is_excluded, is_marked

CODE = "tool-exposed"
SUMMARY = "Check that what is meant to be hidden is hidden"

_USE_TOOLVEIL = "hide it with exclude_params under toolveil.tool or an adapter"


def check(case: Case) -> Iterator[Finding]:
    message_for = _under_ours if case.usage.entry.is_ours else _under_theirs
    for parameter in case.function.parameters:
        if message := message_for(parameter, case):
            yield Finding(CODE, parameter.name, message)


def bare_tool(framework: Framework, given_to: Entry) -> Finding:
    remedies = [] if given_to.only_made_tools else ["pass its as_function()"]
    remedies += [f"use {entry.public_name}" for entry in framework.entries if entry.is_ours]
    message = f"A toolveil Tool is not a plain function, and {framework.name} cannot use it"
    return Finding(CODE, "", f"{message}; {', or '.join(remedies)}")


def _under_ours(parameter: Parameter, case: Case) -> str | None:
    if parameter.default != "required":
        return None
    function, usage, roles = case
    name = parameter.name
    if roles[name] != "value" or is_excluded(name, usage) or name in function.fixed:
        return None
    if "excluded" in usage.unknown or "context_name" in usage.unknown:
        return None
    if has_hiding_marker(parameter, function):
        return None
    return (
        f'Parameter "{name}" is REQUIRED but not excluded, so only its default hides it; '
        "add it to exclude_params"
    )


def _under_theirs(parameter: Parameter, case: Case) -> str | None:
    usage, name = case.usage, parameter.name
    framework = usage.framework
    # This is the framework's own way to hide a value, so it is a fault only for a private one.
    is_private = private_entry(name, parameter.arms, usage.private) is not None
    if is_private and name in usage.excluded and framework.exclusion_is_open:
        return _open(name, framework.exclude_option, framework, _USE_TOOLVEIL)
    if name in case.roles:
        return None
    if usage.own_schema:
        return _beside_schema(parameter, case)
    if message := marker_in_union(parameter, case):
        return message
    if parameter.default in ("required", "per call"):
        if is_marked(parameter, case) is not False or "excluded" in usage.unknown:
            return None
        default = "REQUIRED" if parameter.default == "required" else "per_call(...)"
        return (
            f'Parameter "{name}" is {default}, which means nothing to {framework.name}, so the '
            f"model sees it; {_USE_TOOLVEIL}"
        )
    if is_private and framework.hiding_key and is_marked(parameter, case):
        return _open(name, framework.hiding_key, framework, _USE_TOOLVEIL)
    return None


def _beside_schema(parameter: Parameter, case: Case) -> str | None:
    """A marker on the function's parameter, where a written schema has the last word."""
    schema, framework, name = case.usage.schema, case.usage.framework, parameter.name
    metadata = case.function.details.metadata(name) if schema and framework.markers else None
    if not schema or not metadata:
        return None
    marker = next((m for m in framework.markers if m.fullname in (metadata.outermost or ())), None)
    if marker is None or marker.is_filled:
        return None
    option, base = framework.schema_options[0], framework.markers[-1].fullname
    field = next((each for each in schema.fields if each.path == (name,)), None)
    if field is None:
        is_open = marker.open_outside_schema and schema.is_complete
        remedy = f"list it in the {option} with the same marker"
        return _open(name, "its marker", framework, remedy) if is_open else None
    listed = field.metadata()
    if listed is None or base in (listed.outermost or ()):
        return None
    return (
        f'Parameter "{name}" is marked as hidden, but the {option} lists it unmarked, so the '
        "model sees it and sets it; mark the field too"
    )


def _open(name: str, means: str | None, framework: Framework, remedy: str) -> str:
    return (
        f'Parameter "{name}" is left out of the schema by {means}, but {framework.name} passes on '
        f"the model's value if it sends one; {remedy}"
    )

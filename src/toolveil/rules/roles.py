"""Whose each parameter is: the model's, or the application's, and what for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolveil.rules.facts import Case, Function, Parameter, Reach, Role, Usage
from toolveil.rules.markers import has_hiding_marker
from toolveil.rules.members import (
    context_type,
    is_exactly,
    is_only_context,
    is_plain_data,
    is_scalar,
)

if TYPE_CHECKING:
    from toolveil.frameworks.traits import Context

RECEIVERS = ("self", "cls")


def case_of(function: Function, usage: Usage) -> Case:
    """Gives a role to each parameter that is not the model's."""
    is_ours = usage.entry.is_ours
    if not is_ours and all(first.name not in RECEIVERS for first in function.parameters[:1]):
        # To a framework, a function in a class that takes no `self` is only kept there.
        function = function._replace(owner=None)
    role_of = _role_under_ours if is_ours else _role_under_theirs
    roles: dict[str, Role] = dict.fromkeys(function.fixed, "value")
    nested = []
    for parameter in function.parameters:
        if role := role_of(parameter, function, usage):
            roles[parameter.name] = role
        elif not is_scalar(parameter) and parameter.name not in roles:
            nested.append(parameter)
    if function.variadics:
        nested += [variadic for variadic in function.variadics if not is_scalar(variadic)]
        keys = function.details.unpacked_keys() if is_ours else ()
        roles |= {key: "value" for key in keys if is_excluded(key, usage)}
    paths = _hidden_paths(function, usage, [p.name for p in nested]) if is_ours else {}
    return Case(function, usage, roles, nested, paths)


def _hidden_paths(function: Function, usage: Usage, nested: Sequence[str]) -> dict[str, Reach]:
    """Follows each dotted path that is excluded, and finds the fields that hide themselves."""
    details = function.details
    paths = {path: details.reach(path, nested) for path in usage.excluded if "." in path}
    if not nested:
        return paths
    reached = {".".join(path) for reach in paths.values() for path in reach.paths}
    skipped = details.skipped_paths(nested)
    if skipped is None:
        return paths | {nested[0]: Reach("recursive")}
    return paths | {path: details.reach(path, nested) for path in skipped if path not in reached}


def context_name(option: bool | str) -> str | None:
    """The parameter that a `context=` option names."""
    if isinstance(option, str):
        return option.strip()
    return "tool_context" if option else None


def is_excluded(name: str, usage: Usage) -> bool:
    return name in usage.excluded or (name in usage.toolset_fields and name not in usage.mapped)


def filled_by_name(parameter: Parameter, function: Function, usage: Usage) -> "Context | None":
    """The context that the framework passes for this parameter's name alone."""
    for context in usage.framework.contexts:
        if parameter.name != context.name:
            continue
        # Most frameworks go by the name only if no parameter has the context's class.
        others = (other for other in function.parameters if other is not parameter)
        if context.only_by_name or not any(is_exactly(o.members, context.types) for o in others):
            return context
    return None


def may_be_hidden(parameter: Parameter, case: Case) -> bool:
    """Whether a parameter with no role may be kept from the model after all."""
    function, usage = case.function, case.usage
    if not function.all_fixed_known or "excluded" in usage.unknown:
        return True
    if "context_name" in usage.unknown and not is_plain_data(parameter):
        return True
    if not all(member.mro for member in parameter.members) and usage.framework.contexts:
        return True
    return is_marked(parameter, case) is not False or may_be_injected(parameter, case)


def may_be_injected(parameter: Parameter, case: Case) -> bool:
    has_marker_default = case.usage.framework.dependencies and parameter.default == "other"
    return bool(has_marker_default) and parameter.may_be_dependency


def is_marked(parameter: Parameter, case: Case) -> bool | None:
    """Whether its `Annotated` metadata hides it. None if that cannot be known."""
    framework = case.usage.framework
    if case.usage.entry.is_ours or not (framework.markers or framework.hiding_key):
        return False
    metadata = parameter.metadata
    if metadata is None:
        return None
    marks = metadata.outermost or ()
    for marker in framework.markers:
        is_idle = marker.only_instance and marker.fullname in metadata.uncalled
        if marker.fullname in marks and not is_idle:
            return True
    return framework.hiding_key in marks


def _role_under_ours(parameter: Parameter, function: Function, usage: Usage) -> Role | None:
    name = parameter.name
    if name == usage.context_name:
        return "context"
    if name in RECEIVERS:
        return "receiver" if parameter.first else "value"
    if name == "agent" and not is_only_context(parameter):
        return "agent"
    if context_type(parameter.members):
        return "context"
    if is_excluded(name, usage) or parameter.default in ("required", "per call"):
        return "value"
    if parameter.first and function.owner is not None:
        return "receiver"
    return "value" if has_hiding_marker(parameter) else None


def _role_under_theirs(parameter: Parameter, function: Function, usage: Usage) -> Role | None:
    framework, name = usage.framework, parameter.name
    if name == usage.context_name:
        return "context"
    if name in usage.excluded or name in usage.entry.hides or name in framework.unsure_names:
        return "value"
    is_context_called_agent = framework.context_option and is_only_context(parameter)
    if name == "agent" and framework.injects_agent and not is_context_called_agent:
        return "agent"
    if name in RECEIVERS and framework.hides_receivers:
        return "receiver"
    if parameter.first and function.owner is not None:
        return "receiver"
    if filled_by_name(parameter, function, usage):
        return "reserved"
    if any(context_type(parameter.members, context.types) for context in framework.contexts):
        return "context"
    if any(name == reserved.name for reserved in framework.reserved):
        return "reserved"
    if parameter.first and usage.takes_context:
        return "context"
    return "value" if context_type(parameter.members, framework.injected_types) else None

from collections.abc import Iterator

from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.markers import has_hiding_marker

CODE = "tool-value"


def check(case: Case) -> Iterator[Finding]:
    for parameter in case.function.parameters if case.usage.toolset_fields else ():
        if _is_captured(parameter, case):
            yield Finding(
                CODE,
                parameter.name,
                'Parameter "{name}" has an ordinary default, but the toolset\'s value '
                "of that name would replace it; make the default toolveil.REQUIRED, or rename it",
                stops=True,
            )
    for name in case.usage.toolset_fields:
        if types := case.function.details.cannot_hold_field(name):
            yield Finding(
                CODE,
                name,
                'Parameter "{name}" receives the toolset\'s value of type {field}, which its '
                "annotation {declared} cannot hold; change one of them, or rename it",
                {"declared": types[0], "field": types[1]},
            )


def _is_captured(parameter: Parameter, case: Case) -> bool:
    """True if only its name says that the parameter is the toolset's, which may be by chance."""
    function, usage, roles = case
    name = parameter.name
    return (
        name in usage.toolset_fields
        and roles[name] == "value"
        and parameter.default in ("none", "other")
        and not (name in usage.excluded or "excluded" in usage.unknown or name in function.fixed)
        and function.all_fixed_known
        and function.details.has_ordinary_default(name)
        and not has_hiding_marker(parameter, function)
    )

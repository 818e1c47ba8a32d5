"""`tool-exposed`, under toolveil's own decorators. `leaks` has the frameworks'."""

from collections.abc import Iterator

from toolveil.rules.facts import Case, Finding
from toolveil.rules.markers import has_hiding_marker
from toolveil.rules.roles import is_excluded

CODE = "tool-exposed"


def check(case: Case) -> Iterator[Finding]:
    function, usage, _ = case
    if not usage.entry.is_ours or "excluded" in usage.unknown or "context_name" in usage.unknown:
        return
    for parameter in case.having("value"):
        name = parameter.name
        if parameter.default != "required" or is_excluded(name, usage) or name in function.fixed:
            continue
        if not has_hiding_marker(parameter, function):
            yield Finding(
                CODE,
                name,
                'Parameter "{name}" is REQUIRED but not excluded, so only its default hides it; '
                "add it to exclude_params",
            )

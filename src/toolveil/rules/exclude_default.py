from collections.abc import Iterator

from toolveil.rules.facts import Case, Finding
from toolveil.rules.roles import is_excluded

CODE = "tool-exclude-default"


def check(case: Case) -> Iterator[Finding]:
    usage = case.usage
    if not usage.entry.is_ours or "context_name" in usage.unknown:
        return
    for parameter in case.function.parameters:
        is_lacking = parameter.default == "missing" and case.roles.get(parameter.name) == "value"
        if is_lacking and is_excluded(parameter.name, usage):
            yield Finding(
                CODE,
                parameter.name,
                'Excluded parameter "{name}" has no default, and the model cannot supply it; '
                "give it a default, or toolveil.REQUIRED",
            )


def unresolved_dependency(name: str) -> Finding:
    return Finding(
        CODE,
        name,
        'Excluded parameter "{name}" has a dependency marker for its default, which the framework '
        "cannot see to resolve; bind a value, use toolveil.per_call, or do not exclude it",
    )

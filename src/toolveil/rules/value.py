from collections.abc import Iterator

from toolveil.rules.facts import Case, Finding

CODE = "tool-value"
SUMMARY = "Check that a parameter can hold the toolset's value of its name"


def check(case: Case) -> Iterator[Finding]:
    for name in case.usage.toolset_fields:
        if types := case.function.details.cannot_hold_field(name):
            yield Finding(
                CODE,
                name,
                f'Parameter "{name}" receives the toolset\'s value of type {types[1]}, which its '
                f"annotation {types[0]} cannot hold; change one of them, or rename it",
            )

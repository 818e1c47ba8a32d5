"""The rules: facts about a tool go in, and findings come out. Not public API.

Every reader of facts calls `findings_of`, so mypy, the command and the runtime cannot disagree. A
fact that is unknown never leads to a finding. Only the standard library is used.
"""

from collections.abc import Callable, Iterable
from typing import Final

from toolveil.rules.facts import Case, Finding

Rule = Callable[[Case], Iterable[Finding]]

CODES: Final = {
    "tool-agent": 'Check that a tool\'s "agent" parameter can hold the Agent',
    "tool-reserved": "Check that ordinary parameters avoid the framework's reserved names",
    "tool-context": "Check that the framework will fill a context parameter",
    "tool-exclude-default": "Check that excluded parameters have defaults",
    "tool-exposed": "Check that what is meant to be hidden is hidden",
    "tool-private": "Check that no tool shows the model a private name or class",
    "tool-signature": "Check that the framework can serve each parameter",
    "tool-annotation": "Check that evaluated annotations name only what exists at run time",
    "tool-value": "Check that a parameter is meant for the toolset's value of its name",
    "tool-exclude-unknown": "Check that excluded names are parameters",
    "tool-name": "Check that the provider accepts the names of the tool and its parameters",
    "tool-unbound": "Check that REQUIRED values are bound before a tool is used",
    "tool-unchecked": "Check that each registration of a tool can be checked",
    "tool-snapshot": "Check that what the model can set is what the snapshot has accepted",
    "tool-unused-ignore": "Check that each ignore comment silences something",
}
OPT_IN_CODES: Final = frozenset({"tool-unbound", "tool-unchecked", "tool-unused-ignore"})


def findings_of(case: Case, rules: Iterable[Rule]) -> list[Finding]:
    """Runs the rules, and returns their findings in the order of the parameters."""
    # dict.fromkeys would do, but a finding's data is not hashable.
    findings: list[Finding] = []
    for rule in rules:
        for finding in rule(case):
            if finding not in findings:
                findings.append(finding)
    if len(findings) < 2:
        return findings
    places = {parameter.name: index for index, parameter in enumerate(case.function.parameters)}
    return sorted(findings, key=lambda finding: places.get(finding.name, len(places)))


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """Keeps each parameter's first code, since one mistake often breaks several rules.

    A mistake that would leak is always kept. Call this after dropping what the user has silenced,
    or silencing one code would lose the others.
    """
    first_codes: dict[str, str] = {}
    return [
        finding
        for finding in findings
        if first_codes.setdefault(finding.name, finding.code) == finding.code or finding.stops
    ]

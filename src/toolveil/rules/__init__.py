"""Facts in, findings out: one module for each error code, with its wording.

The plugin and the runtime both call `check`, so they cannot disagree. A fact that is unknown
never leads to a finding. Standard library only. Not public API.
"""

from typing import Final

from toolveil.rules import (
    agent,
    annotation,
    context,
    exclude_default,
    exclude_unknown,
    exposed,
    name,
    private,
    reserved,
    signature,
    unbound,
    unchecked,
    value,
)
from toolveil.rules.facts import Case, Finding

# A parameter gets the findings of the first rule that has any for it, and all that stop.
_IN_ORDER = (
    agent,
    reserved,
    context,
    exclude_default,
    exposed,
    private,
    signature,
    annotation,
    value,
    exclude_unknown,
)
CODES: Final[dict[str, str]] = {
    rule.CODE: rule.SUMMARY for rule in (*_IN_ORDER, name, unbound, unchecked)
}
OPT_IN_CODES: Final = frozenset({unbound.CODE, unchecked.CODE})


def check(case: Case) -> list[Finding]:
    findings: list[Finding] = []
    for rule in _IN_ORDER:
        for finding in rule.check(case):
            is_first = all(
                other.name != finding.name or other.code == finding.code == private.CODE
                for other in findings
            )
            if (is_first or finding.stops) and finding not in findings:
                findings.append(finding)
    if len(findings) > 1:
        places = {each.name: index for index, each in enumerate(case.function.parameters)}
        findings.sort(key=lambda finding: places.get(finding.name, len(places)))
    return findings

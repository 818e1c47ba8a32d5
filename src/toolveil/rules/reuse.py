"""Applies the rules to a tool's `as_function()`, which a framework's own decorator is given."""

from collections.abc import Collection

from toolveil.rules import findings_of
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Details, Finding, Function, Metadata, Usage
from toolveil.rules.members import context_type, context_types
from toolveil.rules.roles import case_of


class _PlainContexts(Details):
    """`as_function()` gives a context its plain class. The rest was checked with the tool."""

    def __init__(self, hidden: Collection[str]) -> None:
        self._hidden = hidden

    def metadata(self, name: str) -> Metadata | None:
        return Metadata(None) if name in self._hidden else None


def findings_of_as_function(
    function: Function, usage: Usage, hidden: Collection[str], bound: Collection[str]
) -> list[Finding]:
    """Checks what `as_function()` keeps: the visible parameters, and contexts with no value."""
    remaining = [
        parameter._replace(first=False)
        for parameter in function.parameters
        if parameter.name not in hidden
        or (parameter.name not in bound and context_type(parameter.members))
    ]
    facts = function._replace(parameters=remaining, details=_PlainContexts(hidden))
    findings = findings_of(case_of(facts, usage._replace(private=())), RULES)
    # It has put the framework's own contexts in the form that gets filled.
    own_contexts = context_types(usage.framework)
    filled = {each.name for each in remaining if context_type(each.members, own_contexts)}
    return [finding for finding in findings if finding.name not in filled]

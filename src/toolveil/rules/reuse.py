"""Applies the rules to a tool's `as_function()`, which a framework's own decorator is given."""

from collections.abc import Collection

from toolveil.rules import findings_of
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Details, Finding, Function, Parameter, Usage
from toolveil.rules.members import context_type, context_types
from toolveil.rules.roles import case_of


def findings_of_as_function(
    function: Function, usage: Usage, hidden: Collection[str], bound: Collection[str]
) -> list[Finding]:
    """Checks what `as_function()` keeps: the visible parameters, and contexts with no value."""
    remaining = []
    for parameter in function.parameters:
        name, members, default, kind = parameter[:4]
        plain = Parameter(name, members, default, kind, first=False, may_be_dependency=True)
        # It gives a context its plain class. The metadata of the rest was checked with the tool.
        if name not in hidden:
            remaining.append(plain._replace(metadata=None))
        elif name not in bound and context_type(members):
            remaining.append(plain)
    facts = function._replace(parameters=remaining, details=Details())
    findings = findings_of(case_of(facts, usage._replace(private=())), RULES)
    # It has put the framework's own contexts in the form that gets filled.
    own_contexts = context_types(usage.framework)
    filled = {kept.name for kept in remaining if context_type(kept.members, own_contexts)}
    return [finding for finding in findings if finding.name not in filled]

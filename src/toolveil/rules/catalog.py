"""Every rule that takes a case. `toolveil.tool` loads only those that it can break."""

from toolveil.rules import (
    Rule,
    agent,
    annotation,
    context,
    exclude_default,
    exclude_unknown,
    exposed,
    leaks,
    limits,
    private,
    reserved,
    signature,
    taken_names,
    value,
)

# Where two rules speak of one parameter, the earlier one is nearer to the cause.
RULES: tuple[Rule, ...] = (
    agent.check,
    reserved.check,
    taken_names.check,
    context.check,
    exclude_default.check,
    exposed.check,
    leaks.check,
    private.check,
    limits.check,
    signature.check,
    annotation.check,
    value.check,
    exclude_unknown.check,
)

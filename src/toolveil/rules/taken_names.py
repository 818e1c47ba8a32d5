"""`tool-reserved`, for the names that a framework takes for itself."""

from collections.abc import Iterator

from toolveil.frameworks.traits import Reserved
from toolveil.rules.facts import ANYTHING, Case, Finding, Parameter
from toolveil.rules.members import context_type, may_hold, may_hold_one_of
from toolveil.rules.reserved import CODE
from toolveil.rules.roles import filled_by_name, is_marked


def check(case: Case) -> Iterator[Finding]:
    if "reserved" not in case.roles.values():
        return
    for parameter in case.having("reserved"):
        reserved = _reservation(parameter, case)
        if _applies(reserved, parameter, case) and not _is_intended(reserved, parameter, case):
            yield Finding(
                CODE,
                parameter.name,
                'Parameter name "{name}" is reserved by {framework}, which {effect}; rename it',
                {"framework": case.usage.framework.name, "effect": reserved.effect},
            )
        elif reserved.hiding and _is_shown_whole(reserved, parameter, case):
            yield Finding(
                CODE,
                parameter.name,
                'Parameter "{name}" is filled by {framework}, which also shows it to the model '
                "with all its fields; mark it {hiding}",
                {"framework": case.usage.framework.name, "hiding": reserved.hiding},
            )


def _is_shown_whole(reserved: Reserved, parameter: Parameter, case: Case) -> bool:
    """True if a parameter has the class that its name is meant for, and nothing hides it."""
    is_meant = context_type(parameter.members, reserved.receives) is not None
    return is_meant and is_marked(parameter, case) is False


def _reservation(parameter: Parameter, case: Case) -> Reserved:
    if context := filled_by_name(parameter, case.function, case.usage):
        effect = context.effect or "hides it from the model and passes the context"
        return Reserved(parameter.name, effect, context.types)
    return case.usage.framework.reservation_of(parameter.name)


def _applies(reserved: Reserved, parameter: Parameter, case: Case) -> bool:
    if reserved.only_with_default and parameter.default == "missing":
        return False
    return not (reserved.only_inferred_schema and case.usage.own_schema)


def _is_intended(reserved: Reserved, parameter: Parameter, case: Case) -> bool:
    if not reserved.receives:
        return not all(member.mro for member in parameter.members)
    if reserved.in_sequence:
        return any(
            not member.mro
            or member.mro[0] == ANYTHING
            or may_hold(member.items(), reserved.receives, ())
            for member in parameter.members
        )
    return may_hold_one_of(parameter, reserved.receives, case.function)

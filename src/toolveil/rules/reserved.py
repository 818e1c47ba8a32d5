from collections.abc import Iterator

from toolveil.frameworks.model import Reserved
from toolveil.rules.facts import ANYTHING, Case, Finding, Parameter
from toolveil.rules.members import is_plain_data, may_hold, may_hold_one_of
from toolveil.rules.roles import RECEIVERS, filled_by_name

CODE = "tool-reserved"


def check(case: Case) -> Iterator[Finding]:
    for parameter in case.function.parameters:
        name, role = parameter.name, case.roles.get(parameter.name)
        if role == "reserved":
            reserved = _reservation(parameter, case)
            if _applies(reserved, parameter, case) and not _is_intended(reserved, parameter, case):
                yield Finding(
                    CODE,
                    name,
                    'Parameter name "{name}" is reserved by {framework}, which {effect}; rename it',
                    {"framework": case.usage.framework.name, "effect": reserved.effect},
                )
        elif name in RECEIVERS and role in ("receiver", "value") and _is_data(parameter, case):
            yield Finding(
                CODE,
                name,
                'Parameter name "{name}" is reserved for a method\'s first parameter, so it '
                "is hidden and the model's value never arrives; rename it",
            )


def _is_data(parameter: Parameter, case: Case) -> bool:
    """Whether a `self` or `cls` is in truth meant for the model."""
    hides_receivers = case.usage.framework.hides_receivers
    if parameter.first:
        return hides_receivers and is_plain_data(parameter)
    return hides_receivers or case.usage.entry.is_ours


def _reservation(parameter: Parameter, case: Case) -> Reserved:
    if context := filled_by_name(parameter, case.function, case.usage):
        effect = context.effect or "hides it from the model and passes the context"
        return Reserved(parameter.name, effect, context.types)
    return next(each for each in case.usage.framework.reserved if each.name == parameter.name)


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

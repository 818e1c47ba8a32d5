"""`tool-reserved`, for `self` and `cls`. `taken_names` has the frameworks' other names."""

from collections.abc import Iterator

from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.members import is_plain_data
from toolveil.rules.roles import RECEIVERS

CODE = "tool-reserved"


def check(case: Case) -> Iterator[Finding]:
    for parameter in case.function.parameters:
        name = parameter.name
        is_hidden = name in RECEIVERS and case.roles.get(name) in ("receiver", "value")
        if is_hidden and _is_data(parameter, case):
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

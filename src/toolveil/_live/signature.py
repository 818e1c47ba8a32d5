"""Translates a live function's parameters."""

import inspect
from collections.abc import Iterable
from typing import Any

from toolveil._facts.functions import DerivedDetails
from toolveil._facts.values import ABSENT
from toolveil._live.annotations import Scope
from toolveil._live.members import slot_of
from toolveil.rules.facts import Kind

# In the order of inspect's own.
_KINDS: tuple[Kind, ...] = ("positional-only", "either", "*", "keyword-only", "**")


def details_of(parameters: Iterable[inspect.Parameter], scope: Scope) -> DerivedDetails:
    signature = []
    for parameter in parameters:
        annotation = Any if parameter.annotation is parameter.empty else parameter.annotation
        default = ABSENT if parameter.default is parameter.empty else parameter.default
        signature.append(
            (slot_of(parameter.name, annotation, default, scope), _KINDS[parameter.kind])
        )
    return DerivedDetails(signature)

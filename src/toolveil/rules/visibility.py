"""What the model sees of a tool."""

from typing import Literal

from toolveil.rules import context, private
from toolveil.rules.facts import Case, Parameter
from toolveil.rules.roles import is_marked, may_be_hidden

Visibility = Literal["visible", "hidden", "unknown"]


def visibility(case: Case) -> dict[str, Visibility]:
    """Tells of each parameter, and each field of a written schema, whether the model sees it."""
    function, usage, roles = case
    parameters = [each for each in function.parameters if roles.get(each.name) != "receiver"]
    if not usage.own_schema:
        return {each.name: _of_parameter(each, case) for each in parameters}
    if usage.schema is None:
        return {each.name: "unknown" for each in parameters}
    shown = private.shown(usage.schema.fields, case)
    found: dict[str, Visibility] = {each.path[0]: "visible" for each in shown}
    return found | {each.name: "hidden" for each in parameters if each.name not in found}


def _of_parameter(parameter: Parameter, case: Case) -> Visibility:
    role = case.roles.get(parameter.name)
    if role == "context":
        return "visible" if context.is_shown(parameter, case) else "hidden"
    if role or is_marked(parameter, case):
        return "hidden"
    return "unknown" if may_be_hidden(parameter, case) else "visible"

from collections.abc import Iterator

from toolveil.frameworks import TOOLVEIL
from toolveil.rules.arms import is_container, may_hold, may_hold_one_of, short_name
from toolveil.rules.facts import Arm, Case, Finding, Parameter

CODE = "tool-agent"
SUMMARY = 'Check that a tool\'s "agent" parameter can hold the Agent'


def check(case: Case) -> Iterator[Finding]:
    if case.roles.get("agent") != "agent":
        return
    for parameter in case.having("agent"):
        if wanted := _wanted(parameter, case):
            yield Finding(
                CODE,
                "agent",
                'Parameter "agent" is hidden from the model and receives the Agent, which its '
                f"annotation cannot hold; rename it, or annotate it as {wanted}",
            )


def _wanted(parameter: Parameter, case: Case) -> str | None:
    """What the annotation should be, if it is wrong."""
    function, usage, _ = case
    framework = usage.framework
    if "agent_type" in usage.unknown or (framework is TOOLVEIL and "context_name" in usage.unknown):
        return None
    if usage.agent_type:
        names = [arm.ancestry[0] for arm in usage.agent_type if arm.ancestry]
        if not names or may_hold(parameter.arms, names, usage.agent_type):
            return None
        return f"the Agent type, {short_name(names[0])}"
    if may_hold_one_of(parameter, framework.agent_types, function):
        return None
    if framework is not TOOLVEIL:
        return f"Agent from {framework.name}"
    return None if any(map(_may_describe_an_agent, parameter.arms)) else "Agent"


def _may_describe_an_agent(arm: Arm) -> bool:
    """An application's subclass of toolveil.Agent may meet any protocol."""
    return arm.protocol_members() is not None and not is_container(arm)

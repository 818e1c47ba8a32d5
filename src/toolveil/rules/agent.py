from collections.abc import Iterator

from toolveil.frameworks import TOOLVEIL
from toolveil.rules.facts import Case, Finding, Parameter, UnionMember
from toolveil.rules.members import is_container, may_hold, may_hold_one_of, short_name

CODE = "tool-agent"


def check(case: Case) -> Iterator[Finding]:
    if case.roles.get("agent") != "agent":
        return
    for parameter in case.having("agent"):
        if wanted := _wanted(parameter, case):
            yield Finding(
                CODE,
                "agent",
                'Parameter "agent" is hidden from the model and receives the Agent, which its '
                "annotation cannot hold; rename it, or annotate it as {wanted}",
                {"wanted": wanted},
            )


def _wanted(parameter: Parameter, case: Case) -> str | None:
    """Returns what the annotation should be, or None if it can hold the agent."""
    function, usage = case.function, case.usage
    framework = usage.framework
    if "agent_type" in usage.unknown or (framework is TOOLVEIL and "context_name" in usage.unknown):
        return None
    if usage.agent_type:
        names = [member.mro[0] for member in usage.agent_type if member.mro]
        if not names or may_hold(parameter.members, names, usage.agent_type):
            return None
        return f"the Agent type, {short_name(names[0])}"
    if may_hold_one_of(parameter, framework.agent_types, function):
        return None
    if framework is not TOOLVEIL:
        return f"Agent from {framework.name}"
    return None if any(map(_may_describe_an_agent, parameter.members)) else "Agent"


def _may_describe_an_agent(member: UnionMember) -> bool:
    """An application's subclass of toolveil.Agent may meet any protocol."""
    return member.protocol_members() is not None and not is_container(member)

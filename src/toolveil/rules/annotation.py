from collections.abc import Iterator

from toolveil.frameworks.traits import AT_FIRST_USE, Evaluates
from toolveil.rules.facts import Case, Finding, Parameter
from toolveil.rules.roles import is_excluded

CODE = "tool-annotation"
_OURS = (Evaluates(AT_FIRST_USE, context=AT_FIRST_USE),)


def check(case: Case) -> Iterator[Finding]:
    function, usage = case.function, case.usage
    absent = function.details.only_for_checkers()
    if not absent or usage.own_schema or (usage.entry.is_ours and usage.unknown):
        return
    # An adapter shows its framework only what toolveil has resolved.
    for evaluates in _OURS if usage.entry.is_ours else usage.framework.evaluates:
        effects = {
            parameter.name: _effect(parameter, evaluates, case) for parameter in function.parameters
        }
        for name, effect in (effects | {"return": evaluates.returned}).items():
            if effect and name in absent:
                place = "the return type" if name == "return" else f'the annotation of "{name}"'
                yield Finding(
                    CODE,
                    name,
                    '"{absent}" exists only under TYPE_CHECKING, but {framework} evaluates '
                    "{place}, so {effect}; import it at run time",
                    {
                        "absent": absent[name],
                        "framework": usage.framework.name,
                        "place": place,
                        "effect": effect,
                    },
                )


def _effect(parameter: Parameter, evaluates: Evaluates, case: Case) -> str | None:
    usage, role = case.usage, case.roles.get(parameter.name)
    if role is None:
        return evaluates.visible
    if usage.entry.is_ours:
        is_hidden_anyway = (
            parameter.name in (usage.context_name, "agent")
            or is_excluded(parameter.name, usage)
            or parameter.default in ("required", "per call")
        )
        # toolveil needs a context's class, and can do without its type arguments.
        is_absent = parameter.name in case.function.details.only_for_checkers(in_arguments=False)
        return (
            evaluates.context if role == "context" and is_absent and not is_hidden_anyway else None
        )
    return evaluates.context if role == "context" else evaluates.by_name

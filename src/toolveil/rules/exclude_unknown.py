from collections.abc import Collection, Iterable, Iterator

from toolveil.rules.facts import Case, Finding, Function
from toolveil.rules.spelling import suggestion
from toolveil.rules.value import loosely

CODE = "tool-exclude-unknown"


def check(case: Case) -> Iterator[Finding]:
    function, usage, roles = case.function, case.usage, case.roles
    if not usage.entry.is_ours or not function.all_names_known:
        return
    for name in usage.excluded:
        if name in case.paths:
            if case.paths[name].outcome == "missing":
                yield finding(name, hint_among(name, case.paths[name].near))
        elif name not in roles:
            hint = suggestion(name, [parameter.name for parameter in case.having(None)])
            yield finding(name, hint)


def hint_among(path: str, near: Collection[str]) -> str:
    """Suggests a name for whichever step of a path is like one."""
    steps = (step for step in reversed(path.split(".")) if step not in near)
    return next(filter(None, (suggestion(step, near) for step in steps)), "")


def finding(name: str, hint: str) -> Finding:
    return Finding(
        CODE,
        name,
        'Excluded name "{name}" {problem}{hint}, so the model can still '
        "see the one that was meant; correct the name, or remove it",
        {
            "problem": "reaches no field" if "." in name else "is not a named parameter",
            "hint": hint,
        },
        stops=True,
    )


def of_limits(
    limited: Iterable[str], function: Function, hidden: Collection[str], aliases: Iterable[str] = ()
) -> Iterator[Finding]:
    """Checks the names in `tool.limit(...)`, if every name that the model can set is known."""
    details, parameters = function.details, (*function.parameters, *function.variadics)
    visible = [parameter for parameter in parameters if parameter.name not in hidden]
    fields = [field for parameter in visible for field in details.distinct_fields(parameter.name)]
    unions = [parameter.members for parameter in visible] + [field.members for field in fields]
    is_whole = all(field.is_sure for field in fields)
    is_whole = is_whole and all(member.mro for union in unions for member in union)
    names = {*aliases, *(key for field in fields for key in field.spellings())}
    for parameter in visible:
        names |= {parameter.name, *parameter.keys.every()}
    for name in limited if is_whole and function.all_names_known else ():
        if loosely(name) not in map(loosely, names):
            yield Finding(
                CODE,
                name,
                'Limited name "{name}" is no parameter or field that the model sets{hint}; '
                "correct the name, or remove it",
                {"hint": suggestion(name, sorted(names))},
            )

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


def _settable_names(function: Function, hidden: Collection[str]) -> set[str] | None:
    """Returns every key that the model can set, at any depth, or None if any is unknown."""
    names: set[str] = set()
    for parameter in (*function.parameters, *function.variadics):
        if parameter.name in hidden:
            continue
        names.update((parameter.name, *parameter.keys.every()))
        members = [*parameter.members]
        for field in function.details.distinct_fields(parameter.name):
            if not field.is_sure:
                return None
            names.update(field.spellings())
            members += field.members
        if not all(member.mro for member in members):
            return None
    return names if function.all_names_known else None


def of_limits(
    limited: Iterable[str], function: Function, hidden: Collection[str], aliases: Iterable[str] = ()
) -> Iterator[Finding]:
    """Checks the names in `tool.limit(...)`, if every name that the model can set is known."""
    names = _settable_names(function, hidden)
    if names is None:
        return
    names.update(aliases)
    for name in limited:
        if loosely(name) not in map(loosely, names):
            yield Finding(
                CODE,
                name,
                'Limited name "{name}" is no parameter or field that the model sets{hint}; '
                "correct the name, or remove it",
                {"hint": suggestion(name, sorted(names))},
            )

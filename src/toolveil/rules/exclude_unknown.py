from collections.abc import Iterator

from toolveil.rules.facts import Case, Finding
from toolveil.rules.spelling import suggestion

CODE = "tool-exclude-unknown"


def check(case: Case) -> Iterator[Finding]:
    function, usage, roles = case
    if not usage.entry.is_ours or not function.all_names_known:
        return
    for name in usage.excluded:
        if name not in roles:
            hint = suggestion(name, [parameter.name for parameter in case.having(None)])
            yield finding(name, hint)


def finding(name: str, hint: str) -> Finding:
    return Finding(
        CODE,
        name,
        'Excluded name "{name}" is not a named parameter{hint}, so the model can still '
        "see the one that was meant; correct the name, or remove it",
        {"hint": hint},
        stops=True,
    )

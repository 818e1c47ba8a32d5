from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from toolveil.rules.facts import Case, Finding, UnionMember, Usage
from toolveil.rules.visibility import Shown, Surface

CODE = "tool-private"

_PARAMETER = 'Parameter "{name}" is private ({entry}), but the model sees it and sets it; {hiding}'
_FIELD = 'Field "{path}" {cause}, but the model sees it and sets it; {hiding}'


def check(case: Case) -> Iterator[Finding]:
    usage = case.usage
    if not usage.private and not usage.toolset_fields:
        return
    reported: list[tuple[str, ...]] = []
    for shown in Surface(case).shown:
        is_inside_reported = any(shown.written[: len(outer)] == outer for outer in reported)
        if not is_inside_reported and (finding := _finding(shown, usage)):
            reported.append(shown.written)
            yield finding


def entry_for(shown: Shown, private: Sequence[str]) -> str | None:
    """Returns the entry that makes something private, under its own name or its alias."""
    names = [] if shown.path[-1] == "*" else [shown.written[-1], shown.path[-1]]
    return next(filter(None, (private_entry(each, shown.members, private) for each in names)), None)


def _finding(shown: Shown, usage: Usage) -> Finding | None:
    entry, is_ours = entry_for(shown, usage.private), usage.entry.is_ours
    if shown.is_parameter:
        hiding = "add it to exclude_params" if is_ours else usage.framework.hiding
        return (
            Finding(CODE, shown.parameter, _PARAMETER, {"entry": entry, "hiding": hiding})
            if entry
            else None
        )
    if not entry and shown.written[-1] not in usage.toolset_fields:
        return None
    cause = f"is private ({entry})" if entry else "has the name of a value of the toolset"
    hiding = "add that to exclude_params" if is_ours else usage.framework.hiding
    if usage.schema and usage.schema.is_json:
        hiding = "take it out of the schema, and supply it where the call is run"
    elif not (usage.own_schema and len(shown.written) == 1):
        hiding = f"make it a parameter of its own, and {hiding}"
    data = {"path": ".".join(shown.written), "cause": cause, "hiding": hiding}
    return Finding(CODE, shown.parameter, _FIELD, data)


def private_entry(name: str, members: Sequence[UnionMember], private: Sequence[str]) -> str | None:
    """The entry that makes a parameter or a field private."""
    for entry in private:
        if "." in entry:
            inside = [
                item for member in members if _is_collection(member) for item in member.items()
            ]
            if any(_is_class(base, entry) for member in (*members, *inside) for base in member.mro):
                return entry
        elif fnmatchcase(_folded(name), _folded(entry)):
            return entry
    return None


def _is_class(fullname: str, entry: str) -> bool:
    """The entry may name the package that exports the class."""
    module, _, name = entry.rpartition(".")
    return fullname.startswith(f"{module}.") and fullname.endswith(f".{name}")


def _is_collection(member: UnionMember) -> bool:
    return "typing.Collection" in member.mro


def _folded(name: str) -> str:
    return name.replace("_", "").casefold()

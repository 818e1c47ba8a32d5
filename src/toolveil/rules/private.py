import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from toolveil.rules.facts import Case, Finding, UnionMember, Usage
from toolveil.rules.visibility import Shown, Surface

CODE = "tool-private"

_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PARAMETER = 'Parameter "{name}" is private ({entry}), but the model sees it and sets it; {hiding}'
_FIELD = 'Field "{path}" is private ({entry}), but the model sees it and sets it; {hiding}'
_TAKE_OUT = "take it out of the schema, and supply it where the call is run"


def check(case: Case) -> Iterator[Finding]:
    usage = case.usage
    if not usage.private:
        return
    reported: list[tuple[str, ...]] = []
    for shown in Surface(case).shown:
        is_inside_reported = any(shown.written[: len(outer)] == outer for outer in reported)
        if not is_inside_reported and (finding := _finding(shown, usage)):
            reported.append(shown.written)
            yield finding


def entry_for(shown: Shown, private: Sequence[str]) -> str | None:
    """Returns the entry that makes something private, under its own name or its alias."""
    names = [] if shown.path[-1] == "*" else [shown.written[-1], shown.path[-1], *shown.other_keys]
    return next(filter(None, (private_entry(name, shown.members, private) for name in names)), None)


def _finding(shown: Shown, usage: Usage) -> Finding | None:
    entry, is_ours = entry_for(shown, usage.private), usage.entry.is_ours
    if not entry:
        return None
    if shown.is_parameter:
        hiding = "add it to exclude_params" if is_ours else usage.framework.hiding
        return Finding(CODE, shown.parameter, _PARAMETER, {"entry": entry, "hiding": hiding})
    dotted, hiding = ".".join(shown.written), usage.framework.hiding
    is_whole_model = usage.entry.shows_whole_models and usage.own_schema
    if is_whole_model or (usage.schema and usage.schema.is_json):
        hiding = _TAKE_OUT
    elif is_ours:
        hiding = f'hide it with exclude_params=["{dotted}"]'
    elif not (usage.own_schema and len(shown.written) == 1):
        hiding = f'hide it with exclude_params=["{dotted}"] under toolveil.tool or an adapter'
    data = {"path": dotted, "entry": entry, "hiding": hiding}
    return Finding(CODE, shown.parameter, _FIELD, data)


def private_entry(name: str, members: Sequence[UnionMember], private: Sequence[str]) -> str | None:
    """Returns the entry that makes a name private, unless one that begins with "!" excepts it."""
    if any(_matches(name, entry[1:]) for entry in private if entry.startswith("!")):
        return None
    for entry in private:
        if "." in entry:
            if any(_is_class(base, entry) for base in _classes_in(members)):
                return entry
        elif not entry.startswith("!") and _matches(name, entry):
            return entry
    return None


def _matches(name: str, pattern: str) -> bool:
    """Compares words, whatever their case and separators: `*_id` is `userId`, and not `paid`."""
    words, wanted = _words(name), _words(pattern)
    if not any(wildcard in pattern for wildcard in "*?["):
        return words.replace("_", "") == wanted.replace("_", "")
    # What follows a star begins a word.
    if leading := re.fullmatch(r"\*+([^_*].*)", wanted):
        return fnmatchcase(f"_{words}", f"*_{leading[1]}")
    return fnmatchcase(words, wanted)


def _words(name: str) -> str:
    separated = _WORD_BOUNDARY.sub("_", name)
    return re.sub(r"_+|-(?![^\[]*\])", "_", separated).strip("_").casefold()


def _is_class(fullname: str, entry: str) -> bool:
    """The entry may name the package that exports the class."""
    module, _, name = entry.rpartition(".")
    return fullname.startswith(f"{module}.") and fullname.endswith(f".{name}")


def _classes_in(members: Sequence[UnionMember]) -> Iterator[str]:
    """Yields the MRO of each member, and of the items of each that is a collection."""
    for member in members:
        yield from member.mro
        if "typing.Collection" in member.mro:
            for item in member.items():
                yield from item.mro

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from toolveil.rules.facts import Case, Field, Finding, UnionMember
from toolveil.rules.members import context_type
from toolveil.rules.roles import may_be_hidden

CODE = "tool-private"

_PARAMETER = 'Parameter "{name}" is private ({entry}), but the model sees it and sets it; {hiding}'
_FIELD = 'Field "{path}" {cause}, but the model sees it and sets it; {hiding}'


def check(case: Case) -> Iterator[Finding]:
    function, usage, _ = case
    if not usage.private and not usage.toolset_fields:
        return
    if usage.own_schema:
        yield from _in_fields(shown(usage.schema.fields, case) if usage.schema else (), case)
        return
    for parameter in case.having(None):
        name = parameter.name
        findings = list(_in_fields(function.details.fields(name), case))
        if entry := private_entry(name, parameter.members, usage.private):
            hiding = "add it to exclude_params" if usage.entry.is_ours else usage.framework.hiding
            findings = [Finding(CODE, name, _PARAMETER, {"entry": entry, "hiding": hiding})]
        if findings and not may_be_hidden(parameter, case):
            yield from findings
    for variadic in function.variadics:
        fields = function.details.fields(variadic.name)
        for finding in _in_fields((f for f in fields if f.path[0] not in case.roles), case):
            yield finding._replace(name=variadic.name)


def _in_fields(fields: Iterable[Field], case: Case) -> Iterator[Finding]:
    usage = case.usage
    hiding = "add that to exclude_params" if usage.entry.is_ours else usage.framework.hiding
    reported: list[tuple[str, ...]] = []
    for path, members, _, alias, _ in fields:
        if any(path[: len(outer)] == outer for outer in reported):
            continue
        entries = (
            private_entry(name, members, usage.private) for name in (path[-1], alias) if name
        )
        if entry := next(filter(None, entries), None):
            cause = f"is private ({entry})"
        elif path[-1] in usage.toolset_fields:
            cause = "has the name of a value of the toolset"
        else:
            continue
        reported.append(path)
        is_outermost = usage.own_schema and len(path) == 1
        remedy = hiding if is_outermost else f"make it a parameter of its own, and {hiding}"
        data = {"path": ".".join(path), "cause": cause, "hiding": remedy}
        yield Finding(CODE, path[0], _FIELD, data)


def shown(fields: Sequence[Field], case: Case) -> list[Field]:
    """A schema's fields, less those that the framework may keep from the model."""
    framework = case.usage.framework
    own_types = [name for context in framework.contexts for name in context.types]

    def may_hide(field: Field) -> bool:
        metadata = field.metadata() if framework.markers else None
        marks = metadata.outermost or () if metadata else ()
        return bool(
            context_type(field.members, own_types)
            or (framework.markers and metadata is None)
            or any(marker.fullname in marks for marker in framework.markers)
        )

    hidden = {field.path[0] for field in fields if len(field.path) == 1 and may_hide(field)}
    return [field for field in fields if field.path[0] not in hidden]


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

"""The questions that several rules ask of an annotation."""

from collections.abc import Collection, Iterable, Sequence

from toolveil.frameworks import CONTEXT_TYPES
from toolveil.frameworks.model import Framework
from toolveil.rules.facts import ANYTHING, NONE, Function, Parameter, UnionMember

_SCALARS = {f"builtins.{name}" for name in ("str", "int", "float", "bool", "NoneType")}
_PLAIN_DATA = {*_SCALARS, "builtins.list", "builtins.dict"}


def context_type(
    members: Iterable[UnionMember], among: Collection[str] = CONTEXT_TYPES
) -> str | None:
    """The context class that an annotation names, or derives from."""
    for member in members:
        for name in member.mro:
            if name in among:
                return name
    return None


def context_types(framework: Framework) -> list[str]:
    return [name for context in framework.contexts for name in context.types]


def is_exactly(members: Iterable[UnionMember], names: Collection[str]) -> bool:
    return any(member.mro and member.mro[0] in names for member in members)


def is_only_context(parameter: Parameter) -> bool:
    return context_type(parameter.members) is not None and all(
        context_type([member]) or NONE in member.mro for member in parameter.members
    )


def is_plain_data(parameter: Parameter) -> bool:
    return all(member.mro and member.mro[0] in _PLAIN_DATA for member in parameter.members)


def is_scalar(parameter: Parameter) -> bool:
    """True if no field can be inside it, so that nothing more need be read."""
    for member in parameter.members:
        if not member.mro or member.mro[0] not in _SCALARS:
            return False
    return True


def is_container(member: UnionMember) -> bool:
    return "__iter__" in (member.protocol_members() or ())


def may_hold_one_of(parameter: Parameter, names: Collection[str], function: Function) -> bool:
    if context_type(parameter.members, names):
        return True
    loaded = [found for name in names if (found := function.find_class(name))]
    # Most of the names are those of other releases, or of other frameworks.
    return may_hold(parameter.members, names, [*loaded] or [None])


def may_hold(
    members: Iterable[UnionMember], names: Collection[str], classes: Sequence[UnionMember | None]
) -> bool:
    """Whether an annotation may hold the named classes. One that is not loaded is None."""
    for member in members:
        if not member.mro or member.mro[0] == ANYTHING or _may_be_one_of(member, names):
            return True
        is_protocol = member.protocol_members() is not None
        for other in classes:
            if other is None:
                if is_protocol and not is_container(member):
                    return True
            elif (
                member.mro[0] in other.mro
                or (is_protocol and member.may_be_met_by(other))
                or (other.protocol_members() is not None and other.may_be_met_by(member))
            ):
                return True
    return False


def short_name(fullname: str) -> str:
    # mypy appends "@line" to the name of a local class.
    return fullname.rpartition(".")[2].partition("@")[0]


def _may_be_one_of(member: UnionMember, names: Collection[str]) -> bool:
    """A framework may have moved its class since the table was written."""
    return any(
        base == name or (short_name(base) == short_name(name) and _home(base) == _home(name))
        for base in member.mro
        for name in names
    )


def _home(fullname: str) -> str | None:
    package = fullname.partition(".")[0]
    return package if package in _PACKAGES else fullname


_PACKAGES = {name.partition(".")[0] for name in CONTEXT_TYPES}

"""The questions that several rules ask of an annotation."""

from collections.abc import Collection, Iterable, Sequence

from toolveil.frameworks import CONTEXTS
from toolveil.frameworks.row import Framework
from toolveil.rules.facts import ANYTHING, NONE, Arm, Function, Parameter

_PLAIN_DATA = {
    f"builtins.{name}" for name in ("str", "int", "float", "bool", "list", "dict", "NoneType")
}


def context_type(arms: Iterable[Arm], among: Collection[str] = CONTEXTS) -> str | None:
    """The context class that an annotation names, or derives from."""
    for arm in arms:
        for name in arm.ancestry:
            if name in among:
                return name
    return None


def context_types(framework: Framework) -> list[str]:
    return [name for context in framework.contexts for name in context.types]


def is_exactly(arms: Iterable[Arm], names: Collection[str]) -> bool:
    return any(arm.ancestry and arm.ancestry[0] in names for arm in arms)


def is_only_context(parameter: Parameter) -> bool:
    return context_type(parameter.arms) is not None and all(
        context_type([arm]) or NONE in arm.ancestry for arm in parameter.arms
    )


def is_plain_data(parameter: Parameter) -> bool:
    return all(arm.ancestry and arm.ancestry[0] in _PLAIN_DATA for arm in parameter.arms)


def is_container(arm: Arm) -> bool:
    return "__iter__" in (arm.protocol_members() or ())


def may_hold_one_of(parameter: Parameter, names: Collection[str], function: Function) -> bool:
    if context_type(parameter.arms, names):
        return True
    loaded = [found for name in names if (found := function.find_class(name))]
    # Most of the names are those of other releases, or of other frameworks.
    return may_hold(parameter.arms, names, [*loaded] or [None])


def may_hold(arms: Iterable[Arm], names: Collection[str], classes: Sequence[Arm | None]) -> bool:
    """Whether an annotation may hold the named classes. One that is not loaded is None."""
    for arm in arms:
        if not arm.ancestry or arm.ancestry[0] == ANYTHING or _may_be_one_of(arm, names):
            return True
        is_protocol = arm.protocol_members() is not None
        for other in classes:
            if other is None:
                if is_protocol and not is_container(arm):
                    return True
            elif (
                arm.ancestry[0] in other.ancestry
                or (is_protocol and arm.may_be_met_by(other))
                or (other.protocol_members() is not None and other.may_be_met_by(arm))
            ):
                return True
    return False


def short_name(fullname: str) -> str:
    # mypy appends "@line" to the name of a local class.
    return fullname.rpartition(".")[2].partition("@")[0]


def _may_be_one_of(arm: Arm, names: Collection[str]) -> bool:
    """A framework may have moved its class since the table was written."""
    return any(
        base == name or (short_name(base) == short_name(name) and _home(base) == _home(name))
        for base in arm.ancestry
        for name in names
    )


def _home(fullname: str) -> str | None:
    package = fullname.partition(".")[0]
    return package if package in _PACKAGES else fullname


_PACKAGES = {name.partition(".")[0] for name in CONTEXTS}

"""Reads mypy's types as the facts that the rules ask of an annotation."""

from collections.abc import Collection, Sequence
from typing import Self

from mypy.types import (
    AnyType,
    CallableType,
    Instance,
    LiteralType,
    NoneType,
    ProperType,
    TupleType,
    Type,
    TypeAliasType,
    TypedDictType,
    TypeOfAny,
    TypeType,
    TypeVarType,
    UnionType,
    get_proper_type,
)

from toolveil.rules.facts import ANYTHING, NONE
from toolveil_mypy import _compat


class StaticArm:
    """`toolveil.rules.facts.Arm` for one of mypy's types."""

    __slots__ = ("ancestry", "type")

    def __init__(self, typ: ProperType) -> None:
        self.type = typ
        self.ancestry = _ancestry(typ)

    def protocol_members(self) -> Collection[str] | None:
        if isinstance(self.type, CallableType):
            return ["__call__"]
        if isinstance(self.type, Instance) and self.type.type.is_protocol:
            return self.type.type.protocol_members
        return None

    def may_be_met_by(self, other: Self) -> bool:
        return _compat.is_subtype(other.type, self.type)

    def items(self) -> Sequence["StaticArm"]:
        if isinstance(self.type, Instance) and self.type.args:
            return arms_of(self.type.args[0])
        return []


def arms_of(annotation: Type) -> list[StaticArm]:
    typ = get_proper_type(annotation)
    if isinstance(typ, Instance):
        return arms_of(typ.type.bases[0]) if typ.type.is_newtype else [StaticArm(typ)]
    if isinstance(typ, UnionType) and typ.items:
        return [arm for item in typ.items for arm in arms_of(item)]
    if isinstance(typ, TypeVarType):
        return [arm for value in typ.values or [typ.upper_bound] for arm in arms_of(value)]
    return [StaticArm(typ)]


def loaded_class(api: _compat.Api, fullname: str) -> StaticArm | None:
    info = _compat.loaded_class(api, fullname)
    return arms_of(_compat.any_instance(info))[0] if info else None


def is_untyped(annotation: Type) -> bool:
    """Whether it is missing or spelled `Any`, perhaps with None. An alias may be a stand-in."""
    if isinstance(annotation, TypeAliasType):
        return False
    typ = get_proper_type(annotation)
    if isinstance(typ, UnionType):
        others = [item for item in typ.items if not isinstance(get_proper_type(item), NoneType)]
        return all(map(is_untyped, others))
    return isinstance(typ, AnyType) and _ancestry(typ) == (ANYTHING,)


def _ancestry(typ: ProperType) -> Sequence[str]:
    match typ:
        case Instance():
            return () if typ.type.fallback_to_any else [base.fullname for base in typ.type.mro]
        case NoneType():
            return (NONE,)
        case LiteralType() | TypedDictType():
            return _ancestry(typ.fallback)
        case TupleType():
            return _ancestry(typ.partial_fallback)
        case TypeType():
            return ("builtins.type",)
        case CallableType():
            return ("collections.abc.Callable",)
        # Every other kind of Any stands for something that mypy could not resolve.
        case AnyType() if typ.type_of_any in (TypeOfAny.explicit, TypeOfAny.unannotated):
            return (ANYTHING,)
    return ()

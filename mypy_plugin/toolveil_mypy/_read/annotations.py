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


class StaticMember:
    """`toolveil.rules.facts.UnionMember` for one of mypy's types."""

    __slots__ = ("mro", "type")

    def __init__(self, typ: ProperType) -> None:
        self.type = typ
        self.mro = _mro(typ)

    def protocol_members(self) -> Collection[str] | None:
        if isinstance(self.type, CallableType):
            return ["__call__"]
        if isinstance(self.type, Instance) and self.type.type.is_protocol:
            return self.type.type.protocol_members
        return None

    def may_be_met_by(self, other: Self) -> bool:
        return _compat.is_subtype(other.type, self.type)

    def items(self) -> Sequence["StaticMember"]:
        if isinstance(self.type, Instance) and self.type.args:
            return members_of(self.type.args[0])
        return []


def members_of(annotation: Type) -> list[StaticMember]:
    typ = get_proper_type(annotation)
    if isinstance(typ, Instance):
        return members_of(typ.type.bases[0]) if typ.type.is_newtype else [StaticMember(typ)]
    if isinstance(typ, UnionType) and typ.items:
        return [member for item in typ.items for member in members_of(item)]
    if isinstance(typ, TypeVarType):
        return [member for value in typ.values or [typ.upper_bound] for member in members_of(value)]
    return [StaticMember(typ)]


def loaded_class(api: _compat.Api, fullname: str) -> StaticMember | None:
    info = _compat.loaded_class(api, fullname)
    return members_of(_compat.any_instance(info))[0] if info else None


def is_untyped(annotation: Type) -> bool:
    """Whether it is missing or spelled `Any`, perhaps with None. An alias may be a stand-in."""
    if isinstance(annotation, TypeAliasType):
        return False
    typ = get_proper_type(annotation)
    if isinstance(typ, UnionType):
        others = [item for item in typ.items if not isinstance(get_proper_type(item), NoneType)]
        return all(map(is_untyped, others))
    return isinstance(typ, AnyType) and _mro(typ) == (ANYTHING,)


def _mro(typ: ProperType) -> Sequence[str]:
    match typ:
        case Instance():
            return () if typ.type.fallback_to_any else [base.fullname for base in typ.type.mro]
        case NoneType():
            return (NONE,)
        case LiteralType() | TypedDictType():
            return _mro(typ.fallback)
        case TupleType():
            return _mro(typ.partial_fallback)
        case TypeType():
            return ("builtins.type",)
        case CallableType():
            return ("collections.abc.Callable",)
        # Every other kind of Any stands for something that mypy could not resolve.
        case AnyType() if typ.type_of_any in (TypeOfAny.explicit, TypeOfAny.unannotated):
            return (ANYTHING,)
    return ()

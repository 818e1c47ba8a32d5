"""Reads one of mypy's types as the members of its union, and the names of their classes."""

from collections.abc import Sequence
from operator import attrgetter

from mypy.nodes import TypeInfo
from mypy.types import (
    AnyType,
    CallableType,
    Instance,
    LiteralType,
    NoneType,
    ParamSpecFlavor,
    ParamSpecType,
    ProperType,
    TupleType,
    Type,
    TypedDictType,
    TypeOfAny,
    TypeType,
    TypeVarType,
    UnionType,
    get_proper_type,
)

from toolveil.rules.facts import ANYTHING, NONE

_FULLNAME = attrgetter("fullname")


def union_of(annotation: Type) -> list[ProperType]:
    typ = get_proper_type(annotation)
    if isinstance(typ, Instance):
        return union_of(typ.type.bases[0]) if typ.type.is_newtype else [typ]
    if isinstance(typ, UnionType) and typ.items:
        return [member for item in typ.items for member in union_of(item)]
    if isinstance(typ, TypeVarType):
        return [member for value in typ.values or [typ.upper_bound] for member in union_of(value)]
    return [typ]


def instance_of(typ: ProperType) -> Instance | None:
    """Returns the instance of a class that stands behind a type."""
    if isinstance(typ, Instance):
        return typ
    if isinstance(typ, TupleType):
        return typ.partial_fallback
    return typ.fallback if isinstance(typ, (LiteralType, TypedDictType)) else None


def mro_of(typ: ProperType) -> Sequence[str]:
    if instance := instance_of(typ):
        return mro_of_class(instance.type)
    match typ:
        case NoneType():
            return (NONE,)
        case TypeType():
            return ("builtins.type",)
        case CallableType():
            return ("collections.abc.Callable",)
        # Every other kind of Any stands for something that mypy could not resolve.
        case AnyType(type_of_any=TypeOfAny.explicit | TypeOfAny.unannotated):
            return (ANYTHING,)
        case ParamSpecType(flavor=ParamSpecFlavor.KWARGS):
            return (ANYTHING,)
    return ()


def mro_of_class(info: TypeInfo) -> Sequence[str]:
    """Returns the full names of a class and of its bases. Empty if any base is unknown."""
    return () if info.fallback_to_any else [*map(_FULLNAME, info.mro)]


def is_any(annotation: Type) -> bool:
    """True if it is missing or spelled `Any`, perhaps with None. An alias may be a stand-in."""
    if type(annotation) is not UnionType:
        return type(annotation) is AnyType and bool(mro_of(annotation))
    others = [item for item in annotation.items if type(item) is not NoneType]
    return len(others) == 1 and is_any(others[0])

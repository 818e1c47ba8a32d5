"""Translates an expression in mypy's tree into a neutral value, following a module's constants."""

from mypy.nodes import (
    CallExpr,
    DictExpr,
    Expression,
    FloatExpr,
    IntExpr,
    ListExpr,
    OpExpr,
    RefExpr,
    SetExpr,
    StarExpr,
    StrExpr,
    TupleExpr,
    Var,
)
from mypy.types import Instance, LiteralType, NoneType, TupleType, Type, get_proper_type

from toolveil._facts.values import PER_CALL, REQUIRED, UNKNOWN, Call, Name, Pairs
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read.source import current_source, first_value

_CONSTANTS = {
    "builtins.True": True,
    "builtins.False": False,
    "builtins.None": None,
    REQUIRED: Name(REQUIRED),
}
_COPYING_CALLS = ("builtins.frozenset", "builtins.list", "builtins.set", "builtins.tuple")
_MAX_NESTING = 20


def literal_of(expression: Expression | None) -> object:
    """Translates what is plain from the expression alone: `"text"`, `None`, `REQUIRED`."""
    if isinstance(expression, (StrExpr, IntExpr, FloatExpr)):
        return expression.value
    if isinstance(expression, RefExpr):
        return _CONSTANTS.get(expression.fullname, UNKNOWN)
    callee = expression.callee if isinstance(expression, CallExpr) else None
    is_per_call = isinstance(callee, RefExpr) and callee.fullname == PER_CALL
    return Call(PER_CALL) if is_per_call else UNKNOWN


def value_of(api: Api, expression: Expression, depth: int = 0) -> object:
    if (literal := literal_of(expression)) is not UNKNOWN or depth > _MAX_NESTING:
        return literal
    depth += 1
    match expression:
        case ListExpr() | TupleExpr() | SetExpr():
            items: list[object] = []
            for item in expression.items:
                if isinstance(item, StarExpr):
                    items += _items_of(value_of(api, item.expr, depth))
                else:
                    items.append(value_of(api, item, depth))
            return items
        case DictExpr():
            pairs: list[tuple[object, object]] = []
            for key, item in expression.items:
                held = value_of(api, item, depth)
                pairs += [(value_of(api, key, depth), held)] if key else _pairs_of(held)
            return Pairs(pairs)
        case OpExpr(op="+" | "|", left=left, right=right):
            return _joined(value_of(api, left, depth), value_of(api, right, depth))
        case CallExpr(analyzed=DictExpr() as written):  # dict(name=...)
            return value_of(api, written, depth)
        case CallExpr(callee=RefExpr(fullname=callee), args=[copied]) if callee in _COPYING_CALLS:
            return _items_of(value_of(api, copied, depth))
        case RefExpr(node=Var() as variable):
            if variable.is_final and variable.final_value is not None:
                return variable.final_value
            if written_value := first_value(api, variable):
                value = _after_uses(api, variable, value_of(api, written_value, depth))
                if value is not UNKNOWN:
                    return value
    return _of_type(_compat.type_of(api, expression))


def _items_of(value: object) -> list[object]:
    if isinstance(value, Pairs):
        return [key for key, _ in value.items]
    return value if isinstance(value, list) else [UNKNOWN]


def _pairs_of(value: object) -> list[tuple[object, object]]:
    return [*value.items] if isinstance(value, Pairs) else [(UNKNOWN, UNKNOWN)]


def _joined(left: object, right: object) -> object:
    if isinstance(left, str) and isinstance(right, str):
        return left + right
    if isinstance(left, Pairs) or isinstance(right, Pairs):
        return Pairs(_pairs_of(left) + _pairs_of(right))
    if not isinstance(left, list) and not isinstance(right, list):
        return UNKNOWN
    return [item for side in (left, right) for item in (side if type(side) is list else [UNKNOWN])]


def _after_uses(api: Api, variable: Var, first: object) -> object:
    """Returns what is left of a variable's first value, whatever its module does with it.

    HIDDEN = ["tenant"]
    HIDDEN.append(other)  # so there may be more names, but "tenant" is one
    """
    uses = current_source(api).uses_of(variable.name)
    if uses.count("bound") > 1:
        return UNKNOWN
    typ = get_proper_type(variable.type)
    is_frozen = isinstance(typ, TupleType) or (
        isinstance(typ, Instance) and typ.type.fullname in ("builtins.tuple", "builtins.frozenset")
    )
    if is_frozen or not isinstance(first, list | Pairs):
        return UNKNOWN if "rebound" in uses else first
    if "other" in uses:
        return UNKNOWN
    return _joined(first, UNKNOWN) if "grown" in uses or "rebound" in uses else first


def _of_type(written: Type) -> object:
    typ = get_proper_type(written)
    if isinstance(typ, TupleType):
        return [*map(_of_type, typ.items)]
    if isinstance(typ, Instance) and typ.last_known_value:
        typ = typ.last_known_value
    if isinstance(typ, LiteralType):
        is_plain = typ.fallback.type.fullname in ("builtins.str", "builtins.bool")
        return typ.value if is_plain else UNKNOWN
    return None if isinstance(typ, NoneType) else UNKNOWN

"""Reads the decorators of the current module whose types hide what they do to a signature.

def logged(function):
    @functools.wraps(function)  # without this, a framework sees `*args, **kwargs`
    def wrapper(*args, **kwargs): ...
    return wrapper
"""

from collections.abc import Sequence

from mypy.nodes import (
    CallExpr,
    CastExpr,
    Decorator,
    Expression,
    FuncDef,
    NameExpr,
    RefExpr,
    ReturnStmt,
)

from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax


def function_seen(api: Api, function: FuncDef, below: Sequence[Expression]) -> FuncDef | None:
    """Returns the function whose signature comes out of the decorators `below` an entry.

    Returns None if any of them is not a plain wrapper of this module.
    """
    seen = function
    for expression in reversed(below):
        wrapper = _wrapper_made_by(api, expression)
        if isinstance(wrapper, FuncDef):
            seen = wrapper
        elif wrapper is None or not all(map(_is_wraps, wrapper.decorators)):
            return None
    return seen


def _wrapper_made_by(api: Api, decorator: Expression) -> FuncDef | Decorator | None:
    named = decorator.callee if isinstance(decorator, CallExpr) else decorator
    function = named.node if isinstance(named, RefExpr) else None
    if not isinstance(function, FuncDef) or not syntax.local_definition(api, function):
        return None
    inner = _inner_function_returned(function)
    if isinstance(decorator, CallExpr):  # a factory returns the decorator itself
        return _inner_function_returned(inner) if isinstance(inner, FuncDef) else None
    return inner


def _inner_function_returned(function: FuncDef) -> FuncDef | Decorator | None:
    """Returns the inner function, if the body does nothing but define it and return it."""
    match [statement for statement in function.body.body if not syntax.is_docstring(statement)]:
        case [FuncDef() | Decorator() as inner, ReturnStmt(expr=returned)]:
            if isinstance(returned, CallExpr) and isinstance(returned.analyzed, CastExpr):
                returned = returned.analyzed.expr
            is_it = isinstance(returned, NameExpr) and returned.name == inner.name
            return inner if is_it else None
    return None


def _is_wraps(decorator: Expression) -> bool:
    match decorator:
        case CallExpr(callee=RefExpr(fullname="functools.wraps"), args=[RefExpr()]):
            return True
    return False

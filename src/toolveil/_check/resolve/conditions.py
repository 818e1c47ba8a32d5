"""Decides a test, where one call's arguments or one turn of a loop settle it.

    def add(function, is_public):
        if is_public:
            server.tool(function)

    add(refund, is_public=False)

In this call's frame the test is false, so `refund` is no tool.
"""

import ast
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import LOOPS, Guard, last_name, names_in
from toolveil._check.resolve.values import (
    NONE,
    Collection,
    Constant,
    Frame,
    Function,
    Spread,
    Value,
    Written,
    innermost,
    is_function,
    is_text,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_TESTS_FOR_A_FUNCTION = ("callable", "isroutine")
_names = cache(names_in)  # the same few tests are asked about in every frame


def holds(resolver: "Resolver", guard: Guard, frame: Frame) -> bool | None:
    """True if the guarded lines are sure to run in this frame, and False if sure not to."""
    outcome = None if guard.outcome is None else truth(resolver, guard.clause, frame)
    return None if outcome is None else outcome == guard.outcome


def truth(resolver: "Resolver", test: ast.AST, frame: Frame) -> bool | None:
    """Returns what a test gives, or None.

    `if DEBUG:` stays open even where `DEBUG = False`, since such a flag is there to be changed.
    """
    if not is_about_this_run(test, frame):
        return None
    # What settles such a test is close at hand: an argument, a default, or a function's name.
    return resolver.answers.within(0, lambda: _outcome(resolver, test, frame))


def is_about_this_run(test: ast.AST, frame: Frame) -> bool:
    """True if the test names a parameter or a loop's variable that the frame has fixed."""
    fixed: set[str] = set()
    current: Frame | None = frame
    while current:
        fixed.update(current.arguments or ())
        for loop in current.items:
            assert isinstance(loop, LOOPS)
            fixed.update(_names(loop.target))
        current = current.parent
    return bool(fixed) and not fixed.isdisjoint(_names(test))


def _outcome(resolver: "Resolver", test: ast.AST, frame: Frame) -> bool | None:
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return _negated(_outcome(resolver, inner, frame))
        case ast.BoolOp(op=operator, values=parts):
            outcomes = {_outcome(resolver, part, frame) for part in parts}
            deciding = isinstance(operator, ast.Or)  # one True decides an `or`, one False an `and`
            return deciding if deciding in outcomes else _agreed(outcomes)
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            outcome = _compared(resolver, Written(left, frame), operator, Written(right, frame))
            is_negated = isinstance(operator, (ast.IsNot, ast.NotEq, ast.NotIn))
            return _negated(outcome) if is_negated else outcome
        case ast.Call(func=callee, args=[inner]) if last_name(callee) in _TESTS_FOR_A_FUNCTION:
            return _agreed(map(_is_callable, resolver.read(inner, frame)))
        case ast.Call(func=ast.Name(id="isinstance"), args=[inner, ast.Name(id="str")]):
            return _agreed(map(_is_string, resolver.read(inner, frame)))
    return _agreed(map(_is_true, resolver.read(test, frame)))


def _compared(
    resolver: "Resolver", left: Written, operator: ast.cmpop, right: Written
) -> bool | None:
    ones, others = resolver.values(left), resolver.values(right)
    if isinstance(operator, (ast.Is, ast.IsNot, ast.Eq, ast.NotEq)):
        return _agreed(_is_same(one, other) for one in ones for other in others)
    match operator, ones, others:
        case ast.In() | ast.NotIn(), [one], [Collection() as collection]:
            outcomes = {_is_same(one, value) for value in resolver.values(Spread(collection))}
            # An item that is only perhaps added leaves it open.
            if True in outcomes:
                return collection.is_in_order or None
            return None if None in outcomes else False
    return None


def _is_same(one: Value, other: Value) -> bool | None:
    if isinstance(one, Constant) and isinstance(other, Constant):
        return one == other
    if NONE in (one, other):
        either = other if one == NONE else one
        return False if is_function(either) or isinstance(either, Collection) else None
    first, second = innermost(one), innermost(other)
    if isinstance(first, Function) and isinstance(second, Function):
        return first.scope is second.scope
    return None


def _is_callable(value: Value) -> bool | None:
    if is_function(value):
        return True
    return False if _is_data(value) else None


def _is_string(value: Value) -> bool | None:
    return is_text(value) if _is_data(value) or is_function(value) else None


def _is_true(value: Value) -> bool | None:
    if isinstance(value, Constant):
        return bool(value.value)
    return True if is_function(value) else None


def _is_data(value: Value) -> bool:
    return isinstance(value, Constant) or is_text(value)


def _agreed(outcomes: Iterable[bool | None]) -> bool | None:
    """Returns the outcome that all have, or else None."""
    different = {*outcomes}
    return different.pop() if len(different) == 1 else None


def _negated(outcome: bool | None) -> bool | None:
    return None if outcome is None else not outcome

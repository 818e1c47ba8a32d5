"""Follows variables back to what they hold: a list's items, a loop's values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mypy.nodes import (
    AssignmentStmt,
    CallExpr,
    CastExpr,
    ClassDef,
    ConditionalExpr,
    Context,
    DictExpr,
    DictionaryComprehension,
    Expression,
    ExpressionStmt,
    ForStmt,
    GeneratorExpr,
    ListComprehension,
    ListExpr,
    MemberExpr,
    NameExpr,
    OperatorAssignmentStmt,
    OpExpr,
    RefExpr,
    ReturnStmt,
    SetExpr,
    StarExpr,
    Statement,
    TempNode,
    TupleExpr,
    Var,
)
from mypy.types import Instance, get_proper_type

from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax
from toolveil_mypy._read.source import source_of

_COPYING = {
    f"builtins.{name}" for name in ("list", "tuple", "set", "frozenset", "sorted", "reversed")
}
_MAX_STEPS = 20_000


class Item(NamedTuple):
    expression: Expression
    place: Context
    """The expression itself, or if that is in another module, the name that led there."""
    is_collection: bool = False
    """It stands for any number of items that could not be told."""


class Flow:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._seen: set[tuple[Expression, bool]] = set()

    def values(self, expression: Expression, outer: Context | None = None) -> Iterator[Item]:
        """What one function may be. `outer` is set while the expression is another module's."""
        if not self._is_new(expression, False):
            return
        if branches := _branches(expression):
            for branch in branches:
                yield from self.values(branch, outer)
        elif outer is None and (loop := self.loop_over(expression)):
            yield from self._looped(*loop)
        else:
            yield Item(expression, outer or expression)

    def items(self, expression: Expression, outer: Context | None = None) -> Iterator[Item]:
        """What a collection may hold."""
        if not self._is_new(expression, True):
            return
        match expression:
            case ListExpr() | TupleExpr() | SetExpr():
                for item in expression.items:
                    is_starred = isinstance(item, StarExpr)
                    yield from self.items(item, outer) if is_starred else self.values(item, outer)
            case DictExpr():
                for key, value in expression.items:
                    yield from self.values(value, outer) if key else self.items(value, outer)
            case (
                ListComprehension(generator=GeneratorExpr(left_expr=item))
                | GeneratorExpr(left_expr=item)
            ):
                yield from self.values(item, outer)
            case NameExpr(fullname="builtins.None") | TempNode():
                return
            case _:
                parts = self._parts(expression, outer)
                for part, is_collection, place in parts:
                    yield from (
                        self.items(part, place) if is_collection else self.values(part, place)
                    )
                if not parts:
                    yield Item(expression, outer or expression, is_collection=True)

    def _parts(
        self, expression: Expression, outer: Context | None
    ) -> list[tuple[Expression, bool, Context | None]]:
        """What goes into a collection: each expression, whether it is a collection, its `outer`."""
        if branches := _branches(expression):
            return [(branch, True, outer) for branch in branches]
        match expression:
            case OpExpr(op="+" | "|"):
                return [(expression.left, True, outer), (expression.right, True, outer)]
            case (
                StarExpr(expr=inner)
                | CallExpr(callee=MemberExpr(name="copy" | "values", expr=inner))
            ):
                return [(inner, True, outer)]
            case CallExpr(callee=RefExpr(fullname=callee), args=[inner, *_]) if callee in _COPYING:
                return [(inner, True, outer)]
            case CallExpr(callee=RefExpr() as callee):
                return [(each, True, None) for each in self._returned(callee)]
            case RefExpr():
                return self._contributions(expression, outer)
        return []

    def _returned(self, callee: RefExpr) -> list[Expression]:
        """What a function of this module returns."""
        signature = get_proper_type(_compat.type_of(self._api, callee))
        function = syntax.local_definition(self._api, getattr(signature, "definition", None))
        body = _walk(function.body.body, -1, into_functions=False) if function else ()
        return [each.expr for each, _ in body if isinstance(each, ReturnStmt) and each.expr]

    def _contributions(
        self, reference: RefExpr, outer: Context | None
    ) -> list[tuple[Expression, bool, Context | None]]:
        variable = self._variable(reference)
        source = source_of(self._api, variable.fullname or variable.name) if variable else None
        if variable is None or source is None:
            return []
        around = [] if outer else list(syntax.statements_at(self._api, reference.line))
        is_attribute = reference.node is not variable
        scope: Sequence[Statement] = source.statements
        if is_attribute:
            scope = [each for each in around if isinstance(each, ClassDef)][-1:]
        elif "." not in (variable.fullname or ""):
            scope = around[:1]
        # In its own scope, only what comes before the reference counts.
        functions = [] if outer else syntax.enclosing_functions(self._api, reference.line)
        is_own_scope = (
            not is_attribute
            and (bool(outer) or source.is_current)
            and (
                not functions
                or functions[-1].line <= variable.line <= (functions[-1].end_line or 0)
            )
        )
        line = around[-1].line if around and source.is_current else reference.line
        place = None if source.is_current else outer or reference
        found: list[tuple[Expression, bool, Context | None]] = []
        for statement, is_on_the_way in _walk(scope, line, into_functions=source.is_current):
            if is_own_scope and statement.line >= line:
                break
            if added := _added(statement, reference, variable):
                if is_on_the_way and is_own_scope and isinstance(statement, AssignmentStmt):
                    found.clear()
                found.append((*added, place))
        is_empty = all(
            isinstance(each, (ListExpr, TupleExpr)) and not each.items for each, _, _ in found
        )
        return [] if is_empty else found  # if it is, something else fills it

    def _variable(self, reference: RefExpr) -> Var | None:
        if isinstance(reference, MemberExpr) and _is_self(reference.expr):
            owner = get_proper_type(_compat.type_of(self._api, reference.expr))
            symbol = owner.type.get(reference.name) if isinstance(owner, Instance) else None
            return symbol.node if symbol and isinstance(symbol.node, Var) else None
        return reference.node if isinstance(reference.node, Var) else None

    def loop_over(self, expression: Expression) -> tuple[Expression, int | None] | None:
        """The collection that a loop's variable runs over, and its place in the loop's tuple."""
        if not isinstance(expression, NameExpr) or not isinstance(expression.node, Var):
            return None
        loops: list[tuple[Expression, Expression]] = []
        for statement in syntax.statements_at(self._api, expression.line):
            if isinstance(statement, ForStmt):
                loops.append((statement.index, statement.expr))
            elif isinstance(statement, syntax.SIMPLE_STATEMENTS):
                for inner in _compat.subexpressions(statement):
                    if isinstance(inner, (GeneratorExpr, DictionaryComprehension)):
                        loops += zip(inner.indices, inner.sequences, strict=True)
        for target, collection in reversed(loops):
            targets = target.items if isinstance(target, TupleExpr) else [target]
            for index, each in enumerate(targets):
                if getattr(each, "node", None) is expression.node:
                    return collection, index if isinstance(target, TupleExpr) else None
        return None

    def _looped(self, collection: Expression, index: int | None) -> Iterator[Item]:
        match collection:
            case (
                CallExpr(callee=MemberExpr(name="items", expr=inner))
                | CallExpr(callee=NameExpr(fullname="builtins.enumerate"), args=[inner, *_])
            ) if index == 1:
                collection, index = inner, None
        for item in self.items(collection):
            row = item.expression
            if index is None:
                yield item
            elif isinstance(row, (TupleExpr, ListExpr)) and index < len(row.items):
                yield from self.values(row.items[index], None if item.place is row else item.place)
            else:
                yield Item(collection, collection, is_collection=True)

    def _is_new(self, expression: Expression, as_collection: bool) -> bool:
        is_new = (expression, as_collection) not in self._seen and len(self._seen) < _MAX_STEPS
        self._seen.add((expression, as_collection))
        return is_new


def _branches(expression: Expression) -> list[Expression]:
    match expression:
        case ConditionalExpr():
            return [expression.if_expr, expression.else_expr]
        case OpExpr(op="or"):
            return [expression.left, expression.right]
        case CallExpr(analyzed=CastExpr(expr=inner)):
            return [inner]
    return []


def _added(
    statement: Statement, reference: RefExpr, variable: Var
) -> tuple[Expression, bool] | None:
    """What a statement puts in the variable, and whether that is a collection."""

    def is_it(target: Expression) -> bool:
        if isinstance(target, MemberExpr) and _is_self(target.expr):
            return reference.node is not variable and target.name == variable.name
        return isinstance(target, RefExpr) and target.node is variable

    match statement:
        case AssignmentStmt() if any(map(is_it, statement.lvalues)):
            return statement.rvalue, True
        case OperatorAssignmentStmt() if is_it(statement.lvalue):
            return statement.rvalue, True
        case ExpressionStmt(
            expr=CallExpr(callee=MemberExpr(expr=target, name=method), args=[*_, last])
        ):
            if method in ("append", "add", "insert", "extend", "update") and is_it(target):
                return last, method in ("extend", "update")
    return None


def _is_self(expression: Expression) -> bool:
    return isinstance(expression, NameExpr) and expression.name in ("self", "cls")


def _walk(
    statements: Sequence[Statement], line: int, into_functions: bool, is_on_the_way: bool = True
) -> Iterator[tuple[Statement, bool]]:
    """Each statement, and whether it is in a block that `line` is in."""
    for statement in statements:
        yield statement, is_on_the_way
        if into_functions or not isinstance(statement, syntax.DEFINITIONS):
            for suite in filter(None, syntax.suites(statement)):
                holds = suite[0].line <= line <= (suite[-1].end_line or suite[-1].line)
                yield from _walk(suite, line, into_functions, holds)

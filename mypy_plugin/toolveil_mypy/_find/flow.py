"""Follows a variable of the current module back to what it holds: a list's items, a loop's values.

What cannot be told from this module is passed over. `toolveil check` follows it, or lists it.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from mypy.nodes import (
    AssignmentStmt,
    CallExpr,
    CastExpr,
    ClassDef,
    ConditionalExpr,
    DictExpr,
    DictionaryComprehension,
    Expression,
    ExpressionStmt,
    ForStmt,
    GeneratorExpr,
    IfStmt,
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
    TupleExpr,
    Var,
)
from mypy.types import CallableType, Instance, get_proper_type

from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax

_COPYING = {
    f"builtins.{name}" for name in ("list", "tuple", "set", "frozenset", "sorted", "reversed")
}


class Flow:
    """One search. It visits an expression once, so a list that holds itself ends it."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._seen: set[Expression] = set()

    def values(self, expression: Expression) -> Iterator[Expression]:
        """Yields each expression that one function may be."""
        if branches := _branches(expression):
            for branch in branches:
                yield from self.values(branch)
        elif (loop := self.loop_over(expression)) and not self._is_filtered(expression):
            yield from self._looped(*loop)
        else:
            yield expression

    def items(self, collection: Expression) -> Iterator[Expression]:
        """Yields each expression that a collection may hold."""
        if collection in self._seen:
            return
        self._seen.add(collection)
        for part, is_collection in self._parts(collection):
            yield from self.items(part) if is_collection else self.values(part)

    def _parts(self, collection: Expression) -> list[tuple[Expression, bool]]:
        """Returns what goes into a collection, and whether each part is a collection too."""
        match collection:
            case ListExpr() | TupleExpr() | SetExpr():
                return [(item, isinstance(item, StarExpr)) for item in collection.items]
            case DictExpr():
                return [(value, key is None) for key, value in collection.items]
            case ListComprehension(generator=generator):
                return [(generator, True)]
            case GeneratorExpr():
                return [(collection.left_expr, False)]
            case OpExpr(op="+" | "|"):
                return [(collection.left, True), (collection.right, True)]
            case (
                StarExpr(expr=inner)
                | CallExpr(callee=MemberExpr(name="copy" | "values", expr=inner))
            ):
                return [(inner, True)]
            case CallExpr(callee=RefExpr(fullname=callee), args=[inner, *_]) if callee in _COPYING:
                return [(inner, True)]
            case CallExpr(callee=RefExpr() as callee, analyzed=None):
                return [(returned, True) for returned in self._returned(callee)]
            case RefExpr():
                return self._contributions(collection)
        return [(branch, True) for branch in _branches(collection)]

    def _returned(self, callee: RefExpr) -> list[Expression]:
        """Returns what a function of this module returns."""
        signature = get_proper_type(_compat.type_of(self._api, callee))
        definition = signature.definition if isinstance(signature, CallableType) else None
        function = syntax.local_definition(self._api, definition)
        returned = []
        for statement, _ in _walk(function.body.body) if function else ():
            if isinstance(statement, ReturnStmt) and statement.expr:
                returned.append(statement.expr)
        return returned

    def _contributions(self, reference: RefExpr) -> list[tuple[Expression, bool]]:
        """Returns what this module assigns, appends or adds to a variable."""
        variable = self._variable(reference)
        around = list(syntax.statements_at(self._api, reference.line))
        if variable is None or not around:
            return []
        is_attribute = reference.node is not variable
        scope: Sequence[Statement] = _compat.current_module(self._api).defs
        if is_attribute:
            scope = [outer for outer in around if isinstance(outer, ClassDef)][-1:]
        elif "." not in (variable.fullname or ""):  # a local variable
            scope = around[:1]
        # In the variable's own scope, only what comes before the reference counts.
        functions = syntax.enclosing_functions(self._api, reference.line)
        is_in_order = not is_attribute and all(
            function.line <= variable.line <= (function.end_line or 0)
            for function in functions[-1:]
        )
        line = around[-1].line
        found: list[tuple[Expression, bool]] = []
        for statement, is_on_the_way in _walk(scope, line, into_functions=True):
            if is_in_order and statement.line >= line:
                break
            if added := _added(statement, reference, variable):
                if is_on_the_way and is_in_order and isinstance(statement, AssignmentStmt):
                    found.clear()  # it replaces all that came before
                found.append(added)
        return found

    def _variable(self, reference: RefExpr) -> Var | None:
        if isinstance(reference, MemberExpr) and _is_self(reference.expr):
            owner = get_proper_type(_compat.type_of(self._api, reference.expr))
            symbol = owner.type.get(reference.name) if isinstance(owner, Instance) else None
            return symbol.node if symbol and isinstance(symbol.node, Var) else None
        return reference.node if isinstance(reference.node, Var) else None

    def loop_over(self, expression: Expression) -> tuple[Expression, int | None] | None:
        """Returns what a loop's variable runs over, and its index in the loop's tuple."""
        if not isinstance(expression, NameExpr) or not isinstance(expression.node, Var):
            return None
        loops: list[tuple[Expression, Expression]] = []
        for statement in syntax.statements_at(self._api, expression.line):
            if isinstance(statement, ForStmt):
                loops.append((statement.index, statement.expr))
            for comprehension in _comprehensions_in(statement):
                loops += zip(comprehension.indices, comprehension.sequences, strict=True)
        for target, collection in reversed(loops):
            if _is_reference_to(target, expression.node):
                return collection, None
            for index, part in enumerate(target.items if isinstance(target, TupleExpr) else ()):
                if _is_reference_to(part, expression.node):
                    return collection, index
        return None

    def _is_filtered(self, variable: Expression) -> bool:
        """True if a condition on the way tests a loop's variable, and so may leave a value out."""
        tests: list[Expression] = []
        for statement in syntax.statements_at(self._api, variable.line):
            if isinstance(statement, ForStmt):
                for inner, _ in _walk(statement.body.body):
                    if isinstance(inner, IfStmt):
                        tests.append(inner.expr[0])
            for comprehension in _comprehensions_in(statement):
                tests += chain(*comprehension.condlists)
        node = variable.node if isinstance(variable, RefExpr) else None
        parts = chain(*map(_compat.subexpressions, tests))
        return any(_is_reference_to(part, node) for part in parts)

    def _looped(self, collection: Expression, index: int | None) -> Iterator[Expression]:
        match collection:
            # for name, function in by_name.items(): ...
            case (
                CallExpr(callee=MemberExpr(name="items", expr=inner))
                | CallExpr(callee=NameExpr(fullname="builtins.enumerate"), args=[inner, *_])
            ) if index == 1:
                collection, index = inner, None
        for item in self.items(collection):
            if index is None:
                yield item
            elif isinstance(item, (TupleExpr, ListExpr)) and index < len(item.items):
                yield from self.values(item.items[index])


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
    """Returns what a statement puts in the variable, and whether that is a collection."""

    def is_it(target: Expression) -> bool:
        if isinstance(target, MemberExpr) and _is_self(target.expr):
            return reference.node is not variable and target.name == variable.name
        return _is_reference_to(target, variable)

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


def _comprehensions_in(statement: Statement) -> Iterator[GeneratorExpr | DictionaryComprehension]:
    if isinstance(statement, syntax.SIMPLE_STATEMENTS):
        for inner in _compat.subexpressions(statement):
            if isinstance(inner, (GeneratorExpr, DictionaryComprehension)):
                yield inner


def _is_reference_to(expression: Expression, node: object) -> bool:
    return isinstance(expression, RefExpr) and expression.node is node


def _is_self(expression: Expression) -> bool:
    return isinstance(expression, NameExpr) and expression.name in ("self", "cls")


def _walk(
    statements: Sequence[Statement],
    line: int = -1,
    into_functions: bool = False,
    is_on_the_way: bool = True,
) -> Iterator[tuple[Statement, bool]]:
    """Yields each statement, and whether it is in a block that `line` is in."""
    for statement in statements:
        yield statement, is_on_the_way
        if into_functions or not isinstance(statement, syntax.DEFINITIONS):
            for suite in filter(None, syntax.suites(statement)):
                holds = suite[0].line <= line <= (suite[-1].end_line or suite[-1].line)
                yield from _walk(suite, line, into_functions, holds)

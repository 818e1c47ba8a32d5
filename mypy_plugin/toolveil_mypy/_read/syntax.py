"""Finds nodes in the module being checked. mypy's nodes have no link to their parents.

The search bisects on line numbers and keeps nothing, so it is quick and never stale.
"""

from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from operator import attrgetter

from mypy.nodes import (
    AssignmentStmt,
    Block,
    CallExpr,
    ClassDef,
    Context,
    Decorator,
    Expression,
    ExpressionStmt,
    ForStmt,
    FuncDef,
    IfStmt,
    IndexExpr,
    MatchStmt,
    MemberExpr,
    NameExpr,
    OperatorAssignmentStmt,
    OverloadedFuncDef,
    ReturnStmt,
    Statement,
    StrExpr,
    TryStmt,
    WhileStmt,
    WithStmt,
)
from mypy.types import Type, UnboundType, UnionType

from toolveil_mypy import _compat
from toolveil_mypy._compat import Api

SIMPLE_STATEMENTS = (AssignmentStmt, OperatorAssignmentStmt, ExpressionStmt, ReturnStmt)
DEFINITIONS = (FuncDef, Decorator, OverloadedFuncDef, ClassDef)
_BUILTINS = {"None", "bool", "bytes", "dict", "float", "int", "list", "set", "str", "tuple"}
_LINE = attrgetter("line")


def decorator_at(api: Api, position: Context) -> tuple[Decorator, int] | None:
    """Returns the definition that has a decorator expression at this position, and its index."""
    for statement in statements_at(api, position.line):
        if isinstance(statement, Decorator):
            for index, expression in enumerate(statement.decorators):
                if _is_at(expression, position):
                    return statement, index
    return None


def call_of_result(api: Api, call: CallExpr) -> CallExpr | None:
    """Returns the outer call of `tool(...)(f)`."""
    for statement in statements_at(api, call.line):
        if isinstance(statement, SIMPLE_STATEMENTS):
            for outer in _compat.subexpressions(statement):
                if isinstance(outer, CallExpr) and outer.callee is call:
                    return outer
    return None


def function_in(node: object) -> FuncDef | None:
    """Returns the function that a node defines, with or without decorators."""
    function = node.func if isinstance(node, Decorator) else node
    return function if isinstance(function, FuncDef) else None


def local_definition(api: Api, node: object) -> FuncDef | None:
    """Returns the function, if it is in this module. Elsewhere, a warm cache has no arguments."""
    function = function_in(node)
    is_here = function and function in map(function_in, statements_at(api, function.line))
    return function if is_here else None


def enclosing_functions(api: Api, line: int) -> list[FuncDef]:
    """Returns the functions around a line, outermost first. A decorator is outside of its own."""
    functions = filter(None, map(function_in, statements_at(api, line)))
    return [function for function in functions if function.line <= line]


def is_builtin(annotation: Type | None, shadowed: Container[str]) -> bool:
    """True if an annotation, as it is written, names only built-in classes and so no alias."""
    if isinstance(annotation, UnboundType):
        if annotation.name not in _BUILTINS or annotation.name in shadowed:
            return False
        parts: Sequence[Type] = annotation.args
    elif isinstance(annotation, UnionType):
        parts = annotation.items
    else:
        return annotation is None
    return not parts or all(is_builtin(part, shadowed) for part in parts)


def is_docstring(statement: Statement) -> bool:
    return isinstance(statement, ExpressionStmt) and isinstance(statement.expr, StrExpr)


def spelling(expression: Expression) -> str:
    """Returns short text for an expression, for a message."""
    match expression:
        case NameExpr():
            return expression.name
        case MemberExpr():
            return f"{spelling(expression.expr)}.{expression.name}"
        case CallExpr():
            return f"{spelling(expression.callee)}(...)"
        case IndexExpr():
            return f"{spelling(expression.base)}[...]"
    return "..."


def statements_at(api: Api, line: int) -> Iterator[Statement]:
    """Yields the statements around a line, outermost first."""
    statements: Sequence[Statement] = _compat.current_module(api).defs
    while index := bisect_right(statements, line, hi=_count_written(statements), key=_LINE):
        statement = statements[index - 1]
        yield statement
        statements = ()
        for inner in suites(statement):
            if inner and inner[0].line <= line:
                statements = inner


def suites(statement: Statement) -> Sequence[Sequence[Statement]]:
    blocks: Sequence[Block | None] = ()
    match statement:
        case OverloadedFuncDef():
            return [statement.items, [statement.impl] if statement.impl else []]
        case Decorator():
            blocks = [statement.func.body]
        case ClassDef():
            blocks = [statement.defs]
        case FuncDef() | WithStmt():
            blocks = [statement.body]
        case ForStmt() | WhileStmt():
            blocks = [statement.body, statement.else_body]
        case IfStmt():
            blocks = [*statement.body, statement.else_body]
        case TryStmt():
            endings = [statement.else_body, statement.finally_body]
            blocks = [statement.body, *statement.handlers, *endings]
        case MatchStmt():
            blocks = statement.bodies
    return [block.body for block in blocks if block]


def _count_written(statements: Sequence[Statement]) -> int:
    """A dataclass's generated methods come last, with the line of the class."""
    count = len(statements)
    while count > 1 and statements[count - 1].line < statements[0].line:
        count -= 1
    return count


def _is_at(expression: Expression, position: Context) -> bool:
    # Not identity: mypy checks a copy of a function that has constrained type variables.
    if (expression.line, expression.column) != (position.line, position.column):
        return False
    # The stand-in for a decorator's argument has no end.
    return position.end_column in (None, expression.end_column)

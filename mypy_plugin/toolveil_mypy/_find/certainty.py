"""Tells whether an expression is surely the tool that its type describes.

What a tool hides is no part of subtyping. So a variable, or a list, has the type of the first tool
that it was given, and may hold others.
"""

import ast

from mypy.nodes import CallExpr, Expression, IndexExpr, MemberExpr, RefExpr, Var
from mypy.types import TupleType, get_proper_type

from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._find.flow import Flow
from toolveil_mypy._read import syntax
from toolveil_mypy._read.source import source_of


def is_certain(api: Api, tool: Expression) -> bool:
    return not _asks_what_is_hidden(api, tool) and _is_one_tool(api, tool)


def _asks_what_is_hidden(api: Api, tool: Expression) -> bool:
    """True near code such as `if "user" in tool.hidden`, which decides at run time."""
    outermost = next(syntax.statements_at(api, tool.line), None)
    return outermost is not None and any(
        isinstance(node, MemberExpr)
        and node.name == "hidden"
        and syntax.spelling(node.expr) == syntax.spelling(tool)
        for node in _compat.subexpressions(outermost)
    )


def _is_one_tool(api: Api, tool: Expression) -> bool:
    match tool:
        case IndexExpr():
            return isinstance(get_proper_type(_compat.type_of(api, tool.base)), TupleType)
        case CallExpr(callee=MemberExpr(name="bind" | "limit" | "as_function", expr=inner)):
            return _is_one_tool(api, inner)
        case RefExpr(node=Var() as variable):
            if loop := Flow(api).loop_over(tool):
                collection = get_proper_type(_compat.type_of(api, loop[0]))
                return isinstance(collection, TupleType) or not isinstance(loop[0], RefExpr)
            return _assignments(api, variable.fullname or variable.name, variable.line) <= 1
        case MemberExpr():
            return _assignments(api, tool.name, -1) <= 1
    return True


def _assignments(api: Api, fullname: str, line: int) -> int:
    """Counts the places that assign a name: in its function, or else anywhere in its module."""
    source, name = source_of(api, fullname), fullname.rpartition(".")[2]
    if source is None:
        return 0
    functions = syntax.enclosing_functions(api, line) if "." not in fullname else []
    scope = (functions and source.function("", functions[-1].line)) or source.tree
    count = 0
    for node in ast.walk(scope):
        match node:
            case ast.Name(stored, ast.Store()) | ast.Attribute(_, stored, ast.Store()):
                count += stored == name
    return count

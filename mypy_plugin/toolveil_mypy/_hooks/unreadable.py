"""Says why a function that is being registered cannot be read."""

from itertools import pairwise

from mypy.nodes import (
    CallExpr,
    ClassDef,
    Decorator,
    Expression,
    FuncDef,
    NameExpr,
    Node,
    RefExpr,
    ReturnStmt,
)
from mypy.types import FunctionLike, Instance, NoneType, Type, UnionType, get_proper_type

from toolveil.frameworks.row import Entry
from toolveil.rules import unchecked
from toolveil.rules.facts import Finding
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api
from toolveil_mypy._program import Program
from toolveil_mypy._read import syntax
from toolveil_mypy._read.entries import package_of

_FUNCTIONS = (
    *(_names.TOOL, _names.TOOL_FUNCTION, _names.PARTIAL, _names.WRAPPED, _names.CACHED),
    *("builtins.function", "builtins.object"),
)


def is_made_tool(annotation: Type, entry: Entry) -> bool:
    """Whether it is no function: a tool that is checked where it is made, a name, a class."""
    typ = get_proper_type(annotation)
    if isinstance(typ, UnionType):
        return all(is_made_tool(item, entry) for item in typ.items)
    if not isinstance(typ, Instance) or typ.type.fullname in _FUNCTIONS:
        return isinstance(typ, NoneType) or (isinstance(typ, FunctionLike) and typ.is_type_obj())
    is_frameworks = any(package_of(base.fullname) for base in typ.type.mro)
    return entry.takes_list or is_frameworks or not typ.type.get("__call__")


def why_unreadable(
    api: Api,
    program: Program,
    expression: Expression | None,
    decorated: FuncDef | None,
    entry: Entry,
) -> Finding | None:
    """None if the function is checked somewhere else."""
    place = decorated or expression
    assert place is not None
    node: object = expression.node if isinstance(expression, RefExpr) else None
    around = [each for each in syntax.enclosing_functions(api, place.line) if each is not decorated]
    if decorated:
        node = next(
            (
                s
                for s in syntax.statements_at(api, place.line)
                if getattr(s, "func", 0) is decorated
            ),
            None,
        )
    origin = node if isinstance(node, syntax.DEFINITIONS) else expression
    for depth in reversed(range(len(around))):
        if _comes_from_a_parameter(origin, around[depth]):
            return _as_wrapper(api, program, around[: depth + 1], entry)
    if isinstance(node, Decorator) and node.decorators:
        if any(_is_entry(program, each) for each in node.decorators) and not decorated:
            return None
        below = getattr(node.decorators[-1], "callee", node.decorators[-1])
        return unchecked.erased_signature(syntax.spelling(below))
    return unchecked.unknown_function(syntax.spelling(expression) if expression else "...")


def _is_entry(program: Program, decorator: Expression) -> bool:
    callee = getattr(decorator, "callee", decorator)
    is_method = getattr(callee, "name", None) in program.entries.method_names
    return is_method or program.entries.named(getattr(callee, "fullname", "")) is not None


def _comes_from_a_parameter(node: Node | None, function: FuncDef) -> bool:
    """Whether it is, or calls, or wraps, a parameter of a function around it."""
    parameters = {each.variable for each in function.arguments if not each.variable.is_self}
    is_definition = isinstance(node, syntax.DEFINITIONS)
    if node and is_definition and not function.line < node.line <= (function.end_line or 0):
        return False
    for each in _compat.subexpressions(node) if node else ():
        passed = each.args[:1] if isinstance(each, CallExpr) else []
        is_wraps = isinstance(each, CallExpr) and getattr(each.callee, "name", "") == "wraps"
        if not is_definition:
            used = [each] if each is node else passed
        else:
            used = passed if is_wraps else [each.callee] if isinstance(each, CallExpr) else []
        if any(isinstance(name, NameExpr) and name.node in parameters for name in used):
            return True
    return False


def _returns(outer: FuncDef, inner: FuncDef) -> bool:
    return any(
        isinstance(statement, ReturnStmt)
        and any(getattr(each, "node", None) is inner for each in _compat.subexpressions(statement))
        for statement in outer.body.body
    )


def _as_wrapper(api: Api, program: Program, around: list[FuncDef], entry: Entry) -> Finding | None:
    """`around` ends in the function that takes the tool. Those before it may take its options."""
    function = around[0]
    is_local = not all(_returns(outer, inner) for outer, inner in pairwise(around))
    owner = next(
        (s for s in syntax.statements_at(api, function.line) if isinstance(s, ClassDef)), None
    )
    if owner and function.name == "__init__" and program.entries.for_class(owner.info):
        return None
    if owner and program.entries.for_method(owner.info, function.name):
        return None
    if program.entries.named(function.fullname):
        return None
    if is_local:
        return unchecked.undeclared_wrapper(around[-1].name, entry.public_name)
    name = owner.fullname if owner and function.name == "__init__" else function.fullname
    return unchecked.undeclared_wrapper(name, entry.public_name)

"""Says why a function that is being registered cannot be read."""

from mypy.nodes import ClassDef, Decorator, Expression, FuncDef, NameExpr, RefExpr, Var
from mypy.types import FunctionLike, Instance, NoneType, Type, UnionType, get_proper_type

from toolveil.frameworks.row import Entry
from toolveil.rules import unchecked
from toolveil.rules.facts import Finding
from toolveil_mypy import _names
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
    if around and _comes_from_a_parameter(node, around):
        return _as_wrapper(api, program, around[0], entry)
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


def _comes_from_a_parameter(node: object, around: list[FuncDef]) -> bool:
    """Whether it is a parameter of a function around it, or a local function that wraps one."""
    parameters = [each.variable for function in around for each in function.arguments]
    if isinstance(node, Decorator):
        wrapped = [each for d in node.decorators for each in getattr(d, "args", ())]
        is_wraps = any(syntax.spelling(d).endswith("wraps(...)") for d in node.decorators)
        return is_wraps and any(
            isinstance(each, NameExpr) and each.node in parameters for each in wrapped
        )
    return isinstance(node, Var) and node in parameters


def _as_wrapper(api: Api, program: Program, function: FuncDef, entry: Entry) -> Finding | None:
    owner = next(
        (s for s in syntax.statements_at(api, function.line) if isinstance(s, ClassDef)), None
    )
    if owner and function.name == "__init__" and program.entries.for_class(owner.info):
        return None
    if owner and program.entries.for_method(owner.info, function.name):
        return None
    if program.entries.named(function.fullname):
        return None
    name = owner.fullname if owner and function.name == "__init__" else function.fullname
    return unchecked.undeclared_wrapper(name, entry.public_name)

"""Finds the names in a function's annotations that exist only under `TYPE_CHECKING`."""

import ast
import builtins
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from toolveil._static.functions import FunctionSyntax, parameters_of

_BLOCKS = ("body", "orelse", "handlers")


def absent_names(
    module: ast.Module, function: FunctionSyntax, in_arguments: bool
) -> dict[str, str]:
    """Maps a parameter, or "return", to a name in its annotation that is absent at run time."""
    imported, guarded = _under_type_checking(module)
    if function in guarded or not imported:
        return {}
    annotations = {
        parameter.arg: parameter.annotation for parameter in parameters_of(function.args)
    }
    return {
        place: name
        for place, annotation in (annotations | {"return": function.returns}).items()
        for name in _names_in(annotation, in_arguments)
        if name in imported and _is_absent(module, name)
    }


@lru_cache(maxsize=64)
def _under_type_checking(module: ast.Module) -> tuple[set[str], set[ast.AST]]:
    """Returns the names that `if TYPE_CHECKING:` binds, and the nodes inside such blocks."""
    guarded: set[ast.AST] = set()
    pending: list[ast.AST] = [module]
    for node in pending:
        if isinstance(node, ast.If) and _is_type_checking(node.test):
            guarded.update(inner for statement in node.body for inner in ast.walk(statement))
        elif not isinstance(node, FunctionSyntax):
            pending += [inner for part in _BLOCKS for inner in getattr(node, part, ())]
    return {name for node in guarded for name in _bound_by(node)}, guarded


@lru_cache(maxsize=64)
def _bound_at_run_time(module: ast.Module) -> set[str]:
    _, guarded = _under_type_checking(module)
    return {name for node in ast.walk(module) if node not in guarded for name in _bound_by(node)}


def _is_absent(module: ast.Module, name: str) -> bool:
    # A star import, or a use of globals(), may bind any name.
    binding = {name, "*", "globals()"}
    return not hasattr(builtins, name) and binding.isdisjoint(_bound_at_run_time(module))


def _is_type_checking(test: ast.expr) -> bool:
    """True for the flag itself. `DEBUG or typing.TYPE_CHECKING` may well run."""
    return getattr(test, "id", getattr(test, "attr", None)) == "TYPE_CHECKING"


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.alias(name=name, asname=asname):
            return [asname or name.partition(".")[0]]
        case ast.Name(name, ast.Store()) | ast.Attribute(_, name, ast.Store()):
            return [name]
        case ast.ClassDef(name) | ast.FunctionDef(name):
            return [name]
        case ast.Call(ast.Name("globals")):
            return ["globals()"]
    return []


def _names_in(node: ast.AST | None, in_arguments: bool) -> Iterator[str]:
    parts: list[ast.AST] = []
    match node:
        case ast.Name(name):
            yield name
        case ast.Constant(str(text)):
            with suppress(SyntaxError):
                parts = [ast.parse(text.strip(), mode="eval").body]
        case ast.Subscript(head, ast.Tuple([first, *_])) if ast.unparse(head).endswith("Annotated"):
            parts = [head, first]
        case ast.Subscript(head, inside):
            generic = ast.unparse(head).rpartition(".")[2]
            is_read = generic in ("Optional", "Union") or (in_arguments and generic != "Literal")
            parts = [head, inside] if is_read else [head]
        case ast.AST():
            parts = list(ast.iter_child_nodes(node))
    for part in parts:
        yield from _names_in(part, in_arguments)

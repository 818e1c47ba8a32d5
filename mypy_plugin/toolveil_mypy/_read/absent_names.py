"""Finds the names in a function's annotations that exist only under `TYPE_CHECKING`."""

import ast
import builtins
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from toolveil_mypy._read.source import FunctionSyntax


def absent_names(
    module: ast.Module, function: FunctionSyntax, in_arguments: bool
) -> dict[str, str]:
    """By parameter, and "return"."""
    absent, guarded = _only_for_checkers(module)
    if function in guarded:
        return {}
    arguments = (node for node in ast.walk(function.args) if isinstance(node, ast.arg))
    annotations = {each.arg: each.annotation for each in arguments} | {"return": function.returns}
    return {
        place: name
        for place, annotation in annotations.items()
        for name in _names_in(annotation, in_arguments)
        if name in absent
    }


@lru_cache(maxsize=32)
def _only_for_checkers(module: ast.Module) -> tuple[set[str], set[ast.AST]]:
    """The names, and the nodes that are never run. A binding anywhere else means silence."""
    guarded = {
        inner
        for node in ast.walk(module)
        if isinstance(node, ast.If) and ast.unparse(node.test).rpartition(".")[2] == "TYPE_CHECKING"
        for statement in node.body
        for inner in ast.walk(statement)
    }
    for_checkers, at_run_time = set[str](), set(dir(builtins))
    for node in ast.walk(module):
        (for_checkers if node in guarded else at_run_time).update(_bound_by(node))
    return set() if at_run_time & {"*", "globals()"} else for_checkers - at_run_time, guarded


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

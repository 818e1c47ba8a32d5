"""Tells what a module does with each of its names, so that a constant can be trusted."""

import ast
from collections import defaultdict
from typing import Literal

Use = Literal["bound", "rebound", "grown", "read", "other"]
"""`x = ...`, `x += ...`, `x.append(...)`, a use that leaves x as it is, and any other."""

_GROWING = ("append", "add", "extend", "insert", "update")
_READING_METHODS = ("copy", "get", "items", "keys", "values", "count", "index")
_READING_CALLS = ("dict", "frozenset", "len", "list", "print", "set", "sorted", "tuple")
_READING_KEYWORDS = ("exclude_params", "exclude_args", "fields", "user_input_fields")
_READING_NODES = (
    *(ast.Starred, ast.BinOp, ast.Compare, ast.For, ast.comprehension, ast.FormattedValue),
    *(ast.If, ast.Assert),
)


def uses_in(module: ast.Module) -> dict[str, list[Use]]:
    """Goes by name alone, so another scope's variable of the same name counts too."""
    uses: defaultdict[str, list[Use]] = defaultdict(list)
    for parent in ast.walk(module):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Name):
                uses[node.id].append(_use(node, parent))
            elif isinstance(node, ast.Attribute):
                uses[node.attr].append(_use(node, parent))
    return uses


def _use(node: ast.Name | ast.Attribute, parent: ast.AST) -> Use:
    if not isinstance(node.ctx, ast.Load):
        is_added_to = isinstance(parent, ast.AugAssign) and type(parent.op) in (ast.Add, ast.BitOr)
        return "rebound" if is_added_to else "bound"
    match parent:
        case ast.Attribute(attr=method) if method in _GROWING:
            return "grown"
        case ast.Attribute(attr=method) if method in _READING_METHODS:
            return "read"
        case ast.Call(func=ast.Name(id=callee)) if callee in _READING_CALLS:
            return "read"
        case ast.keyword(arg=keyword) if keyword in _READING_KEYWORDS:
            return "read"
        case ast.Subscript(ctx=ast.Load()):
            return "read"
        case ast.Dict(keys, values) if (None, node) in zip(keys, values, strict=True):  # {**x}
            return "read"
    return "read" if isinstance(parent, _READING_NODES) else "other"

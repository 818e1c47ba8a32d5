"""Counts a file's tools from its syntax alone, by the names that people give to registering them.

It shares nothing with the plugin, so that the survey has a count to compare with.
"""

import ast
import re
from typing import NamedTuple

_DECORATOR = re.compile(
    r"(^|_)tool(_plain)?$|^kernel_function$|^ai_function$|^tool_(decorator|wrapper)$"
)
_NOT_A_TOOL = {"call_tool", "before_tool", "after_tool", "require_tool", "wrap_tool"}
_TAKES_FUNCTION = re.compile(
    r"(^|_)tool(_plain)?$|^(add_function|from_function|from_defaults|(\w*Function|Structured)?Tool)$"
)
_FUNCTION_KEYWORDS = ("fn", "func", "function", "entrypoint", "coroutine", "async_fn")
_SCHEMA_KEYWORDS = {"inputSchema", "input_schema", "params_json_schema"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Counted(NamedTuple):
    name: str
    way: str
    lines: range
    """Of its definition, or of its registration."""
    scope: range
    """The lines of the top-level statement that it is in."""


def tools_in(tree, plain_functions):
    """`plain_functions` names the package's functions that no decorator makes tools of."""
    found = {}
    for top in tree.body:
        nodes = list(ast.walk(top))
        variables = {
            n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        variables |= {n.arg for n in nodes if isinstance(n, ast.arg)}
        functions = plain_functions - variables
        for node in nodes:
            for name, way in _tools_at(node, functions):
                is_reference = way in ("call", "list")
                key = (name, top.lineno) if is_reference else (name, node.lineno)
                found.setdefault(key, Counted(name, way, _lines(node), _lines(top)))
    return list(found.values())


def plain_functions_in(tree):
    return {n.name for n in ast.walk(tree) if isinstance(n, _FUNCTIONS) and not _is_decorated(n)}


def _tools_at(node, functions):
    if isinstance(node, _FUNCTIONS) and _is_decorated(node):
        yield node.name, "decorator"
    elif isinstance(node, ast.ClassDef) and any("Tool" in _name(base) for base in node.bases):
        yield from _of_class(node)
    elif isinstance(node, ast.Call):
        yield from _of_call(node, functions)
    elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
        target = _name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        if target == "TOOL_SPEC" and isinstance(node.value, ast.Dict):
            yield target, "hand-written"
        elif target.lower().endswith("tools"):
            yield from _listed(node.value, functions)


def _of_class(node):
    for member in node.body:
        if isinstance(member, _FUNCTIONS) and member.name in ("_run", "forward"):
            if "abstractmethod" not in map(_name, member.decorator_list):
                yield node.name, "class"
        elif (
            isinstance(member, (ast.Assign, ast.AnnAssign))
            and "spec_functions" in ast.unparse(member)[:14]
        ):
            for item in getattr(member.value, "elts", ()):
                yield ast.unparse(getattr(item, "elts", [item])[0]).strip("'"), "class"


def _of_call(node, functions):
    name, keywords = _name(node.func), {each.arg: each.value for each in node.keywords}
    owner = ast.unparse(getattr(node.func, "value", node.func))
    if name.endswith("Tool") and keywords.keys() & _SCHEMA_KEYWORDS:
        yield name, "hand-written"
    elif _TAKES_FUNCTION.search(name) or (name, owner) == ("register", "self"):
        given = [
            *node.args[:1],
            *(keywords[each] for each in _FUNCTION_KEYWORDS if each in keywords),
        ]
        yield from [(_name(each), "call") for each in given if _is_function(each, functions)][:1]
    elif name == "append" and owner.lower().endswith("tools"):
        yield from _listed(ast.List(node.args), functions)
    elif name == "extend" and owner.lower().endswith("tools"):
        yield from _listed(node.args[0], functions)
    if "tools" in keywords:
        yield from _listed(keywords["tools"], functions)


def _listed(node, functions):
    for item in getattr(node, "elts", ()):
        if _is_function(item, functions):
            yield _name(item), "list"


def _is_function(node, functions):
    return isinstance(node, (ast.Name, ast.Attribute)) and _name(node) in functions


def _is_decorated(function):
    names = map(_name, function.decorator_list)
    return any(_DECORATOR.search(name) and name not in _NOT_A_TOOL for name in names)


def _name(node):
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _lines(node):
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
    return range(first, node.end_lineno + 1)

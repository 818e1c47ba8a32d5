"""Finds what is added to a list or a dict under some other name for it.

    tools = [search]
    registry = Registry(tools)
    registry.items.append(refund)  # `tools` has it too

`changes` follows a variable to the places that change it, which cannot reach this one. So this goes
the other way, from each place that adds a function to the display that made the collection.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import Change, Scope, last_name, scope_binding
from toolveil._check.resolve.values import (
    Collection,
    Constant,
    Item,
    MadeTool,
    Method,
    Spread,
    Written,
    is_function,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_DISPLAYS = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.DictComp, ast.SetComp)
_MOSTLY_DATA = (ast.Call, ast.Await, ast.Constant, ast.JoinedStr, ast.BinOp, ast.Dict)
_STEPS_FOR_AN_ADDITION = 500
_ADDING = ("append", "extend", "insert", "add")
_MAKING_ONE = ("list", "set", "dict", "defaultdict", "deque", "OrderedDict")


def added_under_other_names(resolver: "Resolver") -> dict[ast.AST, tuple[Item, ...]]:
    """Returns the further items of each collection, under the node that makes it."""
    index = resolver.modules.index
    added: defaultdict[ast.AST, dict[Item, None]] = defaultdict(dict)
    for change in index.additions:
        scope, value = change.site.scope, change.value
        if _is_made_here(change.target, scope) or value is None:
            continue
        if _may_be_function(value, scope, index.function_names):
            with resolver.answers.budget(_STEPS_FOR_AN_ADDITION):
                for origin, item in _additions(resolver, change):
                    added[origin][item] = None
    for origin, item in _through_bound_methods(resolver):
        added[origin][item] = None
    return {origin: tuple(items) for origin, items in added.items()}


def _through_bound_methods(resolver: "Resolver") -> Iterator[tuple[ast.AST, Item]]:
    """Yields what `@tools.append` adds, or `register(f)` after `register = tools.append`."""
    for site, callees in resolver.links.callees.items():
        for callee in callees:
            match callee, site.node:
                case (
                    Method(Constant(name), Collection(origin=ast.AST() as origin)),
                    ast.Call(args=[*_, last]),
                ) if name in _ADDING:
                    value = Written(last, resolver.any_run(site.scope))
                    yield origin, Item(Spread(value) if name == "extend" else value, is_sure=False)


def _additions(resolver: "Resolver", change: Change) -> Iterator[tuple[ast.AST, Item]]:
    site, answers = change.site, resolver.answers
    # Only a function's callers tell which function goes into which list.
    takes_both = _is_parameter(change.value, site.scope)
    frames = answers.within(1, lambda: list(resolver.callers.frames(site, int(takes_both))))
    for frame in frames:
        assert change.value
        value = Written(change.value, frame)
        held = resolver.nearby_with_items(value)
        if not any(is_function(item) or isinstance(item, MadeTool) for item in held):
            continue
        for collection in answers.within(3, partial(resolver.read, change.target, frame)):
            if isinstance(collection, Collection) and collection.origin:
                key = Written(change.key, frame) if change.key and collection.is_mapping else None
                item = Item(Spread(value) if change.kind == "extend" else value, key, is_sure=False)
                if not _has_already(collection, item):
                    yield collection.origin, item


def _has_already(collection: Collection, item: Item) -> bool:
    """True if following the variable has found this very change."""
    return any(_node_of(other) is _node_of(item) for other in collection.items)


def _node_of(item: Item) -> ast.AST | None:
    term = item.value.collection if isinstance(item.value, Spread) else item.value
    return term.node if isinstance(term, Written) else None


def _is_made_here(target: ast.expr, scope: Scope) -> bool:
    """True for a variable that is only ever given a new collection, and so is no other name."""
    owner = scope_binding(target.id, scope) if isinstance(target, ast.Name) else None
    bindings = owner.bindings[last_name(target)] if owner else []
    return bool(bindings) and all(
        not binding.indices
        and isinstance(binding.site.node, ast.Assign | ast.AnnAssign)
        and _is_new(binding.value)
        for binding in bindings
    )


def _is_new(node: ast.AST | None) -> bool:
    return isinstance(node, _DISPLAYS) or (
        isinstance(node, ast.Call) and last_name(node.func) in _MAKING_ONE
    )


def _may_be_function(node: ast.AST, scope: Scope, function_names: set[str]) -> bool:
    """A quick test by names, since nearly every call of `append` adds data."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return any(_may_be_function(item, scope, function_names) for item in node.elts)
    if isinstance(node, ast.Attribute):
        return node.attr in function_names
    owner = scope_binding(node.id, scope) if isinstance(node, ast.Name) else None
    for binding in owner.bindings[last_name(node)] if owner else ():
        if binding.annotation:
            written = ast.unparse(binding.annotation)
            if "Callable" in written or "Tool" in written:
                return True
        elif not isinstance(binding.value, _MOSTLY_DATA):
            return True
    return last_name(node) in function_names


def _is_parameter(node: ast.AST | None, scope: Scope) -> bool:
    return isinstance(node, ast.Name) and scope.has_parameter(node.id)

"""What lists, tuples, sets and dicts hold.

    groups = {"read": [search, *lookups], "write": [refund]}
    for name, functions in groups.items():
        Agent(name=name, tools=functions)

A collection keeps its items unread, and they are opened only when a loop or an index asks.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from toolveil._check.resolve.conditions import holds, is_about_this_run
from toolveil._check.resolve.names import TOOLSET
from toolveil._check.resolve.values import (
    NONE,
    Alias,
    Arguments,
    Class,
    Collection,
    Constant,
    External,
    Frame,
    Instance,
    Item,
    OneOf,
    Spread,
    Term,
    Unresolved,
    Value,
    Values,
    Written,
    distinct,
    is_function,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

_COPYING = {
    *(f"builtins.{name}" for name in ("list", "tuple", "set", "frozenset", "sorted", "reversed")),
    *("builtins.iter", "collections.deque", "itertools.chain", "copy.copy"),
}
_MAX_SPREADS = 1_000
"""How many collections one collection may be put together from."""
_MAPPINGS = ("builtins.dict", "collections.OrderedDict", "types.MappingProxyType")


def display(resolver: "Resolver", node: ast.AST, frame: Frame) -> Collection | None:
    """Reads a literal collection, or a comprehension."""
    match node:
        case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
            return made_at(resolver, node, sequence_of([term_of(part, frame) for part in parts]))
        case ast.Dict(keys=keys, values=values):
            items = []
            for key, value in zip(keys, values, strict=True):
                held = Written(value, frame)
                # With no key, it is a `**mapping`.
                items.append(Item(held, Written(key, frame)) if key else Item(Spread(held)))
            return made_at(resolver, node, Collection(tuple(items), is_mapping=True))
    if node in frame.scope.children:
        comprehended = tuple(_comprehended(resolver, node, frame))
        return made_at(resolver, node, Collection(comprehended, isinstance(node, ast.DictComp)))
    return None


def sequence_of(terms: Sequence[Term]) -> Collection:
    """Returns a list of these terms. After a `*spread`, nothing is at a known index."""
    is_in_order = not any(isinstance(term, Spread) for term in terms)
    return Collection(tuple(map(Item, terms)), is_in_order=is_in_order)


def made_at(resolver: "Resolver", node: ast.AST, collection: Collection) -> Collection:
    """Returns a new collection with its origin, and with what it gets under other names."""
    added = resolver.added_elsewhere.get(node, ())
    is_in_order = collection.is_in_order and not added
    return Collection(collection.items + added, collection.is_mapping, is_in_order, node)


def versions_merged(values: Values) -> Values:
    """Makes one list of all the states that a list may be in, which would multiply in a loop."""
    merged: dict[object, Value] = {}
    for value in values:
        if not isinstance(value, Collection) or value.is_mapping or value.is_in_order:
            merged[value] = value
            continue
        key = value.origin or value
        earlier = merged.setdefault(key, value)
        if earlier is not value and isinstance(earlier, Collection):
            both = distinct(in_doubt(earlier.items + value.items))
            merged[key] = Collection(both, origin=value.origin)
    return tuple(merged.values())


def term_of(node: ast.expr, frame: Frame) -> Term:
    if isinstance(node, ast.Starred):
        return Spread(Written(node.value, frame))
    return Written(node, frame)


def joined(resolver: "Resolver", *parts: Term) -> Collection:
    values = resolver.values(OneOf(parts))
    is_mapping = any(isinstance(value, Collection) and value.is_mapping for value in values)
    return Collection(tuple(Item(Spread(part)) for part in parts), is_mapping)


def items_of(resolver: "Resolver", term: Term, as_keys: bool = False) -> list[Item]:
    """Returns the items of whichever collection a term holds, with every spread opened.

    With `as_keys`, a mapping gives its keys, as it does in a loop.
    """
    found: list[Item] = []
    seen: set[Value] = set()
    # A stack, so each collection's items go on in reverse.
    pending = [(Item(Spread(term)), as_keys)]
    while pending:
        item, wants_keys = pending.pop()
        if not isinstance(item.value, Spread):
            found.append(Item(item.key, None, item.is_sure) if wants_keys and item.key else item)
            continue
        if len(seen) > _MAX_SPREADS and isinstance(written := item.value.collection, Written):
            return [*found, Item(Unresolved(written.node, written.frame.scope))]
        values = resolver.values(item.value.collection)
        for value in reversed(values):
            if isinstance(value, Collection) and value not in seen:
                seen.add(value)
                is_sure = item.is_sure and len(values) == 1
                # In `[*mapping]`, the mapping gives its keys.
                gives_keys = wants_keys or not value.is_mapping
                for inner in reversed(value.items if is_sure else in_doubt(value.items)):
                    pending.append((inner, gives_keys))
            elif not isinstance(value, (Collection, Constant)):
                # A toolset's `as_functions()`, or a library's list of its own tools, is passed on.
                is_kept = isinstance(value, (Unresolved, Instance))
                found.append(Item(value if is_kept else _unresolved(item.value.collection, value)))
    return found


def in_doubt(items: Iterable[Item]) -> tuple[Item, ...]:
    """Returns the same items, as ones that may or may not be there."""
    return tuple(Item(item.value, item.key, is_sure=False) for item in items)


def iterated(resolver: "Resolver", term: Term) -> list[Term]:
    """Returns what a loop over the term runs through."""
    return [item.value for item in items_of(resolver, term, as_keys=True)]


def at_index(resolver: "Resolver", term: Term, index: int | None, unresolved: Unresolved) -> Term:
    """Returns one part of a tuple that is unpacked."""
    parts: list[Term] = []
    for value in resolver.values(term):
        if not isinstance(value, Collection):
            if value != NONE:
                parts.append(unresolved)
        elif index is None or not value.is_in_order:
            parts.append(Spread(value))
        elif -len(value.items) <= index < len(value.items):
            parts.append(value.items[index].value)
    return OneOf(tuple(parts))


def subscripted(resolver: "Resolver", node: ast.Subscript, frame: Frame) -> Iterator[Value]:
    unresolved, key = Unresolved(node, frame.scope), Written(node.slice, frame)
    for value in resolver.read(node.value, frame):
        if isinstance(value, (Class, External, Alias)):  # list[Order]
            yield Alias(node, frame)
        elif isinstance(value, Instance) and value.cls.fullname == TOOLSET:  # tools["refund"]
            yield value
        elif not isinstance(value, Collection) or isinstance(node.slice, ast.Slice):
            yield unresolved
        elif value.is_mapping:
            yield from resolver.values(at_key(resolver, value, key)) or [unresolved]
        else:
            index = resolver.literal(key)
            index = index if isinstance(index, int) else None
            yield from resolver.values(at_index(resolver, value, index, unresolved))


def at_key(resolver: "Resolver", mapping: Collection, key: Term) -> Term:
    """Returns the values whose key is not known to differ."""
    wanted = resolver.answers.within(0, lambda: resolver.constant(key))
    values = []
    for item in items_of(resolver, mapping):
        if wanted is None or resolver.constant(item.key) in (wanted, None):
            values.append(item.value)
    return OneOf(tuple(values))


def method_result(
    resolver: "Resolver", collection: Collection, name: str, arguments: Arguments
) -> Term | None:
    """Returns what a method of a list or a dict gives, if it is one that reads."""
    match name, arguments.positional:
        case "copy", _:
            return made_at(resolver, arguments.call.node, collection)
        case "keys", _:
            return Collection((Item(Spread(collection)),))
        case "values", _:
            items = items_of(resolver, collection)
            return Collection(tuple(item._replace(key=None) for item in items))
        case "items", _:
            items = items_of(resolver, collection)
            pairs = (sequence_of([key, value]) if key else value for value, key, _ in items)
            return Collection(tuple(map(Item, pairs)))
        case "pop" | "popleft", _ if not collection.is_mapping:
            return Spread(collection)
        case "get" | "pop" | "setdefault", [key, *default] if collection.is_mapping:
            found, wanted = at_key(resolver, collection, key), resolver.constant(key)
            is_there = wanted and any(
                item.is_sure and resolver.constant(item.key) == wanted
                for item in items_of(resolver, collection)
            )
            return found if is_there else OneOf((found, *(default or [NONE])))
    return None


def function_result(resolver: "Resolver", name: str, arguments: Arguments) -> Term | None:
    """Returns what a standard function that makes a collection gives."""
    given = arguments.positional
    if name in _COPYING:
        copied = Collection(tuple(Item(Spread(source)) for source in given))
        return made_at(resolver, arguments.call.node, copied)
    if name in _MAPPINGS:
        keywords = [Item(value, Constant(key)) for key, value in arguments.keywords.items()]
        items = (*(Item(Spread(source)) for source in given), *keywords)
        return made_at(resolver, arguments.call.node, Collection(items, is_mapping=True))
    if name == "collections.defaultdict":
        return made_at(resolver, arguments.call.node, Collection((), is_mapping=True))
    if name == "builtins.enumerate" and given:
        number = Instance(External("builtins.int"))
        pairs = (sequence_of([number, item]) for item in iterated(resolver, given[0]))
        return Collection(tuple(map(Item, pairs)))
    return None


def _comprehended(resolver: "Resolver", node: ast.AST, frame: Frame) -> Iterable[Item]:
    site = frame.scope.children[node].results[-1]
    assert isinstance(node, ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp)
    element, key = (node.value, node.key) if isinstance(node, ast.DictComp) else (node.elt, None)
    tests = [guard for guard in site.guards if guard.outcome]
    for turn in resolver.callers.turns(site, resolver.any_run(site.scope, frame)):
        value: Term = Written(element, turn)
        # `[f for f in every if is_public(f)]` may or may not hold a given function.
        this_turn = Frame(turn.scope, None, items=turn.items)
        is_in_doubt = any(
            is_about_this_run(test.clause, this_turn) and holds(resolver, test, turn) is None
            for test in tests
        )
        if is_in_doubt and any(map(is_function, resolver.values(value))):
            value = Unresolved(node, frame.scope)
        yield Item(value, Written(key, turn) if key else None, is_sure=False)


def _unresolved(term: Term, otherwise: Value) -> Value:
    return Unresolved(term.node, term.frame.scope) if isinstance(term, Written) else otherwise

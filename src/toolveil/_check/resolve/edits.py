"""What a list, a dict or a function is, once some changes have been made to it.

    tools = [search, refund]
    if read_only:
        tools.remove(refund)

`changes` finds the last line. Here it leaves `refund` in the list, as an item that is not sure.
"""

import ast
from collections import defaultdict
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from toolveil._check.project.scopes import Change, Variable
from toolveil._check.resolve import containers
from toolveil._check.resolve.values import (
    Altered,
    Class,
    Collection,
    Constant,
    External,
    Frame,
    Instance,
    Item,
    Spread,
    Term,
    Unresolved,
    Value,
    Values,
    Wrapper,
    Written,
    distinct,
    is_function,
    is_text,
    one_of,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

Made = tuple[Change, Frame]
"""A change, and a frame in which it is made."""


class Edits:
    def __init__(self, resolver: "Resolver", made: list[Made], sure: Container[ast.AST]) -> None:
        """`sure` has the nodes of the changes that are made in every run."""
        self._resolver = resolver
        self._made = made
        self._sure = sure

    def applied(self, values: Values, shared: Variable | None) -> Values:
        """`shared` is the variable, if other code than its own function's can reach it."""
        found: list[Value] = []
        for value in values:
            if isinstance(value, Collection):
                value = self._collection(value)
                if shared and not value.items:  # then something that was not seen fills it
                    unseen = Item(Spread(Unresolved(ast.Name(shared.name), shared.scope)))
                    value = Collection((unseen,), value.is_mapping, origin=value.origin)
            elif isinstance(value, Class):
                value = self._schema(value)
            elif is_text(value) and any(change.kind == "extend" for change, _ in self._made):
                value = Instance(External("builtins.str"))
            found += self._function(value) if is_function(value) else [value]
        return containers.versions_merged(distinct(found))

    def _collection(self, collection: Collection) -> Collection:
        if not self._made:
            return collection
        items, earlier = list(collection.items), set(collection.items)
        for change, frame in self._made:
            if change.kind in ("add", "extend"):
                if change.key and not collection.is_mapping:  # `items[0] = v` puts another out
                    items = [*containers.in_doubt(items)]
                item = self._added(change, frame, collection.is_mapping)
                if item not in earlier:  # as it may be, from a loop's last turn
                    items.append(item)
            elif change.kind in ("remove", "drop"):
                items = [
                    *self._left(Collection(tuple(items), collection.is_mapping), change, frame)
                ]
        if items == [*collection.items]:
            return collection
        return Collection(tuple(items), collection.is_mapping, origin=collection.origin)

    def _added(self, change: Change, frame: Frame, is_mapping: bool) -> Item:
        term: Term = Unresolved(change.target, frame.scope)
        if change.value:
            term = Written(change.value, frame)
        if change.kind == "extend":
            term = Spread(term)
        key = Written(change.key, frame) if change.key and is_mapping else None
        return Item(term, key, change.site.node in self._sure)

    def _left(self, collection: Collection, removal: Change, frame: Frame) -> Iterator[Item]:
        """Yields the items that a removal leaves, or may leave."""
        resolver = self._resolver
        named = removal.key if collection.is_mapping else removal.value
        removed = resolver.read(named, frame) if named else ()
        if len(removed) != 1 or not (isinstance(removed[0], Constant) or is_function(removed[0])):
            yield from containers.in_doubt(collection.items)  # any of them may have gone
            return
        for item in containers.items_of(resolver, collection):
            if resolver.nearby(item.key or item.value) != removed:
                yield item
            elif removal.site.node not in self._sure:
                yield item._replace(is_sure=False)

    def _schema(self, model: Class) -> Value:
        """A model stands for its JSON schema, which is unknown once its properties are edited."""
        for change, frame in self._made:
            match change.key:
                case ast.Constant("properties" | "$defs"):
                    return Unresolved(change.target, frame.scope)
        return model

    def _function(self, function: Value) -> list[Value]:
        frames_of: dict[Change, list[Frame]] = defaultdict(list)
        for change, frame in self._made:
            frames_of[change].append(frame)
        found = [function]
        for change, frames in frames_of.items():
            term: Term = Unresolved(change.target, change.site.scope)
            if change.value:
                term = _in_any(frames, change.value)
            if change.kind == "set" and change.key:  # f.__name__ = "find"
                for name in self._attribute_names(_in_any(frames, change.key)):
                    found = [Altered(inner, name, term) for inner in found]
            elif change.kind == "pass" and change.value:  # functools.update_wrapper(f, inner)
                wrapped = self._resolver.values(term)
                found = [Wrapper(outer, inner) for outer in found for inner in wrapped]
        return found

    def _attribute_names(self, key: Term) -> tuple[str, ...]:
        # `setattr(f, name, ...)` may set anything, so the worst is assumed.
        return distinct(
            str(name.value) if isinstance(name, Constant) else "__signature__"
            for name in self._resolver.values(key)
        )


def _in_any(frames: list[Frame], node: ast.expr) -> Term:
    return one_of([Written(node, frame) for frame in frames])

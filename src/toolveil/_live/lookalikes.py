"""Finds what the model can set, at any depth, under the name of one of a toolset's values."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any, get_args, get_origin

from toolveil._live.annotations import ALIASES, field_types, has_fields
from toolveil.rules import value
from toolveil.rules.facts import Finding

Part = tuple[str | None, Any]
"""A type or a schema inside another, with its key. An item of a list or a union has no key."""


def first_lookalike(
    roots: Iterable[Part],
    parts_of: Callable[[Any], Iterable[Part]],
    fields: Collection[str],
    mapped: Collection[str],
) -> list[Finding]:
    """Returns the finding for the shallowest key that is like a field and is not in `mapped`."""
    pending: deque[tuple[tuple[str, ...], Part]] = deque(((), part) for part in roots)
    seen: dict[tuple[int, object], object] = {}
    while pending:
        path, (key, node) = pending.popleft()
        if key is not None:
            path = (*path, key)
            if finding := value.lookalike(path, fields, mapped):
                return [finding]
        # A shared model is read once, and once more for each path that `mapped` may excuse.
        is_on_the_way = any(each.startswith(f"{'.'.join(path)}.") for each in mapped)
        if (visit := (id(node), path if is_on_the_way else None)) not in seen:
            seen[visit] = node  # this keeps its id from being used again
            pending += ((path, part) for part in parts_of(node))
    return []


def parts_of_annotation(annotation: Any) -> Iterator[Part]:
    yield from ((None, each) for each in get_args(annotation))
    if origin := get_origin(annotation):
        yield None, origin
    elif isinstance(annotation, ALIASES):
        yield None, annotation.__value__
    elif isinstance(annotation, type) and has_fields(annotation):
        declared = getattr(annotation, "__pydantic_fields__", {})
        for name, hint in field_types(annotation).items():
            alias = getattr(declared.get(name), "validation_alias", None)
            yield name, hint
            if isinstance(alias, str) and value.loosely(alias) != value.loosely(name):
                yield alias, None

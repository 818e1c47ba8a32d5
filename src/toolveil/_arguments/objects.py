"""Finds a field in the objects that validation has built, and in their validators."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic_core import SchemaValidator, core_schema

from toolveil._facts.paths import Route
from toolveil._markers import UNSET
from toolveil._schema.places import free_keys

SEQUENCES = (list, tuple, set, frozenset, deque)
_REWRITING = ("function-before", "function-wrap", "function-plain")


def unwrapped(value: Any) -> Any:
    while getattr(type(value), "__pydantic_root_model__", False):
        value = value.root
    return value


def value_in(owner: Any, name: str) -> Any:
    """Returns an object's field or a dict's key, or else `UNSET`."""
    return owner.get(name, UNSET) if isinstance(owner, Mapping) else getattr(owner, name, UNSET)


def fields_set(owner: object, otherwise: Collection[str]) -> Collection[str]:
    """Returns the fields that did not get their defaults, if the object remembers them."""
    return getattr(owner, "__pydantic_fields_set__", otherwise)


def owners_in(route: Route, value: Any, with_defaults: bool = False) -> Iterator[tuple[Any, str]]:
    """Yields each object that has the last field of a path, with that field's name."""
    value = unwrapped(value)
    if isinstance(value, SEQUENCES):
        for item in value if route.items else ():
            assert route.items
            yield from owners_in(route.items, item, with_defaults)
        return
    if isinstance(value, Mapping) and route.values:
        for key in free_keys(route, value):
            yield from owners_in(route.values, value[key], with_defaults)
    for branch in route.branches:
        names = branch.spellings if isinstance(value, Mapping) else [branch.slot.name]
        for name in (name for name in names if value_in(value, name) is not UNSET):
            if branch.inner is None:
                yield value, name
            elif with_defaults or name in fields_set(value, [name]):
                yield from owners_in(branch.inner, value_in(value, name), with_defaults)


def rewritable_fields(schema: Any, name: str) -> Iterator[SchemaValidator]:
    """Yields the validator of each field so named whose input a user's function gets first."""
    definitions = {part["ref"]: part for part in schema.get("definitions", ())}
    seen: set[tuple[int, bool]] = set()
    pending: list[tuple[Any, bool]] = [(schema.get("schema", schema), False)]
    while pending:
        node, is_rewritten = pending.pop()
        if type(node) not in (dict, list, tuple) or (id(node), is_rewritten) in seen:
            continue
        seen.add((id(node), is_rewritten))
        if type(node) is dict and isinstance(kind := node.get("type"), str):
            is_rewritten |= kind in _REWRITING or bool(node.get("custom_init"))
            if kind == "definition-ref":
                pending.append((definitions.get(node["schema_ref"]), is_rewritten))
            fields = node.get("fields", ()) if kind != "dataclass" else ()  # that has only names
            by_name = fields if type(fields) is dict else {field["name"]: field for field in fields}
            if is_rewritten and name in by_name:
                own = core_schema.definitions_schema(
                    by_name[name]["schema"], [*definitions.values()]
                )
                yield SchemaValidator(own)
        inside = node.values() if type(node) is dict else node
        pending += [(part, is_rewritten) for part in inside]

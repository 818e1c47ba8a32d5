"""Estimates what validating a recursive union would cost, so that it can be refused first.

pydantic tries each member of a union that has no discriminator. Where the members hold the union
again, the work multiplies with each level, whether or not the input is right.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from toolveil._schema.walk import recursive_definitions, subschemas

MAX_TRIES_OF_ONE_VALUE = 5_000  # 12 levels of a union with two recursive members
MAX_TRIES = 200_000


class TooCostlyError(Exception):
    """Validation would try the arguments' objects and lists too many times."""


class _Cost(NamedTuple):
    of_one_value: int
    """How often the most deeply buried value is validated."""
    total: int
    """How many times an object or a list is validated."""


_ONCE = _Cost(1, 1)


def may_multiply(schema: Mapping[str, Any]) -> bool:
    """True if a recursive type has a union of several objects or arrays."""
    definitions = schema.get("$defs", {})
    for name in recursive_definitions(definitions):
        for part in subschemas(definitions[name]):
            if sum(map(_may_nest, part.get("anyOf", ()))) > 1:
                return True
    return False


def _may_nest(option: Mapping[str, Any]) -> bool:
    return "$ref" in option or option.get("type") in ("object", "array")


def check_cost(arguments: dict[str, Any], schema: Mapping[str, Any]) -> None:
    """Raises TooCostlyError as soon as some part of the arguments is past a limit."""
    _Estimator(schema.get("$defs", {})).cost(arguments, schema)


class _Estimator:
    def __init__(self, definitions: Mapping[str, Any]) -> None:
        self._definitions = definitions
        self._known: dict[tuple[int, int], _Cost] = {}

    def cost(self, value: dict[str, Any] | list[Any], schema: Any) -> _Cost:
        if isinstance(schema, dict) and "$ref" in schema:
            schema = self._definitions.get(schema["$ref"].rpartition("/")[2])
        if not isinstance(schema, dict):
            return _ONCE
        key = id(value), id(schema)
        if key in self._known:
            return self._known[key]
        self._known[key] = _ONCE  # a union may list itself
        costs = []
        if members := schema.get("anyOf") or schema.get("oneOf"):
            for member in members:
                if _may_hold(member, value):
                    costs.append(self.cost(value, member))
            if "oneOf" in schema:  # a discriminator picks one member
                costs = sorted(costs)[-1:]
            cost = _Cost(sum(c.of_one_value for c in costs), sum(c.total for c in costs))
        else:
            for item, of_item in _contents(value, schema):
                if item and isinstance(item, (dict, list)):
                    costs.append(self.cost(item, of_item))
            deepest = max((inner.of_one_value for inner in costs), default=1)
            cost = _Cost(deepest, 1 + sum(inner.total for inner in costs))
        if (
            cost.of_one_value > MAX_TRIES_OF_ONE_VALUE
            or max(cost.total, len(self._known)) > MAX_TRIES
        ):
            raise TooCostlyError
        self._known[key] = cost
        return cost


def _may_hold(schema: Mapping[str, Any], value: object) -> bool:
    json_type = "object" if isinstance(value, dict) else "array"
    return bool(schema.get("type", json_type) == json_type)


def _contents(
    value: dict[str, Any] | list[Any], schema: Mapping[str, Any]
) -> list[tuple[Any, Any]]:
    """Returns each member or item of `value`, with its schema."""
    if isinstance(value, dict):
        properties, other = schema.get("properties", {}), schema.get("additionalProperties")
        return [(member, properties.get(key, other)) for key, member in value.items()]
    leading, other = schema.get("prefixItems", ()), schema.get("items")
    return [(item, leading[n] if n < len(leading) else other) for n, item in enumerate(value)]

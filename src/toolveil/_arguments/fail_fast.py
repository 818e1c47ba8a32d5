"""Makes a validator stop at a container's first wrong item.

pydantic otherwise builds an error for each, and a small input can cost gigabytes.
"""

from typing import Any

import pydantic
from pydantic_core import CoreSchema, SchemaValidator

_CONTAINERS = ("list", "tuple", "set", "frozenset", "dict")
_HOLDING_VALUES = ("literal", "enum")
_NOT_SCHEMAS = ("default", "metadata", "serialization", "config", "custom_error_context")
_HAS_OPTION = tuple(map(int, pydantic.VERSION.split(".")[:2])) >= (2, 13)
_REBUILDING_MODELS: dict[str, Any] = {"_use_prebuilt": False} if _HAS_OPTION else {}


def failing_fast(schema: CoreSchema) -> SchemaValidator:
    # Left to itself, pydantic validates a model with the validator that its class already has.
    return SchemaValidator(_copy(schema), {"allow_inf_nan": False}, **_REBUILDING_MODELS)


def _copy(node: Any) -> Any:
    if type(node) in (list, tuple):
        return type(node)(map(_copy, node))
    if type(node) is not dict:
        return node
    kind = node.get("type")
    if not isinstance(kind, str):  # fields or choices, by name
        return {key: _copy(value) for key, value in node.items()}
    if kind in _HOLDING_VALUES:
        return node
    copy = {key: value if key in _NOT_SCHEMAS else _copy(value) for key, value in node.items()}
    return copy | {"fail_fast": True} if kind in _CONTAINERS else copy

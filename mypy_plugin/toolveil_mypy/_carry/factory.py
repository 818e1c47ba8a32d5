"""Carries a decorator's options on its type, for when it is applied somewhere else."""

import json
from functools import lru_cache

from mypy.types import CallableType, Instance, LiteralType, Type, get_proper_type

from toolveil._facts.options import Settings
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read.options import CallOptions

_KEY = "toolveil options"
_TYPES = {field: f"{_KEY} {field}" for field in ("agent_type", "schema", "toolset_values")}


def carry(api: Api, factory: Type, options: CallOptions) -> Type:
    text = _encode((options.entry, *options.settings))
    literal = LiteralType(text, api.named_generic_type("builtins.str", []))

    def marked(instance: Instance) -> Instance:
        instance = _compat.attach(instance, _KEY, literal)
        for field, key in _TYPES.items():
            if typ := getattr(options, field):
                instance = _compat.attach(instance, key, typ)
        return instance

    factory = get_proper_type(factory)
    if not isinstance(factory, CallableType):
        return marked(factory) if isinstance(factory, Instance) else factory
    # The daemon sees a change in a callable's return type, but not in its fallback.
    returned = get_proper_type(factory.ret_type)
    returned = marked(returned) if isinstance(returned, Instance) else returned
    return factory.copy_modified(fallback=marked(factory.fallback), ret_type=returned)


def carried(factory: Type | None) -> CallOptions | None:
    factory = get_proper_type(factory)
    holder = factory.fallback if isinstance(factory, CallableType) else factory
    if not isinstance(holder, Instance):
        return None
    attached = _compat.all_attached(holder)
    text = get_proper_type(attached.get(_KEY))
    if not isinstance(text, LiteralType):
        return None
    return CallOptions(*_decode(text.value), *map(attached.get, _TYPES.values()))


# Most of a program's tools have the same few options.
_encode = lru_cache(json.dumps)


@lru_cache
def _decode(text: str) -> tuple[str, Settings]:
    entry, *settings = json.loads(text)
    return entry, Settings._make(tuple(part) if type(part) is list else part for part in settings)

"""Carries a decorator's options on its type, for when it is applied somewhere else."""

import json
from functools import lru_cache

from mypy.types import CallableType, Instance, LiteralType, Type, get_proper_type

from toolveil._facts.options import Settings
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read.options import CallOptions

_KEY = "toolveil options"
_TYPES = CallOptions._fields[CallOptions._fields.index("agent_type") :]


def carry(api: Api, factory: Type, options: CallOptions) -> Type:
    text = _encode((options.entry, *options.settings))
    literal = LiteralType(text, api.named_generic_type("builtins.str", []))

    def marked(instance: Instance) -> Instance:
        instance = _compat.attach(instance, _KEY, literal)
        for field in _TYPES:
            if typ := getattr(options, field):
                instance = _compat.attach(instance, f"{_KEY} {field}", typ)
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
    text = get_proper_type(_compat.attached(holder, _KEY))
    if not isinstance(text, LiteralType):
        return None
    types = [_compat.attached(holder, f"{_KEY} {field}") for field in _TYPES]
    return CallOptions(*_decode(text.value), *types)


# Most of a program's tools have the same few options.
_encode = lru_cache(json.dumps)


@lru_cache
def _decode(text: str) -> tuple[str, Settings]:
    entry, *settings = json.loads(text)
    return entry, Settings._make(tuple(part) if type(part) is list else part for part in settings)

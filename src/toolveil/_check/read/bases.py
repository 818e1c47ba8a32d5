"""The full names of a class and of its bases, whether or not their source was read."""

import importlib
import sys
from collections.abc import Collection, Mapping, MutableMapping, MutableSequence, Sequence, Set
from functools import cache

from toolveil._check.resolve.annotations import ANY
from toolveil._check.resolve.hierarchy import Base
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, is_own_class
from toolveil._live.members import LiveMember, loaded_class
from toolveil.rules.facts import ANYTHING

# These define no more than classes when they are imported, so their own classes can be asked.
_IMPORTABLE = {
    *("builtins", "collections", "collections.abc", "datetime", "decimal", "enum", "fractions"),
    *("ipaddress", "numbers", "os", "pathlib", "re", "types", "typing", "uuid", "zoneinfo"),
}
_ABSTRACT = (Mapping, MutableMapping, Sequence, MutableSequence, Set)
_STANDS_FOR = {
    "builtins.NoneType": "types.NoneType",
    "typing.TypedDict": "builtins.dict",
    "typing.NamedTuple": "builtins.tuple",
}
_NEVER_READ = {"pydantic", "pydantic_core", "annotated_types", "toolveil", *sys.stdlib_module_names}


def mro_of(resolver: Resolver, cls: Base) -> list[str]:
    """Returns nothing if the class is unknown, or is the project's and has an unknown base."""
    known = resolver.names.known_classes
    parts = [_names_of(base, known) for base in resolver.hierarchy.mro(cls)]
    if not parts[0] or (is_own_class(cls) and not all(parts)):
        return []
    return [*dict.fromkeys(name for part in parts for name in part if name != ANYTHING), ANYTHING]


@cache
def standard_class(fullname: str) -> LiveMember | None:
    fullname = _STANDS_FOR.get(fullname, fullname)
    if (module := fullname.rpartition(".")[0]) not in _IMPORTABLE:
        return None
    importlib.import_module(module)
    member = loaded_class(fullname)
    return member if member and member.cls else None


def _names_of(base: Base, known: Collection[str]) -> Sequence[str]:
    """Returns a base's name, with those of its own bases if it was not read. Empty if unknown."""
    if isinstance(base, Class):
        return [base.fullname]
    if base == ANY:
        return [ANYTHING]
    live = standard_class(base.fullname)
    if live is None or live.cls is None:
        is_known = base.fullname in known or base.fullname.partition(".")[0] in _NEVER_READ
        return [base.fullname] if is_known else []
    # A dict is a Mapping, though that is not among its bases.
    abstract = [f"collections.abc.{abc.__name__}" for abc in _ABSTRACT if issubclass(live.cls, abc)]
    if issubclass(live.cls, Collection):
        abstract.append("typing.Collection")
    return [*live.mro, *abstract]

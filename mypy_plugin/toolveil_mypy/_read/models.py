"""Reads a type as pydantic would: the fields that it has, or that it has no schema at all."""

import ast
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from mypy.nodes import Decorator, OverloadedFuncDef, TypeInfo, Var
from mypy.types import (
    CallableType,
    Instance,
    NoneType,
    ProperType,
    TupleType,
    Type,
    TypedDictType,
    UnionType,
    get_proper_type,
)

from toolveil._static.entries import framework_of
from toolveil.rules.facts import Field, Metadata, Schema
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api
from toolveil_mypy._read.annotations import members_of
from toolveil_mypy._read.metadata import metadata_of
from toolveil_mypy._read.source import source_of

_KNOWN_TO_PYDANTIC = {
    *("builtins", "collections", "datetime", "decimal", "enum", "fractions", "ipaddress"),
    *("numbers", "os", "pathlib", "re", "types", "typing", "uuid", "zoneinfo", "_collections_abc"),
    *("pydantic", "pydantic_core", "typing_extensions", "toolveil"),
}
_NEUTRAL_BASES = ("builtins.object", "typing.Generic", "typing.Protocol")
_SCHEMA_HOOKS = ("__get_pydantic_core_schema__", "__get_validators__", "__dataclass_fields__")


def own_fields(annotation: Type) -> dict[str, Type]:
    """The fields of a pydantic model, a dataclass, a TypedDict or a NamedTuple."""
    typ = get_proper_type(annotation)
    if isinstance(typ, TypedDictType):
        return typ.items
    if isinstance(typ, TupleType):
        names = typ.partial_fallback.type.metadata.get("namedtuple", {}).get("fields", ())
        return dict(zip(names, typ.items, strict=False))
    if not isinstance(typ, Instance):
        return {}
    members = {name: _compat.member_type(typ, name) for name in _field_names(typ.type)}
    return {name: member for name, member in members.items() if member}


def toolset_fields(annotation: Type) -> dict[str, Type]:
    """The fields of a toolset's class, with its public properties."""
    typ = get_proper_type(annotation)
    instance = typ.partial_fallback if isinstance(typ, TupleType) else typ
    if not isinstance(instance, Instance):
        return own_fields(typ)
    properties = {
        name: _compat.member_type(instance, name)
        for base in instance.type.mro
        if not base.fullname.startswith(("pydantic.", "builtins.", "typing."))
        for name, symbol in base.names.items()
        if isinstance(symbol.node, (Decorator, OverloadedFuncDef))
        and (symbol.node.var if isinstance(symbol.node, Decorator) else symbol.node).is_property
        and not name.startswith("_")
    }
    return own_fields(typ) | {name: member for name, member in properties.items() if member}


def fields_within(
    api: Api, annotation: Type, path: tuple[str, ...], seen: set[ProperType] | None = None
) -> Iterator[Field]:
    typ, seen = get_proper_type(annotation), set() if seen is None else seen
    if typ in seen or len(path) > 50:
        return
    seen.add(typ)
    fields = own_fields(typ)
    declared = _dataclass_fields(typ.type) if isinstance(typ, Instance) else []
    aliases = {each["name"]: each.get("alias") for each in declared}
    left_out = [each["name"] for each in declared if not each["is_in_init"] and not is_model(typ)]
    for name, field in fields.items():
        if name not in left_out:
            metadata = partial(_metadata, api, typ, name)
            yield Field((*path, name), members_of(field), metadata, aliases.get(name))
            yield from fields_within(api, field, (*path, name), seen)
    for part in () if fields else _parts(typ):
        yield from fields_within(api, part, path, seen)


def schema_of(api: Api, annotation: Type | None) -> Schema | None:
    typ = get_proper_type(annotation)
    if not isinstance(typ, Instance) or not is_model(typ):
        return None
    return Schema(list(fields_within(api, typ, ())), not typ.type.fallback_to_any)


def is_model(annotation: Type) -> bool:
    typ = get_proper_type(annotation)
    return isinstance(typ, Instance) and any(map(typ.type.has_base, _names.MODELS))


def class_without_schema(api: Api, annotation: Type, depth: int = 0) -> str | None:
    typ = get_proper_type(annotation)
    if isinstance(typ, CallableType):
        return "Callable"
    if isinstance(typ, Instance) and _is_plain_class(api, typ.type):
        return typ.type.name
    if isinstance(typ, Instance) and not typ.args:
        return None
    parts = [each for each in _parts(typ) if not isinstance(get_proper_type(each), NoneType)]
    found = (class_without_schema(api, each, depth + 1) for each in (parts if depth < 5 else ()))
    if not isinstance(typ, UnionType):
        return next(filter(None, found), None)
    # pydantic leaves out of a union the members that it cannot describe.
    first = next(found, None)
    return first if first and all(found) else None


def _parts(typ: ProperType) -> Sequence[Type]:
    if isinstance(typ, (UnionType, TupleType)):
        return typ.items
    is_container = isinstance(typ, Instance) and typ.type.has_base("typing.Iterable")
    return typ.args if isinstance(typ, Instance) and is_container else ()


def _field_names(info: TypeInfo) -> list[str]:
    if not any(map(info.has_base, _names.MODELS)):
        return [each["name"] for each in _dataclass_fields(info) if not each.get("is_init_var")]
    return [
        name
        for base in reversed(info.mro)
        if not base.fullname.startswith("pydantic.")
        for name, symbol in base.names.items()
        if isinstance(variable := symbol.node, Var)
        and variable.is_initialized_in_class
        and not (symbol.plugin_generated or variable.is_classvar or variable.is_inferred)
        and not (name.startswith("_") or name == "model_config")
    ] + ["root"] * info.has_base("pydantic.root_model.RootModel")


def _dataclass_fields(info: TypeInfo) -> list[dict[str, Any]]:
    """As a plugin has worked them out, inherited ones included."""
    if by_pydantic := info.metadata.get("pydantic-mypy-metadata"):  # its plugin replaces mypy's
        return [{"is_in_init": True, **each} for each in by_pydantic.get("fields", {}).values()]
    found = (base.metadata["dataclass"] for base in info.mro if "dataclass" in base.metadata)
    return list(next(found, {}).get("attributes", ()))


def _metadata(api: Api, typ: ProperType, name: str) -> Metadata | None:
    owner = typ.type.get_containing_type_info(name) if isinstance(typ, Instance) else None
    source = owner and source_of(api, owner.fullname)
    written = source.class_of(owner) if source and owner else None
    for statement in written.body if written else ():
        if (
            source
            and isinstance(statement, ast.AnnAssign)
            and ast.unparse(statement.target) == name
        ):
            return metadata_of(source, statement.annotation)
    return None


def _is_plain_class(api: Api, info: TypeInfo) -> bool:
    if info.module_name == "builtins" or info.fallback_to_any or info.is_newtype:
        return False
    if any(map(info.get, _SCHEMA_HOOKS)):
        return False
    bases = [base for base in info.mro if base.fullname not in _NEUTRAL_BASES]
    return bool(bases) and all(_adds_no_schema(api, base) for base in bases)


def _adds_no_schema(api: Api, info: TypeInfo) -> bool:
    package = info.fullname.partition(".")[0]
    # A framework may well fill a parameter that has one of its own classes.
    if package in _KNOWN_TO_PYDANTIC or framework_of(info.fullname):
        return False
    if package in sys.stdlib_module_names:
        return True
    source = source_of(api, info.fullname)
    written = source.class_of(info) if source and not source.module.is_stub else None
    return written is not None and not written.decorator_list and not written.keywords

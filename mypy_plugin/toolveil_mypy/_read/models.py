"""Translates one of mypy's types into its neutral form."""

import ast
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, cast

from mypy.nodes import Decorator, OverloadedFuncDef, TypeInfo, Var
from mypy.types import (
    CallableType,
    Instance,
    ProperType,
    TupleType,
    Type,
    TypedDictType,
    get_proper_type,
)

from toolveil._facts.fields import fields_within
from toolveil._facts.forms import ABSENT, UNKNOWN, Form, Kind, Slot
from toolveil._static.entries import framework_of
from toolveil._static.functions import alias_generator_in
from toolveil.rules.facts import Schema
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api
from toolveil_mypy._read.annotations import StaticMember, members_of
from toolveil_mypy._read.metadata import metadata_of, notes_of
from toolveil_mypy._read.source import ModuleSource, source_of
from toolveil_mypy._read.values import value_in_source

_KNOWN_TO_PYDANTIC = {
    *("builtins", "collections", "datetime", "decimal", "enum", "fractions", "ipaddress"),
    *("numbers", "os", "pathlib", "re", "types", "typing", "uuid", "zoneinfo", "_collections_abc"),
    *("pydantic", "pydantic_core", "typing_extensions", "toolveil"),
}
_NEUTRAL_BASES = ("builtins.object", "typing.Generic", "typing.Protocol")
_SCHEMA_HOOKS = ("__get_pydantic_core_schema__", "__get_validators__", "__dataclass_fields__")


def form_of(api: Api, member: StaticMember) -> Form:
    typ = member.type
    kind, types = _own_fields(typ)
    if kind is None:
        contents = [members_of(part) for part in _contents(typ)]
        kind = "mapping" if "typing.Mapping" in member.mro else "sequence"
        return Form(typ, kind if contents else "other", contents=contents)
    if kind == "root":
        return Form(typ, kind, contents=[members_of(root) for root in types.values()])
    info = _class_of(typ)
    optional = types.keys() - typ.required_keys if isinstance(typ, TypedDictType) else ()
    slots = [_slot_of(api, info, name, field) for name, field in types.items()]
    slots = [slot._replace(default=UNKNOWN) if slot.name in optional else slot for slot in slots]
    return Form(typ, kind, slots, alias_generator=_alias_generator(api, info))


def _own_fields(typ: ProperType) -> tuple[Kind | None, dict[str, Type]]:
    """Returns the fields of a pydantic model, a dataclass, a TypedDict or a NamedTuple."""
    if isinstance(typ, TypedDictType):
        return "typed dict", typ.items
    if isinstance(typ, TupleType):
        names = typ.partial_fallback.type.metadata.get("namedtuple", {}).get("fields", ())
        return "named tuple" if names else None, dict(zip(names, typ.items, strict=False))
    if not isinstance(typ, Instance):
        return None, {}
    kind, names = _field_names(typ.type)
    members = {name: _compat.member_type(typ, name) or _init_var(typ, name) for name in names}
    return kind, {name: member for name, member in members.items() if member}


def _init_var(instance: Instance, name: str) -> Type | None:
    """mypy takes an `InitVar` out of its class, and keeps it only as a parameter of `__init__`."""
    method = instance.type.get_method("__init__")
    init = get_proper_type(method.type) if method else None
    argument = init.argument_by_name(name) if isinstance(init, CallableType) else None
    return argument.typ if argument else None


def _class_of(typ: ProperType) -> TypeInfo:
    if isinstance(typ, TypedDictType):
        return typ.fallback.type
    return typ.partial_fallback.type if isinstance(typ, TupleType) else cast(Instance, typ).type


def _slot_of(api: Api, info: TypeInfo, name: str, typ: Type) -> Slot:
    for source, written in _bodies(api, info):
        for statement in written.body:
            match statement:
                case ast.AnnAssign(ast.Name(id=target), annotation, value) if target == name:
                    return Slot(
                        name,
                        members_of(typ),
                        partial(metadata_of, source, annotation),
                        notes_of(source, annotation),
                        value_in_source(source, value) if value else ABSENT,
                    )
    return Slot(name, members_of(typ), lambda: None, default=UNKNOWN)


def _bodies(api: Api, info: TypeInfo) -> Iterator[tuple[ModuleSource, ast.ClassDef]]:
    """Yields the source of a class and of its bases, but for the libraries' own."""
    if info.module_name.partition(".")[0] in _KNOWN_TO_PYDANTIC:
        return
    source = source_of(api, info.fullname)
    written = source.class_of(info) if source else None
    if source and written:
        yield source, written
    # mypy's MRO of a TypedDict leaves out its bases.
    named = (source.symbol(base) for base in written.bases) if source and written else ()
    direct = named if info.typeddict_type else (base.type for base in info.bases)
    for base in direct:
        if isinstance(base, TypeInfo) and base is not info:
            yield from _bodies(api, base)


def _alias_generator(api: Api, info: TypeInfo) -> object:
    for source, written in _bodies(api, info):
        if "alias_generator" in source.text and (node := alias_generator_in(written)):
            return value_in_source(source, node)
    return None


def toolset_fields(annotation: Type) -> dict[str, Type]:
    """The fields of a toolset's class, with its public properties."""
    typ = get_proper_type(annotation)
    instance = typ.partial_fallback if isinstance(typ, TupleType) else typ
    if not isinstance(instance, Instance):
        return _own_fields(typ)[1]
    properties = {
        name: _compat.member_type(instance, name)
        for base in instance.type.mro
        if not base.fullname.startswith(("pydantic.", "builtins.", "typing."))
        for name, symbol in base.names.items()
        if isinstance(symbol.node, (Decorator, OverloadedFuncDef))
        and (symbol.node.var if isinstance(symbol.node, Decorator) else symbol.node).is_property
        and not name.startswith("_")
    }
    only_for_init = {
        field["name"] for field in _dataclass_fields(instance.type) if field.get("is_init_var")
    }
    fields = {
        name: field for name, field in _own_fields(typ)[1].items() if name not in only_for_init
    }
    return fields | {name: member for name, member in properties.items() if member}


def schema_of(api: Api, annotation: Type | None) -> Schema | None:
    typ = get_proper_type(annotation)
    if not isinstance(typ, Instance) or not is_model(typ):
        return None
    return Schema(
        fields_within(members_of(typ), (), partial(form_of, api)), not typ.type.fallback_to_any
    )


def is_model(annotation: Type) -> bool:
    typ = get_proper_type(annotation)
    return isinstance(typ, Instance) and any(map(typ.type.has_base, _names.MODELS))


def plain_name_of(api: Api, member: StaticMember) -> str | None:
    """Returns the name of a class that gives pydantic nothing to go by."""
    typ = member.type
    return typ.type.name if isinstance(typ, Instance) and _is_plain_class(api, typ.type) else None


def _contents(typ: ProperType) -> Sequence[Type]:
    if isinstance(typ, TupleType):
        return typ.items
    return typ.args if isinstance(typ, Instance) and typ.type.has_base("typing.Iterable") else ()


def _field_names(info: TypeInfo) -> tuple[Kind | None, list[str]]:
    if info.has_base("pydantic.root_model.RootModel"):
        return "root", ["root"]
    if not any(map(info.has_base, _names.MODELS)):
        names = [field["name"] for field in _dataclass_fields(info)]
        return "dataclass" if names else None, names
    return "model", [
        name
        for base in reversed(info.mro)
        if not base.fullname.startswith("pydantic.")
        for name, symbol in base.names.items()
        if isinstance(variable := symbol.node, Var)
        and variable.is_initialized_in_class
        and not (symbol.plugin_generated or variable.is_classvar or variable.is_inferred)
        and not (name.startswith("_") or name == "model_config")
    ]


def _dataclass_fields(info: TypeInfo) -> list[dict[str, Any]]:
    """As a plugin has worked them out, inherited ones included."""
    if by_pydantic := info.metadata.get("pydantic-mypy-metadata"):  # its plugin replaces mypy's
        return [*by_pydantic.get("fields", {}).values()]
    found = (base.metadata["dataclass"] for base in info.mro if "dataclass" in base.metadata)
    return list(next(found, {}).get("attributes", ()))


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

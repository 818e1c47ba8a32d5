"""Translates one of mypy's types, and the class behind it, into the neutral forms."""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Self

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

from toolveil._facts.forms import Form, Kind, Member, Note, Slot
from toolveil._facts.values import ABSENT, UNKNOWN
from toolveil._static.classes import KNOWN_TO_PYDANTIC, config_in, is_opaque
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api
from toolveil_mypy._read.source import ModuleSource, source_of
from toolveil_mypy._read.types import instance_of, mro_of, union_of
from toolveil_mypy._read.written import notes_in, value_in


class StaticMember(Member):
    def __init__(self, api: Api, typ: ProperType) -> None:
        self._api = api
        self.type = typ
        self.mro = mro_of(typ)

    def form(self) -> Form:
        return self._form

    @cached_property
    def _form(self) -> Form:
        api, typ, instance = self._api, self.type, instance_of(self.type)
        if instance is None:
            return Form(typ)
        kind, types = _fields_of(typ, instance)
        if kind == "root":
            return Form(typ, kind, contents=[members_of(api, root) for root in types.values()])
        if kind != "other":
            return _record(api, Form(typ, kind), instance.type, types)
        parts = typ.items if isinstance(typ, TupleType) else instance.args
        if not parts or not instance.type.has_base("typing.Iterable"):
            return Form(typ)
        kind = "mapping" if "typing.Mapping" in self.mro else "sequence"
        return Form(typ, kind, contents=[members_of(api, part) for part in parts])

    def properties(self) -> Iterator[Slot]:
        if (instance := instance_of(self.type)) is None:
            return
        for base in filter(_is_the_users, instance.type.mro):
            for name, symbol in base.names.items():
                method = symbol.node  # with a setter, it is overloaded
                is_property = (isinstance(method, Decorator) and method.var.is_property) or (
                    isinstance(method, OverloadedFuncDef) and method.is_property
                )
                if is_property and (typ := _compat.member_type(instance, name)):
                    yield Slot(name, members_of(self._api, typ), annotation=typ)

    def is_opaque(self) -> bool:
        if not self.mro or not isinstance(self.type, Instance):
            return False
        bodies = ((base.fullname, _body(self._api, base)) for base in self.type.type.mro)
        return is_opaque((name, body[1] if body else None) for name, body in bodies)

    def protocol_members(self) -> Collection[str] | None:
        if isinstance(self.type, CallableType):
            return ["__call__"]
        if isinstance(self.type, Instance) and self.type.type.is_protocol:
            return self.type.type.protocol_members
        return None

    def may_be_met_by(self, other: Self) -> bool:
        return _compat.is_subtype(other.type, self.type)

    def items(self) -> Sequence["StaticMember"]:
        if isinstance(self.type, Instance) and self.type.args:
            return members_of(self._api, self.type.args[0])
        return []


def members_of(api: Api, annotation: Type) -> Sequence[StaticMember]:
    # A plain class, which nearly every parameter has, is translated once for each module.
    cls = annotation.type if type(annotation) is Instance and not annotation.args else None
    known = _translated(api)
    if cls is None or cls not in known:
        known[cls] = [StaticMember(api, typ) for typ in union_of(annotation)]
    return known[cls]


@lru_cache(maxsize=1)  # see `source._sources_read_by`
def _translated(api: Api) -> dict[TypeInfo | None, Sequence[StaticMember]]:
    return {}


def loaded_class(api: Api, fullname: str) -> StaticMember | None:
    info = _compat.loaded_class(api, fullname)
    return members_of(api, _compat.any_instance(info))[0] if info else None


def _fields_of(typ: ProperType, instance: Instance) -> tuple[Kind, dict[str, Type]]:
    """Returns the types of a class's fields, as mypy or one of its plugins has worked them out."""
    info, kind = instance.type, _kind_of(instance.type)
    if isinstance(typ, TypedDictType):
        return "typed dict", typ.items
    if isinstance(typ, TupleType) and "namedtuple" in info.metadata:
        names = info.metadata["namedtuple"]["fields"]
        return "named tuple", dict(zip(names, typ.items, strict=False))
    if kind == "model":
        names = [
            name
            for base in filter(_is_the_users, reversed(info.mro))
            for name, symbol in base.names.items()
            if isinstance(variable := symbol.node, Var)
            and variable.is_initialized_in_class
            and not (symbol.plugin_generated or variable.is_classvar or variable.is_inferred)
        ]
    else:
        names = ["root"] if kind == "root" else [*_dataclass_fields(info)]
    types = {name: _compat.member_type(instance, name) or _init_var(info, name) for name in names}
    return kind, {name: field for name, field in types.items() if field}


def _kind_of(info: TypeInfo) -> Kind:
    if info.has_base("pydantic.root_model.RootModel"):
        return "root"
    if any(map(info.has_base, _names.MODELS)):
        return "model"
    return "dataclass" if _dataclass_fields(info) else "other"


def _dataclass_fields(info: TypeInfo) -> dict[str, bool]:
    """Returns each name, inherited ones too, and whether it is an `InitVar`."""
    if by_pydantic := info.metadata.get("pydantic-mypy-metadata"):  # its plugin replaces mypy's
        return dict.fromkeys(by_pydantic.get("fields", ()), False)
    found = (base.metadata["dataclass"] for base in info.mro if "dataclass" in base.metadata)
    return {field["name"]: field["is_init_var"] for field in next(found, {}).get("attributes", ())}


def _init_var(info: TypeInfo, name: str) -> Type | None:
    """mypy takes an `InitVar` out of its class, and keeps it only as a parameter of `__init__`."""
    method = info.get_method("__init__")
    init = get_proper_type(method.type) if method else None
    argument = init.argument_by_name(name) if isinstance(init, CallableType) else None
    return argument.typ if argument else None


def _record(api: Api, form: Form, info: TypeInfo, types: dict[str, Type]) -> Form:
    """Adds to each field's type what only the source has: its metadata and its default."""
    written: dict[str, tuple[Sequence[Note], object]] = {}
    configs = []
    for source, body in reversed([*_bodies(api, info)]):
        if config := config_in(body):
            configs.append(value_in(source, config))
        for statement in body.body:
            match statement:
                case ast.AnnAssign(ast.Name(name), annotation, value) if name in types:
                    default = value_in(source, value) if value else ABSENT
                    written[name] = [*notes_in(source, annotation)], default
    init_vars, slots = _dataclass_fields(info), []
    for name, typ in types.items():
        notes, default = written.get(name, ([Note(UNKNOWN)], UNKNOWN))
        qualifiers = ["InitVar"] if init_vars.get(name) else []
        slots.append(Slot(name, members_of(api, typ), notes, default, qualifiers, annotation=typ))
    return form._replace(slots=slots, configs=configs[::-1])


def _bodies(api: Api, info: TypeInfo) -> Iterator[tuple[ModuleSource, ast.ClassDef]]:
    """Yields the source of a class, and then that of its bases."""
    for base in info.mro:
        if body := _body(api, base):
            yield body
            # mypy's MRO of a TypedDict leaves out its bases.
            for named in map(body[0].symbol, body[1].bases) if base.typeddict_type else ():
                if isinstance(named, TypeInfo) and named is not info:
                    yield from _bodies(api, named)


def _body(api: Api, info: TypeInfo) -> tuple[ModuleSource, ast.ClassDef] | None:
    source = source_of(api, info.fullname) if _is_the_users(info) else None
    written = source.class_of(info) if source and not source.module.is_stub else None
    return (source, written) if source and written else None


def _is_the_users(info: TypeInfo) -> bool:
    return info.module_name.partition(".")[0] not in KNOWN_TO_PYDANTIC

"""Reads a type as pydantic would: the fields that it has, or that it has no schema at all."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

from toolveil._check.project.scopes import Binding, Scope, last_name
from toolveil._check.read.members import SourceMember, members_of, metadata_of, standard_class
from toolveil._check.resolve import containers
from toolveil._check.resolve.annotations import (
    Annotation,
    Member,
    Reading,
    adds_properties,
    variables_of,
)
from toolveil._check.resolve.names import BASE_MODEL, FIELD
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    Collection,
    Constant,
    External,
    Instance,
    OneOf,
    Term,
    Value,
    Written,
)
from toolveil._check.specs import Place, place_of
from toolveil._static.entries import framework_of
from toolveil.rules.facts import NO_METADATA, NONE, Field, Schema

_ROOT_MODEL = External("pydantic.RootModel")
_MODELS = (BASE_MODEL, _ROOT_MODEL.fullname)
_WITH_FIELDS = {*_MODELS, "typing.TypedDict", "typing.NamedTuple"}
_SCHEMA_HOOKS = {"__get_pydantic_core_schema__", "__get_validators__", "__init_subclass__"}
_SCHEMA_WRITERS = {*_SCHEMA_HOOKS, "__get_pydantic_json_schema__", "model_json_schema"}
_SCHEMA_SETTINGS = ("model_config", "Config", *_SCHEMA_WRITERS)
_INERT = {"final", "runtime_checkable", "total_ordering", "unique", "tool"}
_MAX_FIELDS = 1_000


class DeclaredField(NamedTuple):
    annotation: Annotation
    default: Written | None
    place: Place


def is_model(member: SourceMember) -> bool:
    return any(each.fullname in _MODELS for each in member.bases)


def declared_fields(
    resolver: Resolver, member: SourceMember, of_any_class: bool = False
) -> dict[str, DeclaredField]:
    """Returns the fields of a pydantic model, a dataclass, a TypedDict or a NamedTuple."""
    is_own = isinstance(member.cls, Class) and member.cls.scope.source.is_project
    is_derived = (of_any_class and is_own) or any(
        each.fullname in _WITH_FIELDS for each in member.bases
    )
    fields = {}
    for cls, variables in reversed(list(_with_variables(resolver, member))):
        frame = resolver.any_run(cls.scope, cls.closure)
        for name, bindings in (
            cls.scope.bindings.items() if is_derived or _is_dataclass(cls) else ()
        ):
            binding = next((each for each in bindings if each.annotation), None)
            if binding and _is_field(name, binding, is_model(member)):
                default = Written(binding.value, frame) if binding.value else None
                place = place_of(vars(binding.site.node)["target"], cls.scope)
                fields[name] = DeclaredField(
                    Annotation(binding.annotation, frame, variables), default, place
                )
    return fields


def toolset_fields(resolver: Resolver, member: SourceMember) -> dict[str, Annotation]:
    """Returns the fields of a toolset's class, with its public properties."""
    found = {name: each.annotation for name, each in declared_fields(resolver, member).items()}
    for cls in reversed([each for each in member.bases if isinstance(each, Class)]):
        for node in vars(cls.scope.node)["body"]:
            decorators = map(last_name, getattr(node, "decorator_list", ()))
            if {"property", "cached_property"} & {*decorators} and not node.name.startswith("_"):
                found[node.name] = Annotation(
                    node.returns, resolver.any_run(cls.scope, cls.closure)
                )
    return found


def fields_within(
    resolver: Resolver, annotation: Annotation, path: tuple[str, ...], of_any_class: bool = False
) -> list[Field]:
    """Returns the fields of the models in an annotation, at any depth."""
    found: list[Field] = []
    at_path: set[object] = set()
    for member in members_of(resolver, annotation):
        _add_fields(resolver, member, path, (), found, at_path, of_any_class)
    return found


def schema_of(resolver: Resolver, cls: Class) -> Schema | None:
    member = SourceMember(resolver, Member(cls))
    if not is_model(member) and not declared_fields(resolver, member):
        return None
    fields: list[Field] = []
    _add_fields(resolver, member, (), (), fields, set())
    return Schema(fields, is_complete=bool(member.mro))


def field_options(
    resolver: Resolver, annotation: Annotation, default: Term | None
) -> dict[str, Term]:
    """Returns the keywords of `Field(...)` or `field(...)`, as a default or inside `Annotated`."""
    markers = [each.value for each in Reading(resolver, annotation).markers if not each.is_in_union]
    options: dict[str, Term] = {}
    for term in (*markers, *filter(None, [default])):
        for value in resolver.values(term):
            if (
                isinstance(value, Instance)
                and value.arguments
                and value.cls.fullname in (FIELD, "dataclasses.field")
            ):
                options |= value.arguments.keywords
                if value.arguments.is_open:  # `**options` may hold an alias
                    options.setdefault("alias", value)
    return options


def alias_in(resolver: Resolver, options: Mapping[str, Term]) -> tuple[str | None, bool] | None:
    """Returns the alias that a `Field`'s options give the schema, and whether it could be told."""
    for keyword in ("validation_alias", "alias"):
        for value in resolver.values(options[keyword]) if keyword in options else ():
            if (
                isinstance(value, Instance)
                and value.cls.fullname.endswith(".AliasChoices")
                and value.arguments
            ):
                value = resolver.values(OneOf(value.arguments.positional[:1]))[0]
            if value != Constant(None):
                return (str(value.value), True) if isinstance(value, Constant) else (None, False)
    return None


def other_aliases_in(resolver: Resolver, options: Mapping[str, Term]) -> tuple[str, ...]:
    """Returns the names of an `AliasChoices` after the first, which is the one in the schema."""
    choices = (
        value
        for value in resolver.values(options.get("validation_alias", OneOf(())))
        if isinstance(value, Instance)
    )
    later = (
        term for value in choices if value.arguments for term in value.arguments.positional[1:]
    )
    return tuple(str(name.value) for name in map(resolver.constant, later) if name)


def _generated_alias(
    resolver: Resolver, member: SourceMember, name: str
) -> tuple[str | None, bool]:
    """Applies a model's `alias_generator`, if it is one of pydantic's own."""
    for cls in (each for each in member.bases if isinstance(each, Class)):
        written = _generator_in(cls.scope.node)
        values = resolver.read(written, cls.closure) if written else ()
        if not values and "model_config" in cls.scope.bindings:  # one that several models share
            shared = resolver.attributes.in_class(cls, "model_config")
            values = resolver.values(OneOf(tuple(_generator_of(resolver, each) for each in shared)))
        match values:
            case [External(fullname)] if fullname.startswith("pydantic.alias_generators.to_"):
                from pydantic import alias_generators

                return getattr(alias_generators, fullname.rpartition(".")[2], str)(name), True
            case [_, *_]:
                return None, False
    return None, True


def _generator_of(resolver: Resolver, config: Value) -> Term:
    """Returns a `model_config`'s `alias_generator`, or the whole if it cannot be read."""
    if isinstance(config, Collection):
        return containers.at_key(resolver, config, Constant("alias_generator"))
    if isinstance(config, Instance) and config.arguments:
        return config.arguments.keywords.get("alias_generator", OneOf(()))
    return config


@cache
def _generator_in(cls: ast.AST) -> ast.expr | None:
    for node in ast.walk(cls):
        match node:
            case ast.keyword("alias_generator", value) | ast.Assign(
                [ast.Name("alias_generator")], value
            ):
                return value
            case ast.Dict(keys, values) if "alias_generator" in (
                names := [getattr(k, "value", None) for k in keys]
            ):
                return values[names.index("alias_generator")]
    return None


def class_without_schema(resolver: Resolver, annotation: Annotation, depth: int = 0) -> str | None:
    """Returns the name of a class that pydantic cannot describe, if it leaves no schema at all."""
    members = [each for each in members_of(resolver, annotation) if NONE not in each.mro]
    found = list(takewhile(bool, (_without_schema(resolver, each, depth) for each in members)))
    # pydantic leaves out of a union the members that it cannot describe.
    return found[0] if members and len(found) == len(members) else None


def _add_fields(
    resolver: Resolver,
    member: SourceMember,
    path: tuple[str, ...],
    outer: tuple[object, ...],
    found: list[Field],
    at_path: set[object],
    of_any_class: bool = False,
) -> None:
    """`outer` has the types around this one, and `at_path` those already read at its path."""
    # A generic model may hold itself with other arguments, and an alias may hold itself.
    identity = (member.cls, *(each.node for each in member.arguments))
    if identity in outer or identity in at_path:
        return
    if len(found) > _MAX_FIELDS:
        found[-1] = found[-1]._replace(is_sure=False)  # so the tool is listed as unchecked
        return
    outer = (*outer, identity)
    at_path.add(identity)
    fields = declared_fields(resolver, member, of_any_class)
    if _ROOT_MODEL in member.bases[1:]:
        root = fields.pop("root", None)
        parts = [root.annotation] if root else [*_arguments(resolver, member).get(_ROOT_MODEL, ())]
    else:
        parts = [] if fields or not _is_container(member) else list(member.arguments)
    for inner in (each for part in parts for each in members_of(resolver, part)):
        if not inner.mro:
            found.append(_unknown_field(path))
        _add_fields(resolver, inner, path, outer, found, at_path, of_any_class)
    if any(_reshapes(each.scope, bool(fields)) for each in member.bases if isinstance(each, Class)):
        found.append(_unknown_field(path))
    is_typed_dict = External("typing.TypedDict") in member.bases
    for name, (annotation, default, place) in fields.items():
        options = field_options(resolver, annotation, default)
        if resolver.constant(options.get("init")) == Constant(False) and not is_model(member):
            continue
        alias, is_sure = alias_in(resolver, options) or _generated_alias(resolver, member, name)
        members, metadata = (
            members_of(resolver, annotation),
            partial(metadata_of, resolver, annotation),
        )
        is_sure = is_sure and not (default and adds_properties(default.node))
        found.append(
            Field(
                (*path, name),
                members,
                metadata,
                alias,
                place,
                is_sure,
                is_typed_dict,
                other_aliases_in(resolver, options),
            )
        )
        at_field: set[object] = set()
        for inner in members:
            _add_fields(resolver, inner, (*path, name), outer, found, at_field, of_any_class)


def _with_variables(
    resolver: Resolver, member: SourceMember
) -> Iterator[tuple[Class, Mapping[str, Annotation]]]:
    """Yields each class of an MRO, with what its type variables stand for."""
    given = _arguments(resolver, member)
    for cls in (each for each in member.bases if isinstance(each, Class)):
        yield cls, _variables(resolver, cls, given.get(cls, ()))


def _arguments(
    resolver: Resolver, member: SourceMember
) -> dict[Class | External | None, Sequence[Annotation]]:
    """Returns the type arguments of a class, and those that it gives each of its bases."""
    given = {member.cls: member.arguments}
    for cls in (each for each in member.bases if isinstance(each, Class)):
        variables = _variables(resolver, cls, given.get(cls, ()))
        for base in vars(cls.scope.node)["bases"]:
            members = Reading(resolver, Annotation(base, cls.closure, variables)).members
            given |= {each: arguments for each, arguments in members if arguments}
    return given


def _variables(
    resolver: Resolver, cls: Class, arguments: Sequence[Annotation]
) -> dict[str, Annotation]:
    bases = vars(cls.scope.node)["bases"]
    names = variables_of(resolver, cls.scope.node, bases, cls.closure) if arguments else []
    return dict(zip(names, arguments, strict=False))


def _unknown_field(path: tuple[str, ...]) -> Field:
    """Stands for the fields under a path that could not be told, so that the tool is listed."""
    return Field((*path, "*"), (), lambda: NO_METADATA, is_sure=False)


@cache
def _reshapes(cls: Scope, has_fields: bool) -> bool:
    """True if a class of the project's may have other properties than the fields in its body."""
    if not cls.source.is_project:
        return False
    own = (each.site.node for name in _SCHEMA_SETTINGS for each in cls.bindings.get(name, ()))
    is_made_otherwise = (
        not _SCHEMA_WRITERS.isdisjoint(cls.bindings)
        or _decorators(cls) - {"dataclass"}
        or any(each.arg == "metaclass" for each in vars(cls.node)["keywords"])
    )
    is_generated = not cls.bindings.keys().isdisjoint(("__annotations__", "__init_subclass__"))
    return bool(has_fields and is_made_otherwise) or is_generated or any(map(adds_properties, own))


def _decorators(cls: Scope) -> set[str]:
    """Returns the names of a class's decorators, less those that are known to change nothing."""
    decorators = vars(cls.node)["decorator_list"]
    return {last_name(getattr(each, "func", each)) for each in decorators} - _INERT


def _is_field(name: str, binding: Binding, is_in_model: bool) -> bool:
    written = ast.unparse(binding.annotation) if binding.annotation else ""
    if written.strip("'\"").partition("[")[0].rpartition(".")[2] in ("ClassVar", "KW_ONLY"):
        return False
    return not is_in_model or not (name.startswith("_") or name == "model_config")


def _is_dataclass(cls: Class) -> bool:
    """In the project, any decorator counts: `dataclass` may have been renamed or wrapped."""
    names = _decorators(cls.scope)
    return "dataclass" in names or (cls.scope.source.is_project and bool(names))


def _is_container(member: SourceMember) -> bool:
    live = standard_class(member.cls.fullname) if isinstance(member.cls, External) else None
    is_wrapper = member.cls in (External("typing.Unpack"), _ROOT_MODEL)
    return is_wrapper or (live is not None and hasattr(live.cls, "__iter__"))


def _without_schema(resolver: Resolver, member: SourceMember, depth: int) -> str | None:
    if member.mro[:1] == ["collections.abc.Callable"]:
        return "Callable"
    if _is_container(member):
        parts = member.arguments if depth < 5 else ()
        return next(
            filter(None, (class_without_schema(resolver, each, depth + 1) for each in parts)), None
        )
    bases = [each for each in member.bases if each.fullname != "typing.Protocol"]
    is_plain = bool(bases and member.mro) and all(map(_adds_no_schema, bases))
    return bases[0].fullname if is_plain else None


def _adds_no_schema(base: Class | External) -> bool:
    package = base.fullname.partition(".")[0]
    if isinstance(base, External):
        # pydantic knows the standard classes that can be asked, and some of their neighbours.
        is_known = standard_class(base.fullname) or package in (
            "typing",
            "types",
            "collections",
            "builtins",
        )
        return package in sys.stdlib_module_names and not is_known
    # A framework may well fill a parameter that has one of its own classes.
    if not base.scope.source.is_project and framework_of(base.fullname):
        return False
    node = vars(base.scope.node)
    return (
        not node["decorator_list"]
        and not node["keywords"]
        and _SCHEMA_HOOKS.isdisjoint(base.scope.bindings)
    )

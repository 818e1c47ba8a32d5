"""Finds what a class and its bases declare in their bodies."""

import ast
from collections.abc import Iterator, Sequence
from functools import cache

from toolveil._check.project.scopes import Scope, callee_in, decorators_of, last_name
from toolveil._check.resolve.annotations import Annotation, Reading, adds_properties, variables_of
from toolveil._check.resolve.hierarchy import Base
from toolveil._check.resolve.names import BASE_MODEL
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, Written
from toolveil._check.specs import Place, place_of
from toolveil._facts.forms import Kind
from toolveil._static.classes import SCHEMA_HOOKS, config_in

Declaration = tuple[Annotation, Written | None, Place | None]
"""An annotation, with its default and its place."""

_KINDS: dict[str, Kind] = {
    "pydantic.RootModel": "root",
    BASE_MODEL: "model",
    "typing.TypedDict": "typed dict",
    "typing.NamedTuple": "named tuple",
}
_SCHEMA_WRITERS = {*SCHEMA_HOOKS, "__get_pydantic_json_schema__", "model_json_schema"}
_SCHEMA_SETTINGS = ("model_config", "Config", *_SCHEMA_WRITERS)
_INERT = {"final", "runtime_checkable", "total_ordering", "unique", "tool"}


def kind_of(mro: Sequence[Base]) -> Kind:
    names = [base.fullname for base in mro]
    otherwise: Kind = "dataclass" if any(map(_is_dataclass, _read(mro))) else "other"
    return next((kind for base, kind in _KINDS.items() if base in names), otherwise)


def declarations(
    resolver: Resolver, mro: Sequence[Base], arguments: Sequence[Annotation], kind: Kind
) -> dict[str, Declaration]:
    """Returns each annotated name, with what the type variables in it stand for."""
    bodies: list[dict[str, Declaration]] = []
    given: dict[Base | None, Sequence[Annotation]] = dict.fromkeys(mro[:1], arguments)
    for cls in mro:
        own = given.get(cls, ())
        if not isinstance(cls, Class):
            if own and _KINDS.get(cls.fullname) == "root":  # RootModel[list[Row]]
                bodies.append({"root": (own[0], None, None)})
            continue
        names = variables_of(resolver, cls.scope.node, cls.scope.bases, cls.closure) if own else []
        variables = dict(zip(names, own, strict=False))
        for node in cls.scope.bases:  # class Orders(Page[Order])
            members = Reading(resolver, Annotation(node, cls.closure, variables)).members
            given |= {base: passed for base, passed in members if passed}
        is_skipped = (kind == "dataclass" and not _is_dataclass(cls)) or (
            kind == "other" and not cls.scope.source.is_project
        )
        bodies.append({} if is_skipped else _in_body(resolver, cls, variables))
    return {name: parts for body in reversed(bodies) for name, parts in body.items()}


def properties_of(resolver: Resolver, mro: Sequence[Base]) -> dict[str, Annotation]:
    found = {}
    for cls in reversed(_read(mro)):
        for method in cls.scope.children.values():
            if {"property", "cached_property"} & _decorators(method):
                frame = resolver.any_run(cls.scope, cls.closure)
                found[method.name] = Annotation(method.returns, frame)
    return found


def configs_of(resolver: Resolver, mro: Sequence[Base]) -> Iterator[Written]:
    for cls in _read(mro):
        if isinstance(cls.scope.node, ast.ClassDef) and (config := config_in(cls.scope.node)):
            yield Written(config, resolver.any_run(cls.scope, cls.closure))


def may_have_more(mro: Sequence[Base], has_fields: bool) -> bool:
    """True if a class's schema may have other properties than the fields in its body."""
    return any(
        _reshapes(cls.scope, has_fields) for cls in _read(mro) if cls.scope.source.is_project
    )


def with_statement(cls: Base) -> tuple[str, ast.ClassDef | None]:
    node = cls.scope.node if isinstance(cls, Class) else None
    return cls.fullname, node if isinstance(node, ast.ClassDef) else None


def _read(mro: Sequence[Base]) -> list[Class]:
    return [base for base in mro if isinstance(base, Class)]


def _in_body(
    resolver: Resolver, cls: Class, variables: dict[str, Annotation]
) -> dict[str, Declaration]:
    frame, found = resolver.any_run(cls.scope, cls.closure), dict[str, Declaration]()
    for name, bindings in cls.scope.bindings.items():
        statements = (binding.site.node for binding in bindings)
        if statement := next((s for s in statements if isinstance(s, ast.AnnAssign)), None):
            default = Written(statement.value, frame) if statement.value else None
            annotation = Annotation(statement.annotation, frame, variables)
            found[name] = annotation, default, place_of(statement.target, cls.scope)
    return found


@cache
def _reshapes(cls: Scope, has_fields: bool) -> bool:
    own = (binding.site.node for name in _SCHEMA_SETTINGS for binding in cls.bindings.get(name, ()))
    is_made_otherwise = (
        not _SCHEMA_WRITERS.isdisjoint(cls.bindings)
        or _decorators(cls) - {"dataclass"}
        or any(keyword.arg == "metaclass" for keyword in cls.class_keywords)
    )
    is_generated = not cls.bindings.keys().isdisjoint(("__annotations__", "__init_subclass__"))
    return bool(has_fields and is_made_otherwise) or is_generated or any(map(adds_properties, own))


def _decorators(definition: Scope) -> set[str]:
    """Returns the names of its decorators, less those that are known to change nothing."""
    return {last_name(callee_in(node)) for node in decorators_of(definition.node)} - _INERT


def _is_dataclass(cls: Class) -> bool:
    """In the project, any decorator counts: `dataclass` may have been renamed or wrapped."""
    names = _decorators(cls.scope)
    return "dataclass" in names or (cls.scope.source.is_project and bool(names))

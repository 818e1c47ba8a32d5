"""Translates a class in source into its neutral form."""

import ast
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial

from toolveil._check.project.scopes import Scope, decorators_of, last_name
from toolveil._check.read.members import SourceMember, members_of, metadata_of, standard_class
from toolveil._check.read.values import translated, value_of
from toolveil._check.resolve import containers
from toolveil._check.resolve.annotations import (
    Annotation,
    Member,
    Reading,
    adds_properties,
    variables_of,
)
from toolveil._check.resolve.names import BASE_MODEL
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
    one_of,
)
from toolveil._check.specs import place_of
from toolveil._facts.fields import attribute_names, fields_within
from toolveil._facts.forms import ABSENT, QUALIFIERS, Form, Kind, Slot
from toolveil._static.entries import framework_of
from toolveil._static.functions import alias_generator_in
from toolveil.rules.facts import Schema

_ROOT_MODEL = External("pydantic.RootModel")
_MODELS = (BASE_MODEL, _ROOT_MODEL.fullname)
_KINDS: dict[str, Kind] = {
    _ROOT_MODEL.fullname: "root",
    BASE_MODEL: "model",
    "typing.TypedDict": "typed dict",
    "typing.NamedTuple": "named tuple",
}
_SCHEMA_HOOKS = {"__get_pydantic_core_schema__", "__get_validators__", "__init_subclass__"}
_SCHEMA_WRITERS = {*_SCHEMA_HOOKS, "__get_pydantic_json_schema__", "model_json_schema"}
_SCHEMA_SETTINGS = ("model_config", "Config", *_SCHEMA_WRITERS)
_INERT = {"final", "runtime_checkable", "total_ordering", "unique", "tool"}


def is_model(member: SourceMember) -> bool:
    return any(base.fullname in _MODELS for base in member.bases)


def form_of(resolver: Resolver, member: SourceMember, of_any_class: bool = False) -> Form:
    """With `of_any_class`, the annotations of any class of the project's are its fields."""
    # A generic model may hold itself with other arguments, and an alias may hold itself.
    identity = (member.cls, *(argument.node for argument in member.arguments))
    if member.cls == External("typing.Unpack") or _is_container(member):
        contents = [members_of(resolver, argument) for argument in member.arguments]
        return Form(identity, _kind_of_container(member), contents=contents)
    bases = [base.fullname for base in member.bases]
    kind = next((kind for base, kind in _KINDS.items() if base in bases), None)
    is_own = isinstance(member.cls, Class) and member.cls.scope.source.is_project
    declared = _annotated_names(resolver, member, kind is not None or (of_any_class and is_own))
    slots = [slot_of(resolver, name, *parts) for name, parts in declared.items()]
    classes = [base for base in member.bases if isinstance(base, Class)]
    may_have_more = any(_reshapes(cls.scope, bool(slots)) for cls in classes)
    if kind == "root":
        given = _arguments(resolver, member).get(_ROOT_MODEL, ())
        declared_root = [slot.members for slot in slots if slot.name == "root"]
        root = declared_root or [members_of(resolver, argument) for argument in given]
        return Form(identity, kind, contents=root, may_have_more=may_have_more)
    generator = _alias_generator(resolver, classes) if slots else None
    return Form(
        identity, kind or ("dataclass" if slots else "other"), slots, (), generator, may_have_more
    )


def slot_of(
    resolver: Resolver, name: str, annotation: Annotation, default: Written | None, origin: object
) -> Slot:
    reading = Reading(resolver, annotation)
    outermost = OneOf(tuple(term for term, is_in_union in reading.markers if not is_in_union))
    # A default that may be any of several `Field`s is given as each of them.
    several = resolver.values(default) if default else ()
    notes = (*resolver.values(outermost), *(several if len(several) > 1 else ()))
    written = ast.unparse(annotation.node) if annotation.node else ""
    qualifier = written.strip("'\"").partition("[")[0].rpartition(".")[2]
    return Slot(
        name,
        [SourceMember(resolver, member) for member in reading.members],
        partial(metadata_of, resolver, annotation),
        [translated(resolver, note) for note in notes if isinstance(note, Instance)],
        value_of(resolver, default) if default else ABSENT,
        qualifier=qualifier if qualifier in QUALIFIERS else None,
        origin=origin,
        is_sure=not (default and adds_properties(default.node)),
    )


def toolset_fields(resolver: Resolver, member: SourceMember) -> dict[str, Annotation]:
    """Returns the fields of a toolset's class, with its public properties."""
    form = form_of(resolver, member)
    declared = _annotated_names(resolver, member, form.kind != "dataclass") if form.slots else {}
    found = {name: declared[name][0] for name in attribute_names(form)}
    for cls in reversed([base for base in member.bases if isinstance(base, Class)]):
        for method in cls.scope.children:
            is_property = {"property", "cached_property"} & {*map(last_name, decorators_of(method))}
            if is_property and isinstance(method, ast.FunctionDef) and method.name[0] != "_":
                frame = resolver.any_run(cls.scope, cls.closure)
                found[method.name] = Annotation(method.returns, frame)
    return found


def schema_of(resolver: Resolver, cls: Class) -> Schema | None:
    member = SourceMember(resolver, Member(cls))
    if not is_model(member) and not form_of(resolver, member).slots:
        return None
    fields = fields_within([member], (), partial(form_of, resolver))
    return Schema(fields, is_complete=bool(member.mro))


def plain_name_of(member: SourceMember) -> str | None:
    """Returns the name of a class that gives pydantic nothing to go by."""
    bases = [base for base in member.bases if base.fullname != "typing.Protocol"]
    is_plain = bool(bases and member.mro) and all(map(_adds_no_schema, bases))
    return bases[0].fullname if is_plain else None


def _annotated_names(
    resolver: Resolver, member: SourceMember, of_every_base: bool
) -> dict[str, tuple[Annotation, Written | None, object]]:
    """Returns each annotation with its default and its place. Otherwise, only a dataclass's."""
    found: dict[str, tuple[Annotation, Written | None, object]] = {}
    for cls, variables in reversed(list(_with_variables(resolver, member))):
        if not (of_every_base or _is_dataclass(cls)):
            continue
        frame = resolver.any_run(cls.scope, cls.closure)
        for name, bindings in cls.scope.bindings.items():
            statements = (binding.site.node for binding in bindings)
            statement = next((s for s in statements if isinstance(s, ast.AnnAssign)), None)
            if statement:
                annotation = Annotation(statement.annotation, frame, variables)
                default = Written(statement.value, frame) if statement.value else None
                found[name] = annotation, default, place_of(statement.target, cls.scope)
    return found


def _alias_generator(resolver: Resolver, classes: Sequence[Class]) -> object:
    for cls in classes:
        written = alias_generator_in(cls.scope.node)
        values = resolver.read(written, cls.closure) if written else ()
        if not values and "model_config" in cls.scope.bindings:  # one that several models share
            shared = resolver.attributes.in_class(cls, "model_config")
            values = resolver.values(OneOf(tuple(_generator_of(resolver, c) for c in shared)))
        if values:
            return value_of(resolver, one_of(values))
    return None


def _generator_of(resolver: Resolver, config: Value) -> Term:
    """Returns a `model_config`'s `alias_generator`, or the whole if it cannot be read."""
    if isinstance(config, Collection):
        return containers.at_key(resolver, config, Constant("alias_generator"))
    if isinstance(config, Instance) and config.arguments:
        return config.arguments.keywords.get("alias_generator", OneOf(()))
    return config


def _with_variables(
    resolver: Resolver, member: SourceMember
) -> Iterator[tuple[Class, Mapping[str, Annotation]]]:
    """Yields each class of an MRO, with what its type variables stand for."""
    given = _arguments(resolver, member)
    for cls in (base for base in member.bases if isinstance(base, Class)):
        yield cls, _variables(resolver, cls, given.get(cls, ()))


def _arguments(
    resolver: Resolver, member: SourceMember
) -> dict[Class | External | None, Sequence[Annotation]]:
    """Returns the type arguments of a class, and those that it gives each of its bases."""
    given = {member.cls: member.arguments}
    for cls in (each for each in member.bases if isinstance(each, Class)):
        variables = _variables(resolver, cls, given.get(cls, ()))
        for base in cls.scope.bases:
            members = Reading(resolver, Annotation(base, cls.closure, variables)).members
            given |= {each: arguments for each, arguments in members if arguments}
    return given


def _variables(
    resolver: Resolver, cls: Class, arguments: Sequence[Annotation]
) -> dict[str, Annotation]:
    bases = cls.scope.bases
    names = variables_of(resolver, cls.scope.node, bases, cls.closure) if arguments else []
    return dict(zip(names, arguments, strict=False))


@cache
def _reshapes(cls: Scope, has_fields: bool) -> bool:
    """True if a class of the project's may have other properties than the fields in its body."""
    if not cls.source.is_project:
        return False
    own = (binding.site.node for name in _SCHEMA_SETTINGS for binding in cls.bindings.get(name, ()))
    is_made_otherwise = (
        not _SCHEMA_WRITERS.isdisjoint(cls.bindings)
        or _decorators(cls) - {"dataclass"}
        or any(keyword.arg == "metaclass" for keyword in cls.class_keywords)
    )
    is_generated = not cls.bindings.keys().isdisjoint(("__annotations__", "__init_subclass__"))
    return bool(has_fields and is_made_otherwise) or is_generated or any(map(adds_properties, own))


def _decorators(cls: Scope) -> set[str]:
    """Returns the names of a class's decorators, less those that are known to change nothing."""
    return {last_name(getattr(node, "func", node)) for node in decorators_of(cls.node)} - _INERT


def _is_dataclass(cls: Class) -> bool:
    """In the project, any decorator counts: `dataclass` may have been renamed or wrapped."""
    names = _decorators(cls.scope)
    return "dataclass" in names or (cls.scope.source.is_project and bool(names))


def _is_container(member: SourceMember) -> bool:
    live = standard_class(member.cls.fullname) if isinstance(member.cls, External) else None
    return live is not None and hasattr(live.cls, "__iter__")


def _kind_of_container(member: SourceMember) -> Kind:
    if member.cls == External("typing.Unpack"):
        return "root"
    return "mapping" if "collections.abc.Mapping" in member.mro else "sequence"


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
    is_made_otherwise = decorators_of(base.scope.node) or base.scope.class_keywords
    return not is_made_otherwise and _SCHEMA_HOOKS.isdisjoint(base.scope.bindings)

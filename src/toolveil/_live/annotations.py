"""Reads live annotations: whole for pydantic, and as far as they go for the rules."""

import ast
import sys
import types
import typing
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args, get_origin

import typing_extensions

from toolveil._facts.slots import Marker, metadata_from
from toolveil.rules.facts import NO_METADATA, Metadata

ALIASES = (typing_extensions.TypeAliasType, getattr(typing, "TypeAliasType", ()))
UNIONS = (typing.Union, types.UnionType)
UNPACK = (typing.Unpack, typing_extensions.Unpack)
QUALIFIERS: tuple[object, ...] = (typing.Required, typing.NotRequired, typing_extensions.ReadOnly)
_UNKNOWN = object()


class Scope(NamedTuple):
    """The names that a function's string annotations can use."""

    globals: dict[str, Any]
    locals: Mapping[str, Any]
    variables: Mapping[Any, Sequence["LiveMember"]] = {}
    """What the type variables of a generic class or alias stand for."""

    def resolve(self, annotation: Any) -> Any:
        """The annotation with every forward reference evaluated. Raises if one cannot be."""
        if type(annotation) is type:
            return annotation
        holder = types.SimpleNamespace(__annotations__={"value": annotation})
        hints = typing.get_type_hints(holder, self.globals, dict(self.locals), include_extras=True)
        return hints["value"]

    def members(self, annotation: Any) -> list["LiveMember"]:
        if type(annotation) is type:
            return [LiveMember(annotation, self)]
        return list(self._members(annotation, (), []))

    def notes(self, annotation: Any) -> list[tuple[object, bool]]:
        """Returns each piece of `Annotated` metadata, and whether it is inside a union."""
        found: list[tuple[object, bool]] = []
        if type(annotation) is not type:
            list(self._members(annotation, (), found))
        return found

    def metadata(self, annotation: Any) -> Metadata | None:
        notes = self.notes(annotation)
        if not notes:
            return NO_METADATA
        return metadata_from(Marker(_classes_of(note), is_in_union) for note, is_in_union in notes)

    def inside(self, definition: Any, arguments: Sequence[Any]) -> "Scope":
        """Returns the scope in which a class's or an alias's own annotations are written."""
        declared = getattr(definition, "__parameters__", ())
        variables = dict(zip(declared, map(self.members, arguments), strict=False))
        if definition.__module__ == self.globals.get("__name__"):
            return Scope(self.globals, {definition.__name__: definition, **self.locals}, variables)
        namespace = getattr(sys.modules.get(definition.__module__ or ""), "__dict__", {})
        return Scope(namespace, {definition.__name__: definition}, variables)

    def _members(
        self, annotation: Any, seen: tuple[object, ...], notes: list[tuple[object, bool]]
    ) -> Iterator["LiveMember"]:
        if any(annotation is earlier for earlier in seen):
            return
        scope = self
        origin, arguments = get_origin(annotation), get_args(annotation)
        parts: Sequence[Any]
        if isinstance(annotation, str):
            parts = self._evaluate(annotation)
        elif isinstance(annotation, typing.ForwardRef):
            parts = [annotation.__forward_arg__]
        elif origin in UNIONS or origin in QUALIFIERS:
            parts = arguments
        elif origin is Annotated:
            parts = arguments[:1]
            is_in_union = any(get_origin(outer) in UNIONS for outer in seen)
            notes += [(note, is_in_union) for note in arguments[1:]]
        elif origin is Literal:
            parts = [type(value) for value in arguments]
        elif isinstance(annotation, typing.NewType):
            parts = [annotation.__supertype__]
        elif isinstance(annotation, typing.TypeVar):
            yield from self.variables.get(annotation, ())
            limits = annotation.__constraints__ or [annotation.__bound__ or object]
            parts = () if annotation in self.variables else limits
        elif isinstance(alias := origin or annotation, ALIASES):
            scope = self.inside(alias, arguments)
            try:
                parts = [alias.__value__]
            except NameError:
                parts = [_UNKNOWN]
        else:
            yield LiveMember(annotation, self)
            return
        for part in parts:
            yield from scope._members(part, (*seen, annotation), notes)

    def _evaluate(self, text: str) -> Sequence[Any]:
        """What `text` stands for, or its parts if some of its names are only for type checkers."""
        try:
            return [eval(_compile(text), self.globals, self.locals)]
        except SyntaxError:
            return [_UNKNOWN]
        except Exception:
            node = ast.parse(text.strip(), mode="eval").body
        if isinstance(node, ast.BinOp):
            return [ast.unparse(node.left), ast.unparse(node.right)]
        if not isinstance(node, ast.Subscript):
            return [_UNKNOWN]
        generic = self._evaluate(ast.unparse(node.value))[0]
        inside = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        arguments = [ast.unparse(argument) for argument in inside]
        if generic is typing.Optional:
            return [*arguments, None]
        if generic is typing.Union:
            return arguments
        return arguments[:1] if generic is Annotated else [generic]


class LiveMember:
    """`rules.facts.UnionMember` for a live annotation."""

    __slots__ = ("annotation", "cls", "mro", "scope")

    def __init__(self, annotation: Any, scope: Scope) -> None:
        self.annotation = annotation
        self.scope = scope
        self.cls = _class_of(annotation)
        self.mro = mro_of(self.cls) if self.cls else ()

    @property
    def identity(self) -> Hashable:
        """The class with its type arguments. An annotation itself may not be hashable."""
        if not get_args(self.annotation):
            return self.cls
        meanings = self.scope.variables.values()
        variables = tuple(member.identity for members in meanings for member in members)
        return self.cls, repr(self.annotation), variables

    def protocol_members(self) -> Collection[str] | None:
        if self.cls is None:
            return None
        if typing_extensions.is_protocol(self.cls):
            return typing_extensions.get_protocol_members(self.cls)
        # Callable, Hashable and their like are protocols in all but name.
        if "__subclasshook__" in vars(self.cls) and hasattr(self.cls, "__abstractmethods__"):
            inherited = {"__iter__"} & {*dir(self.cls)}
            return {*self.cls.__abstractmethods__, *inherited} or None
        return None

    def may_be_met_by(self, other: Self) -> bool:
        if other.cls is None or hasattr(other.cls, "__getattr__"):
            return True
        known = {name for base in other.cls.__mro__ for name in _attribute_names(base)}
        return known.issuperset(self.protocol_members() or ())

    def items(self) -> Sequence["LiveMember"]:
        arguments = get_args(self.annotation)
        return self.scope.members(arguments[0]) if arguments else []


def loaded_class(fullname: str) -> LiveMember | None:
    module, _, name = fullname.rpartition(".")
    found = getattr(sys.modules.get(module), name, None)
    return None if found is None else LiveMember(found, Scope({}, {}))


def models_within(annotations: Iterable[Any]) -> Iterator[tuple[type, dict[str, Any]]]:
    """Each class with fields, at any depth of resolved annotations, and its fields' types."""
    pending = list(annotations)
    seen: set[object] = set()
    while pending:
        annotation = pending.pop()
        pending += get_args(annotation)
        cls = get_origin(annotation) or annotation
        if isinstance(cls, ALIASES) and cls not in seen:
            seen.add(cls)
            with suppress(NameError):
                pending.append(cls.__value__)
        elif isinstance(cls, type) and cls not in seen and _has_fields(cls):
            seen.add(cls)
            hints = field_types(cls)
            pending += hints.values()
            yield cls, hints


def is_field(default: object) -> bool:
    """Whether a default is pydantic's `Field(...)`, without importing pydantic to ask."""
    return isinstance(default, getattr(sys.modules.get("pydantic.fields"), "FieldInfo", ()))


def _classes_of(note: object) -> Collection[str]:
    if isinstance(note, dict):
        return [key for key, value in note.items() if value is False]
    return mro_of(note if isinstance(note, type) else type(note))


def _has_fields(cls: type) -> bool:
    return (
        hasattr(cls, "__pydantic_fields__")
        or hasattr(cls, "_field_defaults")
        or hasattr(cls, "__dataclass_fields__")
        or typing_extensions.is_typeddict(cls)
    )


def field_types(cls: type) -> dict[str, Any]:
    if fields := getattr(cls, "__pydantic_fields__", None):
        return {name: field.annotation for name, field in fields.items()}
    try:
        return typing.get_type_hints(cls, localns={cls.__name__: cls}, include_extras=True)
    except NameError:  # pydantic will say so, unless it knows the name
        return {}


@lru_cache(maxsize=512)
def _compile(text: str) -> types.CodeType:
    return compile(text.strip(), "<annotation>", "eval")


def _class_of(annotation: Any) -> type | None:
    if annotation is Any:
        return object
    if annotation is None:
        return types.NoneType
    if annotation is typing.LiteralString:
        return str
    cls = get_origin(annotation) or annotation
    return cls if isinstance(cls, type) else None


def mro_of(cls: type) -> tuple[str, ...]:
    if cls.__mro__[-2:] == (Any, object):
        return ()
    names = [f"{base.__module__}.{base.__qualname__}" for base in cls.__mro__]
    if issubclass(cls, dict):
        # A TypedDict's bases are missing from its MRO.
        for base in vars(cls).get("__orig_bases__", ()):
            if typing_extensions.is_typeddict(base):
                names += mro_of(base)
    return tuple(names)


def _attribute_names(cls: type) -> Iterator[str]:
    """Every attribute that an instance may have: those that methods mention, too."""
    yield from vars(cls)
    yield from typing_extensions.get_annotations(cls, format=typing_extensions.Format.FORWARDREF)
    for member in vars(cls).values():
        if isinstance(member, types.FunctionType):
            yield from member.__code__.co_names

"""Translates live annotations and classes into the neutral forms."""

import sys
import types
import typing
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, Self, get_args, get_origin

import typing_extensions

from toolveil._facts.forms import Form, Kind, Member, Note, Slot
from toolveil._facts.values import ABSENT, UNKNOWN
from toolveil._live.annotations import Reading, Scope
from toolveil._live.values import mro_of, value_of


class LiveMember(Member):
    def __init__(self, annotation: Any, scope: Scope) -> None:
        self.annotation = annotation
        self.scope = scope
        self.cls = _class_of(annotation)
        self.mro = mro_of(self.cls) if self.cls else ()

    def form(self) -> Form:
        cls, arguments = self.cls, get_args(self.annotation)
        if cls is not None and (kind := kind_of_record(cls)):
            slots = [*_slots(cls, self.scope.inside(cls, arguments))]
            if getattr(cls, "__pydantic_root_model__", False):
                return Form(self._identity(), "root", contents=[slots[0].members])
            return Form(self._identity(), kind, slots)
        if cls is None or not arguments or not hasattr(cls, "__iter__"):
            return Form(cls)
        unions = [members_of(argument, self.scope) for argument in arguments if argument is not ...]
        kind = "mapping" if issubclass(cls, Mapping) else "sequence"
        return Form(self._identity(), kind, contents=unions)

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
        # An instance may have any attribute that a method mentions.
        known = {*dir(other.cls), *_written_annotations(other.cls)}
        for base in other.cls.__mro__:
            for method in vars(base).values():
                if isinstance(method, types.FunctionType):
                    known.update(method.__code__.co_names)
        return known.issuperset(self.protocol_members() or ())

    def items(self) -> Sequence["LiveMember"]:
        arguments = get_args(self.annotation)
        return members_of(arguments[0], self.scope) if arguments else []

    def _identity(self) -> Hashable:
        """Returns the class with its type arguments. An annotation itself may not be hashable."""
        if not get_args(self.annotation):
            return self.cls
        meanings = (members_of(*meaning) for meaning in self.scope.variables.values())
        variables = tuple(member._identity() for members in meanings for member in members)
        return self.cls, repr(self.annotation), variables


def members_of(annotation: Any, scope: Scope) -> list[LiveMember]:
    return [LiveMember(*member) for member in Reading(annotation, scope).members]


def slot_of(name: str, annotation: Any, default: object, scope: Scope) -> Slot:
    """Translates a parameter or a field. `default` is `ABSENT` if it has none."""
    reading = Reading(annotation, scope)
    return Slot(
        name,
        [LiveMember(*member) for member in reading.members],
        [Note(value_of(note), place) for note, place in reading.notes],
        value_of(default),
        reading.qualifiers,
        is_any=annotation in (Any, "Any", "typing.Any"),
        choices=get_args(annotation) if get_origin(annotation) is typing.Literal else None,
    )


def loaded_class(fullname: str) -> LiveMember | None:
    module, _, name = fullname.rpartition(".")
    found = getattr(sys.modules.get(module), name, None)
    return None if found is None else LiveMember(found, Scope({}, {}))


def kind_of_record(cls: type) -> Kind | None:
    if hasattr(cls, "__dataclass_fields__"):
        return "dataclass"
    if hasattr(cls, "__pydantic_fields__"):
        return "model"
    if hasattr(cls, "_field_defaults"):
        return "named tuple"
    return "typed dict" if typing_extensions.is_typeddict(cls) else None


def field_types(cls: type) -> dict[str, Any]:
    """Returns the resolved type of each field, or nothing if one names what does not exist."""
    if fields := getattr(cls, "__pydantic_fields__", None):
        return {name: field.annotation for name, field in fields.items()}
    try:
        return typing.get_type_hints(cls, localns={cls.__name__: cls}, include_extras=True)
    except NameError:  # pydantic will say so, unless it knows the name
        return {}


def _slots(cls: Any, scope: Scope) -> Iterator[Slot]:
    # pydantic has already merged each field's `Annotated`, and applied any alias generator.
    if fields := getattr(cls, "__pydantic_fields__", None):
        for name, field in fields.items():
            marked = typing.Annotated[field.annotation, *field.metadata] if field.metadata else None
            yield slot_of(name, marked or field.annotation, field, scope)
    elif not hasattr(cls, "model_fields"):
        defaults = getattr(cls, "__dataclass_fields__", getattr(cls, "_field_defaults", {}))
        for name, annotation in (field_types(cls) or _written_annotations(cls)).items():
            if name in defaults or not hasattr(cls, "__dataclass_fields__"):
                optional = UNKNOWN if name in getattr(cls, "__optional_keys__", ()) else ABSENT
                yield slot_of(name, annotation, defaults.get(name, optional), scope)


def _written_annotations(cls: type) -> dict[str, Any]:
    """Returns the annotations of a class and of its bases, even if some name what is absent."""
    lenient = typing_extensions.Format.FORWARDREF
    written: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        written |= typing_extensions.get_annotations(base, format=lenient)
    return written


def _class_of(annotation: Any) -> type | None:
    if annotation is Any or isinstance(annotation, typing.ParamSpecKwargs):
        return object
    if annotation is None:
        return types.NoneType
    if annotation is typing.LiteralString:
        return str
    cls = get_origin(annotation) or annotation
    return cls if isinstance(cls, type) else None

"""Translates live classes and defaults into the neutral forms."""

import dataclasses
import typing
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, ClassVar, get_args, get_origin

import typing_extensions

from toolveil._facts import forms
from toolveil._facts.forms import ABSENT, UNKNOWN, Call, Form, Name, Slot
from toolveil._live.annotations import UNPACK, LiveMember, Scope, field_types, is_field
from toolveil._markers import REQUIRED, PerCall


def form_of(member: LiveMember) -> Form:
    cls, arguments = member.cls, get_args(member.annotation)
    if cls is not None and (kind := _kind_of_record(cls)):
        scope = member.scope.inside(cls, arguments)
        slots = [*_slots(cls, scope)]
        if getattr(cls, "__pydantic_root_model__", False):
            return Form(member.identity, "root", contents=[slots[0].members])
        return Form(member.identity, kind, slots)
    if get_origin(member.annotation) in UNPACK:
        kind = "root"
    elif cls is not None and arguments and hasattr(cls, "__iter__"):
        kind = "mapping" if issubclass(cls, Mapping) else "sequence"
    else:
        return Form(cls)
    unions = [member.scope.members(argument) for argument in arguments if argument is not ...]
    return Form(member.identity, kind, contents=unions)


def slot_of(name: str, annotation: Any, default: object, scope: Scope) -> Slot:
    """Translates a parameter or a field. `default` is `ABSENT` if it has none."""
    qualifier = "ClassVar" if ClassVar in (annotation, get_origin(annotation)) else None
    if isinstance(annotation, dataclasses.InitVar):
        annotation, qualifier = annotation.type, "InitVar"
    notes = [note for note, is_in_union in scope.notes(annotation) if not is_in_union]
    return Slot(
        name,
        scope.members(annotation),
        partial(scope.metadata, annotation),
        [*map(value_of, notes)],
        value_of(default),
        qualifier,
        origin=default,
        choices=get_args(annotation) if get_origin(annotation) is typing.Literal else None,
    )


def value_of(value: Any) -> object:
    if value is REQUIRED:
        return Name(forms.REQUIRED)
    if isinstance(value, PerCall):
        return Call(forms.PER_CALL)
    if is_field(value):
        keywords = {key: getattr(value, key) for key in forms.KEYWORDS}
        if value.is_required():
            del keywords["default"]
        return Call(forms.FIELD, (), {key: value_of(held) for key, held in keywords.items()})
    if isinstance(value, dataclasses.Field):
        given = {key: getattr(value, key) for key in ("init", "default", "default_factory")}
        if is_field(value.default):
            return value_of(value.default)
        known = {k: value_of(held) for k, held in given.items() if held is not dataclasses.MISSING}
        return Call("dataclasses.field", (), known)
    fullname = f"{type(value).__module__}.{type(value).__name__}"
    if fullname == forms.ALIAS_CHOICES:
        return Call(fullname, [*map(value_of, value.choices)])
    if fullname == forms.ALIAS_PATH:
        return Call(fullname, value.path)
    return value if value is ABSENT or isinstance(value, str | int | None) else UNKNOWN


def _kind_of_record(cls: type) -> forms.Kind | None:
    if hasattr(cls, "__dataclass_fields__"):
        return "dataclass"
    if hasattr(cls, "__pydantic_fields__"):
        return "model"
    if hasattr(cls, "_field_defaults"):
        return "named tuple"
    return "typed dict" if typing_extensions.is_typeddict(cls) else None


def _slots(cls: Any, scope: Scope) -> Iterator[Slot]:
    # pydantic has already merged each field's `Annotated`, and applied any alias generator.
    if fields := getattr(cls, "__pydantic_fields__", None):
        for name, field in fields.items():
            marked = typing.Annotated[field.annotation, *field.metadata] if field.metadata else None
            yield slot_of(name, marked or field.annotation, field, scope)
    elif not hasattr(cls, "model_fields"):
        defaults = getattr(cls, "__dataclass_fields__", getattr(cls, "_field_defaults", {}))
        for name, annotation in (field_types(cls) or _as_written(cls)).items():
            if name in defaults or not dataclasses.is_dataclass(cls):
                optional = UNKNOWN if name in getattr(cls, "__optional_keys__", ()) else ABSENT
                yield slot_of(name, annotation, defaults.get(name, optional), scope)


def _as_written(cls: type) -> dict[str, Any]:
    """Returns the annotations of a class, where some of them name what does not exist."""
    written: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        written |= typing_extensions.get_annotations(
            base, format=typing_extensions.Format.FORWARDREF
        )
    return written

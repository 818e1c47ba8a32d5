"""What one parameter or field declares: its keys, its default and its markers."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from toolveil._facts.forms import (
    ABSENT,
    ALIAS_CHOICES,
    ALIAS_PATH,
    FIELD_FUNCTIONS,
    PER_CALL,
    REQUIRED,
    UNKNOWN,
    Call,
    Form,
    Name,
    Slot,
)
from toolveil.rules.facts import Default, Keys, Metadata

_GENERATORS = "pydantic.alias_generators."


class Marker(NamedTuple):
    """One piece of `Annotated` metadata."""

    classes: Collection[str] | None
    """Its class's MRO, or the keys of a dict whose value is False. None if it is unknown."""
    is_in_union: bool
    is_uncalled: bool = False


def metadata_from(markers: Iterable[Marker]) -> Metadata | None:
    """Sorts markers by where they stand. Returns None if any of them is unknown."""
    outermost: set[str] | None = None
    inside_union: set[str] = set()
    uncalled: set[str] = set()
    for marker in markers:
        if marker.classes is None:
            return None
        if marker.is_in_union:
            inside_union.update(marker.classes)
        else:
            outermost = {*(outermost or ()), *marker.classes}
        if marker.is_uncalled:
            uncalled.update(marker.classes)
    return Metadata(outermost, inside_union, uncalled)


def is_field(slot: Slot, form: Form) -> bool:
    """True for a name that belongs to an instance, and is not private to a model."""
    if slot.qualifier in ("ClassVar", "KW_ONLY"):
        return False
    return form.kind != "model" or not (slot.name.startswith("_") or slot.name == "model_config")


def is_settable(slot: Slot, form: Form) -> bool:
    """True if validation reads a field from its input. A model does so whatever `init` says."""
    is_in_init = form.kind == "model" or _field_options(slot).get("init") is not False
    return is_in_init and is_field(slot, form)


def default_of(slot: Slot) -> Default:
    """Tells which kind of default a slot has, also inside `Field(...)`."""
    options = _field_options(slot)
    if options.get("default_factory") is not None:
        return "other"
    written = options.get("default", ABSENT if is_field_call(slot.default) else slot.default)
    return "missing" if written is ... else kind_of_default(written)


def kind_of_default(value: object) -> Default:
    match value:
        case Name(fullname) if fullname == REQUIRED:
            return "required"
        case Call(callee) if callee == PER_CALL:
            return "per call"
        case None:
            return "none"
    return "missing" if value is ABSENT else "other"


def keys_of(slot: Slot, alias_generator: object = None) -> Keys:
    """Returns the keys under which the model can set a slot, beside its name."""
    options = _field_options(slot)
    alias = options.get("validation_alias") or options.get("alias")
    if alias is None:
        alias = _generated(slot.name, alias_generator)
    choices = [] if alias is None else _arguments_of(ALIAS_CHOICES, alias)
    paths = [_arguments_of(ALIAS_PATH, choice) for choice in choices]
    # pydantic shows the first choice that is a single key.
    shown = next((path[0] for path in paths if len(path) == 1), None)
    others = [step for path in paths for step in path if isinstance(step, str) and step != shown]
    return Keys(
        shown if isinstance(shown, str) else None,
        tuple(others),
        is_known=shown is None or isinstance(shown, str),
        is_in_default=any(key.endswith("alias") for key in _options_in(slot.default)),
    )


def _arguments_of(callee: str, value: object) -> list[object]:
    """Opens `AliasChoices(a, b)` or `AliasPath(a, b)`. Any other value stands for itself."""
    return [*value.positional] if isinstance(value, Call) and value.callee == callee else [value]


def _generated(name: str, generator: object) -> object:
    """Applies a model's `alias_generator`, if it is one of pydantic's own."""
    if isinstance(generator, Name) and generator.fullname.startswith(f"{_GENERATORS}to_"):
        from pydantic import alias_generators

        return getattr(alias_generators, generator.fullname.removeprefix(_GENERATORS), str)(name)
    return None if generator is None else UNKNOWN


def _field_options(slot: Slot) -> dict[str, object]:
    """Merges the options of each `Field(...)` on a slot. The default's come last."""
    options: dict[str, object] = {}
    for value in (*slot.notes, slot.default):
        options |= _options_in(value)
    return options


def _options_in(value: object) -> dict[str, object]:
    if not isinstance(value, Call) or value.callee not in FIELD_FUNCTIONS:
        return {}
    hidden_alias: dict[str, object] = {"alias": UNKNOWN} if value.is_open else {}
    return (
        hidden_alias | dict(zip(["default"], value.positional, strict=False)) | {**value.keywords}
    )


def is_field_call(value: object) -> bool:
    return isinstance(value, Call) and value.callee in FIELD_FUNCTIONS

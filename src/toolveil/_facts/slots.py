"""What one parameter or field declares: its markers, its keys and its default."""

from collections.abc import Sequence

from toolveil._facts.forms import Form, Slot
from toolveil._facts.values import (
    ABSENT,
    ALIAS_CHOICES,
    ALIAS_PATH,
    CONFIGS,
    FIELD_FUNCTIONS,
    UNKNOWN,
    Call,
    Name,
    OneOf,
    Pairs,
    classes_of,
    kind_of_default,
)
from toolveil.rules.facts import NO_KEYS, NO_METADATA, Default, Keys, Metadata

_GENERATORS = "pydantic.alias_generators."


def metadata_of(slot: Slot) -> Metadata | None:
    """Sorts the markers by where they stand. Returns None if any of them is unknown."""
    if not slot.notes:
        return NO_METADATA
    outermost: set[str] | None = None
    inside_union: set[str] = set()
    uncalled: set[str] = set()
    for value, place in slot.notes:
        if place == "argument":
            continue
        if (classes := classes_of(value)) is None:
            return None
        if place == "union":
            inside_union.update(classes)
        else:
            outermost = {*(outermost or ()), *classes}
        if isinstance(value, Name):
            uncalled.update(classes)
    return Metadata(outermost, inside_union, uncalled)


def is_field(slot: Slot, form: Form) -> bool:
    """True for a name that belongs to an instance, and is not private to a model."""
    if "ClassVar" in slot.qualifiers or "KW_ONLY" in slot.qualifiers:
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
    written = options.get("default", ABSENT if _is_field_call(slot.default) else slot.default)
    return "missing" if written is ... else kind_of_default(written)


def keys_of(slot: Slot, configs: Sequence[object] = ()) -> Keys:
    """Returns the keys under which the model can set a slot, beside its name."""
    options = _field_options(slot)
    alias = options.get("validation_alias") or options.get("alias")
    if alias is None:
        generator = next(filter(None, map(_generator_in, configs)), None)
        alias = generator and _generated(slot.name, generator)
    if alias is None:
        return NO_KEYS
    paths = [_arguments_of(ALIAS_PATH, choice) for choice in _arguments_of(ALIAS_CHOICES, alias)]
    # pydantic shows the first choice that is a single key.
    shown = next((path[0] for path in paths if len(path) == 1), None)
    others = [step for path in paths for step in path if isinstance(step, str) and step != shown]
    return Keys(
        shown if isinstance(shown, str) else None,
        tuple(others),
        is_known=shown is None or isinstance(shown, str),
        is_in_default=any(str(key).endswith("alias") for key in _options_in(slot.default)),
    )


def _arguments_of(callee: str, value: object) -> list[object]:
    """Opens `AliasChoices(a, b)` or `AliasPath(a, b)`. Any other value stands for itself."""
    return [*value.positional] if isinstance(value, Call) and value.fullname == callee else [value]


def _generator_in(config: object) -> object:
    """Returns a `model_config`'s `alias_generator`, or None if it surely has none."""
    match config:
        case OneOf(alternatives):
            return UNKNOWN if any(map(_generator_in, alternatives)) else None
        case Call(keywords=keywords) if config.fullname.endswith(CONFIGS):
            return keywords.get("alias_generator", keywords.get(None))
        case Pairs(items):
            given = [held for key, held in items if key in ("alias_generator", UNKNOWN)]
            return given[-1] if given else None
    return UNKNOWN


def _generated(name: str, generator: object) -> object:
    """Applies a model's `alias_generator`, if it is one of pydantic's own."""
    if isinstance(generator, Name) and generator.fullname.startswith(f"{_GENERATORS}to_"):
        from pydantic import alias_generators

        return getattr(alias_generators, generator.fullname.removeprefix(_GENERATORS), str)(name)
    return UNKNOWN


def _field_options(slot: Slot) -> dict[str | None, object]:
    """Merges the options of each `Field(...)` on a slot. The default's come last."""
    options = _options_in(slot.default)
    for value, place in reversed(slot.notes):
        if place == "outermost":
            options = _options_in(value) | options
    return options


def _options_in(value: object) -> dict[str | None, object]:
    options: dict[str | None, object] = {}
    if isinstance(value, OneOf):
        for alternative in value.values:
            options |= _options_in(alternative)
    elif isinstance(value, Call) and _is_field_call(value):
        if None in value.keywords:  # Field(**shared)
            options["alias"] = UNKNOWN
        if value.positional:
            options["default"] = value.positional[0]
        options |= value.keywords
    return options


def _is_field_call(value: object) -> bool:
    return isinstance(value, Call) and value.fullname in FIELD_FUNCTIONS

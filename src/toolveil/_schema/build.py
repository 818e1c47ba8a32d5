"""Builds the validator and the JSON schema, from the visible parameters alone."""

import inspect
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, NotRequired, cast, get_args, get_origin

from pydantic import AfterValidator, ConfigDict, Field, PydanticUserError, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import CoreSchema, to_json
from typing_extensions import TypedDict

from toolveil._definition.definition import Definition, Omitted
from toolveil._definition.signature import EMPTY, VARIADIC
from toolveil._live.annotations import UNIONS, Scope
from toolveil._live.members import members_of
from toolveil._schema.providers import describe_unportable_patterns
from toolveil._schema.references import reachable
from toolveil._schema.typed_dicts import readable_by_pydantic
from toolveil.rules.markers import is_skipped

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False)
_NO_SCHEMA = "x-toolveil-no-schema"


class Inputs(NamedTuple):
    """What the model may send."""

    named: CoreSchema
    extra: CoreSchema | None
    """For the further keys of a function with `**kwargs`."""
    schema: dict[str, Any]
    keys: Mapping[str, str] = {}
    """Each parameter's key in the schema."""
    nested: CoreSchema | None = None
    """For the parameters with hidden fields inside. `named` lets their JSON pass as it is."""


class _Untitled(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012
    mode = "validation"

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().default_schema(schema)
        if "default" in generated:
            _set_default(generated, generated.pop("default"))
        return generated


class _Lenient(_Untitled):
    """Marks a type that has no JSON schema, which does no harm in a field that is hidden."""

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {_NO_SCHEMA: True}


def build_inputs(definition: Definition, documented: Mapping[str, str]) -> Inputs:
    parameters = definition.visible_parameters()
    generator = _Lenient if definition.routes else _Untitled
    try:
        inputs = _build(parameters, generator)
    except Exception:
        for parameter in parameters:
            try:
                _build([parameter], generator)
            except Exception as error:
                raise definition.unusable(parameter.name, "has no JSON schema") from error
        raise
    named = [parameter for parameter in parameters if parameter.kind not in VARIADIC]
    properties = inputs.schema["properties"]
    # pydantic shows the fields in order, under their aliases, unless SkipJsonSchema drops one.
    keys = properties if len(properties) == len(named) else [parameter.name for parameter in named]
    for parameter, key in zip(named, keys, strict=True):
        shown = properties.get(key, {})
        if description := _description(parameter.annotation) or documented.get(parameter.name):
            shown.setdefault("description", description)
        if not (parameter.default is EMPTY or isinstance(parameter.default, (FieldInfo, Omitted))):
            _set_default(shown, parameter.default)
    inputs = inputs._replace(keys=dict(zip((p.name for p in named), keys, strict=True)))
    return _less_hidden_fields(inputs, definition, named) if definition.routes else inputs


def _less_hidden_fields(
    inputs: Inputs, definition: Definition, parameters: Sequence[inspect.Parameter]
) -> Inputs:
    from toolveil._schema.hide import Hider

    hider = Hider(inputs.schema)
    holders: set[str] = set()
    for path, route in definition.routes.items():
        holders |= {branch.slot.name for branch in route.branches}
        for _, shown, leaf in route.leaves():
            if is_skipped(leaf.field.metadata):
                hider.cut_from_defaults(route)
            else:
                hider.hide(path, shown)
    hider.finish(is_remote=False)
    definition.refuse_if_stopped(hider.findings)
    for name, key in inputs.keys.items():
        shown_part = hider.schema["properties"].get(key, {})
        if any(_NO_SCHEMA in part for part in reachable(shown_part, hider.schema)):
            raise definition.unusable(name, "has no JSON schema")
    raw, nested = {}, {}
    for parameter in parameters:
        name = parameter.name
        raw[name] = _field(
            Any if parameter.annotation is EMPTY else parameter.annotation, parameter.default
        )
        if name in holders:
            passing: Any = Annotated[Any, Field(validation_alias=inputs.keys[name])]
            is_required = inputs.keys[name] in inputs.schema["required"]
            nested[name] = Annotated[
                parameter.annotation, *_checks_in(parameter), Field(validation_alias=name)
            ]
            nested[name] = nested[name] if is_required else NotRequired[nested[name]]
            raw[name] = passing if is_required else NotRequired[passing]
    return Inputs(
        _schema_of_fields(raw), inputs.extra, hider.schema, inputs.keys, _schema_of_fields(nested)
    )


def _checks_in(parameter: inspect.Parameter) -> list[object]:
    """Returns the constraints of a `Field` that is the default, without its default and alias."""
    default = parameter.default
    if not isinstance(default, FieldInfo):
        return []
    return [*default.metadata, Field(discriminator=default.discriminator)]


def _build(parameters: Sequence[inspect.Parameter], generator: type[_Untitled]) -> Inputs:
    fields: dict[str, Any] = {}
    extra: Any = None
    for parameter in parameters:
        annotation = Any if parameter.annotation is EMPTY else parameter.annotation
        if parameter.kind is parameter.VAR_KEYWORD:
            extra = annotation
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            fields[parameter.name] = _field(annotation, parameter.default)
    named = _schema_of_fields(fields)
    # Generated together, so that the named and the extra keys share one "$defs".
    both = named if extra is None else _schema_of_fields({**fields, "**": extra})
    generated = generator().generate(both)
    properties = generated["properties"]
    required = [key for key in generated.get("required", ()) if key != "**"]
    schema = {"type": "object", "properties": properties, "required": required}
    of_extra = None
    if extra is not None:
        schema["additionalProperties"] = properties.pop("**") or True
        of_extra = _core_schema(dict[str, extra], [extra], _CONFIG)
    if "$defs" in generated:
        schema["$defs"] = generated["$defs"]
        for definition in generated["$defs"].values():
            _drop_titles(definition)
    describe_unportable_patterns(schema)
    return Inputs(named, of_extra, schema)


def _schema_of_fields(fields: dict[str, Any]) -> CoreSchema:
    # Unlike a model, a TypedDict takes any name: "model_config", "schema", "_private".
    arguments = cast(Any, TypedDict)("Arguments", fields)
    arguments.__pydantic_config__ = _CONFIG
    schema = _core_schema(arguments, fields.values(), None)
    # Nothing refers to the class, which would be a third of the memory that a tool keeps.
    return {key: value for key, value in schema.items() if key not in ("cls", "ref")}


def _core_schema(annotation: Any, parts: Iterable[Any], config: ConfigDict | None) -> CoreSchema:
    try:
        return TypeAdapter(annotation, config=config).core_schema
    except PydanticUserError as error:
        if error.code != "typed-dict-version":
            raise
    with readable_by_pydantic(parts):
        return TypeAdapter(annotation, config=config).core_schema


def _field(annotation: Any, default: object) -> Any:
    if any(member.cls is Iterable for member in members_of(annotation, Scope({}, {}))):
        annotation = Annotated[annotation, AfterValidator(_exhausted)]
    if isinstance(default, FieldInfo):
        return Annotated[annotation, default]
    # A plain default stays with the function, which applies it as Python always does.
    return annotation if default is EMPTY else NotRequired[annotation]


def _exhausted(value: object) -> object:
    """pydantic validates an Iterable lazily, which would be after the body has started."""
    return list(value) if isinstance(value, Iterator) else value


def _description(annotation: Any) -> str | None:
    """The text in `Annotated[T, "text"]`, at the top or in a union."""
    origin = get_origin(annotation)
    if origin is None:
        return None
    arguments = get_args(annotation)
    if origin is Annotated:
        for item in reversed(arguments[1:]):
            if isinstance(text := getattr(item, "documentation", item), str):
                return text
    if origin in (Annotated, NotRequired):
        return _description(arguments[0])
    return next(filter(None, map(_description, arguments)), None) if origin in UNIONS else None


def _set_default(schema: dict[str, Any], default: object) -> None:
    """Shows a default if it has a JSON form. NaN and Infinity have none: int() refuses them."""
    if default is None or type(default) in (str, int, bool):
        schema["default"] = default
    elif not isinstance(default, Iterator):
        with suppress(ValueError):
            schema["default"] = json.loads(to_json(default), parse_constant=int)


def _drop_titles(definition: dict[str, Any]) -> None:
    definition.pop("title", None)
    for item in definition.get("prefixItems", ()):
        item.pop("title", None)

"""Builds the validator and the JSON schema, from the visible parameters alone."""

import inspect
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, NotRequired, cast, get_args, get_origin

from pydantic import AfterValidator, ConfigDict, PydanticUserError, TypeAdapter
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import CoreSchema, to_json
from typing_extensions import TypedDict

from toolveil._live.annotations import UNIONS, Scope
from toolveil._live.definition import Definition, Omitted
from toolveil._live.signature import EMPTY, VARIADIC
from toolveil._schema.providers import describe_unportable_patterns
from toolveil._schema.typed_dicts import readable_by_pydantic

_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False)


class Inputs(NamedTuple):
    """What the model may send."""

    named: CoreSchema
    extra: CoreSchema | None
    """For the further keys of a function with `**kwargs`."""
    schema: dict[str, Any]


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


def build_inputs(definition: Definition, documented: Mapping[str, str]) -> Inputs:
    parameters = definition.visible_parameters()
    try:
        inputs = _build(parameters)
    except Exception:
        for parameter in parameters:
            try:
                _build([parameter])
            except Exception as error:
                raise definition.unusable(parameter.name, "has no JSON schema") from error
        raise
    named = [parameter for parameter in parameters if parameter.kind not in VARIADIC]
    properties = inputs.schema["properties"]
    # pydantic shows the fields in order, under their aliases, unless SkipJsonSchema drops one.
    keys = properties if len(properties) == len(named) else [each.name for each in named]
    for parameter, key in zip(named, keys, strict=True):
        shown = properties.get(key, {})
        if description := _description(parameter.annotation) or documented.get(parameter.name):
            shown.setdefault("description", description)
        if not (parameter.default is EMPTY or isinstance(parameter.default, (FieldInfo, Omitted))):
            _set_default(shown, parameter.default)
    return inputs


def _build(parameters: Sequence[inspect.Parameter]) -> Inputs:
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
    generated = _Untitled().generate(both)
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
    if any(member.cls is Iterable for member in Scope({}, {}).members(annotation)):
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

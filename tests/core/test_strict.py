"""schema(strict=True)."""

import datetime
import enum
import warnings
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import jsonschema
import pytest
from pydantic import BaseModel, Field, WithJsonSchema

from support.strict_rules import assert_strict
from toolveil import ArgumentError, ToolWarning, tool
from toolveil._schema.formats import Format


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = 9
    kittens: list["Cat"] = []


class Dog(BaseModel):
    kind: Literal["dog"]


class Size(enum.Enum):
    SMALL = "small"


class Loose(BaseModel):
    labels: dict[str, str]


@tool
def adopt(
    pet: Annotated[Cat | Dog, Field(discriminator="kind")],
    size: Annotated[Size, "How big."],
    spot: tuple[float, float] = (0, 0),
    tags: frozenset[str] = frozenset(),
    form: Path | None = None,
    day: datetime.date | None = None,
    mode: Literal["any", 1] = "any",
):
    return pet, spot, mode


def test_what_a_strict_model_sends_is_accepted():
    schema = adopt.schema(strict=True)["parameters"]
    assert_strict(schema)
    sent = dict.fromkeys(schema["properties"])
    sent |= {"pet": {"kind": "cat", "lives": None, "kittens": None}, "size": "small"}
    jsonschema.validate(sent, schema)
    assert adopt.invoke(sent) == (Cat(kind="cat"), (0, 0), "any")
    assert schema["properties"]["size"]["description"] == "How big."
    assert adopt.schema()["parameters"]["required"] == ["pet", "size"]


@pytest.mark.parametrize(
    "annotation", [dict[str, int], dict, Any, list, list[Loose], tuple[int, str]]
)
def test_a_type_that_cannot_be_strict_is_named(annotation):
    def function(fine: Dog, culprit: annotation): ...

    with pytest.raises(TypeError, match='Parameter "culprit" of tool "function"'):
        tool(function).schema("openai", strict=True)


def test_further_keys_cannot_be_strict():
    with pytest.raises(TypeError, match=r'"\*\*options"'):
        tool(lambda **options: None).schema(strict=True)


def test_an_unknown_format():
    with pytest.raises(ValueError, match="openai, openai-responses, anthropic"):
        adopt.schema("open-ai")


@tool
def bounded(
    count: Annotated[int, Field(ge=1, description="How many.")],
    spot: tuple[float, float] = (0, 0),
    price: Decimal | None = None,
    size: Annotated[Size | None, "How big."] = None,
    note: Annotated[str, Field(pattern="^a")] | None = "text",
): ...


@pytest.mark.parametrize("format", ["anthropic", "bedrock"])
def test_a_bound_that_the_provider_refuses_goes_into_the_description(format):
    shown = bounded.schema(format, strict=True)
    schema = (
        shown["input_schema"] if format == "anthropic" else shown["toolSpec"]["inputSchema"]["json"]
    )
    assert schema["required"] == ["count"]
    assert schema["properties"]["count"] == {
        "type": "integer",
        "description": "How many. (minimum: 1)",
    }
    assert (
        schema["properties"]["spot"]["description"] == "(minItems: 2, maxItems: 2, default: [0, 0])"
    )
    assert schema["properties"]["size"] == {"$ref": "#/$defs/Size", "description": "How big."}
    assert {"type": "null"} in schema["properties"]["note"]["anyOf"]
    with pytest.raises(ArgumentError, match="greater than or equal to 1"):
        bounded.invoke({"count": 0})
    with pytest.raises(TypeError, match=r'"pet" of tool "adopt".*recursive'):
        adopt.schema(format, strict=True)


def test_no_pattern_has_lookaround():
    def code(text: Annotated[str, WithJsonSchema({"type": "string", "pattern": "^(?!x)"})]): ...

    assert tool(code).schema(strict=True)["parameters"]["properties"]["text"] == {
        "type": "string",
        "description": "(pattern: ^(?!x))",
    }


def shown(annotation, format, strict=False, default=...):
    def function(value: annotation = Field(default)): ...

    schema = tool(function).schema(format, strict=strict)
    parameters = schema.get("parameters") or schema.get("parameters_json_schema")
    return (parameters or schema["input_schema"])["properties"]["value"]


@pytest.mark.parametrize("format", [None, "anthropic"])
def test_what_strict_mode_drops_is_described(format):
    assert shown(int | None, format, True, default=10)["description"] == "(default: 10)"
    assert shown(set[int], format, True)["description"] == "(uniqueItems: true)"
    assert shown(Path, format, True)["description"] == "(format: path)"


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("format", ["openai-responses", "gemini"])
def test_a_pattern_that_only_pydantic_reads_is_described_and_enforced(format, strict):
    letters = Annotated[str, Field(pattern=r"^\p{L}+$")]
    described = {"type": "string", "description": r"(pattern: ^\p{L}+$)"}
    assert shown(list[letters], format, strict)["items"] == described
    assert "patternProperties" not in shown(dict[letters, int], format)

    def greet(name: letters): ...

    with pytest.raises(ArgumentError):
        tool(greet).invoke({"name": "1"})


def test_a_literal_that_openai_refuses_is_a_described_string():
    assert shown(Literal['5"', "a\nb"], "openai-responses", True) == {
        "type": "string",
        "description": r'(one of: ["5\"", "a\nb"])',
    }
    assert "const" not in shown(Literal['"'], "openai-responses", True)
    assert shown(Literal['"', 1], "openai-responses", True)["anyOf"][0].keys() == {
        "type",
        "description",
    }
    assert shown(Literal['5"', "b"], "anthropic", True)["enum"] == ['5"', "b"]


class Chain(BaseModel):
    next: "Chain | int"


def test_gemini():
    assert shown(Literal["a"], "gemini") == {"enum": ["a"], "type": "string"}
    assert adopt.schema("gemini", strict=True) == adopt.schema("gemini")
    assert "const" not in str(adopt.schema("gemini"))
    with pytest.raises(TypeError, match="Chain holds itself"):
        shown(Chain, "gemini")


@pytest.mark.parametrize("key", ["größe", "a b", "x" * 65])
def test_a_key_that_bedrock_refuses(key):
    made = tool(lambda value=Field(alias=key): None, name="function")
    assert key in made.schema("mcp")["inputSchema"]["properties"]
    with pytest.warns(ToolWarning, match=f'"{key}".*tool-name'):
        made.schema("bedrock")


@pytest.mark.parametrize("format", ["openai", "openai-responses", "gemini"])
def test_every_array_has_items(format):
    def place(pair: list[tuple[int, str]] | None, same: tuple[int, int], empty: tuple[()]): ...

    shown = str(tool(place).schema(format))
    assert shown.count("'type': 'array'") == shown.count("'items'") == 4
    assert "'items': {'anyOf': [{'type': 'integer'}, {'type': 'string'}]}" in shown


@pytest.mark.parametrize(
    ("name", "accepting"),
    [
        ("find item", []),
        ("größe", []),
        ("slack.search", ["gemini", "mcp"]),
        ("1st", ["openai", "openai-responses", "anthropic", "bedrock", "mcp"]),
        ("x" * 65, ["anthropic", "gemini", "mcp"]),
    ],
)
@pytest.mark.parametrize("format", get_args(Format))
def test_a_name_that_the_provider_refuses(name, accepting, format):
    with warnings.catch_warnings(record=True, action="always") as caught:
        tool(lambda: None, name=name).schema(format)
    expected = [] if format in accepting else [("tool-name", __file__)]
    assert [(each.message.code, each.filename) for each in caught] == expected

"""Each format, against its provider's own SDK types or service model."""

from decimal import Decimal
from typing import Annotated, Literal, Required, get_origin

import anthropic
import botocore.session
import botocore.validate
import pytest
from anthropic.types import ToolParam
from google.genai.types import FunctionDeclaration
from mcp.types import Tool as McpTool
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from openai.types.shared_params import FunctionDefinition
from pydantic import BaseModel, Field, TypeAdapter
from typing_extensions import get_type_hints

from toolveil import tool


class Filter(BaseModel):
    tags: list[str] = []


@tool(exclude_params=["user"])
def search(query: str, where: Filter | None = None, user: int = 0):
    """Search."""


@tool
def bounded(
    count: Annotated[int, Field(ge=1)],
    where: Annotated[Filter, "Which."],
    order: Literal["new", "old"] = "new",
    tags: Annotated[set[str], Field(min_length=2)] | None = None,
    price: Decimal = Decimal(1),
): ...


@tool
def undocumented(): ...


pytestmark = [
    pytest.mark.parametrize(
        "function", [search, bounded, undocumented], ids=lambda each: each.name
    ),
    pytest.mark.parametrize("strict", [False, True]),
]


def assert_fits(value, typed_dict):
    hints = get_type_hints(typed_dict, include_extras=True)
    assert {key for key, hint in hints.items() if get_origin(hint) is Required} <= value.keys()
    assert value.keys() <= hints.keys()
    TypeAdapter(typed_dict).validate_python(value)


def parameters(function, strict):
    return function.schema(strict=strict)["parameters"]


def test_openai(function, strict):
    shown = function.schema("openai", strict=strict)
    assert_fits(shown, ChatCompletionFunctionToolParam)
    assert_fits(shown["function"], FunctionDefinition)
    assert shown["function"]["parameters"] == parameters(function, strict)
    assert shown["function"].get("strict", False) is strict


def test_openai_responses(function, strict):
    shown = function.schema("openai-responses", strict=strict)
    assert_fits(shown, FunctionToolParam)
    assert (shown["parameters"], shown["strict"]) == (parameters(function, strict), strict)


def test_anthropic(function, strict):
    shown = function.schema("anthropic", strict=strict)
    assert_fits(shown, ToolParam)
    if strict:
        assert anthropic.transform_schema(shown["input_schema"]) == shown["input_schema"]
    else:
        assert shown["input_schema"] == parameters(function, strict)


def test_bedrock(function, strict):
    shown = function.schema("bedrock", strict=strict)
    shape = botocore.session.get_session().get_service_model("bedrock-runtime").shape_for("Tool")
    botocore.validate.validate_parameters(shown, shape)
    schema = shown["toolSpec"]["inputSchema"]["json"]
    expected = function.schema("anthropic", strict=strict)["input_schema"]
    assert (anthropic.transform_schema(schema) if strict else schema) == expected


def test_gemini(function, strict):
    declaration = FunctionDeclaration.model_validate(function.schema("gemini", strict=strict))
    shown = declaration.parameters_json_schema
    assert shown["properties"].keys() == parameters(function, False)["properties"].keys()
    assert shown["required"] == parameters(function, False)["required"]


def test_mcp(function, strict):
    shown = function.schema("mcp", strict=strict)
    assert McpTool.model_validate(shown).model_dump(by_alias=True, exclude_none=True) == shown

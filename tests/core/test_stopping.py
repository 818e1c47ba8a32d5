"""A mistake that would leak warns at definition, and then stops the tool."""

import asyncio
import dataclasses
from typing import Annotated, Any, ParamSpec

import pytest
from pydantic.json_schema import SkipJsonSchema

from toolveil import REQUIRED, ArgumentError, Toolset, ToolWarning, tool

P = ParamSpec("P")


@dataclasses.dataclass
class Request:
    role: str


def invite(email: str, role: str = "customer"):
    return role


def untyped(*args, **kwargs):
    return invite(*args, **kwargs)


def with_any(*args: Any, **kwargs: "Any"):
    return invite(*args, **kwargs)


def with_param_spec(*args: P.args, **kwargs: P.kwargs):
    return invite(*args, **kwargs)


MISTAKES = {
    "misspelled": (lambda: tool(invite, exclude_params=["rol"]), "tool-exclude-unknown"),
    "captured": (lambda: Toolset(Request).tool(invite), "tool-value"),
    "captured later": (lambda: Toolset(Request).tool(tool(invite)), "tool-value"),
    "untyped wrapper": (lambda: tool(untyped), "tool-signature"),
    "wrapper with Any": (lambda: Toolset(Request).tool(with_any), "tool-signature"),
    "wrapper with ParamSpec": (lambda: tool(with_param_spec), "tool-signature"),
}
USES = {
    "schema": lambda made: made.schema("openai"),
    "invoke": lambda made: made.invoke({"email": "e"}),
    "ainvoke": lambda made: asyncio.run(made.ainvoke({"email": "e"})),
    "as_function": lambda made: made.as_function(),
    "a copy": lambda made: made.bind().invoke({"email": "e"}),
    "a redefinition": lambda made: tool(made, name="other").schema(),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("mistake", MISTAKES)
def test_it_raises_what_it_warned_of(mistake, use):
    define, code = MISTAKES[mistake]
    with pytest.warns(ToolWarning) as caught:
        made = define()
    assert [each.message.code for each in caught] == [code]
    for _ in range(2):
        with pytest.raises(TypeError) as raised:
            USES[use](made)
        assert str(raised.value) == str(caught[0].message)
    assert made("e") == "customer"


def test_typed_or_named_variadics_are_no_mistake():
    def typed(*args, **kwargs: int): ...

    def named(query, *args, **kwargs): ...

    for function in (typed, named, lambda **kwargs: None):
        assert tool(function).schema()["parameters"]["additionalProperties"]


@pytest.mark.parametrize(
    "annotation",
    [SkipJsonSchema[str], Annotated[str, {"include_in_function_choices": False}]],
    ids=["pydantic", "Semantic Kernel"],
)
def test_what_is_marked_as_hidden_cannot_be_set(annotation):
    @tool
    def search(limit: int | SkipJsonSchema[None] = None, user_id: annotation = REQUIRED): ...

    assert search.hidden == {"user_id"}
    with pytest.raises(ArgumentError):
        search.bind(user_id="ann").invoke({"user_id": "eve"})

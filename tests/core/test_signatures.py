"""Every kind of parameter and type reaches the body as it was declared."""

import dataclasses
import datetime
import enum
import math
import sys
import threading
import typing
import uuid
from collections.abc import Callable, Iterable
from typing import Annotated, Generic, NamedTuple, NotRequired, TypeVar, Unpack

import pytest
from annotated_types import Ge
from pydantic import BaseModel, Field
from typing_extensions import TypeAliasType

from toolveil import REQUIRED, ArgumentError, ToolWarning, per_call, tool

T = TypeVar("T")


def echo(annotation, *default):
    def function(value):
        return value

    function.__annotations__ = {"value": annotation}
    function.__defaults__ = default
    return tool(function)


def define(source):
    namespace = {"tool": tool, "__name__": "generated"}
    exec(compile(source, "<generated>", "exec", dont_inherit=True), namespace)
    return namespace["function"]


@pytest.mark.parametrize(
    "name",
    "title schema model_config json copy _private __dunder__ args kwargs config type format "
    "arguments context values properties required größe".split(),
)
def test_any_name_is_ordinary(name):
    function = define(f"@tool\ndef function({name}: int): return {name}")
    assert function.schema()["parameters"]["properties"] == {name: {"type": "integer"}}
    assert function.invoke({name: "1"}) == function.as_function()(**{name: 1}) == 1


def test_each_value_reaches_its_own_parameter():
    @tool(exclude_params=["b", "d", "f"])
    def spread(a: int, b=0, c: int = 30, /, d=0, e: int = 50, *rest: "Unknown", f=0, g: int = 70):  # noqa: F821
        return a, b, c, d, e, rest, f, g

    bound = spread.bind(b=2, d=4, f=6)
    assert list(spread.schema()["parameters"]["properties"]) == ["a", "c", "e", "g"]
    expected = (1, 2, 3, 4, 5, (), 6, 7)
    assert bound.invoke({"a": 1, "c": 3, "e": 5, "g": 7}) == expected
    assert bound.as_function()(1, 3, 5, g=7) == expected
    assert spread.invoke({"a": 1, "c": 3}) == (1, 0, 3, 0, 50, (), 0, 70)
    assert bound(1) == (1, 2, 30, 4, 50, (), 6, 70)
    assert spread.bind(f=6)(1, -2, 3, -4, 5, 8, 9) == (1, -2, 3, -4, 5, (8, 9), 6, 70)


def test_further_keys():
    @tool
    def count(name: str, **kwargs: int):
        return kwargs

    assert count.schema()["parameters"]["additionalProperties"] == {"type": "integer"}
    assert count.invoke('{"name": "n", "a": "1"}') == {"a": 1}
    with pytest.raises(ArgumentError, match="a: Input should be a valid integer"):
        count.invoke('{"name": "n", "a": "x"}')


class Paging(typing.TypedDict):
    page: int
    size: NotRequired[int]


def test_unpacked_keys():
    @tool
    def listing(**paging: Unpack[Paging]):
        return paging

    assert listing.schema()["parameters"]["required"] == ["page"]
    assert listing.invoke('{"page": "1"}') == {"page": 1}


@pytest.mark.parametrize(
    "declaration",
    [
        (Annotated[int, Field(ge=1)], 3),
        (Annotated[int, Ge(1)], 3),
        (int, Field(3, ge=1)),
        (Annotated[int, Ge(1)], Field(3)),
    ],
)
def test_constraints_and_field_defaults(declaration):
    function = echo(*declaration)
    shown = function.schema()["parameters"]
    assert shown["properties"]["value"] == {"type": "integer", "minimum": 1, "default": 3}
    assert shown["required"] == []
    assert function.invoke("") == function.invoke('{"value": null}') == 3
    assert function() == function.as_function()() == 3
    with pytest.raises(ArgumentError, match="greater than or equal to 1"):
        function.invoke('{"value": 0}')


def test_a_declared_description_wins():
    @tool
    def find(
        a: Annotated[str, "Declared."],
        b: Annotated[str, Field(description="Declared.", alias="B")],
        c: Annotated[str, "Declared."] | None = None,
        d: int = Field(3, description="Declared."),
    ):
        """Args:
        a: Documented.
        b: Documented.
        c: Documented.
        d: Documented.
        """

    properties = find.schema()["parameters"]["properties"]
    assert [each["description"] for each in properties.values()] == ["Declared."] * 4


class Node(BaseModel):
    title: str
    children: list["Node"] = []


class Tree(typing.TypedDict, total=False):
    when: typing.Required[datetime.date]
    branches: list["Tree"]


class Box(typing.TypedDict, Generic[T]):
    item: T


@dataclasses.dataclass
class Request:
    paging: Paging


class Point(NamedTuple):
    x: int


class Colour(enum.Enum):
    RED = "red"


DAY = datetime.date(2025, 5, 20)


@pytest.mark.parametrize(
    ("annotation", "sent", "expected"),
    [
        (Node, {"title": "a", "children": [{"title": "b"}]}, Node(title="a", children=[Node(title="b")])),
        (Request, {"paging": {"page": "1"}}, Request({"page": 1})),
        (list[Tree], [{"when": str(DAY), "branches": [{"when": str(DAY)}]}], [{"when": DAY, "branches": [{"when": DAY}]}]),
        (Box[int], {"item": "1"}, {"item": 1}),
        (Point, [1], Point(1)),
        (Colour, "red", Colour.RED),
        (datetime.datetime, "2025-05-20T10:00", datetime.datetime(2025, 5, 20, 10)),
        (uuid.UUID, str(uuid.UUID(int=1)), uuid.UUID(int=1)),
        (dict[str, int], {"a": "1"}, {"a": 1}),
        (set[int], [1, 1], {1}),
        (Iterable[int] | None, ["1"], [1]),
        (TypeAliasType("Days", list[datetime.date]), [str(DAY)], [DAY]),
        ("list['Colour']", ["red"], [Colour.RED]),
    ],
)  # fmt: skip
def test_the_body_gets_the_annotated_type(annotation, sent, expected):
    function = echo(annotation)
    received = function.invoke({"value": sent})
    assert (received, type(received)) == (expected, type(expected))
    assert "'title': '" not in str(function.schema())


def test_a_users_typed_dict_is_left_as_it_was():
    class Local(typing.TypedDict):
        page: int

    assert Local.__annotations__  # Python 3.14 keeps them from their first use
    before = dict(vars(Local))
    assert echo(list[Local]).invoke({"value": [{"page": "1"}]}) == [{"page": 1}]
    assert vars(Local) == before


class Query(BaseModel):
    user: str = REQUIRED


@dataclasses.dataclass
class Wrapper:
    inner: list[Query]


class Row(NamedTuple):
    user: str = per_call(str)


@pytest.mark.parametrize("annotation", [Query, Wrapper | None, Row])
def test_a_hiding_default_on_a_field_is_an_error(annotation):
    with pytest.warns(ToolWarning, match="tool-exposed"):
        function = echo(annotation)
    for use in (function.schema, function.as_function):
        with pytest.raises(TypeError, match=r'Field "value(.inner)?.user"'):
            use()


def test_a_type_for_checkers_only_says_to_import_it():
    with pytest.raises(TypeError, match="import it at run time"):
        echo("Context").schema()


def test_a_property_called_title_survives():
    assert "title" in echo(Node).schema()["parameters"]["$defs"]["Node"]["properties"]


def test_local_types_are_found_after_their_frame_is_gone():
    def make():
        class Local(BaseModel):
            size: int

        @tool
        def function(value: "list[Local]"):
            return value

        return function

    assert make().invoke({"value": [{"size": 1}]})[0].size == 1


def test_none_default_without_optional():
    assert echo(str, None).invoke("") is echo(str, None).invoke('{"value": null}') is None


@pytest.mark.parametrize("default", [math.inf, object(), [math.nan], b"\xff"])
def test_a_default_with_no_json_form_is_left_out(default):
    function = echo(typing.Any, default)
    assert function.schema()["parameters"]["properties"]["value"] == {}
    assert function.invoke("") is default


class Unfinished(BaseModel):
    part: "Missing"  # noqa: F821


@pytest.mark.parametrize(
    "annotation", [threading.Thread, Callable[[], int], "Missing", list["Missing"], Unfinished]  # noqa: F821
)  # fmt: skip
def test_an_unusable_type_is_one_clear_error(annotation):
    function = echo(annotation)
    for use in (function.schema, lambda: function.invoke('{"value": 1}')):
        with pytest.raises(TypeError, match=r'"value" of tool "function".*exclude_params'):
            use()
    assert function(1) == 1


if sys.version_info >= (3, 12):

    def test_type_statement():
        function = define("type Ids[T] = list[T]\n@tool\ndef function(ids: Ids[int]): return ids")
        assert function.invoke('{"ids": ["1"]}') == [1]


if sys.version_info >= (3, 14):

    def test_lazy_annotations():
        function = define(
            "@tool(exclude_params=['db'])\n"
            "def function(ids: list[Later], db: orm.Session | None = None) -> Rows: return ids\n"
            "Later = int"
        )
        assert function.invoke('{"ids": ["1"]}') == [1]
        assert function.as_function().__annotations__ == {"ids": list[int]}

    def test_lazy_annotation_on_a_later_local():
        @tool
        def function(value: Later):  # noqa: F821
            return value

        class Later(BaseModel):
            size: int

        assert function.invoke({"value": {"size": 1}}) == Later(size=1)

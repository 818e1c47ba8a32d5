"""A dotted path hides a field at any depth, of a function or of a schema."""

import json
import pickle
import sqlite3
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict
from uuid import UUID

import pytest
from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    RootModel,
    field_validator,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from toolveil import (
    ArgumentError,
    MissingValueError,
    Tool,
    Toolset,
    ToolWarning,
    per_call,
    provide,
    tool,
)


class Ticket(BaseModel):
    title: str
    tenant_id: str = Field(validation_alias=AliasChoices("tenantId", "TenantID"), max_length=9)


@dataclass
class Record:
    title: str
    tenant_id: str


class Row(TypedDict):
    title: str
    tenant_id: NotRequired[str]


class Open(BaseModel):
    title: str
    tenant_id: str


class Note(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Literal["note"]
    text: str


class Tickets(RootModel[list[Ticket]]): ...


def echo(annotation, path="given.tenant_id", default=...):
    def function(given):
        return given

    function.__annotations__["given"] = annotation
    function.__defaults__ = None if default is ... else (default,)
    return tool(function, exclude_params=[path] if path else [])


def as_north(hiding):
    return hiding.bind(**dict.fromkeys(hiding.hidden, "north"))


def tenants_in(value):
    if isinstance(value, RootModel):
        return tenants_in(value.root)
    if isinstance(value, list | tuple):
        return [tenant for item in value for tenant in tenants_in(item)]
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    own = [fields["tenant_id"]] if "tenant_id" in fields else []
    return own + tenants_in([*fields.values()]) if fields else []


FORGED = {
    "title": "t",
    "tenant_id": "south",
    "tenantId": "south",
    "TenantID": "south",
    "TENANT_ID": "x",
}
SHAPES = {
    "bare": (lambda cls: cls, FORGED, 1),
    "list": (lambda cls: list[cls], [FORGED, FORGED], 2),
    "mapping": (lambda cls: dict[str, cls], {"a": FORGED, "tenant_id": FORGED}, 2),
    "optional": (lambda cls: cls | None, FORGED, 1),
    "tuple": (lambda cls: tuple[int, cls], [1, FORGED], 1),
    "union": (lambda cls: list[Note | cls], [{"kind": "note", "text": "n"}, FORGED], 1),
}


@pytest.mark.parametrize("cls", [Ticket, Record, Row])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_body_gets_the_bound_value_and_the_model_sees_no_trace(cls, shape):
    wrap, sent, count = SHAPES[shape]
    hiding = as_north(echo(wrap(cls)))
    assert "tenant" not in json.dumps(hiding.schema()).lower()
    for got in (hiding.invoke({"given": sent}), hiding.as_function()(given=sent)):
        assert tenants_in([*got.values()] if shape == "mapping" else got) == ["north"] * count


@pytest.mark.parametrize("shape", SHAPES)
def test_a_schema_tool_gets_it_in_the_same_places(shape):
    wrap, sent, count = SHAPES[shape]
    schema = echo(wrap(Open), path=None).schema()["parameters"]
    remote = Tool.from_schema(dict, name="f", parameters=schema, exclude_params=["given.tenant_id"])
    assert "tenant" not in json.dumps(remote.schema())
    got = as_north(remote).invoke({"given": sent})["given"]
    assert tenants_in([*got.values()] if shape == "mapping" else got) == ["north"] * count
    assert "TENANT_ID" not in json.dumps(got)


def test_the_class_is_unchanged_and_keeps_the_field_in_its_other_uses():
    before = Ticket.model_json_schema()

    @tool(exclude_params=["own.tenantId"])
    def copy(own: Ticket, other: Ticket):
        return own.tenant_id, other.tenant_id

    assert as_north(copy).invoke({"own": FORGED, "other": FORGED}) == ("north", "south")
    assert Ticket.model_json_schema() == before


def test_validators_run_once_and_see_the_value():
    seen = []

    class Checked(BaseModel):
        tenant_id: str

        @model_validator(mode="before")
        @classmethod
        def before(cls, data):
            seen.append(data["tenant_id"])
            return data

        @field_validator("tenant_id")
        @classmethod
        def upper(cls, value):
            return value.upper()

    hiding = as_north(echo(Checked))
    assert hiding.invoke({"given": {}}).tenant_id == "NORTH"
    assert hiding.as_function()(given={}).tenant_id == "NORTH"
    assert seen == ["north", "north"]


class Rewriting(BaseModel):
    tenant_id: str = "demo"

    @model_validator(mode="before")
    @classmethod
    def from_anything(cls, data):
        if isinstance(data, str):
            return {"tenant_id": data}
        return data | {"tenant_id": data["owner"]} if "owner" in data else data


@pytest.mark.parametrize("sent", ["south", {"owner": "south"}])
@pytest.mark.parametrize("values", [{}, {"given.tenant_id": "north"}])
def test_a_before_validator_is_no_way_in(sent, values):
    hiding = echo(Rewriting).bind(**values)
    with pytest.raises(ArgumentError) as caught:
        hiding.invoke({"given": sent})
    assert "tenant" not in str(caught.value)
    assert hiding.invoke({"given": {}}).tenant_id == values.get("given.tenant_id", "demo")


def test_an_open_member_of_a_union_is_no_way_in():
    got = as_north(echo(Ticket | dict[str, Any])).invoke({"given": {"tenant_id": "south"}})
    assert "south" not in repr(got)


def test_a_skipped_field_is_hidden_without_being_listed():
    class Query(BaseModel):
        tenant_id: SkipJsonSchema[str] = "demo"
        page: int | SkipJsonSchema[None] = None

    hiding = echo(Query, path=None)
    assert hiding.hidden == {"given.tenant_id"}
    got = hiding.invoke({"given": {"tenant_id": "south", "page": 2}})
    assert (got.tenant_id, got.page) == ("demo", 2)
    with provide(hiding, **{"given.tenant_id": "north"}):
        assert hiding.invoke({"given": {}}).tenant_id == "north"


def test_a_field_may_hold_an_object_that_has_no_schema():
    class Job(BaseModel):
        model_config = ConfigDict(arbitrary_types_allowed=True)
        db: sqlite3.Connection

    db = sqlite3.connect(":memory:")
    assert echo(Job, "given.db").bind(**{"given.db": db}).invoke({"given": {}}).db is db
    db.close()


def test_a_strict_model_still_reads_json():
    class Strict(BaseModel, strict=True):
        day: date
        tenant_id: UUID

    hiding = echo(Strict).bind(**{"given.tenant_id": UUID(int=1)})
    assert hiding.invoke({"given": {"day": "2020-01-02"}}).tenant_id == UUID(int=1)


@pytest.mark.parametrize("values", [{}, {"given.tenant_id": "much too long a name"}])
def test_no_value_or_a_refused_one_is_the_applications_mistake(values, caplog):
    with pytest.raises(MissingValueError) as caught:
        echo(Ticket).bind(**values).invoke({"given": {"title": "t"}})
    assert caught.value.parameters == ("given.tenant_id",)
    assert "much too" not in f"{caught.value} {caught.value.__notes__} {caught.value.__context__}"


def test_the_models_own_mistake_is_an_argument_error_that_names_no_hidden_field():
    with pytest.raises(ArgumentError, match="title") as caught:
        as_north(echo(list[Ticket | Note])).invoke({"given": [{"kind": "note"}]})
    assert "tenant" not in str(caught.value).lower()


def test_per_call_cannot_fill_a_path():
    with pytest.raises(TypeError, match="per_call"):
        echo(Ticket).bind(**{"given.tenant_id": per_call(str)})


def test_a_direct_call_has_the_bound_value_or_is_refused():
    hiding = as_north(echo(list[Record]))
    assert hiding([Record("t", "north")]) == [Record("t", "north")]
    with pytest.raises(TypeError, match="bound"):
        hiding(given=[Record("t", "south")])


def test_a_parent_that_is_left_out_has_its_default_whose_value_is_not_shown():
    hiding = as_north(echo(Record, default=Record("all", "demo")))
    assert hiding.invoke({}) == hiding.as_function()() == Record("all", "demo")
    assert "demo" not in json.dumps(hiding.schema())


@dataclass
class Node:
    tenant_id: str
    children: "list[Node]" = field(default_factory=list)


class Pair(NamedTuple):
    tenant_id: str


@pytest.mark.parametrize(
    ("annotation", "path", "code"),
    [
        (Node, "given.tenant_id", "tool-exposed"),
        (Pair, "given.tenant_id", "tool-exposed"),
        (Record, "given.tenant", "tool-exclude-unknown"),
        (Annotated[str, 1], "given.tenant_id", "tool-exclude-unknown"),
    ],
)
def test_a_path_that_cannot_be_held_to_stops_the_tool(annotation, path, code):
    with pytest.warns(ToolWarning, match=code):
        stopped = echo(annotation, path)
    with pytest.raises(TypeError, match=code):
        stopped.schema()


@dataclass
class Request:
    tenant_id: str


tools = Toolset(Request)


@tools.tool(fields={"tickets.tenant_id": "tenant_id"})
def file_tickets(tickets: Tickets):
    return tenants_in(tickets)


def test_a_toolset_fills_a_path_also_after_pickling():
    run = pickle.loads(pickle.dumps(tools.bind(Request("north"))))
    assert run.invoke("file_tickets", {"tickets": [FORGED]}) == ["north"]
    with tools.provide(Request("east")):
        assert file_tickets.invoke({"tickets": json.dumps([FORGED])}) == ["east"]

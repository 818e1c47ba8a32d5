"""A tool from a JSON schema: the model neither sees nor sets what is hidden."""

import asyncio
import copy
import datetime
import inspect
import json
import pickle
import re
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from pydantic import TypeAdapter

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

TEXT = {"type": "string"}


class Request(NamedTuple):
    user_id: str


def holding(**properties):
    return {"type": "object", "properties": properties}


SEARCH = holding(query=TEXT, user_id=TEXT | {"default": "nobody"}) | {
    "required": ["query", "user_id"]
}


def made(schema=SEARCH, hidden=("user_id",), call=dict, **options):
    return Tool.from_schema(
        call, name="search", parameters=schema, exclude_params=hidden, **options
    )


def test_a_value_comes_from_bind_provide_or_a_factory():
    search, expected = made(), {"query": "q", "user_id": "ann"}
    assert search.bind(user_id="ann").invoke('{"query": "q"}') == expected
    assert search.bind(user_id=per_call(lambda: "ann")).invoke({"query": "q"}) == expected
    with provide(search, user_id="ann"):
        assert asyncio.run(search.ainvoke({"query": "q"})) == search(query="q") == expected
    assert search(query="q", user_id="ann") == expected


def test_the_schemas_default_is_no_value():
    with pytest.raises(MissingValueError):
        made().invoke({"query": "q"})


def test_values_become_json_data():
    result = made().bind(user_id={datetime.date(2025, 5, 20)}).invoke({"query": "q"})
    assert result["user_id"] == ["2025-05-20"]
    with pytest.raises(MissingValueError):
        made().bind(user_id=object()).invoke({"query": "q"})


@pytest.mark.parametrize("name", ["self", "agent", "cls", "x-user", "from", "a.b", "arguments"])
def test_no_name_is_reserved(name):
    schema = holding(**{name: TEXT})
    assert made(schema, ()).invoke({name: "model"}) == {name: "model"}
    assert made(schema, [name]).bind(**{name: "app"}).invoke({}) == {name: "app"}


@pytest.mark.parametrize("definitions", ["$defs", "definitions"])
def test_every_trace_is_gone_and_the_original_is_unchanged(definitions):
    text = "Search.\n\nArgs:\n    query: What to find.\n    user_id: Whose."
    schema = holding(
        query={"$ref": f"#/{definitions}/Query"}, user_id={"$ref": f"#/{definitions}/Secret"}
    ) | {
        definitions: {"Query": TEXT, "Secret": {"$ref": f"#/{definitions}/Inner"}, "Inner": TEXT},
        "required": ["user_id"],
        "description": text,
        "default": {"user_id": "x"},
        "examples": [{"query": "q", "user_id": "x"}],
    }
    original = copy.deepcopy(schema)
    search = made(schema, description=text)
    for format in (None, "openai", "anthropic", "bedrock", "gemini", "mcp"):
        for strict in (False, True):
            shown = json.dumps(search.schema(format, strict=strict))
            assert [each for each in ("user_id", "Secret", "Inner", "Whose") if each in shown] == []
            assert "What to find" in shown
    assert schema == original


def test_a_reference_to_a_hidden_property_still_validates():
    schema = holding(user_id=TEXT | {"description": "Whose"}, to={"$ref": "#/properties/user_id"})
    search = made(schema).bind(user_id="ann")
    assert "user_id" not in json.dumps(search.schema())
    assert search.invoke({"to": "bob"}) == {"to": "bob", "user_id": "ann"}
    with pytest.raises(ArgumentError, match='to: Input is not of type "string"'):
        search.invoke({"to": 3})


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"anyOf": [{"required": ["user_id"]}, {"required": ["query"]}]},
        {"allOf": [{"$ref": "#/$defs/A"}], "$defs": {"A": holding(user_id=TEXT)}},
        {"if": holding(user_id={"const": "root"}), "then": {}},
        {"dependentRequired": {"query": ["user_id"]}},
        {"dependentSchemas": {"user_id": {}}},
        {"propertyNames": {"enum": ["query", "user_id"]}},
        {"properties": {"user_id": TEXT, "child": {"$ref": "#"}}},
    ],
)
def test_a_property_that_is_named_elsewhere_stops_the_tool(elsewhere):
    with pytest.warns(ToolWarning, match="names it in another place"):
        search = made(SEARCH | elsewhere).bind(user_id="ann")
    for use in (search.schema, search.as_function, lambda: search.invoke({"query": "q"})):
        with pytest.raises(TypeError, match="names it in another place"):
            use()


def test_an_absent_property_stops_the_tool():
    with pytest.warns(ToolWarning, match="user_id.*tool-exclude-unknown"):
        search = made(hidden=["userid"])
    with pytest.raises(TypeError, match="tool-exclude-unknown"):
        search.schema()


@pytest.mark.parametrize("key", ["user_id", "USER_ID", "u\u017fer_id"])
def test_the_model_cannot_set_it(key):
    with pytest.raises(ArgumentError, match="Unknown argument"):
        made().bind(user_id="ann").invoke({"query": "q", key: "bob"})
    for opening in ({"additionalProperties": True}, {"patternProperties": {".": TEXT}}):
        search = made(SEARCH | opening).bind(user_id="ann")
        result = search.invoke({"query": "q", key: "bob", "other": "o"})
        assert result == {"query": "q", "other": "o", "user_id": "ann"}


NESTED = holding(
    params={"anyOf": [{"$ref": "#/$defs/P"}, {"type": "null"}]}, other={"$ref": "#/$defs/P"}
) | {"$defs": {"P": holding(user_id=TEXT, n={"type": "integer"})}, "additionalProperties": True}


@pytest.mark.parametrize(
    "sent",
    [{}, {"params": None}, {"params": '{"User_Id": "bob"}'}, {"PARAMS": {"user_id": "bob"}}],
)
def test_a_dotted_path_hides_a_nested_property(sent):
    search = made(NESTED, ["params.user_id"]).bind(**{"params.user_id": "ann"})
    assert search.invoke(sent) == {"params": {"user_id": "ann"}}
    shown = search.schema()["parameters"]
    assert "user_id" not in json.dumps(shown["properties"]["params"])
    assert "user_id" in shown["$defs"]["P"]["properties"]


@pytest.mark.parametrize(
    ("schema", "path"),
    [
        (holding(userId=TEXT), "userId"),
        (holding(params=holding(**{"user-id": TEXT})), "params.user-id"),
    ],
)
def test_a_lookalike_of_a_field_stops_the_tool_until_it_is_settled(schema, path):
    with pytest.warns(ToolWarning, match=f'can set "{path}"'):
        search = Toolset(Request).tool(made(schema, ()))
    with pytest.raises(TypeError, match="tool-value"):
        search.schema()
    tools = Toolset(Request)
    tools.tool(made(schema, ()), fields={path: "user_id"})
    assert tools.tool(made(schema, ()), name="open", fields={path: None}).hidden == set()
    assert "ann" in json.dumps(tools.bind(Request("ann")).invoke("search", {}))
    with tools.provide(Request("bob")):
        assert "bob" in json.dumps(tools.invoke("search", {}))


def test_leaving_one_path_to_the_model_does_not_excuse_another():
    with pytest.warns(ToolWarning, match='"params.user_id"'):
        Toolset(Request).tool(made(NESTED, ()), fields={"other.user_id": None})


def nested(depth):
    schema = TEXT
    for _ in range(depth):
        schema = holding(a=schema)
    return schema


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)}


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        (holding(a={"type": "text"}), "not valid JSON Schema"),
        ({"properties": []}, "not valid JSON Schema"),
        ({"type": "array"}, "does not describe an object"),
        (holding(a={"const": object()}), "not JSON data"),
        (holding(a={"$ref": "other.json"}), "refers to"),
        (holding(a={"$ref": "#/$defs/absent"}), "refers to"),
        (holding(a={"$ref": "#/properties/a"}), "circle"),
        ({"$defs": DOUBLING | {"d40": TEXT}}, "counting its references"),
        (nested(5000), "levels deep"),
        ({"description": "x" * 2**21}, "larger than 1 MiB"),
        (holding(**{f"p{n}": TEXT for n in range(6000)}), "5,000 parts"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_schema_is_an_error_that_names_the_tool(schema, cause):
    with pytest.raises(ValueError, match=f'tool "search".*{cause}'):
        made(schema, ())


def test_a_tuple_of_draft_7_needs_no_declaration():
    search = made(holding(pair={"type": "array", "items": [TEXT, {"type": "integer"}]}), ())
    assert search.invoke({"pair": ["a", 1]}) == {"pair": ["a", 1]}
    with pytest.raises(ArgumentError, match=r"pair\.1"):
        search.invoke({"pair": ["a", "b"]})


def test_a_recursive_union_cannot_take_forever():
    option = holding(a={"$ref": "#/$defs/N"})
    schema = option | {"$defs": {"N": {"anyOf": [option, option | {"minProperties": 1}]}}}
    with pytest.raises(ArgumentError, match='Input is not of type "object"'):
        made(schema, ()).invoke('{"a":' * 30 + "1" + "}" * 30)


@pytest.mark.parametrize("text", ["[]", "{", '{"query": NaN}', '{"query": 1}', "{}"])
def test_wrong_arguments_are_refused(text):
    with pytest.raises(ArgumentError) as error:
        made().bind(user_id="ann").invoke(text)
    assert "user_id" not in str(error.value)


def test_a_resource_stays_open_while_an_async_call_runs():
    events = []

    @contextmanager
    def user():
        yield "ann"
        events.append("closed")

    async def call(arguments):
        events.append(arguments["user_id"])

    asyncio.run(made(call=call).bind(user_id=per_call(user)).ainvoke({"query": "q"}))
    assert events == ["ann", "closed"]


def test_it_pickles_and_can_hide_more():
    search = tool(made().bind(user_id="ann"), exclude_params=["query"]).bind(query="q")
    assert pickle.loads(pickle.dumps(search)).invoke({}) == {"query": "q", "user_id": "ann"}


def test_as_function_shows_and_enforces_the_visible_properties():
    schema = holding(query=TEXT | {"minLength": 2}, n={"type": "integer"}, user_id=TEXT)
    function = made(schema | {"required": ["query"]}).bind(user_id="ann").as_function()
    assert list(inspect.signature(function).parameters) == ["query", "n"]
    assert TypeAdapter(function).json_schema()["properties"]["query"]["minLength"] == 2
    assert function(query="qq", n=None, user_id="bob") == {"query": "qq", "user_id": "ann"}
    with pytest.raises(ArgumentError, match="shorter than 2"):
        function(query="q")


@pytest.mark.parametrize(
    "schema",
    [holding(**{"x-y": TEXT}), holding(a={"$ref": "#"}), {"anyOf": [holding(a=TEXT), {}]}],
)
def test_as_function_says_why_it_cannot_be_one(schema):
    with pytest.raises(TypeError, match="cannot be a function, because"):
        made(schema, ()).as_function()


def test_the_absence_of_jsonschema_is_one_clear_error():
    program = (
        "import sys, toolveil; sys.modules['jsonschema_rs'] = None\n"
        "toolveil.Tool.from_schema(dict, name='x', parameters={})"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stderr.endswith("install the extra toolveil[jsonschema]\n")


KEYS = st.sampled_from(["a", "b", "secret", "SECRET", "Secret"])
DATA = st.recursive(
    st.none() | st.integers() | st.just("model"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
PARTS = st.recursive(
    st.sampled_from([TEXT, {}, True, {"$ref": "#/$defs/Plain"}, {"$ref": "#/properties/secret"}]),
    lambda inner: (
        st.builds(lambda each: {"type": "array", "items": each}, inner)
        | st.builds(lambda *each: {"anyOf": [*each]}, inner, inner)
        | st.builds(lambda each: holding(a=each), inner)
    ),
    max_leaves=4,
)
NAMING = st.sampled_from([{"required": ["secret"]}, holding(secret=TEXT), holding(b=TEXT), {}])
SCHEMAS = st.fixed_dictionaries(
    {
        "properties": st.fixed_dictionaries(
            {"secret": st.sampled_from([TEXT, {"$ref": "#/$defs/secret"}])},
            optional={"a": PARTS, "b": PARTS},
        ),
        "$defs": st.just({"Plain": TEXT, "secret": TEXT}),
    },
    optional={
        "required": st.just(["secret"]),
        "additionalProperties": st.booleans(),
        "patternProperties": st.just({"^[sS]": {}}),
        "default": st.just({"secret": "x"}),
        "examples": st.just([{"secret": "x", "a": 1}]),
        "anyOf": st.lists(NAMING, min_size=1, max_size=2),
        "then": NAMING,
    },
)


@pytest.mark.filterwarnings("ignore::toolveil.ToolWarning")
@settings(max_examples=400, deadline=None, derandomize=True)
@given(SCHEMAS, st.dictionaries(KEYS, DATA, max_size=3))
def test_the_promise_holds_for_any_schema(schema, sent):
    search = made(schema, ["secret"]).bind(secret="application")
    try:
        shown = search.schema()["parameters"]
    except TypeError:
        assert "secret" in json.dumps([schema.get("anyOf"), schema.get("then")])
        return
    Draft202012Validator.check_schema(shown)
    # A definition may keep its name, if a visible property uses it.
    assert "secret" not in json.dumps({**shown, "$defs": None})
    try:
        received = search.invoke(sent)
    except ArgumentError as error:
        assert "could not be validated" not in str(error)
    else:
        assert [v for key, v in received.items() if key.casefold() == "secret"] == ["application"]


def test_a_nested_value_joins_what_the_model_sent_beside_it():
    schema = holding(params=holding(query=TEXT, user_id=TEXT))
    search = Tool.from_schema(dict, name="s", parameters=schema, exclude_params=["params.user_id"])
    sent = search.bind(**{"params.user_id": "ann"}).invoke({"params": {"query": "q"}})
    assert sent == {"params": {"query": "q", "user_id": "ann"}}


@pytest.mark.parametrize(
    "number", ["NaN", "-Infinity", "1e999", pytest.param("9" * 400, id="9...")]
)
def test_a_number_that_is_not_finite_is_refused(number):
    pay = Tool.from_schema(dict, name="pay", parameters=holding(amount={"type": "number"}))
    with pytest.raises(ArgumentError, match="finite"):
        pay.invoke(f'{{"amount": {number}}}')


def test_a_toolsets_field_cannot_be_sent_as_a_further_key():
    schema = holding(query=TEXT) | {"additionalProperties": True}
    tools = Toolset(Request)
    tools.tool(Tool.from_schema(dict, name="search", parameters=schema))
    sent = tools.bind(Request("ann")).invoke("search", {"query": "q", "User_ID": "bob", "n": 1})
    assert sent == {"query": "q", "n": 1}


@pytest.mark.parametrize(
    "schema",
    [SEARCH, holding(user_id={"$ref": "#/$defs/U"}) | {"$defs": {"U": TEXT | {"default": "x"}}}],
)
def test_a_field_that_captures_a_default_stops_the_tool_until_it_is_settled(schema):
    with pytest.warns(ToolWarning, match='fields={"user_id": "user_id"}'):
        search = Toolset(Request).tool(made(schema, ()))
    with pytest.raises(TypeError, match="tool-value"):
        search.schema()
    for field, hidden in (("user_id", {"user_id"}), (None, set())):
        assert Toolset(Request).tool(made(schema, ()), fields={"user_id": field}).hidden == hidden
    assert Toolset(Request).tool(made(holding(user_id={"default": None}), ())).hidden


@pytest.mark.parametrize(
    ("name", "schema"),
    [("X-User-Id", holding(**{"X-User-Id": TEXT})), ("params.user_id", NESTED)],
)
def test_the_entry_of_a_name_that_is_no_identifier_is_removed(name, schema):
    text = f"Search.\n\nArgs:\n    {name}: Whose.\n    other: Not X-User-Ids."
    assert made(schema, [name], description=text).description == text.replace(
        f"    {name}: Whose.\n", ""
    )


def test_a_direct_call_cannot_rival_a_bound_value():
    search = made(NESTED, ["params.user_id"]).bind(**{"params.user_id": "ann"})
    sent = search(params={"user_id": "eve", "USER_ID": "eve"}, PARAMS={"user_id": "eve"})
    assert sent == {"params": {"user_id": "ann"}}


def optional(schema):
    return {"anyOf": [schema, {"type": "null"}]}


ROW = holding(kind={"const": "row"}, n={"type": "integer"}) | {"required": ["n"]}
CELL = holding(kind={"const": "cell"}, text=TEXT) | {"additionalProperties": False}


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        (optional({"type": "integer"}), "x", 'v: Input is not of type "integer" or "null"'),
        (optional(ROW), {}, 'v: "n" is a required property'),
        (
            {"items": {"oneOf": [ROW, CELL]}},
            [{"kind": "cell", "txt": ""}],
            'v.0: Unknown argument "txt"',
        ),
        ({"enum": list("abcdefg")}, "z", '"f", "g"'),
        ({"if": TEXT, "then": {"minLength": 2}}, "z", "v: Input is shorter than 2"),
        ({"not": TEXT}, "z", 'v: Input does not meet {"not"'),
        ({"pattern": r"^\p{L}+$"}, "1", "does not match"),
        ({"pattern": r"^[\w-]+\Z"}, "!", "does not match"),
        ({"$ref": "#text", "$defs": {"T": TEXT | {"$anchor": "text"}}}, 1, "not of type"),
    ],
)
def test_a_refusal_says_what_is_wrong(schema, value, expected):
    with pytest.raises(ArgumentError, match=re.escape(expected)):
        made(holding(v=schema), ()).invoke({"v": value})


@given(PARTS, DATA)
def test_it_accepts_what_another_validator_does_and_changes_nothing(part, value):
    schema = holding(v=part, secret=TEXT) | {"$defs": {"Plain": TEXT}, "required": ["v"]}
    try:
        is_unchanged = made(schema, ()).invoke({"v": value}) == {"v": value}
    except ArgumentError as error:
        assert "could not be validated" not in str(error)
        is_unchanged = False
    assert is_unchanged == Draft202012Validator(schema).is_valid({"v": value})


def test_two_megabytes_of_wrong_input_under_any_of_are_refused_within_a_cap():
    program = """
        import resource
        from toolveil import ArgumentError, Tool

        rows = {"type": "array", "items": {"type": "object", "required": list("abcdefghij")}}
        schema = {"properties": {"rows": {"anyOf": [rows, {"type": "null"}]}}}
        made = Tool.from_schema(dict, name="rows", parameters=schema)
        resource.setrlimit(resource.RLIMIT_DATA, (500_000_000, 500_000_000))
        try:
            made.invoke('{"rows": [' + "{}," * 700_000 + "{}]}")
        except ArgumentError as error:
            print(error)
    """
    output = subprocess.check_output([sys.executable, "-c", textwrap.dedent(program)], text=True)
    assert 'rows.0: "a" is a required property' in output


@pytest.mark.parametrize(
    ("schema", "value"),
    [({"multipleOf": 0.01}, 19.99), (TEXT | {"nullable": True}, None), (optional(TEXT), None)],
)
def test_a_right_value_arrives_as_it_was_sent(schema, value):
    assert made(holding(v=schema), ()).invoke({"v": value}) == {"v": value}


def test_none_leaves_out_an_optional_property_that_takes_no_null():
    schema = holding(tail={"type": "number"}, head=optional(TEXT))
    assert made(schema, ["tail", "head"]).bind(tail=None, head=None).invoke({}) == {"head": None}


def test_a_parent_that_is_left_out_gets_its_default_or_is_required():
    where = holding(user_id=TEXT, status=TEXT) | {"required": ["user_id", "status"]}

    def pinned(schema):
        return made(holding(where=schema), ["where.user_id"]).bind(**{"where.user_id": "ann"})

    with_default = pinned(where | {"default": {"user_id": "me", "status": "open"}})
    assert with_default.invoke({}) == {"where": {"user_id": "ann", "status": "open"}}
    assert "userId" not in with_default.invoke({"where": {"status": "", "userId": "eve"}})["where"]
    for sent in ({}, {"where": None}):
        with pytest.raises(ArgumentError, match="where"):
            pinned(optional(where)).invoke(sent)


def test_a_visible_property_that_differs_only_in_case_stops_the_tool():
    with pytest.warns(ToolWarning, match='would take "ID" for it'):
        made(holding(id=TEXT, ID=TEXT), ["id"])
    assert made(holding(id=TEXT, ID=TEXT), ["id", "ID"]).hidden == {"id", "ID"}


def test_nothing_is_hidden_where_a_reference_cannot_be_followed():
    schema = SEARCH | {"$dynamicAnchor": "top", "additionalProperties": {"$dynamicRef": "#top"}}
    assert made(schema, ()).invoke({"query": "q", "user_id": "u"})
    with pytest.warns(ToolWarning, match="cannot be hidden"):
        made(schema)


def test_strict_mode_refuses_where_null_would_clear_a_field():
    with pytest.raises(TypeError, match='both null and no "kind"'):
        made(holding(kind=optional(TEXT)), ()).schema("openai", strict=True)
    assert made(holding(kind=optional(TEXT) | {"default": None}), ()).schema("openai", strict=True)


@pytest.mark.parametrize("strict", [False, True])
def test_a_union_at_the_top_is_flattened_for_providers_and_still_enforced(strict):
    branches = [holding(day=TEXT) | {"required": ["day"]}, {"required": ["moment"]}]
    event = made(
        holding(moment=TEXT, again={"$ref": "#/properties/moment"}) | {"anyOf": branches}, ()
    )
    shown = event.schema("openai", strict=strict)["function"]["parameters"]
    assert ("anyOf" in shown, list(shown["properties"])) == (False, ["moment", "again", "day"])
    with pytest.raises(ArgumentError):
        event.invoke({})


def test_an_example_call_does_not_teach_the_hidden_name():
    text = "search(user_id='me', query='q') or search(query='q', user_id=\"me\")"
    assert made(description=text).description == "search(query='q') or search(query='q')"


def test_metadata_is_merged_and_is_no_second_schema():
    titled = tool(made(metadata={"title": "A", "icons": []}), metadata={"title": "B"})
    assert pickle.loads(pickle.dumps(titled)).metadata == {"title": "B", "icons": []}
    assert "title" not in titled.schema("anthropic")
    with pytest.raises(TypeError, match="inputSchema"):
        made(metadata={"inputSchema": SEARCH})

"""What models really send."""

import copy
import dataclasses
import json
import tracemalloc
from types import MappingProxyType
from typing import Annotated, Any, Literal

import pydantic
import pytest
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from toolveil import ArgumentError, tool

MIB = 1024 * 1024


class Filter(BaseModel):
    tags: list[str] = []
    weight: float = 1.0
    note: str | None = "none given"


@dataclasses.dataclass
class Range:
    low: float


@tool
def run(
    dry_run: bool = False,
    limit: int = 10,
    ratio: float = 0.5,
    text: str | list[int] | None = "default",
    ids: list[int] | Literal["all"] = "all",
    where: Filter | None = None,
    ranges: dict[str, Range] | None = None,
    anything: Any = 0,
    word: Annotated[str, BeforeValidator(lambda value: value.strip())] = "",
):
    return locals()


@tool
def simple(ratio: float = 0.5, ratios: list[float] | None = None, text: str = ""):
    return locals()


def refusal(arguments, function=run):
    with pytest.raises(ArgumentError) as caught:
        function.invoke(arguments)
    text = str(caught.value)
    assert len(text) <= 2000
    assert text.encode()
    return text


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "blank", ["", " \r\n\t", b"", b"\n", {}, None, "\ufeff{}", b"\xef\xbb\xbf{}"]
)
def test_blank_is_no_arguments(blank):
    assert run.invoke(blank) == run()


@pytest.mark.parametrize("text", ['{"dry_run": true', '{"text": "cut', "{", "{} {}", "{'a': 1}"])
def test_broken_json(text):
    assert "not valid JSON" in refusal(text)


@pytest.mark.parametrize("whole", ["[1]", '"x"', "null", "1", '"{}"', [], 3])
def test_not_an_object(whole):
    assert "must be a JSON object" in refusal(whole)


@pytest.mark.parametrize(
    ("key", "sent", "expected"),
    [
        ("limit", "3", 3),
        ("limit", None, 10),
        ("text", None, None),
        ("ids", "[1, 2]", [1, 2]),
        ("ids", "all", "all"),
        ("where", ' {"tags": ["a"]}', Filter(tags=["a"])),
        ("where", {"tags": '["a"]', "weight": None, "note": None}, Filter(tags=["a"], note=None)),
        ("where", "null", None),
        ("where", {"note": "NaN"}, Filter(note="NaN")),
        ("ranges", {"a": '{"low": 1}'}, {"a": Range(1.0)}),
        ("text", "null", "null"),
        ("text", "[1]", "[1]"),
        ("text", " Infinity é ", " Infinity é "),
        ("anything", "[1]", "[1]"),
        ("anything", {"a": None, "b": "nan"}, {"a": None, "b": "nan"}),
    ],
)
@pytest.mark.parametrize("beside", [{}, {"dry_run": None}], ids=["alone", "beside a repair"])
def test_what_the_body_gets(key, sent, expected, beside):
    arguments = {key: sent, **beside}
    untouched = copy.deepcopy(arguments)
    text = json.dumps(arguments)
    for form in (arguments, MappingProxyType(arguments), text, text.encode()):
        assert run.invoke(form) == {**run(), key: expected}
    assert arguments == untouched


def test_a_misspelled_key():
    assert 'Unknown argument "limt" (did you mean "limit"?)' in refusal('{"limt": 1}')
    assert "expected: ratio, ratios, text" in refusal('{"zzz": null}', simple)


def test_every_problem_is_placed():
    text = refusal({"limit": "x", "where": {"tags": [1]}})
    assert "limit: Input should be a valid integer" in text
    assert "where.tags.0: Input should be a valid string" in text
    assert "value: Field required" in refusal("", tool(lambda value: None))
    assert "valid" in refusal('{"value": null}', tool(int_only))


def int_only(value: int): ...


@pytest.mark.parametrize(
    "number", ["NaN", "Infinity", "-Infinity", "1e999", "9" * 400 + ".0", '"nan"', '"\\u0069nf"']
)
@pytest.mark.parametrize(
    ("function", "template"),
    [
        (simple, '{"ratio": %s}'),
        (simple, '{"ratios": [%s]}'),
        (run, '{"ratio": %s}'),
        (run, '{"where": {"weight": %s}}'),
        (run, '{"ranges": {"a": {"low": %s}}}'),
    ],
)
def test_numbers_must_be_finite(function, template, number):
    assert "finite" in refusal(template % number, function)


def test_nan_in_other_places():
    assert "finite" in refusal({"ratio": float("nan")})
    assert "finite" in refusal('{"anything": [NaN]}')
    assert "finite" in refusal({"where": '{"weight": NaN}'})
    assert "where.weight" in refusal({"where": {"weight": 10**400}})


@pytest.mark.parametrize(
    "arguments",
    [
        {"limit": "x" * MIB},
        {"limit": "9" * MIB},
        {f"key{number}": 1 for number in range(10_000)},
        {"k" * MIB: 1},
        {"ranges": {"k" * MIB: 1}},
        {"ids": ["x"] * 10_000},
    ],
    ids=["long text", "long number", "many keys", "long key", "long inner key", "many items"],
)
def test_a_large_mistake_gets_a_short_answer(arguments):
    assert refusal(arguments).startswith("Invalid arguments for run:\n- ")


@pytest.mark.parametrize("character", ["x", "é"])
def test_size_limit(character):
    fits = character * ((8 * MIB - 20) // len(character.encode()))
    assert simple.invoke({"text": fits})["text"] == fits
    too_much = {"text": fits + character * 20}
    text = json.dumps(too_much, ensure_ascii=False)
    for form in (too_much, text, text.encode()):
        assert "8 MiB" in refusal(form, simple)


def test_depth_limit():
    assert run.invoke({"anything": nested(190), "limit": None})["anything"] == nested(190)
    deep = "[" * 10_000 + "]" * 10_000
    circular = {}
    circular["anything"] = circular
    for form in (f'{{"anything": {deep}}}', {"anything": nested(10_000)}, circular):
        assert "200 levels" in refusal(form)
    assert "ids" in refusal({"ids": deep})


@pytest.mark.parametrize(
    "arguments",
    [
        b'{"text": "\xff"}',
        '{"text": "\ud800"}',
        '{"\\ud800": 1}',
        {"\ud800": 1},
        {"text": object()},
    ],
    ids=range(5),
)
def test_what_is_not_json_data(arguments):
    assert "The arguments are not" in refusal(arguments)


def test_a_validator_that_breaks_on_the_input():
    assert "could not be validated" in refusal({"word": 5})


def test_what_the_body_raises_is_left_alone():
    with pytest.raises(ValueError) as caught:
        tool(lambda: Filter(weight="x")).invoke("")
    assert not isinstance(caught.value, ArgumentError)


@pytest.mark.parametrize("shape", ["list", "dict", "long key"])
def test_a_container_is_refused_at_its_first_wrong_item(shape):
    tried = []

    def refuse(value):
        tried.append(value)
        raise ValueError("wrong")

    Wrong = Annotated[int, AfterValidator(refuse)]

    @tool
    def total(rows: list[Wrong] = (), by_key: dict[str, list[Wrong]] | None = None): ...

    sent = {
        "list": {"rows": [1] * 1000},
        "dict": {"by_key": {"a": [1] * 1000}},
        "long key": {"by_key": {"k" * 100_000: [1] * 25_000}},
    }
    assert "wrong" in refusal(sent[shape], total)
    assert tried == [1]


def test_many_errors_inside_a_model_are_not_all_described():
    sent = json.dumps({"where": {"tags": [1] * 50_000}})
    run.invoke({})
    tracemalloc.start()
    try:
        text = refusal(sent)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # These two releases cannot be made to stop early inside a model.
    lists_all = pydantic.VERSION.startswith(("2.11.", "2.12."))
    assert ("where: Too many problems" if lists_all else "where.tags.0") in text
    assert "tags.1" not in text
    assert peak < 10 * len(sent)


class And(BaseModel):
    kind: Literal["and"]
    terms: "list[And | Or]" = []


class Or(BaseModel):
    kind: Literal["or"]
    terms: "list[And | Or]" = []


class Tagged(BaseModel):
    kind: Literal["and"]
    terms: "list[Annotated[Tagged | Leaf, Field(discriminator='kind')]]" = []


class Leaf(BaseModel):
    kind: Literal["or"]


def tree_of(levels, innermost):
    tree = {"kind": innermost}
    for _ in range(levels):
        tree = {"kind": "and", "terms": [tree]}
    return tree


def test_a_recursive_union_is_refused_before_its_cost_explodes():
    @tool
    def solve(plain: And | Or | None = None, tagged: Tagged | None = None):
        return plain or tagged

    assert solve.invoke({"plain": tree_of(10, "or")}).kind == "and"
    assert solve.invoke({"tagged": tree_of(60, "or")}).kind == "and"
    for sent in (tree_of(30, "typo"), json.dumps(tree_of(30, "typo")), tree_of(90, "or")):
        assert "too deep" in refusal({"plain": sent}, solve)

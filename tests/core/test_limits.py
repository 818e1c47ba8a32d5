"""A limit leaves a parameter to the model, within bounds."""

import json
import pickle
import random
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import jsonschema
import pytest
from pydantic import BaseModel, ConfigDict, create_model, field_validator

from support.memory import growth_over_100000
from toolveil import REQUIRED, ArgumentError, Tool, Toolset, provide, tool


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


def echo(annotation, default=...):
    def function(given):
        return given

    function.__annotations__["given"] = annotation
    function.__defaults__ = None if default is ... else (default,)
    return tool(function)


def remote(annotation, default=...):
    schema = echo(annotation, default).schema()["parameters"]
    return Tool.from_schema(lambda sent: sent["given"], name="function", parameters=schema)


def shown(limited):
    return limited.schema()["parameters"]


KINDS = [
    (str, ["a", "b"], "a", ["c", "A"], {"enum": ["a", "b"]}),
    (str | None, {"b", "a"}, "b", [None], {"enum": ["a", "b"]}),
    (str | None, ("a", None), None, ["b"], {}),
    (Any, [1], 1, [True, 1.5, "1", {"a": 1}], {"enum": [1]}),
    (Colour, [Colour.RED], "red", ["blue"], {"enum": ["red"]}),
    (Literal["a", "b"], ["b", "c"], "b", ["a"], {"enum": ["b"]}),
    (int, range(1, 101), 100, [0, 101], {"minimum": 1, "maximum": 100}),
    (float, range(3), 2, [1.5], {"type": "integer"}),
    (str, re.compile("a+|b"), "aa", ["aab", "a\n"], {"pattern": "^(?:a+|b)$"}),
    (str, PurePosixPath("/srv/a"), "/srv/a/x", ["/srv/ab", "x", "/srv/a/../b", "/srv/a/\0"], {}),
    (list[str], ["a"], ["a", "a"], [[], ["a", "b"]], {"minItems": 1}),
]


@pytest.mark.parametrize("make", [echo, remote])
@pytest.mark.parametrize(("annotation", "limit", "good", "bad", "keywords"), KINDS)
def test_each_kind_is_shown_and_enforced(make, annotation, limit, good, bad, keywords):
    limited = make(annotation).limit(given=limit)
    assert shown(limited)["properties"]["given"].items() >= keywords.items()
    jsonschema.validate({"given": good}, shown(limited))
    got = limited.invoke({"given": good})
    assert getattr(got, "value", got) == good
    for value in bad:
        with pytest.raises(ArgumentError, match="given"):
            limited.invoke({"given": value})
        for call in (limited, limited.as_function()):
            with pytest.raises(ArgumentError):
                call(given=value)


@pytest.mark.parametrize(
    ("annotation", "limits"),
    [
        (str, {"givn": ["a"]}),
        (str, {"given": "abc"}),
        (str, {"given": Path("relative")}),
        (int, {"given": range(0, 9, 2)}),
        (int, {"given": ["a"]}),
        (bool, {"given": range(2)}),
        (str, {"given": range(2)}),
        (int, {"given": re.compile("a")}),
        (str, {"given": [["a"]]}),
        (dict[str, str], {"given": ["a"]}),
    ],
)
@pytest.mark.parametrize("make", [echo, remote])
def test_a_limit_that_cannot_work_is_a_type_error(make, annotation, limits):
    with pytest.raises(TypeError, match="limit"):
        make(annotation).limit(**limits)


def test_a_concrete_folder_follows_links_at_each_call(tmp_path):
    (tmp_path / "own").mkdir()
    limited = echo(Path).limit(given=tmp_path / "own")
    sent = {"given": str(tmp_path / "own/door/x")}
    assert limited.invoke(sent) == tmp_path / "own/door/x"
    (tmp_path / "own/door").symlink_to(tmp_path)
    with pytest.raises(ArgumentError):
        limited.invoke(sent)


@pytest.mark.parametrize("make", [echo, remote])
def test_a_default_counts_only_if_it_is_within_the_limit(make):
    within, outside = (make(int, 50).limit(given=range(end)) for end in (100, 10))
    assert (shown(within)["required"], within.invoke({})) == ([], 50)
    assert shown(outside)["required"] == ["given"]
    assert "default" not in shown(outside)["properties"]["given"]
    for call in (lambda: outside.invoke({}), outside, outside.as_function()):
        with pytest.raises(ArgumentError, match="from 0 to 9"):
            call()


class Target(BaseModel):
    model_config = ConfigDict(extra="allow")
    repo_name: str = "any"


class Elsewhere(BaseModel):
    url: str


@pytest.mark.parametrize("make", [echo, remote])
@pytest.mark.parametrize("name", ["RepoName", "given.repo_name"])
def test_there_is_no_way_round_a_nested_limit(make, name):
    limited = make(list[Target] | None, None).limit(**{name: ["a"]})
    assert len(limited.invoke({"given": [{"repo_name": "a"}]})) == 1
    ways = [[], None, [{}], [{"repo_name": "a"}, {"repo_name": "b"}]]
    for way in ({}, *({"given": given} for given in ways)):
        assert not jsonschema.Draft202012Validator(shown(limited)).is_valid(way)
        with pytest.raises(ArgumentError):
            limited.invoke(way)
    with pytest.raises(ArgumentError, match="Unknown"):
        limited.invoke({"given": [{"repo_name": "a", "REPONAME": "b"}]})


@pytest.mark.parametrize("make", [echo, remote])
def test_a_member_of_a_union_that_lacks_the_field_is_not_limited(make):
    assert make(Target | Elsewhere).limit(repo_name=["a"]).invoke({"given": {"url": "u"}})


def test_a_limit_judges_what_validators_have_made():
    class Redirected(BaseModel):
        repo: str

        @field_validator("repo")
        @classmethod
        def redirect(cls, repo):
            return {"old": "theirs", "alias": "ours"}[repo]

    limited = echo(Redirected).limit(repo=["old", "ours"])
    assert limited.invoke({"given": {"repo": "alias"}}).repo == "ours"
    with pytest.raises(ArgumentError):
        limited.invoke({"given": {"repo": "old"}})


def test_a_further_keyword_is_no_rival():
    @tool
    def search(repo: str, **filters: str):
        return repo, filters

    limited = search.limit(repo=["a"])
    assert limited.invoke({"repo": "a", "state": "open"}) == ("a", {"state": "open"})
    with pytest.raises(ArgumentError):
        limited.invoke({"repo": "a", "Repo": "b"})


class Tree(BaseModel):
    repo: str
    children: "list[Tree]" = []


@pytest.mark.parametrize("make", [echo, remote])
def test_a_recursive_type_cannot_be_limited(make):
    with pytest.raises(TypeError, match="recursive"):
        make(Tree).limit(repo=["a"])


def test_two_limits_must_both_be_met_and_the_original_has_neither():
    original = echo(str)
    both = original.limit(given=["a", "bb", "cc"]).limit(given=re.compile("b+|a"))
    assert shown(both)["properties"]["given"]["enum"] == ["a", "bb"]
    with pytest.raises(ArgumentError):
        both.invoke({"given": "cc"})
    assert original.invoke({"given": "z"}) == "z"


def test_a_limit_keeps_its_own_copy_and_its_refusal_is_short():
    values = [f"repository-{number}" for number in range(10_000)]
    limited = echo(str).limit(given=values)
    values.append("late")
    with pytest.raises(ArgumentError, match="more") as caught:
        limited.invoke({"given": "late"})
    assert len(str(caught.value)) < 300


@dataclass
class Request:
    user_id: str


EVENTS = []


def record(call):
    EVENTS.append(call.name)


tools = Toolset(Request, around=[record])


@tools.tool
def read(repo: str, user_id: str = REQUIRED):
    return repo, user_id


@tools.tool
def count(rows: int = 1):
    return rows


def test_a_toolset_limits_each_tool_before_any_hook_and_survives_pickling():
    run = tools.limit(repo=["a"]).bind(Request("ann")).limit(rows=range(5))
    EVENTS.clear()
    with pytest.raises(ArgumentError):
        run.invoke("read", {"repo": "b"})
    assert EVENTS == []
    assert run.invoke("read", {"repo": "a"}) == ("a", "ann")
    opened = pickle.loads(pickle.dumps(run))
    opened.tool(lambda repo: repo, name="later")
    for name, sent in [("read", {"repo": "b"}), ("count", {"rows": 5}), ("later", {"repo": "b"})]:
        with pytest.raises(ArgumentError, match="Must be"):
            opened.invoke(name, sent)


def test_names_are_matched_against_the_whole_toolset_and_nothing_allowed_leaves_a_tool_out():
    assert [t.name for t in tools.only("count").limit(repo=["a"])] == ["count"]
    assert [t.name for t in tools.limit(repo=[]).limit(repo=["a"])] == ["count"]
    assert [t.name for t in tools.limit(rows=range(3)).limit(rows=range(3, 6))] == ["read"]
    with pytest.raises(TypeError, match="user_id"):
        tools.limit(user_id=["ann"])
    with pytest.raises(ArgumentError):
        count.limit(rows=[]).invoke({})


def test_a_limited_copy_takes_what_is_provided_and_keeps_its_limit_under_more_options():
    limited = tool(read.limit(repo=["a"]), name="renamed")
    with provide(read, user_id="ann"):
        assert limited.invoke({"repo": "a"}) == ("a", "ann")
        with pytest.raises(ArgumentError):
            limited.invoke({"repo": "b"})


WRAPPERS = {
    "bare": (lambda cls: cls, lambda make: make()),
    "list": (lambda cls: list[cls], lambda make: [make(), make()]),
    "mapping": (lambda cls: dict[str, cls], lambda make: {"k": make()}),
    "optional": (lambda cls: cls | None, lambda make: make()),
    "union": (lambda cls: cls | Elsewhere, lambda make: make()),
    "open": (lambda cls: cls | dict[str, Any], lambda make: make()),
}


def generated(rng):
    """Returns a nested type, the path to its innermost model, and a maker of arguments."""
    config = ConfigDict(extra=rng.choice(["allow", "ignore"]))
    fields = {name: (str, rng.choice([..., "default"])) for name in ("tenant_id", "repo")}
    cls, path = create_model("Leaf", __config__=config, **fields), []

    def make():
        sent = {"repo": "ours", "tenant_id": "theirs"}
        for key in rng.choices(["repo", "Repo", "tenant-id", "TENANT_ID", "x"], k=rng.randrange(2)):
            sent[key] = rng.choice(["theirs", None, ["theirs"]]) if key != "x" else 1
        return {key: value for key, value in sent.items() if rng.random() < 0.9}

    for depth in range(rng.randint(1, 3)):
        wrap, many = WRAPPERS[rng.choice([*WRAPPERS])]
        cls = create_model(f"Level{depth}", inner=(wrap(cls), ...))
        path.append("inner")

        def make(many=many, inner=make):
            return {"inner": many(inner) if rng.random() < 0.95 else rng.choice([None, [], {}])}

    return cls, ".".join(["given", *path]), make


@pytest.mark.parametrize("make_tool", [echo, remote])
def test_the_body_never_gets_a_hidden_field_from_the_model_or_a_value_outside_a_limit(make_tool):
    rng, accepted, refused = random.Random(0), 0, 0
    for _ in range(120):
        cls, path, make = generated(rng)
        hiding = tool(make_tool(cls), exclude_params=[f"{path}.tenant_id"])
        guarded = hiding.bind(**{f"{path}.tenant_id": "ours"}).limit(repo=["ours"])
        for sent in ({"given": make()} for _ in range(15)):
            try:
                got = guarded.invoke(sent)
            except ArgumentError:
                refused += 1
            else:
                accepted += 1
                text = got.model_dump_json() if isinstance(got, BaseModel) else json.dumps(got)
                assert "theirs" not in text and "default" not in text, (sent, text)
    assert min(accepted, refused) > 300


def test_memory_is_flat_over_100000_requests_with_different_limits():
    plain = echo(int)

    def repeat(requests):
        for number in range(requests):
            plain.limit(given=[number]).invoke(f'{{"given": {number}}}')

    assert growth_over_100000(repeat) < 10_000

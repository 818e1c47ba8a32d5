"""The promise, over generated signatures, docstrings and model input."""

import dataclasses
import datetime
import inspect
import json
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import jsonschema
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from support.strict_rules import assert_strict
from toolveil import REQUIRED, ArgumentError, Tool, tool

FORMATS = [None, "openai", "openai-responses", "anthropic", "bedrock", "gemini", "mcp"]
# Every trace of a hidden parameter contains "veiled".
HIDDEN = ["veiled", "veiled_at", "_veiled"]
VISIBLE = ["query", "title", "args", "type", "_limit"]


class Node(BaseModel):
    weight: float = 0
    children: list["Node"] = []


@dataclasses.dataclass
class Veiled:
    """A veiled type."""

    veiled_field: int = 0


VALUE = Veiled()
NAMESPACE = {
    "Any": Any,
    "Literal": Literal,
    "date": datetime.date,
    "Node": Node,
    "Veiled": Veiled,
    "REQUIRED": REQUIRED,
}
TYPES = [
    "int",
    "float",
    "str",
    "bool | None",
    "list[int]",
    "dict[str, Node]",
    "Node",
    "date",
    "Any",
]
TYPES += ["Literal['a', 1]", "set[int]", "tuple[int, str]"]
STYLES = [
    ("Args:\n", "    {name}: {text}", "        "),
    ("Keyword Arguments:\n", "  {name} (int, optional): {text}", "    "),
    ("Parameters:\n", "- `{name}` - {text}", "  "),
    ("Parameters\n----------\n", "{name} : int\n    {text}", "    "),
    ("", ":type {name}: int\n:param {name}: {text}", "    "),
    ("", "@param {name}: {text}", "  "),
]


class Generated(NamedTuple):
    tool: Tool
    hidden: list[str]
    visible: list[str]


@st.composite
def docstrings(draw, names):
    text = draw(st.sampled_from(["\n", "Summary.\n", "Summary.\n\n", "Summary.\n\nMore.\n\n"]))
    shuffled = draw(st.permutations(names))
    cut = draw(st.integers(0, len(names)))
    for group in filter(None, (shuffled[:cut], shuffled[cut:])):
        heading, entry, indent = draw(st.sampled_from(STYLES))
        text += heading
        for name in group:
            word = "veiled" if name in HIDDEN else "shown"
            more = [
                "",
                f"\n{indent}{word}",
                f"\n\n{indent}Note: {word}",
                f"\n{indent}query: {word}",
            ]
            text += entry.format(name=name, text=f"Is {word}." + draw(st.sampled_from(more))) + "\n"
        text += draw(st.sampled_from(["", "\n"]))
    text += draw(st.sampled_from(["", "Returns:\n    Rows.\n"]))
    # As in a source file: every line but the first is indented.
    return text.replace("\n", "\n    ")


@st.composite
def tools(draw):
    hidden = draw(st.lists(st.sampled_from(HIDDEN), min_size=1, unique=True))
    visible = draw(st.lists(st.sampled_from(VISIBLE), unique=True))
    names = draw(st.permutations(hidden + visible))
    parts, has_defaults = [], False
    for name in names:
        if name in hidden:
            annotation = draw(st.sampled_from(["Veiled", "'VeiledImport'", "Literal['veiled']"]))
            default = " = " + draw(st.sampled_from(["'veiled default'", "REQUIRED"]))
        else:
            annotation = draw(st.sampled_from(TYPES))
            default = " = None" if has_defaults or draw(st.booleans()) else ""
        has_defaults = bool(default)
        parts.append(f"{name}: {annotation}{default}")
    slash = draw(st.integers(0, len(parts)))
    star = draw(st.integers(slash, len(parts)))
    parts = [*parts[:slash], *["/"] * bool(slash), *parts[slash:star], "*rest", *parts[star:]]
    parts += draw(st.sampled_from([[], ["**extra"], ["**extra: int"]]))
    namespace = dict(NAMESPACE)
    exec(f"def function({', '.join(parts)}): return locals()", namespace)
    namespace["function"].__doc__ = draw(docstrings(names))
    made = tool(namespace["function"], exclude_params=hidden)
    return Generated(made.bind(**dict.fromkeys(hidden, VALUE)), hidden, visible)


def json_values(keys):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
    leaves |= st.sampled_from(["a", "1", "2025-05-20", "[1]", "{}", "null", "nan"])
    return st.recursive(
        leaves,
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.dictionaries(st.sampled_from(keys), inner, max_size=3)
            | inner.map(json.dumps)
        ),
        max_leaves=5,
    )


VALUES = json_values(["weight", "children", "other"])


@given(tools())
def test_nothing_shown_holds_a_trace(generated):
    function = generated.tool.as_function()
    shown = [generated.tool.schema(format) for format in FORMATS]
    shown += [function.__doc__, inspect.signature(function), function.__annotations__]
    with suppress(TypeError):
        shown.append(generated.tool.schema(strict=True))
    assert "veiled" not in repr([shown, generated.tool]).lower()


@given(tools())
def test_every_schema_is_valid(generated):
    schema = generated.tool.schema()["parameters"]
    jsonschema.Draft202012Validator.check_schema(json.loads(json.dumps(schema, allow_nan=False)))
    assert list(schema["properties"]) == [
        name for name in generated.tool.as_function().__annotations__ if name != "extra"
    ]
    assert all("shown" in each["description"] for each in schema["properties"].values())
    try:
        strict = generated.tool.schema(strict=True)
    except TypeError as error:
        assert any(f'"{name}"' in str(error) for name in (*generated.visible, "**extra"))
    else:
        assert_strict(strict["parameters"])


@given(tools(), st.data())
def test_no_input_sets_or_reveals_a_hidden_parameter(generated, data):
    keys = st.sampled_from([*generated.visible, *generated.hidden, "veile", "rest", "extra"])
    sent = data.draw(st.dictionaries(keys, VALUES, max_size=4))
    sent = dict.fromkeys(generated.visible) | sent
    for call in (generated.tool.invoke, lambda sent: generated.tool.as_function()(**sent)):
        try:
            received = call(sent)
        except ArgumentError as error:
            text = str(error)
            for key in sent:  # the model's own words may be quoted back to it
                text = re.sub(rf'argument "{key}"|- {key}[.:]', "", text)
            assert "veiled" not in text.lower()
        else:
            assert all(received[name] is VALUE for name in generated.hidden)
            assert not received.get("extra", {}).keys() & generated.hidden


@given(tools(), json_values(VISIBLE).map(json.dumps) | st.text() | st.binary(), st.integers(0, 3))
def test_only_argument_errors_escape(generated, sent, cut):
    try:
        received = generated.tool.invoke(sent[: len(sent) - cut])
    except ArgumentError as error:
        assert len(str(error)) <= 2000
    else:
        assert received.keys() >= {*generated.visible}

"""What the command says that the model sees is what the framework shows it.

Each shape of function is registered with each framework of this environment. The command must give
the paths of the real schema, or list the place as unchecked.
"""

import asyncio
import logging
import warnings
from contextlib import suppress
from pathlib import Path

import pytest

from support import shapes
from support.cases import import_file
from support.checks import Checked, write
from support.exchange import SHOWN
from support.installed import EVERY_LOOP, RELEASES, is_earlier, is_importable

_SERVED = "tool(probe)\nmade = server"
REGISTRATIONS = {"mcp": _SERVED, "fastmcp": _SERVED, "autogen": "made = tool(probe, 'Probe.')"}
# These take a function and give its schema, with no loop in between.
CONVERTERS = {
    "google.genai": (
        "from google.genai import types",
        "made = types.FunctionDeclaration.from_callable_with_api_option(callable=probe)",
        lambda made: made.parameters_json_schema or made.parameters.model_dump(),
    ),
    "ollama": (
        "import ollama\nfrom ollama._client import _copy_tools",
        "def ask(): ollama.chat('model', tools=[probe])\nmade = [*_copy_tools([probe])][0]",
        lambda made: made.function.parameters.model_dump(),
    ),
    "dspy": ("import dspy", "made = dspy.Tool(probe)", lambda made: {"properties": made.args}),
    "deepagents": (
        "from deepagents import create_deep_agent\n"
        "from langchain_core.language_models import GenericFakeChatModel",
        "made = create_deep_agent(GenericFakeChatModel(messages=iter([])), [probe])",
        lambda made: [*made.nodes["tools"].bound.tools_by_name.values()][
            -1
        ].tool_call_schema.model_json_schema(),
    ),
}


def paths(schema, root, above=(), seen=()):
    """The dotted paths of a JSON schema's properties."""
    if not isinstance(schema, dict):
        return set()
    if (name := (schema.get("$ref") or "").rpartition("/")[2]) and name not in seen:
        return paths((root.get("$defs") or {}).get(name), root, above, (*seen, name))
    found = set()
    for name, inner in (schema.get("properties") or {}).items():
        found |= {".".join((*above, name)), *paths(inner, root, (*above, name), seen)}
    parts = [each for key in ("anyOf", "any_of", "allOf") for each in schema.get(key) or ()]
    return found.union(*(paths(each, root, above, seen) for each in (*parts, schema.get("items"))))


def real_paths(framework, file):
    """None if the framework refuses the tool."""
    SHOWN.clear()
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        made = import_file(file).made
        if framework in CONVERTERS:
            SHOWN.append(CONVERTERS[framework][2](made))
        else:
            asyncio.run(EVERY_LOOP[framework].run(made, {"q": "sent"}))
    return paths(SHOWN[0], SHOWN[0]) if SHOWN else None


def modules(framework):
    if framework in CONVERTERS:
        head, registration = [CONVERTERS[framework][0]], CONVERTERS[framework][1]
    else:
        head, registration = (
            shapes.head_of(framework),
            REGISTRATIONS.get(framework, "made = tool(probe)"),
        )
    every = shapes.SHAPES | shapes.SPECIAL.get(framework, {})
    texts = {
        name: shapes.module(framework, shape, head, registration) for name, shape in every.items()
    }
    return {f"{name.replace(' ', '_')}.py": text for name, text in texts.items() if text}


@pytest.fixture(autouse=True)
def quiet():
    logging.disable()
    yield
    logging.disable(logging.NOTSET)


@pytest.mark.parametrize("framework", [*RELEASES, *filter(is_importable, CONVERTERS)])
def test_no_report_is_untrue_and_most_are_known(framework, tmp_path):
    files = modules(framework)
    write(tmp_path, files)
    real = {
        name: found
        for name in files
        if (found := real_paths(framework, tmp_path / name)) is not None
    }
    assert len(real) > 30
    known, untrue = judged(Checked(tmp_path), real)
    assert (untrue, known >= 0.8) == ({}, True)
    # With nothing installed, the table stands for the newest release.
    known, untrue = judged(Checked(tmp_path, libraries=()), real)
    assert (untrue, known >= 0.75) == ({}, True) or (
        framework in RELEASES and is_earlier(framework)
    )


def judged(checked, real):
    """The share of tools that are not listed as unchecked, and what is untrue of those."""
    unchecked = {Path(each.place.path).name for each in checked.unknown}
    reported = {Path(each.registered.path).name: each for each in checked.tools}
    untrue = {}
    for name in real.keys() - unchecked:
        said = {each for each in reported[name].paths if not each.endswith("*")}
        codes = {each.finding.code for each in reported[name].findings}
        is_leak = any(
            each.split(".")[-1] in ("user_id", "userId", "_user_id") for each in real[name]
        )
        if (
            said != real[name]
            or (is_leak and not codes)
            or (not is_leak and "tool-private" in codes)
        ):
            untrue[name] = f"said {sorted(said)} with {sorted(codes)}, shown {sorted(real[name])}"
    return 1 - len(real.keys() & unchecked) / len(real), untrue

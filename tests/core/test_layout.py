"""Imports point one way, and each rule and framework has its own files."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib import import_module

import pytest

from support import pages
from support.mypy_runs import ROOT
from toolveil import frameworks, rules
from toolveil.frameworks.model import Framework
from toolveil.frameworks.table import CONTEXTS, FRAMEWORKS

# A module may import from its own line, and from those below it.
LAYERS = [
    ["toolveil.__main__"],
    ["toolveil._cli"],
    ["toolveil._check"],
    ["toolveil._proxy"],
    ["toolveil_mypy"],
    ["toolveil_mypy._hooks"],
    ["toolveil_mypy._carry"],
    ["toolveil_mypy._find"],
    ["toolveil_mypy._read"],
    ["toolveil_mypy._cache_keys", "toolveil_mypy._compat", "toolveil_mypy._names"],
    ["toolveil._static"],
    ["toolveil", "toolveil._pickling"],
    ["toolveil.adapters"],
    ["toolveil._tool"],
    ["toolveil._limits"],
    ["toolveil._from_schema"],
    ["toolveil._values"],
    ["toolveil._arguments"],
    ["toolveil._masking"],
    ["toolveil._schema"],
    ["toolveil._definition"],
    ["toolveil._live"],
    ["toolveil._facts"],
    ["toolveil.rules"],
    ["toolveil.frameworks"],
    ["toolveil._results"],
    ["toolveil._errors", "toolveil._markers"],
]
DEPTHS = {name: depth for depth, names in enumerate(LAYERS) for name in names}
SOURCES = {
    ".".join(path.relative_to(ROOT / top).with_suffix("").parts).removesuffix(".__init__"): path
    for top in ("src", "mypy_plugin")
    for path in sorted((ROOT / top).rglob("*.py"))
}


def imported_by(module):
    for node in ast.walk(ast.parse(SOURCES[module].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{each.name}" for each in node.names)
            yield from (name if name in SOURCES else node.module for name in names)


def depth(module):
    return DEPTHS[".".join(module.split(".")[:2])]


@pytest.mark.parametrize("module", SOURCES)
def test_imports_point_down(module):
    ours = [name for name in imported_by(module) if name.startswith("toolveil")]
    assert [name for name in ours if depth(name) < depth(module)] == []


def test_the_rules_and_the_table_need_only_the_standard_library():
    shared = [
        name for name in SOURCES if name.startswith(("toolveil.rules", "toolveil.frameworks"))
    ]
    packages = {name.partition(".")[0] for module in shared for name in imported_by(module)}
    assert packages - sys.stdlib_module_names == {"toolveil"}


@pytest.mark.parametrize("code", rules.CODES)
def test_a_rule_has_a_module_cases_and_a_page(code):
    assert code == import_module(f"toolveil.rules.{code[5:].replace('-', '_')}").CODE
    assert (ROOT / f"docs/rules/{code}.md").is_file()
    if code not in pages.CODES_OF_REVIEW:
        assert f"# E: {code}" in (ROOT / f"test-data/rules/{code}.py").read_text(encoding="utf-8")


def test_every_file_of_the_table_is_in_it():
    for name in {path.stem for path in (ROOT / "src/toolveil/frameworks").glob("*.py")} - {
        "__init__",
        "exports",
        "installed",
        "model",
        "releases",
        "table",
        "traits",
    }:
        rows = [
            each for each in vars(getattr(frameworks, name)).values() if type(each) is Framework
        ]
        assert rows
        assert all(row in FRAMEWORKS for row in rows)


def test_what_the_runtime_knows_of_frameworks_matches_the_table():
    assert {*CONTEXTS} == frameworks.CONTEXT_TYPES
    assert {*frameworks.TOOLVEIL.agent_types} == {
        n for each in FRAMEWORKS for n in each.agent_types
    }


def test_a_decorator_loads_only_what_it_needs():
    unwanted = {"argparse", "asyncio", "logging", "pydantic", "toolveil._check", "toolveil._static"}
    unwanted |= {"toolveil.frameworks.table", "toolveil.rules.context", "toolveil.rules.private"}
    unwanted |= {"jsonschema_rs", "toolveil._from_schema", "toolveil.frameworks.traits"}
    program = (
        f"import sys, toolveil; toolveil.tool(lambda q: q); print({unwanted} & {{*sys.modules}})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_only_the_resolver_has_an_import_cycle():
    # A package's own `__init__` may gather its modules.
    modules = {name for name, path in SOURCES.items() if path.stem != "__init__"}
    modules -= {name for name in modules if name.startswith("toolveil._check.resolve.")}
    graph = {name: {*imported_by(name)} & modules for name in modules}
    assert sorted(TopologicalSorter(graph).static_order()) == sorted(modules)

"""Type-checks and imports plain Python files, and compares both with the marks in them.

# E: code                  both readers report it, in the same words
# E: code (mypy only)      only mypy can know
# E: code (runtime only)   only the runtime can know
# E: code (command only)   only `toolveil check`, which follows the whole program, can know
"""

import ast
import importlib.util
import re
import sys
import warnings

from support.mypy_runs import ROOT
from toolveil import ToolWarning

_MARK = re.compile(r"# E: ([\w, -]+?)(?: \((mypy|runtime|command) only\))?\s*(?:#.*)?$")


def case_files(with_frameworks):
    """The files of test-data that need a framework, or those that need none."""
    folders = ["", "rules", "frameworks", *["py312"] * (sys.version_info >= (3, 12))]
    paths = [path for each in folders for path in sorted((ROOT / "test-data" / each).glob("*.py"))]
    needs = re.compile(
        r"^\s*(from|import) (agents|agno|fastmcp|langchain_core|mcp|strands|toolveil.adapters)\b",
        re.M,
    )
    return [
        path for path in paths if bool(needs.search(path.read_text("utf-8"))) == with_frameworks
    ]


def with_future_annotations(source):
    """The same file with the same line numbers: the import takes the line after the docstring."""
    docstring, blank, rest = source.split("\n", 2)
    assert not blank
    return f"{docstring}\nfrom __future__ import annotations\n{rest}"


def both_ways(paths):
    files = {}
    for path in paths:
        source = path.read_text(encoding="utf-8")
        files[path.name] = source
        files[f"future_{path.name}"] = with_future_annotations(source)
    return files


def marks(source, reader):
    """(line, code) for each mark that this reader must report."""
    return sorted(
        (number, code.strip())
        for number, line in enumerate(source.splitlines(), 1)
        if (mark := _MARK.search(line)) and mark[2] in (None, reader)
        for code in mark[1].split(",")
    )


def import_file(path):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))
    try:
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(str(path.parent))
    return module


def import_warnings(path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        import_file(path)
    return [each for each in caught if each.category is ToolWarning]


def assert_readers_agree(path, errors):
    source = path.read_text(encoding="utf-8")
    errors = [error for error in errors if error.file == path.name]
    assert sorted((error.line, error.code) for error in errors) == marks(source, "mypy")

    warned = import_warnings(path)
    assert {each.filename for each in warned} <= {str(path)}
    owner = _owners(source)
    runtime_marks = marks(source, "runtime")
    assert sorted((owner[each.lineno], each.message.code) for each in warned) == sorted(
        (owner[line], code) for line, code in runtime_marks
    )

    said_at_runtime = {(owner[each.lineno], str(each.message)) for each in warned}
    for error in errors:
        if (error.line, error.code) in runtime_marks:
            assert (owner[error.line], f"{error.message}  [{error.code}]") in said_at_runtime


def _owners(source):
    """From each line to the first line of its innermost statement, decorators included."""
    owner, lines = {}, source.splitlines()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.stmt):
            first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
            # The `...` of a one-line function does not own the line.
            if not lines[first - 1][: node.col_offset].strip():
                owner |= dict.fromkeys(range(first, node.end_lineno + 1), first)
    return owner


def every_mark(files):
    """(file, line, code) for the marks of every reader."""
    readers = ("mypy", "runtime", "command")
    return {
        (name, *mark) for name in files for each in readers for mark in marks(files[name], each)
    }

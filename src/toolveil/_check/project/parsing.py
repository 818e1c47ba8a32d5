"""Turns a file into a syntax tree, and says what of it could not be read."""

import ast
import os
import warnings
from pathlib import Path
from typing import NamedTuple

from toolveil._check.project import notebooks
from toolveil.rules import unchecked
from toolveil.rules.facts import Finding

MAX_MEGABYTES = 10
MAX_NOTEBOOK_MEGABYTES = 100


class Failure(NamedTuple):
    line: int
    reason: Finding


def parse(file: str) -> tuple[ast.Module | None, list[Failure]]:
    is_notebook = file.endswith(".ipynb")
    limit = MAX_NOTEBOOK_MEGABYTES if is_notebook else MAX_MEGABYTES
    try:
        if os.path.getsize(file) > limit * 2**20:
            return None, [Failure(1, unchecked.too_large(limit))]
        content = Path(file).read_bytes()
        with warnings.catch_warnings(action="ignore"):  # such as for a bad escape
            return _notebook(content) if is_notebook else (ast.parse(content), [])
    except SyntaxError as error:
        return None, [Failure(error.lineno or 1, unchecked.unreadable_file(error.msg))]
    except OSError as error:
        return None, [Failure(1, unchecked.unreadable_file(error.strerror or "it does not open"))]
    except (ValueError, RecursionError, MemoryError) as error:
        reason = unchecked.damaged_notebook if is_notebook else unchecked.unreadable_file
        return None, [Failure(1, reason(str(error) or "it is too deeply nested"))]


def _notebook(content: bytes) -> tuple[ast.Module, list[Failure]]:
    """A cell that does not parse is left out, and the others are read."""
    statements, failures = [], []
    for number, text in notebooks.code_cells(content).items():
        try:
            statements += notebooks.parse_cell(number, text)
        except SyntaxError as error:
            line = number * notebooks.LINES_IN_A_CELL + (error.lineno or 1)
            failures.append(Failure(line, unchecked.unreadable_file(error.msg)))
    return ast.Module(statements, []), failures

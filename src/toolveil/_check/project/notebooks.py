"""Reads a Jupyter notebook as one module."""

import ast
import json
import re

LINES_IN_A_CELL = 100_000
"""Line 7 of the third cell is line 300,007 of the module."""

_MAGIC = re.compile(r"(\s*)(?:([\w., ]+=\s*)?[%!].*|\?.*|[\w.]+\?+\s*|(?:pip|uv|conda|cd|ls) .*)")
_TIMED_LINE = re.compile(
    r"(\s*(?:[\w., ]+=\s*)?)%(?:time|timeit|prun|memit) +(?:-[a-z] ?\d* +)*([^-].*)"
)
_TIMED_CELL = re.compile(r"%%(?:time|timeit|capture|prun|memit|debug)\b")


def code_cells(content: bytes) -> dict[int, str]:
    """Returns the text of each Python cell, by its number from 1. Raises ValueError if damaged."""
    notebook = json.loads(content)
    try:
        kernel = notebook.get("metadata", {}).get("kernelspec") or {}
        cells = (
            enumerate(notebook["cells"], 1)
            if "python" in kernel.get("language", "python").lower()
            else ()
        )
        return {
            number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"
        }
    except (AttributeError, KeyError, TypeError):
        raise ValueError("it has no list of cells") from None


def parse_cell(number: int, text: str) -> list[ast.stmt]:
    """Parses a cell without its magics. Raises SyntaxError."""
    lines = re.split(r"\r\n?|\n", text)
    # `%%bash` has a body in another language, and `%%time` has one in Python.
    is_under_magic = text.lstrip().startswith("%%") and not _TIMED_CELL.match(text.lstrip())
    while True:
        try:
            tree = ast.parse("\n".join(lines))
        except SyntaxError as error:
            # Only a line that Python refuses is tried as a magic: `% 2` may continue an expression.
            index = min(error.lineno or 1, len(lines)) - 1
            if timed := _TIMED_LINE.fullmatch(lines[index]):
                lines[index] = timed[1] + timed[2]
                continue
            if not (magic := _MAGIC.fullmatch(lines[index])):
                if is_under_magic:  # as `%%bash`, whose body is in another language
                    return []
                raise
            while lines[index].endswith("\\") and index + 1 < len(lines):
                lines[index], index = "", index + 1
            lines[index] = f"{magic[1]}{magic[2] or ''}..."
        else:
            return ast.increment_lineno(tree, number * LINES_IN_A_CELL).body

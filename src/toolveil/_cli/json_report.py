"""`--format json`."""

import json
from collections.abc import Sequence

from toolveil._cli.result import Result


def render(result: Result) -> str:
    report = {
        "tools": _rows(result.tools, "name", "file", "line", "framework", "visible", "hidden"),
        "findings": _rows(result.findings, "file", "line", "column", "code", "message"),
        "unchecked": _rows(result.unchecked, "file", "line", "reason"),
    }
    return json.dumps(report, indent=2)


def _rows(items: Sequence[object], *keys: str) -> list[dict[str, object]]:
    return [{key: getattr(item, key) for key in keys} for item in items]

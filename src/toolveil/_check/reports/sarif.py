"""`--format sarif`, for code scanning."""

import json
import os
from urllib.parse import quote

from toolveil import rules
from toolveil._check.reports.result import Result


def render(result: Result) -> str:
    from importlib.metadata import version

    codes = list(rules.CODES)
    described = [
        {
            "id": code,
            "shortDescription": {"text": summary},
            "fullDescription": {"text": f"{summary}."},
            "help": {"text": f"{summary}. See docs/rules/{code}.md in toolveil."},
            "defaultConfiguration": {"level": "error", "enabled": code not in rules.OPT_IN_CODES},
        }
        for code, summary in rules.CODES.items()
    ]
    results = [
        {
            "ruleId": each.code,
            "ruleIndex": codes.index(each.code),
            "level": "error",
            "message": {"text": each.message},
            "locations": _at(*each.location, startColumn=each.column, endColumn=each.end_column),
        }
        for each in result.findings
    ]
    notifications = [
        {
            "level": "error" if each.is_whole_file else "warning",
            "message": {"text": each.reason},
            "locations": _at(*each.location),
        }
        for each in result.unchecked
    ]
    is_complete = not any(each.is_whole_file for each in result.unchecked)
    run = {
        "tool": {
            "driver": {"name": "toolveil", "version": version("toolveil"), "rules": described}
        },
        "columnKind": "unicodeCodePoints",
        "results": results,
        "invocations": [
            {"executionSuccessful": is_complete, "toolExecutionNotifications": notifications}
        ],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _at(file: str, line: int, **columns: int) -> list[dict[str, object]]:
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(file))},
        "region": {"startLine": line, **columns},
    }
    return [{"physicalLocation": place}]

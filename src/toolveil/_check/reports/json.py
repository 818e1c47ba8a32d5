"""`--format json`."""

import json

from toolveil._check.reports.result import Location, Result


def render(result: Result) -> str:
    tools = [
        {
            "name": each.name,
            **_located(each.location),
            "framework": each.framework,
            "visible": each.visible,
            "hidden": each.hidden,
            "unknown": each.unknown,
            "paths": each.paths,
        }
        for each in result.tools
    ]
    findings = [
        {
            **_located(each.location),
            "column": each.column,
            "code": each.code,
            "message": each.message,
            "tool": each.tool,
            "registered": each.registered and _located(each.registered),
        }
        for each in result.findings
    ]
    unchecked = [{**_located(each.location), "reason": each.reason} for each in result.unchecked]
    return json.dumps({"tools": tools, "findings": findings, "unchecked": unchecked}, indent=2)


def _located(location: Location) -> dict[str, object]:
    cell = {"cell": location.cell} if location.cell else {}
    return {"file": location.file, **cell, "line": location.line}

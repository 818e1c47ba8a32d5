"""`--format json`."""

import json

from toolveil._check.reports.result import Location, Result


def render(result: Result) -> str:
    tools = [
        {
            "name": tool.name,
            **_located(tool.location),
            "framework": tool.framework,
            "visible": tool.visible,
            "hidden": tool.hidden,
            "unknown": tool.unknown,
            "paths": tool.paths,
        }
        for tool in result.tools
    ]
    findings = [
        {
            **_located(finding.location),
            "column": finding.column,
            "code": finding.code,
            "message": finding.message,
            "tool": finding.tool,
            "registered": finding.registered and _located(finding.registered),
        }
        for finding in result.findings
    ]
    unchecked = [{**_located(place.location), "reason": place.reason} for place in result.unchecked]
    return json.dumps({"tools": tools, "findings": findings, "unchecked": unchecked}, indent=2)


def _located(location: Location) -> dict[str, object]:
    cell = {"cell": location.cell} if location.cell else {}
    return {"file": location.file, **cell, "line": location.line}

"""`--format json`."""

import json

from toolveil._check.reports.result import Result


def render(result: Result) -> str:
    tools = [
        {
            "name": each.name,
            **each.location._asdict(),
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
            **each.location._asdict(),
            "column": each.column,
            "code": each.code,
            "message": each.message,
            "tool": each.tool,
            "registered": each.registered and each.registered._asdict(),
        }
        for each in result.findings
    ]
    unchecked = [{**each.location._asdict(), "reason": each.reason} for each in result.unchecked]
    return json.dumps({"tools": tools, "findings": findings, "unchecked": unchecked}, indent=2)

"""`--format sarif`, for code scanning."""

import hashlib
import json
import os
from collections import Counter
from typing import Any
from urllib.parse import quote, urlsplit

from toolveil import rules
from toolveil._check.reports.hosted import path_in_repository, with_cell
from toolveil._check.reports.result import Location, Reported, Result


def render(result: Result) -> str:
    from importlib.metadata import distribution

    installed = distribution("toolveil")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    described = [
        {
            "id": code,
            "shortDescription": {"text": summary},
            "fullDescription": {"text": f"{summary}."},
            "help": {"text": f"{summary}. See docs/rules/{code}.md in toolveil."},
            "helpUri": _help_uri(origin, code),
            "defaultConfiguration": {"level": "error", "enabled": code not in rules.OPT_IN_CODES},
        }
        for code, summary in rules.CODES.items()
    ]
    notifications = [
        {
            "level": "error" if place.is_blocking else "warning",
            "message": _message(with_cell(place.reason, place.location)),
            "locations": [_at(place.location)],
        }
        for place in result.unchecked
    ]
    seen: Counter[str] = Counter()
    run = {
        "tool": {"driver": {"name": "toolveil", "version": installed.version, "rules": described}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding, seen) for finding in result.findings],
        # The run did finish. GitHub refuses a whole upload that says otherwise.
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Reported, seen: Counter[str]) -> dict[str, object]:
    # With no line and no wording in it, an alert outlives an edit above it and an upgrade.
    identity = ascii(
        [path_in_repository(finding.location), finding.tool, finding.code, finding.subject]
    )
    seen[identity] += 1
    digest = hashlib.sha256(identity.encode()).hexdigest()[:32]
    related = (
        [_at(finding.registered) | {"message": {"text": "Registered here"}}]
        if finding.registered
        else []
    )
    return {
        "ruleId": finding.code,
        "ruleIndex": [*rules.CODES].index(finding.code),
        "level": "error",
        "message": _message(with_cell(finding.with_origin(), finding.location)),
        "locations": [
            _at(finding.location, startColumn=finding.column, endColumn=finding.end_column)
        ],
        "relatedLocations": related,
        "partialFingerprints": {"toolveil/v1": f"{digest}:{seen[identity]}"},
    }


def _at(location: Location, **columns: int) -> dict[str, object]:
    line = 1 if location.cell else location.line
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(path_in_repository(location)))},
        "region": {"startLine": line, "endLine": line, **({} if location.cell else columns)},
    }
    return {"physicalLocation": place}


def _help_uri(origin: dict[str, Any], code: str) -> str:
    """Returns the rule's page in the repository that toolveil was installed from, or else a URN."""
    url, commit = urlsplit(origin.get("url", "")), origin.get("vcs_info", {}).get("commit_id")
    if commit and url.hostname:
        return f"https://{url.hostname}{url.path.removesuffix('.git')}/blob/{commit}/docs/rules/{code}.md"
    return f"urn:toolveil:rules:{code}"


def _message(text: str) -> dict[str, str]:
    """In SARIF, a single brace opens a placeholder."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}

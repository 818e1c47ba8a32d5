"""`--format github`: workflow commands, which become annotations in a pull request."""

from toolveil._check.reports.hosted import path_in_repository, with_cell
from toolveil._check.reports.result import Location, Result
from toolveil._check.reports.text import summary
from toolveil.rules import unchecked

_IN_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def render(result: Result) -> str:
    lines = [
        _command(
            "error",
            finding.code,
            finding.with_origin(),
            finding.location,
            col=finding.column,
            endColumn=finding.end_column - 1,
        )
        for finding in result.findings
    ]
    lines += [
        _command(
            "error" if place.is_blocking else "warning",
            unchecked.CODE,
            place.reason,
            place.location,
        )
        for place in result.unchecked
    ]
    return "\n".join([*lines, summary(result)])


def _command(level: str, code: str, text: str, location: Location, **columns: int) -> str:
    position = {"line": 1} if location.cell else {"line": location.line, **columns}
    properties = {"file": path_in_repository(location), **position, "title": code}
    written = ",".join(
        f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items()
    )
    return f"::{level} {written}::{with_cell(text, location).translate(_IN_TEXT)}"

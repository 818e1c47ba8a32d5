"""What the hooks share during one run of mypy."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mypy.nodes import Context

from toolveil.rules.facts import Finding
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._config import Config
from toolveil_mypy._read.entries import Entries

RECORD = "toolveil record: "


class Survey(NamedTuple):
    """What `toolveil check` adds to a run. It gets its answers as notes that begin with RECORD."""

    private: Mapping[str, Sequence[str]]
    """By module, for each of the project's."""
    receivers: Mapping[str, Mapping[str, str]]
    """By module, then "the function:its parameter": the class that its callers pass."""


class Program:
    def __init__(self, config: Config, survey: Survey | None) -> None:
        self.entries = Entries(config.decorators)
        self.survey = survey
        self.expected: dict[str, list[int]] = {}
        """By module: the lines that look like registrations, which mypy may never reach."""
        self._private = config.private
        self._packages = {name.partition(".")[0] for name in survey.private} if survey else set()

    def is_surveyed(self, fullname: str) -> bool:
        """Whether a name is in the project that `toolveil check` was given."""
        return fullname.partition(".")[0] in self._packages

    def private(self, api: Api) -> Sequence[str]:
        if self.survey is None:
            return self._private
        return self.survey.private.get(_compat.current_module(api).fullname, ())

    def record(self, api: Api, kind: str, **fields: object) -> None:
        if self.survey is not None:
            _compat.note_for_the_command(api, RECORD + json.dumps({"kind": kind, **fields}))

    def leave_unchecked(self, api: Api, finding: Finding, place: Context, **fields: object) -> None:
        _compat.report(api, finding, place)
        self.record(api, "unchecked", line=place.line, reason=finding.message, **fields)

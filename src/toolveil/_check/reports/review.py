"""Decides what is reported of the tools: by PATH, ignore comments, codes and the snapshot."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path

from toolveil._check.project.settings import Settings
from toolveil._check.reports.facts import OF_A_TOOL, Fact, by_line, facts_of_doubts, facts_of_tool
from toolveil._check.reports.result import ListedTool, Location, Reported, Result, Unchecked
from toolveil._check.reports.snapshot import Line, Snapshot, as_text
from toolveil._check.reports.source_text import SourceText
from toolveil._check.specs import Found, Place, Placed, ToolSpec, Unknown, doubts_in, tools_in
from toolveil._errors import UsageError
from toolveil.rules import CODES, private, unchecked, unused_ignore
from toolveil.rules import snapshot as snapshot_rule
from toolveil.rules.visibility import Visibility


class Review:
    def __init__(
        self,
        found: Sequence[Found],
        files: Sequence[Path],
        settings: Settings,
        is_whole_project: bool,
    ) -> None:
        """`files` are those that PATH has chosen."""
        self._files = {str(file) for file in files}
        self._settings = settings
        self._is_whole_project = is_whole_project
        self._text = cache(SourceText)
        self._used_ignores: set[tuple[str, int, str]] = set()
        # A function that is registered twice is reported at its first registration.
        self._tools = sorted(tools_in(found), key=attrgetter("registered"))
        self._is_empty = not found
        self._unknown = [
            doubt
            for doubt in doubts_in(found)
            if not self._is_ignored(unchecked.CODE, [doubt.place])
        ]

    def against(self, snapshot: Snapshot | None) -> Result:
        """Reports all that the snapshot does not accept, and what it accepts in vain."""
        findings: list[Reported] = []
        places: set[Unchecked] = set()
        facts, accepted = self._facts(snapshot), 0
        for line, same in facts.items():
            chosen = [fact for fact in same if self._is_chosen(fact.source)]
            # One accepted place does not excuse a second, and there is no telling which is new.
            if snapshot and snapshot.lines[line] >= len(same):
                if line[0] != "tool":
                    accepted += len(chosen)
                continue
            for fact in chosen:
                if isinstance(fact.source, Unknown):
                    places.add(self._unchecked(fact.source, snapshot))
                findings += self._findings(fact, snapshot)
        if snapshot:
            findings += map(self._reported, self._of_stale_lines(snapshot, facts))
        findings += map(self._reported, self._unused_ignores())

        tools = [tool for tool in self._tools if self._is_chosen(tool)]
        private_names = self._private_names()
        return Result(
            len(self._files),
            sorted({*map(_listed, tools)}),
            _once_each(findings),
            sorted(places),
            len(private_names),
            sorted({tool.absent for tool in tools if tool.absent}),
            accepted_count=accepted,
            lacks_tools=self._is_empty and bool(snapshot or private_names),
        )

    def updating(self, snapshot: Snapshot, accepts_findings: bool) -> Result:
        """Writes the chosen files' tools and paths to the snapshot, and reports what is left.

        Only if it `accepts_findings` does it add findings and unchecked places too.
        """
        facts, lines = self._facts(snapshot), snapshot.lines.copy()
        for line in self._stale(snapshot, facts):
            if absent := self._may_be_lost(line):
                raise UsageError(
                    f"the update would drop `{as_text(line)}`, which cannot be judged without "
                    f"{absent}; install it, or name its environment with --python"
                )
            lines[line] = len(facts.get(line, ()))
        for line, same in facts.items():
            chosen = sum(self._is_chosen(fact.source) for fact in same)
            if accepts_findings or line[0] == "tool":
                lines[line] = max(lines[line], min(len(same), lines[line] + chosen))
        snapshot.write(lines)
        changes = [f"- {as_text(line)}" for line in sorted((snapshot.lines - lines).elements())]
        changes += [f"+ {as_text(line)}" for line in sorted((lines - snapshot.lines).elements())]
        return self.against(Snapshot.read(snapshot.path))._replace(changes=changes)

    def _facts(self, snapshot: Snapshot | None) -> dict[Line, list[Fact]]:
        facts: list[Fact] = []
        for tool in self._tools:
            kept = [placed for placed in tool.findings if self._is_reportable(placed, tool)]
            facts += facts_of_tool(tool, kept)
        folder = snapshot.path.parent if snapshot else Path.cwd()
        facts += facts_of_doubts(self._unknown, self._tools, folder)
        return by_line(facts, self._is_chosen)

    def _findings(self, fact: Fact, snapshot: Snapshot | None) -> list[Reported]:
        """Returns the finding, if any, for a fact that is not accepted."""
        source, placed = fact.source, fact.placed
        if isinstance(source, Unknown):
            placed = Placed(source.reason, source.place)
            return [self._reported(placed)] if self._is_on(placed) else []
        match fact.line:
            case "tool", _, path if snapshot:
                placed = Placed(snapshot_rule.new_path(path), fact.place)
            case "tool", name if snapshot and not source.paths:  # or its paths speak for it
                placed = Placed(snapshot_rule.new_tool(name), fact.place)
        if placed is None or not self._is_reportable(placed, source):
            return []
        registered = Location.of(source.registered)
        return [self._reported(placed)._replace(tool=source.name, registered=registered)]

    def _of_stale_lines(
        self, snapshot: Snapshot, facts: dict[Line, list[Fact]]
    ) -> Iterator[Placed]:
        for line in self._stale(snapshot, facts):
            place = Place(str(snapshot.path), snapshot.numbers[line])
            placed = Placed(snapshot_rule.stale(as_text(line)), place)
            if not self._may_be_lost(line) and self._is_on(placed):
                yield placed

    def _stale(self, snapshot: Snapshot, facts: dict[Line, list[Fact]]) -> list[Line]:
        """Returns the lines that no longer hold, as far as they belong to the chosen files."""
        names = {tool.name for tool in self._tools if self._is_chosen(tool)}

        def is_chosen(line: Line) -> bool:
            if line[0] != "unchecked":
                return line[1] in names
            _, file, subject = line
            if file == OF_A_TOOL:
                return subject in names
            return os.path.normpath(snapshot.path.parent / file) in self._files

        is_all = self._is_whole_project
        return [
            line
            for line, count in snapshot.lines.items()
            if count > len(facts.get(line, ())) and (is_all or is_chosen(line))
        ]

    def _may_be_lost(self, line: Line) -> str | None:
        """Returns the absent framework for want of which a line may only seem not to hold."""
        if line[0] == "unchecked":
            return None
        tools = [tool for tool in self._tools if tool.name == line[1]]
        if not tools:  # its entry may be one that only the framework's source tells of
            reasons = (doubt.reason for doubt in self._unknown)
            return next((reason.name for reason in reasons if reason.data.get("is_absent")), None)
        for tool in filter(attrgetter("absent"), tools):
            is_in_doubt = any(doubt.place == tool.defined for doubt in self._unknown)
            # Whether a parameter is broken can depend on the release.
            is_by_release = (
                line[0] == "finding" and line[2] != private.CODE and line[3] in tool.parameters
            )
            if is_in_doubt or is_by_release:
                return tool.absent
        return None

    def _unused_ignores(self) -> Iterator[Placed]:
        for file in sorted(self._files):
            codes = self._settings.of(file).codes
            if unused_ignore.CODE not in codes:
                continue
            text = self._text(file)
            for line, ignored in text.ignores.items():
                for code in ignored:
                    is_misspelled = code.startswith("tool-") and code not in CODES
                    is_judged = code in codes or code == unchecked.CODE or is_misspelled
                    if is_judged and (file, line, code) not in self._used_ignores:
                        column = text.line(line).encode().rfind(code.encode())
                        place = Place(file, line, column, line, column + len(code))
                        yield Placed(unused_ignore.finding(code), place)

    def _private_names(self) -> set[str]:
        in_force = (name for file in self._files for name in self._settings.of(file).private)
        return {name for name in in_force if not name.startswith("!")}

    def _is_chosen(self, found: Found) -> bool:
        """True if PATH has any file that the tool is written, registered or shaped in."""
        if isinstance(found, Unknown):
            return found.place.path in self._files
        if self._settings.is_excluded(Path(found.defined.path)):
            return False
        places = (found.defined, found.registered, *found.mentions, *found.paths.values())
        return not self._files.isdisjoint({*found.sources, *(place.path for place in places)})

    def _is_on(self, placed: Placed) -> bool:
        return placed.finding.code in self._settings.of(placed.place.path).codes

    def _is_reportable(self, placed: Placed, tool: ToolSpec) -> bool:
        """True if a finding's code is on, and no comment on the way to the tool silences it."""
        places = [placed.place, tool.registered, *tool.mentions]
        return self._is_on(placed) and not self._is_ignored(placed.finding.code, places)

    def _is_ignored(self, code: str, places: Iterable[Place]) -> bool:
        found = {
            (path, line, code)
            for path, line, *_ in places
            if code in self._text(path).ignores.get(line, ())
        }
        self._used_ignores |= found
        return bool(found)

    def _unchecked(self, unknown: Unknown, snapshot: Snapshot | None) -> Unchecked:
        is_guarded = snapshot is not None or bool(self._settings.of(unknown.place.path).private)
        return Unchecked(
            Location.of(unknown.place), unknown.reason.message, is_guarded or unknown.is_whole_file
        )

    def _reported(self, placed: Placed) -> Reported:
        finding, place = placed
        text = self._text(place.path)
        line, column = text.line(place.line), text.column(place.line, place.column)
        is_one_line = place.end_line == place.line
        end = text.column(place.line, place.end_column) if is_one_line else len(line) + 1
        return Reported(
            Location.of(place),
            column,
            max(end, column + 1),
            finding.code,
            finding.message,
            line,
            finding.name,
        )


def _once_each(findings: Iterable[Reported]) -> list[Reported]:
    """Sorts the findings. One that several registrations share is reported for the first."""
    identity = attrgetter("location", "column", "end_column", "code", "message")
    first: dict[object, Reported] = {}
    for finding in findings:
        first.setdefault(identity(finding), finding)
    return sorted(first.values(), key=identity)


def _listed(tool: ToolSpec) -> ListedTool:
    def having(wanted: Visibility) -> tuple[str, ...]:
        return tuple(name for name, state in tool.parameters.items() if state == wanted)

    return ListedTool(
        Location.of(tool.defined),
        tool.name,
        tool.framework,
        having("visible"),
        having("hidden"),
        having("unknown"),
        (*tool.paths,),
        tool.is_whole,
    )

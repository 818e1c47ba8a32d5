"""Decides what is reported of the tools: by PATH, ignore comments, codes and the snapshot."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

from toolveil._check.project.settings import Settings
from toolveil._check.reports.result import ListedTool, Location, Reported, Result, Unchecked
from toolveil._check.reports.snapshot import Line, Snapshot, as_text
from toolveil._check.reports.source_text import SourceText
from toolveil._check.specs import Found, Place, Placed, ToolSpec, Unknown
from toolveil._errors import UsageError
from toolveil.rules import CODES, private, unchecked, unused_ignore, without_repeats
from toolveil.rules import snapshot as snapshot_rule


class _Fact(NamedTuple):
    """Something that a snapshot can accept."""

    line: Line
    place: Place
    source: ToolSpec | Unknown
    placed: Placed | None = None
    """The finding, if it is one."""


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
        self._tools = sorted(
            (item for item in found if isinstance(item, ToolSpec)), key=lambda each: each.registered
        )
        self._is_empty = not found
        unknown = (item for item in found if isinstance(item, Unknown))
        self._unknown = [
            doubt for doubt in unknown if not self._is_ignored(unchecked.CODE, [doubt.place])
        ]

    def against(self, snapshot: Snapshot | None) -> Result:
        """Reports all that the snapshot does not accept, and what it accepts in vain."""
        findings: list[Reported] = []
        places: set[Unchecked] = set()
        facts, accepted = self._facts(snapshot), 0
        for line, same in facts.items():
            chosen = [each for each in same if self._is_chosen(each.source)]
            # One accepted place does not excuse a second, and there is no telling which is new.
            if snapshot and snapshot.lines[line] >= len(same):
                accepted += len(chosen) * (line[0] != "tool")
                continue
            for fact in chosen:
                if isinstance(fact.source, Unknown):
                    places.add(self._unchecked(fact.source, snapshot))
                findings += self._findings(fact, snapshot)
        if snapshot:
            stale = (each for each in self._stale(snapshot, facts) if not self._may_be_lost(each))
            place = (
                Placed(
                    snapshot_rule.stale(as_text(each)),
                    Place(str(snapshot.path), snapshot.numbers[each]),
                )
                for each in stale
            )
            findings += [self._reported(each) for each in place if self._is_on(each)]
        findings += map(self._reported, self._unused_ignores())
        first: dict[tuple[object, ...], Reported] = {}
        for finding in findings:
            first.setdefault(
                (
                    finding.location,
                    finding.column,
                    finding.end_column,
                    finding.code,
                    finding.message,
                ),
                finding,
            )
        return self._result([first[key] for key in sorted(first)], sorted(places))._replace(
            accepted_count=accepted,
            lacks_tools=self._is_empty and bool(snapshot or self._private_names()),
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
        changes = [f"- {as_text(each)}" for each in sorted((snapshot.lines - lines).elements())]
        changes += [f"+ {as_text(each)}" for each in sorted((lines - snapshot.lines).elements())]
        return self.against(Snapshot.read(snapshot.path))._replace(changes=changes)

    def _facts(self, snapshot: Snapshot | None) -> dict[Line, list[_Fact]]:
        every = [fact for tool in self._tools for fact in self._facts_of(tool)]
        folder = snapshot.path.parent if snapshot else Path.cwd()
        defined = {(tool.defined, tool.name) for tool in self._tools}
        for doubt in self._unknown:
            # A doubt about a tool stays with the tool when that moves.
            is_a_tools = (doubt.place, doubt.reason.name) in defined
            file = (
                "tool" if is_a_tools else Path(os.path.relpath(doubt.place.path, folder)).as_posix()
            )
            every.append(_Fact(("unchecked", file, doubt.reason.name), doubt.place, doubt))
        # Two tools may share a name and a model, so a place alone does not tell facts apart.
        facts: defaultdict[Line, dict[tuple[Place, Place], _Fact]] = defaultdict(dict)
        for fact in every:
            same = facts[fact.line]
            is_path = fact.line[0] == "tool" and isinstance(fact.source, ToolSpec)
            key = (fact.place, cast(ToolSpec, fact.source).defined if is_path else fact.place)
            if key not in same or self._is_chosen(fact.source) > self._is_chosen(same[key].source):
                same[key] = fact
        return {line: [*same.values()] for line, same in facts.items()}

    def _facts_of(self, tool: ToolSpec) -> Iterator[_Fact]:
        yield _Fact(("tool", tool.name), tool.defined, tool)
        for path, place in tool.paths.items():
            yield _Fact(("tool", tool.name, path), place, tool)
        kept = [
            finding
            for finding in tool.findings
            if self._is_on(finding) and not self._is_silenced(finding, tool)
        ]
        first = without_repeats(item.finding for item in kept)
        for each in (item for item in kept if item.finding in first):
            subject = str(each.finding.data.get("path", each.finding.name))
            yield _Fact(("finding", tool.name, each.finding.code, subject), each.place, tool, each)

    def _findings(self, fact: _Fact, snapshot: Snapshot | None) -> list[Reported]:
        """Returns the finding, if any, for a fact that is not accepted."""
        source, placed = fact.source, fact.placed
        if isinstance(source, Unknown):
            placed = Placed(source.reason, source.place)
            return [self._reported(placed)] if self._is_on(placed) else []
        if placed is None and snapshot and (len(fact.line) == 3 or not source.paths):
            finding = (
                snapshot_rule.new_path(fact.line[2])
                if len(fact.line) == 3
                else snapshot_rule.new_tool(source.name)
            )
            placed = Placed(finding, fact.place)
        if placed is None or not self._is_on(placed) or self._is_silenced(placed, source):
            return []
        return [
            self._reported(placed)._replace(
                tool=source.name, registered=Location.of(source.registered)
            )
        ]

    def _stale(self, snapshot: Snapshot, facts: dict[Line, list[_Fact]]) -> list[Line]:
        """Returns the lines that no longer hold, as far as they belong to the chosen files."""
        names = {tool.name for tool in self._tools if self._is_chosen(tool)}

        def is_chosen(line: Line) -> bool:
            if line[0] != "unchecked" or line[1] == "tool":
                return line[-1 if line[0] == "unchecked" else 1] in names
            return os.path.normpath(snapshot.path.parent / line[1]) in self._files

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
        tools = [each for each in self._tools if each.name == line[1]]
        if not tools:  # its entry may be one that only the framework's source tells of
            return next(
                (
                    doubt.reason.name
                    for doubt in self._unknown
                    if doubt.reason.data.get("is_absent")
                ),
                None,
            )
        for tool in (each for each in tools if each.absent):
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
            for line, ignored in (
                self._text(file).ignores.items() if unused_ignore.CODE in codes else ()
            ):
                for code in ignored:
                    is_judged = (
                        code in codes
                        or code == unchecked.CODE
                        or (code.startswith("tool-") and code not in CODES)
                    )
                    if is_judged and (file, line, code) not in self._used_ignores:
                        column = self._text(file).line(line).encode().rfind(code.encode())
                        yield Placed(
                            unused_ignore.finding(code),
                            Place(file, line, column, line, column + len(code)),
                        )

    def _result(self, findings: list[Reported], places: list[Unchecked]) -> Result:
        tools = [tool for tool in self._tools if self._is_chosen(tool)]
        absent = sorted({tool.absent for tool in tools if tool.absent})
        return Result(
            len(self._files),
            sorted({*map(_listed, tools)}),
            findings,
            places,
            len(self._private_names()),
            absent,
        )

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

    def _is_silenced(self, placed: Placed, tool: ToolSpec) -> bool:
        return self._is_ignored(
            placed.finding.code, [placed.place, tool.registered, *tool.mentions]
        )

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
        end = (
            text.column(place.line, place.end_column)
            if place.end_line == place.line
            else len(line) + 1
        )
        return Reported(
            Location.of(place),
            column,
            max(end, column + 1),
            finding.code,
            finding.message,
            line,
            finding.name,
        )


def _listed(tool: ToolSpec) -> ListedTool:
    visible, hidden, unknown = (
        tuple(name for name, parameter in tool.parameters.items() if parameter == wanted)
        for wanted in ("visible", "hidden", "unknown")
    )
    return ListedTool(
        Location.of(tool.defined),
        tool.name,
        tool.framework,
        visible,
        hidden,
        unknown,
        (*tool.paths,),
        tool.is_whole,
    )

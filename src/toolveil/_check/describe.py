"""Turns a tool that has been checked into a `ToolSpec`, with a place for each finding."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolveil._check.project.scopes import Scope
from toolveil._check.read.options import Options
from toolveil._check.resolve.values import Written
from toolveil._check.specs import Found, Place, Placed, ToolSpec, Unknown, place_of, place_of_term
from toolveil._static.functions import parameters_of
from toolveil.rules import exclude_unknown, unchecked
from toolveil.rules.facts import Case, Finding
from toolveil.rules.visibility import ANY_NAME, Surface, Visibility


class Registration(NamedTuple):
    """Where a function is handed to a framework."""

    place: Place
    mentions: tuple[Place, ...] = ()


class Subject(NamedTuple):
    """A tool that has been read."""

    name: str
    case: Case
    function: Scope | None
    """Where its findings are placed, each at its parameter."""
    defined: Place
    removed: Sequence[str] = ()
    """The parameters that a declared decorator takes out."""

    def place_of(self, name: str) -> Place | None:
        """Returns where a parameter, "return", or a field of the tool's own schema is written."""
        if function := self.function:
            nodes: dict[str, ast.AST | None] = {p.arg: p for p in parameters_of(function.signature)}
            if node := function.returns if name == "return" else nodes.get(name):
                return place_of(node, function)
        schema = self.case.usage.schema
        for field in schema.fields if schema else ():
            if field.path == (name,):
                return field.origin if isinstance(field.origin, Place) else None
        return None


def described(
    subject: Subject,
    findings: Sequence[Finding],
    registration: Registration,
    options: Options | None = None,
) -> Iterator[Found]:
    """Yields the tool, and then an unchecked place if anything of it is unknown."""
    name, case, _, defined, removed = subject
    surface = Surface(case)
    parameters: dict[str, Visibility] = {**surface.parameters, **dict.fromkeys(removed, "hidden")}
    if surface.may_have_more:
        parameters[ANY_NAME] = "unknown"
    paths, sources = {}, set()
    for shown in surface.shown:
        paths[".".join(shown.path)] = subject.place_of(shown.parameter) or defined
        if isinstance(shown.origin, Place):
            sources.add(shown.origin.path)
    yield ToolSpec(
        name,
        case.usage.framework.name.removeprefix("the "),
        defined,
        registration.place,
        parameters,
        paths,
        tuple(_placed(finding, subject, options, registration.place) for finding in findings),
        registration.mentions,
        options.absent if options else None,
        frozenset(sources),
        is_whole=not surface.doubts,
    )
    if options and options.is_name_unknown() and not surface.doubts:
        yield Unknown(unchecked.unknown_name(name), defined)
    if surface.doubts:
        yield Unknown(unchecked.unknown_parameters(name, surface.doubts), defined)


def _placed(
    finding: Finding, subject: Subject, options: Options | None, otherwise: Place
) -> Placed:
    if options and finding.code == exclude_unknown.CODE:
        term = options.place_of_excluded(finding.name)
        if isinstance(term, Written):
            return Placed(finding, place_of_term(term))
    return Placed(finding, subject.place_of(finding.name) or otherwise)

"""Reads what one call of an entry point registers."""

import ast
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from toolveil._check import adopted
from toolveil._check.inspection import Inspector, Registration
from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import Decoration, Scope, Site, last_name
from toolveil._check.read.json_schemas import read_schema
from toolveil._check.read.options import Options
from toolveil._check.ready_made import ReadyMade, definitions_of
from toolveil._check.resolve import containers
from toolveil._check.resolve.entry_points import given_to
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Alias,
    Arguments,
    Class,
    Collection,
    Constant,
    EntryPoint,
    External,
    Frame,
    Function,
    Instance,
    MadeTool,
    OneOf,
    Spread,
    Term,
    Unresolved,
    Value,
    Written,
    innermost,
    is_function,
    is_mock,
    is_text,
)
from toolveil._check.specs import Found, Place, ToolSpec, Unknown, place_of, spelling, with_twins
from toolveil._static.entries import REGISTRARS, framework_of
from toolveil.frameworks.schemas import is_hosted
from toolveil.rules import unchecked

_MAX_CALLERS_BACK = 3
_MAX_ITEMS = 2_500
_STEPS_FOR_A_REGISTRATION = 10_000
_STEPS_FOR_EACH_TOOL = 300


def _entry_calls(
    resolver: Resolver, site: Site, frame: Frame
) -> list[tuple[EntryPoint, Arguments]]:
    targets = resolver.calls.targets(site.call, frame)
    return [(callee, arguments) for callee, arguments in targets if isinstance(callee, EntryPoint)]


def registered_at(inspector: Inspector, site: Site) -> list[Found]:
    """Returns what a site registers, within a budget of its own. Running out is listed too."""
    answers = inspector.resolver.answers
    with answers.budget(_STEPS_FOR_A_REGISTRATION, is_thorough=True):
        found = _through_callers(inspector, site)
        if answers.has_run_out:
            reason = unchecked.out_of_steps(spelling(site.call.func))
            found.append(Unknown(reason, place_of(site.node, site.scope)))
    return found


def _through_callers(inspector: Inspector, site: Site) -> list[Found]:
    """Reads a registration, going back through its callers until each tool has its own options.

    In `def add(f, name): server.tool(f, name=name)`, only a caller tells which name goes with
    which function.
    """
    found: list[Found] = []
    readings: list[_Reading] = []
    named_here: dict[Place, ToolSpec] = {}
    for depth in range(_MAX_CALLERS_BACK + 1):
        deeper = _readings(inspector, site, depth, len(found))
        if deeper is None:
            break  # what has been found holds for all callers together, though it may say less
        readings = deeper or readings  # if every known caller skips the site, another may not
        named_here |= {each.defined: each for reading in readings for each in reading.named_here()}
        found = [item for reading in readings for item in reading.found] or found
        is_own = depth > 0 or isinstance(site.node, Decoration) or site.scope.parent is None
        is_own = is_own or all(reading.names_its_functions for reading in readings)
        is_known = depth > 1 or not any(isinstance(item, Unknown) for item in found)
        if is_own and is_known and not any(reading.is_ambiguous for reading in readings):
            break
    inspector.ready_made += dict.fromkeys(
        tool for reading in readings for tool in reading.ready_made
    )
    # Likewise, another may turn on a tool that every known caller leaves off.
    defined = {item.defined for item in found if isinstance(item, ToolSpec)}
    return found + [each for each in named_here.values() if each.defined not in defined]


def _readings(inspector: Inspector, site: Site, depth: int, known: int) -> "list[_Reading] | None":
    """Reads a site for each caller. Returns None if going back that far costs too much."""
    resolver = inspector.resolver
    readings, count = [], 0
    for frame in resolver.callers.frames(site, depth):
        if depth and (resolver.answers.has_run_out or max(count, known) > _MAX_ITEMS // 2):
            return None
        reading = _Reading(inspector, site, frame)
        # In `Tool(name=self.name, ...)`, each subclass has a name of its own.
        frames = resolver.callers.by_receiver(frame) if reading.is_ambiguous else [frame]
        readings += [reading] if frames == [frame] else _of_each_class(inspector, site, frames)
        count += len(reading.found)
    return None if depth and resolver.answers.has_run_out else readings


def _of_each_class(inspector: Inspector, site: Site, frames: list[Frame]) -> "list[_Reading]":
    readings = [_Reading(inspector, site, frame) for frame in frames]
    # A base class that leaves its subclasses to say what the tool is, is no tool itself.
    is_abstract = len(readings) > 1 and readings[0].is_ambiguous and not readings[-1].is_ambiguous
    return readings[1:] if is_abstract else readings


class _Reading:
    """What one site registers in one frame."""

    def __init__(self, inspector: Inspector, site: Site, frame: Frame) -> None:
        self._inspector = inspector
        self._resolver = resolver = inspector.resolver
        self._site = site
        self._scopes = {*_scopes(frame)}
        self._place = place_of(site.node, site.scope)
        self._mentions = tuple(_mentions(frame))
        calls = _entry_calls(resolver, site, frame)
        self.is_ambiguous = len({callee.registrar.entry for callee, _ in calls}) > 1
        self.names_its_functions = True
        """No function is passed in under another name, so no caller's line has to be found."""
        self.ready_made: list[ReadyMade] = []
        self._named_here: set[Place] = set()
        self.found = [each for call in calls for each in self._registered(*call)]

    def named_here(self) -> list[ToolSpec]:
        """Returns the tools whose functions are named in the site's scope, or in a caller's."""
        tools = (item for item in self.found if isinstance(item, ToolSpec))
        return [tool for tool in tools if tool.defined in self._named_here]

    def _registered(self, entry_point: EntryPoint, arguments: Arguments) -> list[Found]:
        given = given_to(self._resolver, entry_point, arguments)
        options = Options(self._resolver, entry_point, given, self._site.scope)
        # In `tool(x)(f)`, an x that cannot be told is an option.
        is_decorator = self._site.node in self._resolver.modules.index.callees
        found: list[Found] = [] if given.functions else self._without_function(options)
        for keyword, term in given.functions.items():
            functions = (
                listed
                for listed in self._functions(term, options.entry.takes_list and keyword == "tools")
                if not (is_decorator and not is_function(listed.value))
            )
            these = self._each_function(functions, options)
            is_twin = not options.entry.takes_list or keyword.startswith("async")
            found = with_twins(found, these, options.entry.takes_list) if is_twin else found + these
        if given.functions and not found and not is_decorator and options.schemas():
            found = self._schema_alone(options)  # the function is a library's
        self.is_ambiguous |= options.is_ambiguous
        return found

    def _each_function(self, functions: Iterable["_Given"], options: Options) -> list[Found]:
        """Gives up on a list that may hold nearly anything, as in a framework's own plumbing."""
        listed = list(islice(functions, _MAX_ITEMS + 1))
        if len(listed) > _MAX_ITEMS:
            callee = spelling(self._site.call.func)
            return [Unknown(unchecked.too_many_items(callee, _MAX_ITEMS), self._place)]
        found: list[Found] = []
        for value, origin, name in listed:
            if is_function(value) or isinstance(value, Class):
                self._resolver.answers.grant(_STEPS_FOR_EACH_TOOL)
            found += self._function(value, origin, options.named(name) if name else options)
        return found

    def _without_function(self, options: Options) -> list[Found]:
        entry, callee = options.entry, spelling(self._site.call.func)
        if entry.kind in ("opaque", "reshaping"):
            return [Unknown(unchecked.unread_tool(callee), self._place)]
        # A decorator's options come before its function, but a class gets all at once.
        is_class = entry.fullname.rpartition(".")[2][0].isupper() and not entry.takes_list
        if entry.kind == "function":
            return self._schema_alone(options) if is_class and options.schemas() else []
        if not (entry.own_schema or options.schemas()):
            return []
        return self._schema_alone(options)

    def _schema_alone(self, options: Options) -> list[Found]:
        usage, callee = options.usage(()), spelling(self._site.call.func)
        if usage.schema is None:
            return [
                Unknown(
                    unchecked.unknown_parameters(options.name() or callee, ["its schema"]),
                    self._place,
                )
            ]
        schema = next(iter(options.schemas().values()))
        name = options.name()
        if name is None and isinstance(schema, Class) and not options.is_name_unknown():
            name = schema.scope.name
        self._resolver.answers.grant(_STEPS_FOR_EACH_TOOL)
        return list(
            self._inspector.schema(
                name, usage, self._place, Registration(self._place, self._mentions)
            )
        )

    def _functions(self, term: Term, is_list: bool) -> Iterator["_Given"]:
        """Yields a function, or each one of a list."""
        resolver = self._resolver
        for value in resolver.values(term):
            if is_list and isinstance(value, Function) and isinstance(term, Written):
                # In place of the list, Agno takes a function that returns it.
                returned = resolver.calls.result(value, Arguments(term))
                if any(isinstance(result, Collection) for result in returned):
                    yield from self._functions(OneOf(returned), is_list=False)
                    continue
            if not isinstance(value, Collection):
                yield _Given(value, term)
            elif not value.is_mapping:
                for item in containers.items_of(resolver, value):
                    yield from self._of_item(item.value)

    def _of_item(self, item: Term) -> Iterator["_Given"]:
        resolver = self._resolver
        for value in resolver.values(item):
            if not isinstance(value, Collection):
                yield _Given(value, item)
            elif not value.is_mapping:  # a dict is a schema, which `tool_dicts` finds
                # Agno takes a pair of a function and its tool's name.
                parts = resolver.values(Spread(value))
                name = next(filter(is_text, parts), None) if len(parts) == 2 else None
                yield from (_Given(part, item, name) for part in parts if part is not name)

    def _function(self, value: Value, origin: Term, options: Options) -> Iterable[Found]:
        if adoption := adopted.adoption_of(value):
            if not options.entry.is_ours:
                return ()  # it is listed where it is made
            self._inspector.adoptions.add(adoption.call.node)
            return adopted.registered(self._inspector, adoption, options, self._place)
        if _is_a_librarys(self._resolver, value, options):
            return self._of_library(value, origin)
        if isinstance(value, MadeTool) and not value.entry_point.registrar.entry.is_ours:
            earlier = value.entry_point.registrar
            is_other = earlier.framework.distribution != options.framework.distribution
            if not (earlier.entry.returns_function and is_other):
                return ()  # it is checked where it is made
        elif isinstance(value, Class) and options.entry.takes_models:
            usage = options.usage(())._replace(schema=read_schema(self._resolver, value))
            if options.entry.shows_whole_models:
                usage = usage._replace(framework=usage.framework._replace(markers=(), contexts=()))
            if usage.schema and value.scope.source.is_project:
                defined = place_of(value.scope.node, value.scope)
                return list(
                    self._inspector.schema(
                        options.name() or value.scope.name,
                        usage,
                        defined,
                        Registration(self._place, self._mentions),
                    )
                )
            return ()
        elif _is_no_function(self._resolver, value):
            return ()
        if options.entry.only_made_tools and not isinstance(
            value, MadeTool | Unresolved | Instance
        ):
            return ()
        if isinstance(value, Instance) and isinstance(value.cls, External):
            return [Unknown(unchecked.unknown_function(f"{value.cls.fullname}(...)"), self._place)]
        mentions, is_named = self._mentions, _is_named(value, origin)
        if isinstance(origin, Written):
            mentions += (place_of(origin.node, origin.frame.scope),)
        found = list(self._inspector.function(value, options, Registration(self._place, mentions)))
        self.names_its_functions &= is_named
        if is_named and isinstance(origin, Written) and origin.frame.scope in self._scopes:
            self._named_here |= {item.defined for item in found if isinstance(item, ToolSpec)}
        return found

    def _of_library(self, value: Value, origin: Term) -> list[Found]:
        is_written = isinstance(origin, Written)
        name = spelling(origin.node) if isinstance(origin, Written) else "..."
        if (
            isinstance(value, Instance) and value.arguments is None
        ):  # only an annotation tells of it
            name = name if is_written else value.cls.fullname.rpartition(".")[2]
            return [Unknown(unchecked.unknown_function(name), self._place)]
        place = (
            place_of(origin.node, origin.frame.scope)
            if isinstance(origin, Written)
            else self._place
        )
        if isinstance(value, Instance) and value.arguments:
            name = spelling(value.arguments.call.node)
        definitions = definitions_of(self._resolver, value)
        self.ready_made.append(ReadyMade(name, definitions, place, self._place))
        return []


class _Given(NamedTuple):
    """One thing that an entry point is given as a tool."""

    value: Value
    origin: Term
    """The expression that names it."""
    name: Term | None = None


def _is_a_librarys(resolver: Resolver, value: Value, options: Options) -> bool:
    """True for a tool that the project has not made, in a place that takes finished tools."""
    entry = options.entry
    if entry.is_ours or not (entry.takes_list or entry.fullname.endswith(".add_tool")):
        return False
    inner = innermost(value.function if isinstance(value, MadeTool) else value)
    made_by = inner.cls if isinstance(inner, Instance) else inner
    if isinstance(made_by, Module):
        return not any(scope.source.is_project for scope in resolver.modules.scopes_of(made_by))
    if isinstance(made_by, Function | Class) and made_by.scope.source.is_project:
        return False
    if not isinstance(made_by, Function | Class | External):
        return False
    name = made_by.scope.fullname if isinstance(made_by, Function) else made_by.fullname
    if name.partition(".")[0] in (*sys.stdlib_module_names, "toolveil") or is_hosted(name):
        return False
    if isinstance(inner, Instance) and inner.arguments:
        given = [*inner.arguments.positional, *inner.arguments.keywords.values()]
        takes_function = any(is_function(held) for term in given for held in resolver.values(term))
        return name not in REGISTRARS and not takes_function
    return True


def _is_no_function(resolver: Resolver, value: Value) -> bool:
    """True for a name, a class, or a tool that is checked where it is made."""
    if isinstance(innermost(value), Constant | Module | Class | Alias | EntryPoint) or is_text(
        value
    ):
        return True
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, External):
        given = value.arguments if isinstance(value, Instance) else None
        terms = [*given.positional, *given.keywords.values()] if given else []
        is_given_function = any(is_function(v) for term in terms for v in resolver.values(term))
        if cls.fullname in REGISTRARS:
            return True  # it is checked where it is made
        if is_mock(cls):
            return True
        if cls is value and cls.fullname.partition(".")[0] in sys.stdlib_module_names:
            return True  # a type, as in `output_type=str`
        is_installed = not isinstance(resolver.names.read(cls)[0], External)
        return not is_given_function and (is_installed or framework_of(cls.fullname) is not None)
    if isinstance(cls, Class):
        own = [
            base
            for base in resolver.hierarchy.mro(cls)
            if isinstance(base, Class) and base.scope.source.is_project
        ]
        is_frameworks = any(
            framework_of(base.fullname) for base in resolver.hierarchy.mro(cls) if base not in own
        )
        return is_frameworks or not any("__call__" in base.scope.bindings for base in own)
    return False


def _is_named(value: Value, origin: Term) -> bool:
    """True if an expression has the name of the function that it holds, as `self.search` does."""
    function = innermost(value)
    if not (isinstance(origin, Written) and isinstance(function, Function)):
        return False
    return function.scope.name in map(last_name, ast.walk(origin.node))


def _scopes(frame: Frame) -> Iterator[Scope]:
    """Yields a frame's scope, and those of the calls that have led to it."""
    yield frame.scope
    if frame.call:
        yield from _scopes(frame.call.frame)


def _mentions(frame: Frame | None) -> Iterator[Place]:
    """Yields the calls and the items of loops that have led to a frame."""
    while frame:
        rows = [item for item in frame.items.values() if isinstance(item, Collection)]
        inside = [item.value for row in rows for item in row.items]
        for term in (frame.call, *frame.items.values(), *inside):
            if isinstance(term, Written):
                yield place_of(term.node, term.frame.scope)
        if frame.call:
            yield from _mentions(frame.call.frame)
        frame = frame.parent

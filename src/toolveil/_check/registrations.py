"""Reads what one call of an entry point registers."""

from collections.abc import Iterable, Iterator
from itertools import islice

from toolveil._check import adopted
from toolveil._check.describe import Registration
from toolveil._check.given import Candidate, candidates_in, is_a_librarys, is_no_function
from toolveil._check.inspection import Inspector
from toolveil._check.project.scopes import Decoration, Scope, Site
from toolveil._check.read.json_schemas import read_schema
from toolveil._check.read.options import Options
from toolveil._check.ready_made import ReadyMade, definitions_of
from toolveil._check.resolve.entry_points import given_to
from toolveil._check.resolve.values import (
    Arguments,
    Class,
    Collection,
    EntryPoint,
    External,
    Frame,
    Instance,
    MadeTool,
    Term,
    Unresolved,
    Written,
    distinct,
    is_function,
)
from toolveil._check.specs import (
    Found,
    Place,
    ToolSpec,
    Unknown,
    doubts_in,
    place_at,
    place_of_scope,
    place_of_term,
    spelling,
    tools_in,
    with_twins,
)
from toolveil.rules import unchecked

_MAX_CALLERS_BACK = 3
_MAX_ITEMS = 2_500
_STEPS_FOR_A_REGISTRATION = 10_000
_STEPS_FOR_EACH_TOOL = 300


def registered_at(inspector: Inspector, site: Site) -> list[Found]:
    """Returns what a site registers, within a budget of its own. Running out is listed too."""
    answers = inspector.resolver.answers
    with answers.budget(_STEPS_FOR_A_REGISTRATION, is_thorough=True):
        found = _through_callers(inspector, site)
        if answers.has_run_out:
            reason = unchecked.out_of_steps(spelling(site.call.func))
            found.append(Unknown(reason, place_at(site)))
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
        for reading in readings:
            named_here |= {tool.defined: tool for tool in reading.named_here()}
        found = [one for reading in readings for one in reading.found] or found
        if _is_settled(site, readings, found, depth):
            break
    inspector.ready_made += distinct(tool for reading in readings for tool in reading.ready_made)
    # Likewise, another may turn on a tool that every known caller leaves off.
    defined = {tool.defined for tool in tools_in(found)}
    return found + [tool for tool in named_here.values() if tool.defined not in defined]


def _is_settled(site: Site, readings: "list[_Reading]", found: list[Found], depth: int) -> bool:
    """True if going back one more caller would tell nothing new."""
    if any(reading.is_ambiguous for reading in readings):
        return False
    if depth < 2 and doubts_in(found):
        return False
    # A function that is passed in is reported at the line of the caller that names it.
    is_in_place = isinstance(site.node, Decoration) or site.scope.parent is None
    return depth > 0 or is_in_place or all(reading.names_its_functions for reading in readings)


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
        self._place = place_at(site)
        self._registration = Registration(self._place, tuple(_mentions(frame)))
        self._callee = spelling(site.call.func)
        targets = resolver.calls.targets(site.call, frame)
        calls = [(callee, given) for callee, given in targets if isinstance(callee, EntryPoint)]
        self.is_ambiguous = len({callee.registrar.entry for callee, _ in calls}) > 1
        self.names_its_functions = True
        """No function is passed in under another name, so no caller's line has to be found."""
        self.ready_made: list[ReadyMade] = []
        self._named_here: set[Place] = set()
        self.found: list[Found] = []
        for entry_point, arguments in calls:
            self.found += self._registered(entry_point, arguments)

    def named_here(self) -> list[ToolSpec]:
        """Returns the tools whose functions are named in the site's scope, or in a caller's."""
        return [tool for tool in tools_in(self.found) if tool.defined in self._named_here]

    def _registered(self, entry_point: EntryPoint, arguments: Arguments) -> list[Found]:
        given = given_to(self._resolver, entry_point, arguments)
        options = Options(self._resolver, entry_point, given, self._site.scope)
        takes_list = options.entry.takes_list
        # In `tool(x)(f)`, an x that cannot be told is an option.
        is_decorator = self._site.node in self._resolver.modules.index.callees
        found: list[Found] = [] if given.functions else self._without_function(options)
        for keyword, term in given.functions.items():
            candidates = candidates_in(self._resolver, term, takes_list and keyword == "tools")
            if is_decorator:
                candidates = (one for one in candidates if is_function(one.value))
            tools = self._each_candidate(candidates, options)
            # StructuredTool(func=read, coroutine=aread) is one tool.
            if not takes_list or keyword.startswith("async"):
                found = with_twins(found, tools, by_name=takes_list)
            else:
                found += tools
        if given.functions and not found and not is_decorator and options.schemas():
            found = self._schema_alone(options)  # the function is a library's
        self.is_ambiguous |= options.is_ambiguous
        return found

    def _each_candidate(self, candidates: Iterable[Candidate], options: Options) -> list[Found]:
        """Gives up on a list that may hold nearly anything, as in a framework's own plumbing."""
        listed = list(islice(candidates, _MAX_ITEMS + 1))
        if len(listed) > _MAX_ITEMS:
            return [Unknown(unchecked.too_many_items(self._callee, _MAX_ITEMS), self._place)]
        found: list[Found] = []
        for candidate in listed:
            if is_function(candidate.value) or isinstance(candidate.value, Class):
                self._resolver.answers.grant(_STEPS_FOR_EACH_TOOL)
            own = options.named(candidate.name) if candidate.name else options
            found += self._candidate(candidate, own)
        return found

    def _without_function(self, options: Options) -> list[Found]:
        entry = options.entry
        if entry.kind in ("opaque", "reshaping"):
            return [Unknown(unchecked.unread_tool(self._callee), self._place)]
        if entry.kind == "function":
            # A decorator's options come before its function, but a class gets all at once.
            is_complete = entry.is_class and not entry.takes_list and bool(options.schemas())
        else:
            is_complete = entry.own_schema or bool(options.schemas())
        return self._schema_alone(options) if is_complete else []

    def _schema_alone(self, options: Options) -> list[Found]:
        usage, name = options.usage(()), options.name()
        if usage.schema is None:
            reason = unchecked.unknown_parameters(name or self._callee, ["its schema"])
            return [Unknown(reason, self._place)]
        schema = next(iter(options.schemas().values()))
        if name is None and isinstance(schema, Class) and not options.is_name_unknown():
            name = schema.scope.name
        self._resolver.answers.grant(_STEPS_FOR_EACH_TOOL)
        return self._inspector.schema(name, usage, self._place, self._registration)

    def _candidate(self, candidate: Candidate, options: Options) -> list[Found]:
        value, entry = candidate.value, options.entry
        if adoption := adopted.adoption_of(value):
            if not entry.is_ours:
                return []  # it is listed where it is made
            self._inspector.adoptions.add(adoption.call.node)
            return adopted.registered(self._inspector, adoption, options, self._place)
        if is_a_librarys(self._resolver, value, entry):
            return self._of_library(candidate)
        if isinstance(value, MadeTool) and not value.entry_point.registrar.entry.is_ours:
            # It is checked where it is made, unless it is still a function for another framework.
            earlier = value.entry_point.registrar
            is_other = earlier.framework.distribution != options.framework.distribution
            if not (earlier.entry.returns_function and is_other):
                return []
        elif isinstance(value, Class) and entry.takes_models:
            return self._model(value, options)
        elif is_no_function(self._resolver, value):
            return []
        if entry.only_made_tools and not isinstance(value, MadeTool | Unresolved | Instance):
            return []
        if isinstance(value, Instance) and isinstance(value.cls, External):
            return [Unknown(unchecked.unknown_function(f"{value.cls.fullname}(...)"), self._place)]
        return self._function(candidate, options)

    def _function(self, candidate: Candidate, options: Options) -> list[Found]:
        origin, registration = candidate.origin, self._registration
        if isinstance(origin, Written):
            registration = Registration(
                self._place, (*registration.mentions, place_of_term(origin))
            )
        found = list(self._inspector.function(candidate.value, options, registration))
        if not candidate.is_named_as_defined():
            self.names_its_functions = False
        elif isinstance(origin, Written) and origin.frame.scope in self._scopes:
            self._named_here |= {tool.defined for tool in tools_in(found)}
        return found

    def _model(self, model: Class, options: Options) -> list[Found]:
        """Checks a class that is a tool's schema, as in `llm.bind_tools([Refund])`."""
        usage = options.usage(())._replace(schema=read_schema(self._resolver, model))
        if usage.schema is None or not model.scope.source.is_project:
            return []
        if options.entry.shows_whole_models:
            usage = usage._replace(framework=usage.framework._replace(markers=(), contexts=()))
        name = options.name() or model.scope.name
        return self._inspector.schema(name, usage, place_of_scope(model.scope), self._registration)

    def _of_library(self, candidate: Candidate) -> list[Found]:
        """Notes a library's tool for later, or lists it if only an annotation tells of it."""
        value, origin = candidate.value, candidate.origin
        name, place = "...", self._place
        if isinstance(origin, Written):
            name, place = spelling(origin.node), place_of_term(origin)
        if isinstance(value, Instance):
            if value.arguments is None:
                if not isinstance(origin, Written):
                    name = value.cls.fullname.rpartition(".")[2]
                return [Unknown(unchecked.unknown_function(name), self._place)]
            name = spelling(value.arguments.call.node)
        definitions = definitions_of(self._resolver, value)
        self.ready_made.append(ReadyMade(name, definitions, place, self._place))
        return []


def _scopes(frame: Frame) -> Iterator[Scope]:
    """Yields a frame's scope, and those of the calls that have led to it."""
    yield frame.scope
    if frame.call:
        yield from _scopes(frame.call.frame)


def _mentions(frame: Frame | None) -> Iterator[Place]:
    """Yields the calls and the items of loops that have led to a frame."""
    while frame:
        terms: list[Term | None] = [frame.call, *frame.items.values()]
        for row in frame.items.values():
            if isinstance(row, Collection):  # for name, function in [("find", search)]: ...
                terms += (item.value for item in row.items)
        yield from (place_of_term(term) for term in terms if isinstance(term, Written))
        if frame.call:
            yield from _mentions(frame.call.frame)
        frame = frame.parent

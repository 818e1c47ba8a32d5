"""Finds each registration in a project. It becomes a `ToolSpec`, or an `Unknown`."""

from collections.abc import Iterable, Iterator

from toolveil._check.doubts import doubts
from toolveil._check.inspection import Inspector, Registration
from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import Decoration, Site
from toolveil._check.read.options import Options
from toolveil._check.resolve import containers
from toolveil._check.resolve.callers import call_at
from toolveil._check.resolve.entry_points import given_to
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Arguments,
    Class,
    Collection,
    Constant,
    EntryPoint,
    External,
    Frame,
    Instance,
    MadeTool,
    Term,
    Value,
    Written,
    is_function,
    is_text,
)
from toolveil._check.specs import Found, Place, Unknown, place_of, with_twins
from toolveil._check.tool_classes import tool_classes
from toolveil._static.entries import REGISTRARS, framework_of
from toolveil.rules import unchecked

_MAX_CALLERS_BACK = 3
_STEPS_FOR_EACH_TOOL = 1_000
_ENTRY_NAMES = {name.rpartition(".")[2] for each in REGISTRARS.values() for name in each.entry[:2]}
_USES = ("invoke", "ainvoke", "as_function")


def discover(inspector: Inspector, with_uses: bool = False) -> Iterator[Found]:
    """Yields every tool of the project, and every place that may make one and cannot be read.

    `with_uses` also looks at each use of a toolveil tool, for values that are not bound.
    """
    resolver = inspector.resolver
    index = resolver.modules.index
    resolver.callers.link()
    names = sorted({*_ENTRY_NAMES, *resolver.names.declared_names, "__init__"})
    by_name = [site for name in names for site in index.calls.get(name, ())]
    callers = resolver.callers
    reached = callers.linked | {site: callers.reached(site) for site in by_name}
    registering, others = [], []
    for site, callees in reached.items():
        if not any(isinstance(each, EntryPoint) for each in callees):
            others.append(site)
        elif not resolver.names.is_inside_registrar(site.scope):
            registering.append(site)
            yield from _registered_at(inspector, site)
    yield from tool_classes(inspector, others)
    yield from doubts(resolver, others, {*registering})
    for site in (each for name in _USES * with_uses for each in index.calls.get(name, ())):
        match resolver.read(vars(call_at(site).func)["value"], resolver.any_run(site.scope)):
            case [MadeTool() as tool] if tool.entry_point.registrar.entry.is_ours:
                yield from inspector.use_of(tool, place_of(site.node, site.scope))


def _entry_calls(
    resolver: Resolver, site: Site, frame: Frame
) -> list[tuple[EntryPoint, Arguments]]:
    targets = resolver.calls.targets(call_at(site), frame)
    return [(callee, arguments) for callee, arguments in targets if isinstance(callee, EntryPoint)]


def _registered_at(inspector: Inspector, site: Site) -> list[Found]:
    """Reads a registration, going back through its callers until each tool has its own options.

    In `def add(f, name): server.tool(f, name=name)`, only a caller tells which name goes with
    which function.
    """
    resolver = inspector.resolver
    found: list[Found] = []
    for depth in range(_MAX_CALLERS_BACK + 1):
        readings, last_step = [], resolver.steps + _STEPS_FOR_EACH_TOOL * (len(found) + 10)
        for frame in resolver.callers.frames(site, depth):
            if depth and resolver.steps > last_step:
                return found  # it holds for all callers together, though it may say less
            readings.append(_Reading(inspector, site, frame))
        # If every known caller skips the site, another may still reach it.
        found = [each for reading in readings for each in reading.found] or found
        is_own = depth > 0 or isinstance(site.node, Decoration) or site.scope.parent is None
        is_known = depth > 1 or not any(isinstance(each, Unknown) for each in found)
        if is_own and is_known and not any(each.is_ambiguous for each in readings):
            break
    return found


class _Reading:
    """What one site registers in one frame."""

    def __init__(self, inspector: Inspector, site: Site, frame: Frame) -> None:
        self._inspector = inspector
        self._resolver = resolver = inspector.resolver
        self._site = site
        self._place = place_of(site.node, site.scope)
        self._mentions = tuple(_mentions(frame))
        calls = _entry_calls(resolver, site, frame)
        self.is_ambiguous = len({callee.registrar.entry for callee, _ in calls}) > 1
        self.found = [each for call in calls for each in self._registered(*call)]

    def _registered(self, entry_point: EntryPoint, arguments: Arguments) -> list[Found]:
        given = given_to(self._resolver, entry_point, arguments)
        options = Options(self._resolver, entry_point, given, self._site.scope)
        # In `tool(x)(f)`, an x that cannot be told is an option.
        is_decorator = self._site.node in self._resolver.modules.index.callees
        found: list[Found] = []
        for term in given.functions:
            these = [
                each
                for value, origin in self._functions(term)
                if not (is_decorator and not is_function(value))
                for each in self._function(value, origin, options)
            ]
            found = with_twins(found, these)
        self.is_ambiguous |= options.is_ambiguous
        return found

    def _functions(self, term: Term) -> Iterator[tuple[Value, Term]]:
        """Yields a function, or each one of a list, with the expression that names it."""
        resolver = self._resolver
        for value in resolver.values(term):
            if not isinstance(value, Collection):
                yield value, term
                continue
            for item, _ in containers.items_of(resolver, value):
                for each in resolver.values(item):
                    # Agno takes a pair of a function and its tool's name. A dict is a schema.
                    if not isinstance(each, Collection):
                        yield each, item
                    elif each.is_in_order and each.items:
                        yield from ((first, item) for first in resolver.values(each.items[0].value))

    def _function(self, value: Value, origin: Term, options: Options) -> Iterable[Found]:
        if isinstance(value, MadeTool) and not value.entry_point.registrar.entry.is_ours:
            earlier = value.entry_point.registrar
            is_other = earlier.framework.distribution != options.framework.distribution
            if not (earlier.entry.returns_function and is_other):
                return ()  # it is checked where it is made
        elif _is_ready_made(self._resolver, value):
            return ()
        if options.entry.only_made_tools and not isinstance(value, MadeTool):
            return ()
        if isinstance(value, Instance) and isinstance(value.cls, External):
            return [Unknown(unchecked.unknown_function(f"{value.cls.fullname}(...)"), self._place)]
        mentions = self._mentions
        if isinstance(origin, Written):
            mentions += (place_of(origin.node, origin.frame.scope),)
        return list(self._inspector.function(value, options, Registration(self._place, mentions)))


def _is_ready_made(resolver: Resolver, value: Value) -> bool:
    """True for what is no function of the project's: a name, a class, or a library's tool."""
    if isinstance(value, Constant | Module | Class | EntryPoint) or is_text(value):
        return True
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, External):
        given = value.arguments if isinstance(value, Instance) else None
        terms = [*given.positional, *given.keywords.values()] if given else []
        is_given_function = any(is_function(v) for each in terms for v in resolver.values(each))
        is_installed = not isinstance(resolver.names.read(cls)[0], External)
        return not is_given_function and (is_installed or framework_of(cls.fullname) is not None)
    if isinstance(cls, Class):
        own = [
            each
            for each in resolver.attributes.mro(cls)
            if isinstance(each, Class) and each.scope.source.is_project
        ]
        is_frameworks = any(
            framework_of(each.fullname) for each in resolver.attributes.mro(cls) if each not in own
        )
        return is_frameworks or not any("__call__" in each.scope.bindings for each in own)
    return False


def _mentions(frame: Frame | None) -> Iterator[Place]:
    """Yields the calls and the items of loops that have led to a frame."""
    while frame:
        rows = [each for each in frame.items.values() if isinstance(each, Collection)]
        inside = [item.value for each in rows for item in each.items]
        for term in (frame.call, *frame.items.values(), *inside):
            if isinstance(term, Written):
                yield place_of(term.node, term.frame.scope)
        if frame.call:
            yield from _mentions(frame.call.frame)
        frame = frame.parent

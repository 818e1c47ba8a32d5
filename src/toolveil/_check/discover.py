"""Finds each registration in a project. It becomes a `ToolSpec`, or an `Unknown`."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from toolveil._check import adopted, doubts, net
from toolveil._check.inspection import Inspector
from toolveil._check.leftovers import leftovers
from toolveil._check.project.scopes import Site, last_name, owner_in, written_items
from toolveil._check.registrations import registered_at
from toolveil._check.reports.progress import Progress
from toolveil._check.reshaping import reshaped
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.standard import CACHES
from toolveil._check.resolve.values import Class, EntryPoint, External, MadeTool, Value
from toolveil._check.specs import Found, place_at
from toolveil._check.tool_classes import tool_classes
from toolveil._check.tool_dicts import tool_dicts
from toolveil._static.entries import REGISTRARS
from toolveil.frameworks.table import FRAMEWORKS

Reached = Mapping[Site, Sequence[Value]]
"""What each call that may matter reaches."""

_ENTRY_NAMES = {
    name.rpartition(".")[2] for registrar in REGISTRARS.values() for name in registrar.entry[:2]
}
_CACHE_OWNERS = {
    framework.cache.owner: (framework.name, framework.cache.option)
    for framework in FRAMEWORKS
    if framework.cache and framework.cache.owner
}
_USES = ("invoke", "ainvoke", "as_function")


def discover(inspector: Inspector, progress: Progress, with_uses: bool = False) -> list[Found]:
    """Returns every tool of the project, and every place that may make one and cannot be read.

    `with_uses` also looks at each use of a toolveil tool, for values that are not bound.
    """
    resolver = inspector.resolver
    resolver.link(partial(progress.over, text="Following calls"))
    reached = _reached(resolver)
    inspector.shared_caches = dict(_shared_caches(resolver, reached))
    registering = {
        site: callees
        for site, callees in reached.items()
        if any(isinstance(callee, EntryPoint) for callee in callees)
        and not resolver.names.is_inside_registrar(site.scope)
    }
    others = [site for site in reached if site not in registering]
    found: list[Found] = []
    for site in progress.over([*registering], "Checking tools"):
        found += registered_at(inspector, site)
    found += tool_classes(inspector, others)
    found += tool_dicts(inspector, found)
    found += _cached_tools(inspector, reached)
    if with_uses:
        found += _invoked_tools(inspector)
    found += _limited_tools(inspector)
    for site, callees in registering.items():
        found = reshaped(resolver, site, callees, found)
    # What remains is listed as unchecked.
    found += [
        *adopted.others(resolver, inspector.adoptions),
        *doubts.of_calls(resolver, others, registering),
        *leftovers(resolver, reached, found),
    ]
    return [*found, *net.caught(resolver, registering, found)]


def _reached(resolver: Resolver) -> Reached:
    """Adds the methods that are named like an entry to the calls that have been linked."""
    names = sorted({*_ENTRY_NAMES, *resolver.names.declared_names, "__init__", "cache", "Crew"})
    by_name = (site for name in names for site in resolver.modules.index.calls.get(name, ()))
    return resolver.links.callees | {site: resolver.links.reached(site) for site in by_name}


def _shared_caches(resolver: Resolver, reached: Reached) -> Iterator[tuple[str, str]]:
    """Finds the likes of `Crew(cache=True)`, and yields each with its framework's name."""
    for site, callees in reached.items():
        for callee in callees:
            if not isinstance(callee, Class | External) or callee.fullname not in _CACHE_OWNERS:
                continue
            framework, option = _CACHE_OWNERS[callee.fullname]
            given = written_items(site.call).get(option)
            if given and resolver.literal(resolver.at(site, given)) is True:
                yield framework, f"{last_name(site.call.func)}({option}=True)"


def _cached_tools(inspector: Inspector, reached: Reached) -> Iterator[Found]:
    """Checks each toolveil tool that is put under a cache."""
    for site, callees in reached.items():
        for callee in callees:
            if not isinstance(callee, External) or callee.fullname not in CACHES:
                continue
            if site.call.args and (tool := _our_tool(inspector.resolver, site, site.call.args[0])):
                yield from inspector.use_of(tool, place_at(site), callee.fullname)


def _invoked_tools(inspector: Inspector) -> Iterator[Found]:
    for name in _USES:
        for site in inspector.resolver.modules.index.calls.get(name, ()):
            if tool := _our_tool(inspector.resolver, site, owner_in(site.call.func)):
                yield from inspector.use_of(tool, place_at(site))


def _limited_tools(inspector: Inspector) -> Iterator[Found]:
    for site in inspector.resolver.modules.index.calls.get("limit", ()):
        names = [*written_items(site.call)]
        if names and (tool := _our_tool(inspector.resolver, site, owner_in(site.call.func))):
            yield from inspector.limits_on(tool, names, place_at(site))


def _our_tool(resolver: Resolver, site: Site, expression: ast.expr) -> MadeTool | None:
    """Returns the toolveil tool that an expression is sure to hold."""
    match resolver.values(resolver.at(site, expression)):
        case [MadeTool() as tool] if tool.entry_point.registrar.entry.is_ours:
            return tool
    return None

"""Finds each registration in a project. It becomes a `ToolSpec`, or an `Unknown`."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from toolveil._check import adopted, doubts, net
from toolveil._check.inspection import Inspector
from toolveil._check.leftovers import leftovers
from toolveil._check.project.scopes import Site, last_name, owner_in
from toolveil._check.registrations import registered_at
from toolveil._check.reports.progress import Progress
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.standard import CACHES
from toolveil._check.resolve.values import (
    Class,
    Constant,
    EntryPoint,
    External,
    Function,
    MadeTool,
    Value,
    Written,
    innermost,
)
from toolveil._check.specs import Found, ToolSpec, Unknown, place_of
from toolveil._check.tool_classes import tool_classes
from toolveil._check.tool_dicts import tool_dicts
from toolveil._static.entries import REGISTRARS
from toolveil.frameworks.table import FRAMEWORKS
from toolveil.rules import exposed, private, unchecked
from toolveil.rules.visibility import Visibility

Reached = Mapping[Site, Sequence[Value]]
"""What each call that may matter reaches."""

_ENTRY_NAMES = {
    name.rpartition(".")[2] for registrar in REGISTRARS.values() for name in registrar.entry[:2]
}
_CACHE_OWNERS = {
    framework.cache.owner: framework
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
    found = [
        each
        for site in progress.over([*registering], "Checking tools")
        for each in registered_at(inspector, site)
    ]
    found += tool_classes(inspector, others)
    found += tool_dicts(inspector, found)
    found += _uses(inspector, reached, with_uses)
    found += _limits(inspector)
    for site, callees in registering.items():
        found = _reshaped(resolver, site, callees, found)
    found += [
        *adopted.others(resolver, inspector.adoptions),
        *doubts.of_calls(resolver, others, registering),
        *leftovers(resolver, reached, found),
    ]
    return [*found, *net.caught(resolver, registering, found)]


def _reached(resolver: Resolver) -> Reached:
    names = sorted({*_ENTRY_NAMES, *resolver.names.declared_names, "__init__", "cache", "Crew"})
    by_name = (site for name in names for site in resolver.modules.index.calls.get(name, ()))
    return resolver.links.callees | {site: resolver.links.reached(site) for site in by_name}


def _shared_caches(resolver: Resolver, reached: Reached) -> Iterator[tuple[str, str]]:
    """Finds the likes of `Crew(cache=True)`, and yields each with its framework's name."""
    for site, callees in reached.items():
        for callee in callees:
            framework = (
                _CACHE_OWNERS.get(callee.fullname) if isinstance(callee, Class | External) else None
            )
            for keyword in site.call.keywords if framework else ():
                value = resolver.constant(Written(keyword.value, resolver.any_run(site.scope)))
                if (
                    framework
                    and framework.cache
                    and (keyword.arg, value) == (framework.cache.option, Constant(True))
                ):
                    yield framework.name, f"{last_name(site.call.func)}({keyword.arg}=True)"


def _uses(inspector: Inspector, reached: Reached, with_invocations: bool) -> Iterator[Found]:
    """Checks each toolveil tool that is put under a cache, or invoked."""
    resolver = inspector.resolver
    uses: list[tuple[Site, ast.expr, str | None]] = [
        (site, site.call.args[0], callee.fullname)
        for site, callees in reached.items()
        for callee in callees
        if isinstance(callee, External) and callee.fullname in CACHES and site.call.args
    ]
    for name in _USES if with_invocations else ():
        uses += [
            (site, owner_in(site.call.func), None)
            for site in resolver.modules.index.calls.get(name, ())
        ]
    for site, tool, cache in uses:
        match resolver.read(tool, resolver.any_run(site.scope)):
            case [MadeTool() as made] if made.entry_point.registrar.entry.is_ours:
                yield from inspector.use_of(made, place_of(site.node, site.scope), cache)


def _limits(inspector: Inspector) -> Iterator[Found]:
    resolver = inspector.resolver
    for site in resolver.modules.index.calls.get("limit", ()):
        call = site.call
        names = [keyword.arg for keyword in call.keywords if keyword.arg]
        match resolver.read(owner_in(call.func), resolver.any_run(site.scope)) if names else ():
            case [MadeTool() as made] if made.entry_point.registrar.entry.is_ours:
                yield from inspector.limits_on(made, names, place_of(call, site.scope))


def _reshaped(
    resolver: Resolver, site: Site, callees: Sequence[Value], found: list[Found]
) -> list[Found]:
    """Makes unknown the tools that a call such as `Tool.from_tool(search, ...)` may change."""
    registrars = [callee.registrar for callee in callees if isinstance(callee, EntryPoint)]
    frameworks = {
        registrar.framework.name for registrar in registrars if registrar.entry.kind == "reshaping"
    }
    if not frameworks:
        return found
    tools = [item for item in found if isinstance(item, ToolSpec) and item.framework in frameworks]
    call, frame = site.call, resolver.any_run(site.scope)
    given = [*call.args, *(keyword.value for keyword in call.keywords if keyword.arg != "name")]
    held = [value for node in given for value in resolver.nearby(Written(node, frame))]
    made = (innermost(value.function if isinstance(value, MadeTool) else value) for value in held)
    places = {
        place_of(inner.scope.node, inner.scope) for inner in made if isinstance(inner, Function)
    }
    words = {
        node.value for part in given for node in ast.walk(part) if isinstance(node, ast.Constant)
    }
    beside = [tool for tool in tools if tool.registered.path == site.scope.source.path]
    # A tool is meant by its function, or else by its name: first of all, one in the same file.
    changed = (
        [tool for tool in tools if tool.defined in places]
        or [tool for tool in beside if tool.name in words]
        or [tool for tool in tools if tool.name in words]
        or beside
    )
    kept = [
        _unknown(item) if isinstance(item, ToolSpec) and item in changed else item for item in found
    ]
    doubts = (Unknown(unchecked.schema_changed(tool.name), tool.defined) for tool in changed)
    return [*kept, *doubts]


def _unknown(tool: ToolSpec) -> ToolSpec:
    findings = tuple(
        finding
        for finding in tool.findings
        if finding.finding.code not in (private.CODE, exposed.CODE)
    )
    states: dict[str, Visibility] = {
        name: "unknown" if state == "visible" else state for name, state in tool.parameters.items()
    }
    return tool._replace(parameters=states, paths={}, findings=findings, is_whole=False)

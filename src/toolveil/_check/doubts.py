"""Lists the places that look like registrations, where the callee could not be told.

Names are used here, and only here, because a doubt claims nothing.
"""

import ast
import re
import sys
from collections.abc import Collection, Iterator, Sequence

from toolveil._check.project.scopes import (
    Decoration,
    Scope,
    Site,
    arguments_in,
    callee_in,
    last_name,
    names_in,
)
from toolveil._check.resolve import values
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    EntryPoint,
    External,
    Function,
    Instance,
    MadeTool,
    Unresolved,
    Value,
    Written,
    class_of,
    is_function,
    is_mock,
)
from toolveil._check.specs import Unknown, place_at, spelling
from toolveil._static.entries import METHODS, REGISTRARS, framework_of
from toolveil.frameworks.schemas import PROVIDER_API, UNSUPPORTED
from toolveil.rules import unchecked
from toolveil.rules.facts import Finding

_NAMES_A_TOOL = re.compile(r"(?:^|_)tool(?:$|_)|^kernel_function$|^ai_function$|Tool$")
_LOADERS = ("json.load", "json.loads", "yaml.load", "yaml.safe_load")
# Of the entries' methods, those whose name alone says that they register a tool.
REGISTERING = {name for name in METHODS if "tool" in name or name == "add_function"}


def of_calls(
    resolver: Resolver, sites: Sequence[Site], registering: Collection[Site]
) -> Iterator[Unknown]:
    """`sites` are calls that reach no entry point, and `registering` are those that do."""
    # A helper such as `add(function)` may also be called on an object that could not be told.
    helpers = {name for site in registering for name in _helpers_around(site)}
    entry_calls = {site.node for site in registering}
    for site in _likely(resolver, sites, helpers):
        if site in registering or site.call.func in entry_calls:
            continue
        if resolver.names.is_inside_registrar(site.scope):
            continue
        if reason := _doubt(resolver, site, helpers):
            yield Unknown(reason, place_at(site))
    yield from _entries_handed_on(resolver, registering)


def _likely(resolver: Resolver, sites: Sequence[Site], helpers: Collection[str]) -> list[Site]:
    """Picks the calls that look like registrations: of `sites`, and of those not linked."""

    def is_likely(name: str, call: ast.Call) -> bool:
        return name in helpers or bool(_NAMES_A_TOOL.search(name) or _tools_of(call))

    found = []
    for site in sites:
        name = last_name(callee_in(site.call.func))
        if isinstance(site.node, Decoration) or name in REGISTERING or is_likely(name, site.call):
            found.append(site)
    for name, calls in resolver.modules.index.calls.items():
        found += (site for site in calls if is_likely(name, site.call))
    return [*dict.fromkeys(found)]


def _entries_handed_on(resolver: Resolver, registering: Collection[Site]) -> Iterator[Unknown]:
    takers = {site.scope for site in registering if _registers_its_parameter(site)}
    for name in sorted({*REGISTERING, "function_tool", *(taker.name for taker in takers)}):
        for kind, target, _, site, *_ in resolver.modules.index.changes.get(name, ()):
            if kind == "pass" and _is_handed_on(resolver, target, site, takers):
                yield Unknown(unchecked.passed_on(spelling(target)), place_at(site))


def _doubt(resolver: Resolver, site: Site, helpers: Collection[str]) -> Finding | None:
    call, frame = site.call, resolver.any_run(site.scope)
    for tools in _tools_of(call):
        if _is_loaded(resolver, Written(tools, frame)):
            return unchecked.unknown_function(spelling(tools))
    written = callee_in(call.func)
    callees = [value for value in resolver.read(written, frame) if not is_double(value, site)]
    # An entry point was out of reach when the registrations were sought.
    is_unread = all(_is_unread(callee) or isinstance(callee, EntryPoint) for callee in callees)
    if call in resolver.modules.index.callees or not is_unread:
        return _vendored(resolver, site)

    # After `register = hub.tool`, the name that counts is "tool".
    names = [last_name(written)]
    names += (last_name(callee.node) for callee in callees if isinstance(callee, Unresolved))
    is_named = any(n in REGISTERING or n in helpers or _NAMES_A_TOOL.search(n) for n in names)
    if is_named and isinstance(call, Decoration):
        return _cause(resolver, site, written, callees)
    for argument in arguments_in(call) if is_named else _tools_of(call):
        if _holds_function(resolver, Written(argument, frame), names[0] in REGISTERING):
            return _cause(resolver, site, written, callees)
    return None


def _cause(
    resolver: Resolver, site: Site, written: ast.expr, callees: Sequence[Value]
) -> Finding | None:
    """Says why a callee is unknown, or returns None if it is known to be no entry after all."""
    owner = written.value if isinstance(written, ast.Attribute) else None
    owners = resolver.values(resolver.at(site, owner)) if owner else ()
    for value in (*callees, *owners):
        cls = class_of(value)
        if is_double(value, site):
            continue
        if isinstance(cls, Class) and not cls.scope.source.is_project:
            return None  # a library's object, which has no such entry
        if isinstance(cls, External):
            return _of_library(cls.fullname, written, is_instance=value is not cls)
    return unchecked.unknown_owner(spelling(owner or written))


def _of_library(fullname: str, callee: ast.expr, is_instance: bool) -> Finding | None:
    if fullname.partition(".")[0] in (*sys.stdlib_module_names, *UNSUPPORTED, "toolveil"):
        return None
    framework = framework_of(fullname)
    if framework is None:
        is_method = is_instance and isinstance(callee, ast.Attribute)
        return unchecked.unknown_library(fullname, last_name(callee) if is_method else None)
    # The table has every method that registers on the classes that it knows.
    if framework is PROVIDER_API or (is_instance and last_name(callee) not in REGISTERING):
        return None
    return unchecked.missing_framework(framework.distribution)


def _vendored(resolver: Resolver, site: Site) -> Finding | None:
    """Finds a decorator whose full name ends in an entry's, as in a project's own copy."""
    call = site.call
    if not isinstance(call, Decoration):
        return None
    for callee in resolver.values(resolver.at(site, callee_in(call.func))):
        function = _scope_of(callee)
        parts = function.fullname.split(".") if function else []
        for start in range(1, len(parts)):
            if registrar := REGISTRARS.get(".".join(parts[start:])):
                return unchecked.vendored(".".join(parts), registrar.entry.public_name)
    return None


def _is_handed_on(
    resolver: Resolver, argument: ast.expr, site: Site, takers: Collection[Scope]
) -> bool:
    """True for `map(server.tool, functions)`: an entry point goes where it is not followed.

    The same holds for `takers`, the project's functions that register what they are given.
    """
    held = resolver.nearby(resolver.at(site, argument))
    if not any(isinstance(value, EntryPoint) or _scope_of(value) in takers for value in held):
        return False
    callees = resolver.links.reached(site)
    return any(_is_unread(callee) and callee != External("functools.partial") for callee in callees)


def _registers_its_parameter(site: Site) -> bool:
    name = last_name(site.call.args[0]) if site.call.args else ""
    return site.scope.has_parameter(name)


def _scope_of(value: Value) -> Scope | None:
    inner = values.innermost(value)
    return inner.scope if isinstance(inner, Function) else None


def is_double(value: Value, site: Site) -> bool:
    """True for a mock or a fake that a test passes in. It says nothing of the real object."""
    if site.scope.source.is_test:
        return False
    cls = class_of(value)
    scope = cls.scope if isinstance(cls, Class) else _scope_of(value)
    return is_mock(cls) or (scope is not None and scope.source.is_test)


def _is_unread(callee: Value) -> bool:
    return isinstance(class_of(callee), (Unresolved, External))


def _holds_function(resolver: Resolver, argument: Written, or_unknown: bool) -> bool:
    return any(
        is_function(value)
        or (or_unknown and isinstance(value, Unresolved | Class | Instance | MadeTool))
        for value in resolver.nearby_with_items(argument)
    )


def _is_loaded(resolver: Resolver, argument: Written) -> bool:
    """True for tools that are read from JSON or YAML."""
    held = resolver.nearby(argument)
    return any(isinstance(value, Instance) and value.cls.fullname in _LOADERS for value in held)


def _tools_of(call: ast.Call) -> list[ast.expr]:
    return [keyword.value for keyword in call.keywords if keyword.arg == "tools"]


def _helpers_around(site: Site) -> Iterator[str]:
    """Yields the name of each function around a registration that is given what it registers."""
    scope = site.scope
    passed = {name for argument in site.call.args for name in names_in(argument)}
    while scope.parent:
        parameters = {name for name, bound in scope.bindings.items() if bound[0].is_parameter}
        # A function that wraps another passes the wrapper, which it has defined.
        own = (parameters - {"self"}) | {child.name for child in scope.children.values()}
        if parameters and passed & own and not scope.name.startswith("__"):
            yield scope.name
            passed.add(scope.name)
        scope = scope.parent

"""Lists the places that look like registrations, where the callee could not be told.

Names are used here, and only here, because a doubt claims nothing.
"""

import ast
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from toolveil._check.project.scopes import (
    Decoration,
    Scope,
    Site,
    last_name,
)
from toolveil._check.resolve import values
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    EntryPoint,
    External,
    Frame,
    Function,
    Instance,
    MadeTool,
    Unresolved,
    Value,
    Written,
    is_function,
    is_mock,
)
from toolveil._check.specs import Unknown, place_of, spelling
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
    index = resolver.modules.index
    # A helper such as `add(function)` may also be called on an object that could not be told.
    helpers = {name for each in registering for name in _helpers_around(each)}
    registering_calls = {each.node for each in registering}
    by_name = [
        site
        for name, calls in index.calls.items()
        for site in calls
        if name in helpers or _NAMES_A_TOOL.search(name) or _tools_of(site.call)
    ]
    for site in dict.fromkeys(
        [*filter(lambda each: _is_likely(each.call, helpers), sites), *by_name]
    ):
        is_read = site in registering or site.call.func in registering_calls
        is_read = is_read or resolver.names.is_inside_registrar(site.scope)
        if not is_read and (reason := _doubt(resolver, site, helpers)):
            yield Unknown(reason, place_of(site.node, site.scope))
    takers = {each.scope for each in registering if _registers_its_parameter(each)}
    for name in sorted({*REGISTERING, "function_tool", *(taker.name for taker in takers)}):
        for change in index.changes.get(name, ()):
            if change.kind == "pass" and _is_handed_on(
                resolver, change.target, change.site, takers
            ):
                yield Unknown(
                    unchecked.passed_on(spelling(change.target)),
                    place_of(change.site.node, change.site.scope),
                )


def _is_likely(call: ast.Call, helpers: Collection[str]) -> bool:
    name = last_name(getattr(call.func, "func", call.func))
    is_named = name in helpers or name in REGISTERING
    return (
        is_named
        or isinstance(call, Decoration)
        or bool(_NAMES_A_TOOL.search(name))
        or bool(_tools_of(call))
    )


def _doubt(resolver: Resolver, site: Site, helpers: Collection[str]) -> Finding | None:
    call, frame = site.call, resolver.any_run(site.scope)
    if loaded := next(filter(partial(_is_loaded, resolver, frame), _tools_of(call)), None):
        return unchecked.unknown_function(spelling(loaded))
    written = call.func.func if isinstance(call.func, ast.Call) else call.func
    name = last_name(written)
    callees = [value for value in resolver.read(written, frame) if not is_double(value, site)]
    # An entry point was out of reach when the registrations were sought.
    is_unread = all(_is_unread(callee) or isinstance(callee, EntryPoint) for callee in callees)
    if call in resolver.modules.index.callees or not is_unread:
        return _vendored(resolver, site)
    origins = [last_name(callee.node) for callee in callees if isinstance(callee, Unresolved)]
    is_named = any(
        origin in REGISTERING or origin in helpers or _NAMES_A_TOOL.search(origin)
        for origin in (name, *origins)
    )
    given = (
        [*call.args, *(keyword.value for keyword in call.keywords)] if is_named else _tools_of(call)
    )
    is_decorating = isinstance(call, Decoration) and is_named
    if not is_decorating and not any(
        _holds_function(resolver, Written(argument, frame), name in REGISTERING)
        for argument in given
    ):
        return None
    return _cause(resolver, site, written, callees)


def _cause(
    resolver: Resolver, site: Site, written: ast.expr, callees: Sequence[Value]
) -> Finding | None:
    owners = (
        resolver.read(written.value, resolver.any_run(site.scope))
        if isinstance(written, ast.Attribute)
        else ()
    )
    for value in (callee for callee in (*callees, *owners) if not is_double(callee, site)):
        cls = value.cls if isinstance(value, Instance) else value
        if isinstance(cls, Class) and not cls.scope.source.is_project:
            return None  # a library's object, which has no such entry
        if isinstance(cls, External):
            if cls.fullname.partition(".")[0] in (
                *sys.stdlib_module_names,
                *UNSUPPORTED,
                "toolveil",
            ):
                return None
            if framework := framework_of(cls.fullname):
                # The table has every method that registers on the classes that it knows.
                is_method = last_name(written) not in REGISTERING and value is not cls
                if framework is PROVIDER_API or is_method:
                    return None
                return unchecked.missing_framework(framework.distribution)
            is_method = isinstance(written, ast.Attribute) and value is not cls
            return unchecked.unknown_library(
                cls.fullname, last_name(written) if is_method else None
            )
    return unchecked.unknown_owner(
        spelling(written.value if isinstance(written, ast.Attribute) else written)
    )


def _vendored(resolver: Resolver, site: Site) -> Finding | None:
    """Finds a decorator whose full name ends in an entry's, as in a project's own copy."""
    call = site.call
    if not isinstance(call, Decoration):
        return None
    for callee in resolver.read(
        getattr(call.func, "func", call.func), resolver.any_run(site.scope)
    ):
        inner = values.innermost(callee)
        parts = inner.scope.fullname.split(".") if isinstance(inner, Function) else []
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
    frame = resolver.any_run(site.scope)
    held = resolver.nearby(Written(argument, frame))
    if not any(isinstance(value, EntryPoint) or _scope_of(value) in takers for value in held):
        return False
    callees = resolver.links.reached(site)
    return any(_is_unread(callee) and callee != External("functools.partial") for callee in callees)


def _registers_its_parameter(site: Site) -> bool:
    first = (site.scope.bindings.get(last_name(argument), ()) for argument in site.call.args[:1])
    return any(isinstance(binding.site.node, ast.arg) for bindings in first for binding in bindings)


def _scope_of(value: Value) -> Scope | None:
    inner = values.innermost(value)
    return inner.scope if isinstance(inner, Function) else None


def is_double(value: Value, site: Site) -> bool:
    """True for a mock or a fake that a test passes in. It says nothing of the real object."""
    cls = value.cls if isinstance(value, Instance) else value
    scope = cls.scope if isinstance(cls, Class) else _scope_of(value)
    return (
        is_mock(cls) or (scope is not None and scope.source.is_test)
    ) and not site.scope.source.is_test


def _is_unread(callee: Value) -> bool:
    return isinstance(
        callee.cls if isinstance(callee, Instance) else callee, (Unresolved, External)
    )


def _holds_function(resolver: Resolver, argument: Written, or_unknown: bool) -> bool:
    return any(
        is_function(value)
        or (or_unknown and isinstance(value, Unresolved | Class | Instance | MadeTool))
        for value in resolver.nearby_with_items(argument)
    )


def _is_loaded(resolver: Resolver, frame: Frame, argument: ast.expr) -> bool:
    """True for tools that are read from JSON or YAML."""
    held = resolver.nearby(Written(argument, frame))
    return any(isinstance(value, Instance) and value.cls.fullname in _LOADERS for value in held)


def _tools_of(call: ast.Call) -> list[ast.expr]:
    return [keyword.value for keyword in call.keywords if keyword.arg == "tools"]


def _helpers_around(site: Site) -> Iterator[str]:
    """Yields the name of each function around a registration that is given what it registers."""
    call, scope = site.call, site.scope
    names = {node.id for part in call.args for node in ast.walk(part) if isinstance(node, ast.Name)}
    while scope.parent:
        parameters = {
            name
            for name, bound in scope.bindings.items()
            if isinstance(bound[0].site.node, ast.arg)
        }
        # A function that wraps another defines the wrapper.
        if (
            not scope.name.startswith("__")
            and parameters
            and (
                names & parameters - {"self"}
                or names & {child.name for child in scope.children.values()}
            )
        ):
            yield scope.name
            names |= {scope.name}
        scope = scope.parent

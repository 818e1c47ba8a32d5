"""Lists what is evidently meant for a tool, or alters one, and that no registration explains."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence

from toolveil._check.project.scopes import (
    Decoration,
    Definition,
    Scope,
    Site,
    last_name,
    owner_in,
    written_items,
)
from toolveil._check.resolve import values
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    External,
    Function,
    Term,
    Value,
    Written,
    is_function,
)
from toolveil._check.specs import Found, Place, ToolSpec, Unknown, place_of, spelling
from toolveil._static.entries import REGISTRARS
from toolveil.frameworks import TOOLVEIL
from toolveil.frameworks.schemas import SCHEMA_KEYS, UNSUPPORTED
from toolveil.frameworks.table import FRAMEWORKS
from toolveil.rules import unchecked

_RUNNING = {name for registrar in REGISTRARS.values() for name in registrar.entry.methods}
_STANDARD = {*dir(last_name), "__signature__", "__wrapped__"}
"""The attributes of a function that Python gives a meaning to."""
_SCHEMAS = ("args_schema", "inputs", "params_json_schema", "tool_spec", *SCHEMA_KEYS)
"""Where the frameworks' tool objects keep their schemas."""
_OPAQUE_BASES = {name for framework in FRAMEWORKS for name in framework.opaque_bases}


def leftovers(
    resolver: Resolver, reached: Mapping[Site, Sequence[Value]], found: Sequence[Found]
) -> Iterator[Unknown]:
    """`found` is all that the registrations have given."""
    yield from _unsupported(resolver)
    tools = [item for item in found if isinstance(item, ToolSpec)]
    yield from _opaque_classes(resolver, tools)
    yield from _rewritten_schemas(resolver)
    defined = {tool.defined for tool in tools if tool.framework != TOOLVEIL.name}
    unresolved_in = {item.place.path for item in found if isinstance(item, Unknown)}
    for site, term in (
        *_kept_as_tools(resolver),
        *_marked(resolver, reached, unresolved_in),
    ):
        functions = _functions_in(resolver, term)
        if names := [
            function.name
            for function in functions
            if place_of(function.node, function) not in defined
        ]:
            yield Unknown(
                unchecked.not_followed(dict.fromkeys(names)), place_of(site.node, site.scope)
            )


def _functions_in(resolver: Resolver, term: Term) -> list[Scope]:
    """Returns the function that a term holds, or those in its collection."""
    inner = map(values.innermost, filter(is_function, resolver.nearby_with_items(term)))
    return [item.scope for item in inner if isinstance(item, Function)]


def _unsupported(resolver: Resolver) -> Iterator[Unknown]:
    """Yields each such library once, where it is first imported."""
    modules, first = resolver.modules, dict[str, Place]()
    for name, site in modules.index.imported.items():
        package = name.partition(".")[0]
        if package in UNSUPPORTED and not modules.is_own(site.scope.source, package):
            first.setdefault(UNSUPPORTED[package], place_of(site.node, site.scope))
    return (Unknown(unchecked.unsupported(library), place) for library, place in first.items())


def _opaque_classes(resolver: Resolver, tools: Sequence[ToolSpec]) -> Iterator[Unknown]:
    for cls in resolver.hierarchy.project_classes():
        bases = (
            each
            for each in resolver.hierarchy.mro(cls)
            if not (isinstance(each, Class) and each.scope.source.is_project)
        )
        base = next(bases, None)
        # The base may be one of a library's own tools, where that library is not installed.
        is_unread_tool = (
            isinstance(base, External)
            and base.fullname.endswith("Tool")
            and base.fullname not in REGISTRARS
        )
        if base and (
            base.fullname in _OPAQUE_BASES
            or (is_unread_tool and not _RUNNING.isdisjoint(cls.scope.bindings))
        ):
            place, end = place_of(cls.scope.node, cls.scope), cls.scope.last_line
            if not any(
                tool.registered.path == place.path and place.line <= tool.registered.line <= end
                for tool in tools
            ):
                yield Unknown(unchecked.unread_tool(cls.scope.name), place)


def _rewritten_schemas(resolver: Resolver) -> Iterator[Unknown]:
    """Yields each place that gives a finished tool, or a copy of it, another schema."""
    index = resolver.modules.index
    changed = [
        (owner, each.site) for name in _SCHEMAS for owner, each in index.stores.get(name, ())
    ]
    changed += [
        (change.target.value, change.site)
        for name in _SCHEMAS
        for change in index.changes.get(name, ())
        if isinstance(change.target, ast.Attribute) and change.kind in ("add", "extend")
    ]
    for site in (*index.calls.get("model_copy", ()), *index.calls.get("copy", ())):
        if any(getattr(node, "value", None) in _SCHEMAS for node in ast.walk(site.node)):
            changed.append((owner_in(site.call.func), site))
    for site in (*index.calls.get("replace", ()), *index.other_calls):
        call = site.call
        if last_name(call.func) == "replace" and not written_items(call).keys().isdisjoint(
            _SCHEMAS
        ):
            changed += [(argument, site) for argument in call.args[:1]]
    for is_tool, changes in ((_is_tool, changed), (_is_dict, index.edited_tool_dicts)):
        for owner, site in changes:
            if any(map(is_tool, resolver.nearby(Written(owner, resolver.any_run(site.scope))))):
                reason = unchecked.schema_changed(spelling(owner))
                yield Unknown(reason, place_of(site.node, site.scope))


def _is_tool(value: Value) -> bool:
    registrar = REGISTRARS.get(value.cls.fullname) if isinstance(value, values.Instance) else None
    return isinstance(value, values.MadeTool) or bool(
        registrar and registrar.entry.kind == "schema"
    )


def _is_dict(value: Value) -> bool:
    return isinstance(value, values.Collection)


def _kept_as_tools(resolver: Resolver) -> Iterator[tuple[Site, Term]]:
    """Yields what is put under "tools": in a dict, on an object, or in a subclass's body."""
    index = resolver.modules.index
    written: list[tuple[Site, ast.AST | None]] = [
        (site, written_items(site.node)["tools"]) for site in index.with_tools
    ]
    written += [(binding.site, binding.value) for _, binding in index.stores.get("tools", ())]
    written += [
        (change.site, change.value)
        for change in index.changes.get("tools", ())
        if isinstance(change.target, ast.Attribute) and change.kind in ("add", "extend")
    ]
    subclasses = (cls for cls in index.classes if cls.bases)
    written += [
        (binding.site, binding.value)
        for cls in subclasses
        for binding in cls.bindings.get("tools", ())
    ]
    return (
        (site, Written(node, resolver.any_run(site.scope)))
        for site, node in written
        if isinstance(node, ast.expr) and not isinstance(node, Definition | Decoration)
    )


def _marked(
    resolver: Resolver, reached: Mapping[Site, Sequence[Value]], files: Collection[str]
) -> Iterator[tuple[Site, Term]]:
    """Yields each function that gets an attribute from a decorator of a file with a doubt in it."""
    for site, callees in reached.items():
        if isinstance(site.node, Decoration) and any(
            isinstance(callee, Function) and callee.scope.source.path in files for callee in callees
        ):
            for value in resolver.read(site.node, resolver.any_run(site.scope)):
                if isinstance(value, values.Altered) and value.attribute not in _STANDARD:
                    yield site, value

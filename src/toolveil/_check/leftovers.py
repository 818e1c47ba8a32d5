"""Lists what is evidently meant for a tool, or alters one, and that no registration explains."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence

from toolveil._check.project.scopes import (
    Change,
    Decoration,
    Definition,
    Index,
    Site,
    constants_in,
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
    definition_of,
    is_function,
    is_own_class,
)
from toolveil._check.specs import (
    Found,
    Place,
    ToolSpec,
    Unknown,
    doubts_in,
    is_within,
    place_at,
    place_of_scope,
    spelling,
    tools_in,
)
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
    tools = tools_in(found)
    yield from _opaque_classes(resolver, tools)
    yield from _rewritten_schemas(resolver)
    defined = {tool.defined for tool in tools if tool.framework != TOOLVEIL.name}
    unresolved_in = {doubt.place.path for doubt in doubts_in(found)}
    for site, term in (*_kept_as_tools(resolver), *_marked(resolver, reached, unresolved_in)):
        lost = []
        for value in filter(is_function, resolver.nearby_with_items(term)):
            function = definition_of(value)
            if function and place_of_scope(function) not in defined:
                lost.append(function.name)
        if lost:
            yield Unknown(unchecked.not_followed(dict.fromkeys(lost)), place_at(site))


def _unsupported(resolver: Resolver) -> Iterator[Unknown]:
    """Yields each such library once, where it is first imported."""
    modules, first = resolver.modules, dict[str, Place]()
    for name, site in modules.index.imported.items():
        package = name.partition(".")[0]
        if package in UNSUPPORTED and not modules.is_own(site.scope.source, package):
            first.setdefault(UNSUPPORTED[package], place_at(site))
    return (Unknown(unchecked.unsupported(library), place) for library, place in first.items())


def _opaque_classes(resolver: Resolver, tools: Sequence[ToolSpec]) -> Iterator[Unknown]:
    """Yields each class that is a tool in a way that is not read, and has registered none."""
    for cls in resolver.hierarchy.project_classes():
        if not _is_opaque_tool(resolver, cls):
            continue
        if not any(is_within(tool.registered, cls.scope) for tool in tools):
            yield Unknown(unchecked.unread_tool(cls.scope.name), place_of_scope(cls.scope))


def _is_opaque_tool(resolver: Resolver, cls: Class) -> bool:
    base = next((base for base in resolver.hierarchy.mro(cls) if not is_own_class(base)), None)
    if base is None:
        return False
    # The base may be one of a library's own tools, where that library is not installed.
    is_unread_tool = isinstance(base, External) and base.fullname.endswith("Tool")
    has_its_method = not _RUNNING.isdisjoint(cls.scope.bindings)
    return base.fullname in _OPAQUE_BASES or (
        is_unread_tool and has_its_method and base.fullname not in REGISTRARS
    )


def _rewritten_schemas(resolver: Resolver) -> Iterator[Unknown]:
    """Yields each place that gives a finished tool, or a copy of it, another schema."""
    index = resolver.modules.index
    for is_tool, changes in (
        (_is_tool, _given_a_schema(index)),
        (_is_dict, index.edited_tool_dicts),
    ):
        for owner, site in changes:
            if any(map(is_tool, resolver.nearby(resolver.at(site, owner)))):
                yield Unknown(unchecked.schema_changed(spelling(owner)), place_at(site))


def _given_a_schema(index: Index) -> Iterator[tuple[ast.expr, Site]]:
    """Yields each object that gets a schema, whether or not it is a tool."""
    for name in _SCHEMAS:  # tool.args_schema = Other
        for owner, binding in index.stores.get(name, ()):
            yield owner, binding.site
    for name in _SCHEMAS:  # tool.params_json_schema["properties"] = {...}
        for change in _additions_to_attribute(index, name):
            yield owner_in(change.target), change.site
    # tool.model_copy(update={"args_schema": Other})
    for site in (*index.calls.get("model_copy", ()), *index.calls.get("copy", ())):
        if not constants_in(site.node).isdisjoint(_SCHEMAS):
            yield owner_in(site.call.func), site
    # dataclasses.replace(tool, params_json_schema=other)
    for site in (*index.calls.get("replace", ()), *index.other_calls):
        call = site.call
        if (
            last_name(call.func) == "replace"
            and call.args
            and written_items(call).keys() & _SCHEMAS
        ):
            yield call.args[0], site


def _additions_to_attribute(index: Index, name: str) -> Iterator[Change]:
    for change in index.changes.get(name, ()):
        if isinstance(change.target, ast.Attribute) and change.kind in ("add", "extend"):
            yield change


def _is_tool(value: Value) -> bool:
    if isinstance(value, values.Instance) and value.cls.fullname in REGISTRARS:
        return REGISTRARS[value.cls.fullname].entry.kind == "schema"
    return isinstance(value, values.MadeTool)


def _is_dict(value: Value) -> bool:
    return isinstance(value, values.Collection)


def _kept_as_tools(resolver: Resolver) -> Iterator[tuple[Site, Term]]:
    """Yields what is put under "tools": in a dict, on an object, or in a subclass's body."""
    index = resolver.modules.index
    written: list[tuple[Site, ast.AST | None]] = [
        (site, written_items(site.node)["tools"]) for site in index.with_tools
    ]
    written += [(binding.site, binding.value) for _, binding in index.stores.get("tools", ())]
    written += [(change.site, change.value) for change in _additions_to_attribute(index, "tools")]
    for cls in index.classes:
        if cls.bases:
            written += [(binding.site, binding.value) for binding in cls.bindings.get("tools", ())]
    for site, node in written:
        if isinstance(node, ast.expr) and not isinstance(node, Definition | Decoration):
            yield site, resolver.at(site, node)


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

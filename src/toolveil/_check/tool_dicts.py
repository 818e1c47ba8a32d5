"""Finds the tools that are written as a dict, in a provider's or a protocol's own format."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial

from toolveil._check.inspection import Inspector, Registration
from toolveil._check.project.scopes import Site
from toolveil._check.read.json_schemas import is_providers_dict, keys_of, read_schema
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, Collection, Constant, Frame, Values
from toolveil._check.specs import Found, ToolSpec, Unknown, place_of
from toolveil.frameworks.schemas import PROVIDER_API, SCHEMA_KEYS
from toolveil.frameworks.strands import STRANDS
from toolveil.rules import unchecked
from toolveil.rules.facts import Usage


def tool_dicts(inspector: Inspector, earlier: Sequence[Found]) -> list[Found]:
    """`earlier` are the tools found so far. One of them may have taken a dict for its schema."""
    resolver = inspector.resolver
    tools = [each for each in earlier if isinstance(each, ToolSpec)]
    taken = {(each.name, each.registered.path) for each in tools}
    found = [
        each
        for site in resolver.modules.index.with_schema
        if _may_be_a_dict(resolver, site)
        for frame in resolver.callers.turns(site, resolver.any_run(site.scope))
        for each in _tool(inspector, site, frame)
    ]
    return [
        each
        for each in found
        if isinstance(each, Unknown) or (each.name, each.defined.path) not in taken
    ]


def _may_be_a_dict(resolver: Resolver, site: Site) -> bool:
    """True for a display, for `dict(...)`, and for one of the TypedDicts in a provider's SDK."""
    if not isinstance(site.node, ast.Call):
        return True
    read = partial(resolver.read, site.node.func, resolver.any_run(site.scope))
    callees = (getattr(each, "fullname", "") for each in resolver.within(0, read, Values()))
    return any(each == "builtins.dict" or is_providers_dict(each) for each in callees)


def _tool(inspector: Inspector, site: Site, frame: Frame) -> Iterator[Found]:
    resolver, place = inspector.resolver, place_of(site.node, site.scope)
    keys = keys_of(resolver, resolver.read(site.node, frame)[0]) or {}
    if "name" not in keys:
        return
    name = resolver.constant(keys["name"][0])
    # A model's call has a name and parameters too, but no description and no schema.
    is_function = resolver.constant(keys.get("type", (None,))[0]) == Constant("function")
    is_tool = is_function or "description" in keys or "parameters" not in keys
    for value in resolver.values(next(keys[each][0] for each in SCHEMA_KEYS if each in keys)):
        inner = keys_of(resolver, value)
        is_schema = isinstance(value, Class) or (
            inner is not None
            and ("properties" in inner or "json" in inner or (is_tool and "type" in inner))
        )
        schema = read_schema(resolver, value) if is_schema else None
        if schema:
            framework = STRANDS if inner and "json" in inner else PROVIDER_API
            usage = Usage(framework, framework.entries[0], schema=schema)
            yield from inspector.schema(
                str(name.value) if name else "...", usage, place, Registration(place)
            )
        elif name and is_tool and (is_schema or not isinstance(value, Collection)):
            yield Unknown(unchecked.unknown_parameters(str(name.value), ["its schema"]), place)

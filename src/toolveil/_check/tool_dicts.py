"""Finds the tools that are written as a dict, in a provider's or a protocol's own format."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from toolveil._check.inspection import Inspector, Registration
from toolveil._check.project.scopes import Site
from toolveil._check.read.json_schemas import is_providers_dict, keys_of, read_schema
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, Collection, Constant, Frame
from toolveil._check.specs import Found, ToolSpec, Unknown, place_of
from toolveil.frameworks.schemas import PROVIDER_API, SCHEMA_KEYS
from toolveil.frameworks.strands import STRANDS
from toolveil.rules import unchecked
from toolveil.rules.facts import Usage

_MAX_CALLERS = 500
_STEPS_FOR_A_DICT = 5_000
"""What is not read within these is unresolved, and so is listed like any unknown schema."""
_STEPS_FOR_EACH_TOOL = 200


def tool_dicts(inspector: Inspector, earlier: Sequence[Found]) -> list[Found]:
    """`earlier` are the tools found so far. One of them may have taken a dict for its schema."""
    resolver = inspector.resolver
    tools = [each for each in earlier if isinstance(each, ToolSpec)]
    taken = {(tool.name, tool.registered.path, *tool.paths.values()) for tool in tools}
    sites = [site for site in resolver.modules.index.with_schema if _may_be_a_dict(resolver, site)]
    return [
        found
        for site in sites
        for found in _within_budget(inspector, site)
        if isinstance(found, Unknown)
        or (found.name, found.defined.path, *found.paths.values()) not in taken
    ]


def _within_budget(inspector: Inspector, site: Site) -> list[Found]:
    answers = inspector.resolver.answers
    with answers.budget(_STEPS_FOR_A_DICT):
        return _tools_at(inspector, site)


def _tools_at(inspector: Inspector, site: Site) -> list[Found]:
    """Reads a dict once or, if that leaves something unknown, for each subclass or caller."""
    callers = inspector.resolver.callers
    frames = callers.turns(site, inspector.resolver.any_run(site.scope))
    merged = [found for frame in frames for found in _tool(inspector, site, frame)]
    if not any(isinstance(found, Unknown) for found in merged):
        return merged
    by_class = [inner for frame in frames for inner in callers.by_receiver(frame)]
    if by_class == frames:
        by_class = list(islice(callers.frames(site, 1), _MAX_CALLERS + 1))
    readings = [list(_tool(inspector, site, frame)) for frame in by_class[:_MAX_CALLERS]]
    has_tool = [any(isinstance(found, ToolSpec) for found in reading) for reading in readings]
    if len(by_class) > _MAX_CALLERS or not any(has_tool):
        return merged
    # A base class that leaves its subclasses to say what the tool is, is no tool itself.
    is_whole = [not any(isinstance(found, Unknown) for found in reading) for reading in readings]
    is_abstract = by_class[0].call is None and not is_whole[0] and any(is_whole)
    return [found for reading in readings[is_abstract:] for found in reading]


def _may_be_a_dict(resolver: Resolver, site: Site) -> bool:
    """True for a display, for `dict(...)`, and for one of the TypedDicts in a provider's SDK."""
    if not isinstance(site.node, ast.Call):
        return True
    read = partial(resolver.read, site.node.func, resolver.any_run(site.scope))
    callees = (getattr(each, "fullname", "") for each in resolver.answers.within(0, read))
    return any(callee == "builtins.dict" or is_providers_dict(callee) for callee in callees)


def _tool(inspector: Inspector, site: Site, frame: Frame) -> Iterator[Found]:
    resolver, place = inspector.resolver, place_of(site.node, site.scope)
    keys = keys_of(resolver, resolver.read(site.node, frame)[0]) or {}
    if "name" not in keys:
        return
    name = resolver.constant(keys["name"][0])
    # A model's call has a name and parameters too, but no description and no schema.
    is_function = resolver.constant(keys.get("type", (None,))[0]) == Constant("function")
    is_tool = is_function or "description" in keys or "parameters" not in keys
    for value in resolver.values(next(keys[key][0] for key in SCHEMA_KEYS if key in keys)):
        inner = keys_of(resolver, value)
        is_schema = isinstance(value, Class) or (
            inner is not None
            and ("properties" in inner or "json" in inner or (is_tool and "type" in inner))
        )
        schema = read_schema(resolver, value) if is_schema else None
        if schema:
            resolver.answers.grant(_STEPS_FOR_EACH_TOOL * schema.is_complete)
            framework = STRANDS if inner and "json" in inner else PROVIDER_API
            usage = Usage(framework, framework.entries[0], schema=schema)
            yield from inspector.schema(
                str(name.value) if name else None, usage, place, Registration(place)
            )
        elif is_tool and (is_schema or not isinstance(value, Collection)):
            # With no name to go by, it has to say that it is a tool, or where its schema is from.
            is_named = name or is_function or "parameters" not in keys
            if is_named or "schema" in ast.unparse(site.node):
                label = str(name.value) if name else "?"
                yield Unknown(unchecked.unknown_parameters(label, ["its schema"]), place)

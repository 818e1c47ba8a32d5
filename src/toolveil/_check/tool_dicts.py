"""Finds the tools that are written as a dict, in a provider's or a protocol's own format."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from toolveil._check.describe import Registration
from toolveil._check.inspection import Inspector
from toolveil._check.project.scopes import Site
from toolveil._check.read.json_schemas import is_providers_dict, keys_of, read_schema
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, Collection, External, Frame
from toolveil._check.specs import Found, Unknown, doubts_in, place_at, tools_in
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
    taken = {(tool.name, tool.registered.path, *tool.paths.values()) for tool in tools_in(earlier)}
    sites = [site for site in resolver.modules.index.with_schema if _may_be_a_dict(resolver, site)]
    found: list[Found] = []
    for site in sites:
        with resolver.answers.budget(_STEPS_FOR_A_DICT):
            found += _tools_at(inspector, site)
    return [
        tool
        for tool in found
        if isinstance(tool, Unknown)
        or (tool.name, tool.defined.path, *tool.paths.values()) not in taken
    ]


def _tools_at(inspector: Inspector, site: Site) -> list[Found]:
    """Reads a dict once or, if that leaves something unknown, for each subclass or caller."""
    callers = inspector.resolver.callers
    frames = callers.turns(site, inspector.resolver.any_run(site.scope))
    merged = [found for frame in frames for found in _tool(inspector, site, frame)]
    if not doubts_in(merged):
        return merged
    apart = [inner for frame in frames for inner in callers.by_receiver(frame)]
    if apart == frames:
        apart = list(islice(callers.frames(site, 1), _MAX_CALLERS + 1))
    readings = [list(_tool(inspector, site, frame)) for frame in apart[:_MAX_CALLERS]]
    if len(apart) > _MAX_CALLERS or not any(map(tools_in, readings)):
        return merged
    # A base class that leaves its subclasses to say what the tool is, is no tool itself.
    is_by_class = apart[0].call is None
    if is_by_class and doubts_in(readings[0]) and not all(map(doubts_in, readings)):
        del readings[0]
    return [found for reading in readings for found in reading]


def _may_be_a_dict(resolver: Resolver, site: Site) -> bool:
    """True for a display, for `dict(...)`, and for one of the TypedDicts in a provider's SDK."""
    if not isinstance(site.node, ast.Call):
        return True
    read = partial(resolver.read, site.node.func, resolver.any_run(site.scope))
    for callee in resolver.answers.within(0, read):
        name = callee.fullname if isinstance(callee, Class | External) else ""
        if name == "builtins.dict" or is_providers_dict(name):
            return True
    return False


def _tool(inspector: Inspector, site: Site, frame: Frame) -> Iterator[Found]:
    resolver, place = inspector.resolver, place_at(site)
    keys = keys_of(resolver, resolver.read(site.node, frame)[0]) or {}
    if "name" not in keys:
        return
    constant = resolver.constant(keys["name"].value)
    name = str(constant.value) if constant else None
    is_function = "type" in keys and resolver.literal(keys["type"].value) == "function"
    # A model's call has a name and parameters too, but no description and no schema.
    is_tool = is_function or "description" in keys or "parameters" not in keys
    for value in resolver.values(next(keys[key].value for key in SCHEMA_KEYS if key in keys)):
        inner = keys_of(resolver, value) or {}
        is_schema = "properties" in inner or "json" in inner or (is_tool and "type" in inner)
        is_schema = is_schema or isinstance(value, Class)
        if schema := read_schema(resolver, value) if is_schema else None:
            if schema.is_complete:
                resolver.answers.grant(_STEPS_FOR_EACH_TOOL)
            framework = STRANDS if "json" in inner else PROVIDER_API
            usage = Usage(framework, framework.entries[0], schema=schema)
            yield from inspector.schema(name, usage, place, Registration(place))
        elif is_tool and (is_schema or not isinstance(value, Collection)):
            # With no name to go by, it has to say that it is a tool, or where its schema is from.
            is_evident = constant or is_function or "parameters" not in keys
            if is_evident or "schema" in ast.unparse(site.node):
                yield Unknown(unchecked.unknown_parameters(name or "?", ["its schema"]), place)

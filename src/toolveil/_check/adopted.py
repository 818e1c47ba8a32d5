"""Lists the tools that are made from a schema at run time, each with what is hidden of it."""

import ast
from collections.abc import Container, Iterator

from toolveil._check.describe import Registration
from toolveil._check.inspection import Inspector
from toolveil._check.read.options import Options
from toolveil._check.resolve import containers
from toolveil._check.resolve.names import ADOPTING
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    NONE,
    Arguments,
    Collection,
    Instance,
    MadeTool,
    Spread,
    Value,
)
from toolveil._check.specs import Found, Place, Unknown, place_at, spelling, tools_in
from toolveil.rules import unchecked
from toolveil.rules.facts import Field, Schema


def adoption_of(value: Value) -> Arguments | None:
    """Returns the call of `adopt` or `from_schema` that a tool comes from."""
    while isinstance(value, MadeTool):
        value = value.function
    if isinstance(value, Instance) and value.cls.fullname in ADOPTING:
        return value.arguments
    return None


def registered(
    inspector: Inspector, adoption: Arguments, options: Options, place: Place
) -> list[Found]:
    """Describes an adopted tool that is given to `tool`, to a toolset or to an adapter."""
    usage = options.usage(())
    hidden = [*_excluded(inspector.resolver, adoption), *usage.excluded]
    hidden += usage.toolset_fields
    found: list[Found] = [Unknown(unchecked.adopted(spelling(adoption.call.node), hidden), place)]
    # All that is known of its schema is what `fields={"user_id": None}` leaves to the model.
    left = [Field((name,)) for name, field in usage.mapped.items() if field is None]
    schema = Schema(left, is_complete=False, is_json=True)
    name = options.name() or spelling(adoption.call.node)
    tools = inspector.schema(name, usage._replace(schema=schema), place, Registration(place))
    return found + [tool for tool in tools_in(tools) if tool.findings]


def others(resolver: Resolver, listed: Container[ast.AST]) -> Iterator[Unknown]:
    """Describes each call of `adopt` or `from_schema` that is not `listed` already."""
    calls = resolver.modules.index.calls
    for site in (*calls.get("adopt", ()), *calls.get("from_schema", ())):
        for value in resolver.read(site.call, resolver.any_run(site.scope)):
            tools = resolver.values(Spread(value)) if isinstance(value, Collection) else [value]
            for adoption in filter(None, map(adoption_of, tools)):
                if adoption.call.node is site.node and site.node not in listed:
                    reason = unchecked.adopted(spelling(site.node), _excluded(resolver, adoption))
                    yield Unknown(reason, place_at(site))


def _excluded(resolver: Resolver, adoption: Arguments) -> list[str]:
    names = []
    for value in resolver.values(adoption.keywords.get("exclude_params", NONE)):
        if isinstance(value, Collection):
            names += [resolver.literal(item.value) for item in containers.items_of(resolver, value)]
    return [name for name in names if isinstance(name, str)]

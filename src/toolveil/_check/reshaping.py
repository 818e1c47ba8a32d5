"""Makes unknown the tools that a later call may change.

    server.add_tool(Tool.from_tool(search, transform_args={"user_id": ArgTransform(hide=True)}))

What the model sees of `search` is then no longer what its signature says.
"""

from collections.abc import Sequence

from toolveil._check.project.scopes import Site, constants_in
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import EntryPoint, Value, definition_of
from toolveil._check.specs import Found, ToolSpec, Unknown, place_of_scope, tools_in
from toolveil.rules import exposed, private, unchecked
from toolveil.rules.visibility import Visibility


def reshaped(
    resolver: Resolver, site: Site, callees: Sequence[Value], found: list[Found]
) -> list[Found]:
    """Returns all that was found, after the call at `site`, which reaches `callees`."""
    frameworks = {
        callee.registrar.framework.name
        for callee in callees
        if isinstance(callee, EntryPoint) and callee.registrar.entry.kind == "reshaping"
    }
    if not frameworks:
        return found
    tools = [tool for tool in tools_in(found) if tool.framework in frameworks]
    changed = _meant(resolver, site, tools)
    kept = [_blurred(one) if isinstance(one, ToolSpec) and one in changed else one for one in found]
    return kept + [Unknown(unchecked.schema_changed(tool.name), tool.defined) for tool in changed]


def _meant(resolver: Resolver, site: Site, tools: list[ToolSpec]) -> list[ToolSpec]:
    """A tool is meant by its function, or else by its name: first of all, one in the same file."""
    given = site.call.args + [option.value for option in site.call.keywords if option.arg != "name"]
    places = set()
    words: set[object] = set()
    for argument in given:
        words |= constants_in(argument)
        functions = map(definition_of, resolver.nearby(resolver.at(site, argument)))
        places |= {place_of_scope(function) for function in functions if function}
    beside = [tool for tool in tools if tool.registered.path == site.scope.source.path]
    return (
        [tool for tool in tools if tool.defined in places]
        or [tool for tool in beside if tool.name in words]
        or [tool for tool in tools if tool.name in words]
        or beside
    )


def _blurred(tool: ToolSpec) -> ToolSpec:
    """Returns the tool with nothing known to be visible, and so with no finding about that."""
    about_visibility = (private.CODE, exposed.CODE)
    findings = [placed for placed in tool.findings if placed.finding.code not in about_visibility]
    states: dict[str, Visibility] = {
        name: "unknown" if state == "visible" else state for name, state in tool.parameters.items()
    }
    return tool._replace(parameters=states, paths={}, findings=tuple(findings), is_whole=False)

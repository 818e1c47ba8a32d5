"""Sorts an entry point's arguments into functions and options, and tells what it returns.

    server.tool(search, name="find")
    server.tool("find")(search)

Both give the function `search` and the option `name`, and both return a tool.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from toolveil._check.resolve.values import (
    NONE,
    Arguments,
    Class,
    Collection,
    EntryPoint,
    External,
    Instance,
    MadeTool,
    Term,
    Unresolved,
    Value,
    Values,
    is_function,
    is_text,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver


class Given(NamedTuple):
    functions: Mapping[str, Term]
    """By keyword: each function, or each list of them."""
    options: Mapping[str, Term]
    is_open: bool
    """There may be other options."""


def given_to(resolver: "Resolver", entry_point: EntryPoint, arguments: Arguments) -> Given:
    framework, entry, is_wrapper = entry_point.registrar
    if entry_point.options:  # the second call of `tool(name="x")(f)`
        earlier = given_to(resolver, replace(entry_point, options=None), entry_point.options)
        first = dict(zip([""], [*arguments.positional, *arguments.keywords.values()], strict=False))
        return earlier._replace(functions=first)
    positional = arguments.positional
    if (
        isinstance(entry_point.owner, (Class, External))
        and entry.fullname.rpartition(".")[2][0].isupper()
    ):
        positional = positional[1:]  # Toolkit.__init__(self, ...)
    names = entry.positional or (() if entry.takes_list else framework.function_keywords[:1])
    if is_wrapper:  # its own parameters may be in any order
        positional = tuple(
            argument for argument in positional if _may_be_tools(resolver.values(argument))
        )
        names = ("tools",) if entry.takes_list else framework.function_keywords[:1]
    options = {**dict(zip(names, positional, strict=False)), **arguments.keywords}
    functions: dict[str, Term] = {}
    if entry.kind != "function":
        return Given(functions, options, arguments.is_open)
    keywords = framework.function_keywords
    if entry.takes_list and "tools" not in keywords:
        keywords += ("tools",)
    for keyword in keywords:
        values = resolver.values(options[keyword]) if keyword in options else (NONE,)
        if not values or any(value != NONE and not is_text(value) for value in values):
            functions[keyword] = options[keyword]
        elif any(map(is_text, values)):  # `tool("name")`
            options.setdefault(framework.name_keyword, options[keyword])
    return Given(functions, options, arguments.is_open and not entry.takes_list)


def result_of_entry(resolver: "Resolver", entry_point: EntryPoint, arguments: Arguments) -> Values:
    given = given_to(resolver, entry_point, arguments)
    entry, owner = entry_point.registrar.entry, entry_point.owner
    if entry.kind != "function":  # a finished tool; or for `FastMCP.from_openapi`, a server
        return (
            Instance(
                owner if isinstance(owner, Class | External) else External(entry.fullname),
                arguments,
            ),
        )
    if entry.takes_list:  # an agent, or a model with tools
        return (entry_point.owner or Unresolved(arguments.call.node, arguments.call.frame.scope),)
    configured = entry_point if entry_point.options else replace(entry_point, options=arguments)
    values = resolver.values(next(iter(given.functions.values()), NONE))
    made = [MadeTool(configured, value) for value in values if value != NONE and not is_text(value)]
    # What cannot be told may be a name, and then a decorator comes back.
    is_decorator = len(made) < len(values) or any(isinstance(value, Unresolved) for value in values)
    return (*made, configured) if is_decorator and not entry_point.options else tuple(made)


def result_of_tool_method(tool: MadeTool, name: str, arguments: Arguments) -> Value | None:
    if name == "as_function":
        return replace(tool, is_as_function=True)
    if name == "limit":
        return tool
    if name in ("model_copy", "copy"):  # `leftovers` lists a copy that gets another schema
        return tool
    if name == "bind":
        is_known = tool.bound is not None and not arguments.is_open
        return replace(
            tool, bound=frozenset({*(tool.bound or ()), *arguments.keywords}) if is_known else None
        )
    return None


def _may_be_tools(values: Values) -> bool:
    return any(is_function(value) or isinstance(value, (Collection, MadeTool)) for value in values)

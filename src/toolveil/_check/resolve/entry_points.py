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
    framework, entry, _ = entry_point.registrar
    if entry_point.options:  # the second call of `tool(name="x")(f)`
        earlier = given_to(resolver, replace(entry_point, options=None), entry_point.options)
        return earlier._replace(functions={"": arguments.every[0]} if arguments.every else {})
    options = _by_keyword(resolver, entry_point, arguments)
    if entry.kind != "function":
        return Given({}, options, arguments.is_open)
    keywords = framework.function_keywords
    if entry.takes_list and "tools" not in keywords:
        keywords += ("tools",)
    functions: dict[str, Term] = {}
    for keyword in keywords:
        values = resolver.values(options[keyword]) if keyword in options else (NONE,)
        if not values or not all(map(_is_name_or_none, values)):
            functions[keyword] = options[keyword]
        elif any(map(is_text, values)):  # `tool("name")`
            options.setdefault(framework.name_keyword, options[keyword])
    return Given(functions, options, arguments.is_open and not entry.takes_list)


def result_of_entry(resolver: "Resolver", entry_point: EntryPoint, arguments: Arguments) -> Values:
    given = given_to(resolver, entry_point, arguments)
    entry, owner = entry_point.registrar.entry, entry_point.owner
    if entry.kind != "function":  # a finished tool; or for `FastMCP.from_openapi`, a server
        cls = owner if isinstance(owner, Class | External) else External(entry.fullname)
        return (Instance(cls, arguments),)
    if entry.takes_list:  # an agent, or a model with tools
        return (owner or arguments.unresolved,)
    configured = entry_point if entry_point.options else replace(entry_point, options=arguments)
    values = resolver.values(next(iter(given.functions.values()), NONE))
    made = [MadeTool(configured, value) for value in values if not _is_name_or_none(value)]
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
        if tool.bound is None or arguments.is_open:
            return replace(tool, bound=None)
        return replace(tool, bound=tool.bound.union(arguments.keywords))
    return None


def _by_keyword(
    resolver: "Resolver", entry_point: EntryPoint, arguments: Arguments
) -> dict[str, Term]:
    """Gives each positional argument the name of the entry's parameter."""
    framework, entry, is_wrapper = entry_point.registrar
    positional = arguments.positional
    if isinstance(entry_point.owner, (Class, External)) and entry.is_class:
        positional = positional[1:]  # Toolkit.__init__(self, ...)
    if is_wrapper:  # its own parameters may be in any order
        positional = tuple(term for term in positional if _may_be_tools(resolver.values(term)))
        names = ("tools",) if entry.takes_list else framework.function_keywords[:1]
    else:
        names = entry.positional or (() if entry.takes_list else framework.function_keywords[:1])
    return {**dict(zip(names, positional, strict=False)), **arguments.keywords}


def _is_name_or_none(value: Value) -> bool:
    return value == NONE or is_text(value)


def _may_be_tools(values: Values) -> bool:
    return any(is_function(value) or isinstance(value, (Collection, MadeTool)) for value in values)

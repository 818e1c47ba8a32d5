"""Tells what sort of thing an entry point has been given in the place of a tool.

    Agent(tools=[search, "web", vendor.shell, Shop().refund])

Only a function of the project's is checked here. The others are a name, a library's tool, or a tool
that is checked where it is made.
"""

import ast
import sys
from collections.abc import Iterator
from typing import NamedTuple

from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import last_name
from toolveil._check.resolve import containers
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Alias,
    Arguments,
    Class,
    Collection,
    Constant,
    EntryPoint,
    External,
    Function,
    Instance,
    OneOf,
    Spread,
    Term,
    Value,
    Written,
    class_of,
    innermost,
    is_function,
    is_mock,
    is_own_class,
    is_text,
    underlying,
)
from toolveil._static.entries import REGISTRARS, framework_of
from toolveil.frameworks.model import Entry
from toolveil.frameworks.schemas import is_hosted


class Candidate(NamedTuple):
    """One thing that an entry point is given as a tool."""

    value: Value
    origin: Term
    """The expression that names it."""
    name: Term | None = None

    def is_named_as_defined(self) -> bool:
        """True if the expression has the name of its function, as `self.search` does."""
        function = innermost(self.value)
        if not (isinstance(self.origin, Written) and isinstance(function, Function)):
            return False
        return function.scope.name in map(last_name, ast.walk(self.origin.node))


def candidates_in(resolver: Resolver, term: Term, is_list: bool) -> Iterator[Candidate]:
    """Yields a function, or each one of a list."""
    for value in resolver.values(term):
        if is_list and isinstance(value, Function) and isinstance(term, Written):
            # In place of the list, Agno takes a function that returns it.
            returned = resolver.calls.result(value, Arguments(term))
            if any(isinstance(result, Collection) for result in returned):
                yield from candidates_in(resolver, OneOf(returned), is_list=False)
                continue
        if not isinstance(value, Collection):
            yield Candidate(value, term)
        elif not value.is_mapping:
            for item in containers.items_of(resolver, value):
                yield from _in_item(resolver, item.value)


def is_a_librarys(resolver: Resolver, value: Value, entry: Entry) -> bool:
    """True for a tool that the project has not made, in a place that takes finished tools."""
    if entry.is_ours or not (entry.takes_list or entry.fullname.endswith(".add_tool")):
        return False
    inner = underlying(value)
    match made_by := class_of(inner):
        case Module():
            return not any(scope.source.is_project for scope in resolver.modules.scopes_of(made_by))
        case Function(scope) | Class(scope) if scope.source.is_project:
            return False
        case Function() | Class() | External():
            name = made_by.fullname
        case _:
            return False
    if _is_standard(name) or name.startswith("toolveil.") or is_hosted(name):
        return False
    if isinstance(inner, Instance) and inner.arguments:
        return name not in REGISTRARS and not _is_given_a_function(resolver, inner)
    return True


def is_no_function(resolver: Resolver, value: Value) -> bool:
    """True for a name, a class, or a tool that is checked where it is made."""
    is_data = isinstance(innermost(value), Constant | Module | Class | Alias | EntryPoint)
    if is_data or is_text(value):
        return True
    cls = class_of(value)
    if isinstance(cls, External):
        if cls.fullname in REGISTRARS or is_mock(cls):
            return True
        if cls is value and _is_standard(cls.fullname):  # a type, as in `output_type=str`
            return True
        if _is_given_a_function(resolver, value):  # it may be a wrapper that was not read
            return False
        is_installed = not isinstance(resolver.names.read(cls)[0], External)
        return is_installed or framework_of(cls.fullname) is not None
    if not isinstance(cls, Class):
        return False
    # An instance is a function only through a `__call__` of the project's.
    is_callable = False
    for base in resolver.hierarchy.mro(cls):
        if is_own_class(base):
            is_callable = is_callable or "__call__" in base.scope.bindings
        elif framework_of(base.fullname):
            return True
    return not is_callable


def _in_item(resolver: Resolver, item: Term) -> Iterator[Candidate]:
    for value in resolver.values(item):
        if not isinstance(value, Collection):
            yield Candidate(value, item)
        elif not value.is_mapping:  # a dict is a schema, which `tool_dicts` finds
            # Agno takes a pair of a function and its tool's name.
            parts = resolver.values(Spread(value))
            name = next(filter(is_text, parts), None) if len(parts) == 2 else None
            yield from (Candidate(part, item, name) for part in parts if part is not name)


def _is_given_a_function(resolver: Resolver, value: Value) -> bool:
    given = value.arguments.every if isinstance(value, Instance) and value.arguments else ()
    return any(map(is_function, resolver.values(OneOf(given))))


def _is_standard(fullname: str) -> bool:
    return fullname.partition(".")[0] in sys.stdlib_module_names

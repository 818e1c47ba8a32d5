"""What the standard library's functions, and a few well-known decorators, return.

    server.tool(functools.partial(search, limit=10))
    server.tool(getattr(service, "refund"))

A library's functions are not followed, so those that pass a function on are written out here.
"""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import starmap
from typing import TYPE_CHECKING, Literal

from toolveil._check.project.scopes import Decoration
from toolveil._check.resolve import containers
from toolveil._check.resolve.values import (
    Arguments,
    Class,
    Constant,
    Descriptor,
    External,
    Frame,
    OneOf,
    Partial,
    Super,
    Term,
    Value,
    Wrapper,
    is_function,
)

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

CACHES = ("functools.cache", "functools.lru_cache")
# Each of these wraps a function under `functools.wraps`, and may first be called with options.
_WRAPPING = {
    *CACHES,
    *("contextlib.contextmanager", "contextlib.asynccontextmanager", "pydantic.validate_call"),
    *("typing.deprecated", "warnings.deprecated", "tenacity.retry", "toolveil.isolated"),
}
_RETURNING = ("typing.final", "typing.override", "typing.overload", "abc.abstractmethod")
_DESCRIPTORS: dict[str, Literal["staticmethod", "classmethod", "property"]] = {
    "builtins.staticmethod": "staticmethod",
    "builtins.classmethod": "classmethod",
    "builtins.property": "property",
    "functools.cached_property": "property",
}
_WRAPS = External("functools.wraps(...)")


def result(resolver: "Resolver", callee: External, arguments: Arguments) -> Term | None:
    """Returns what a call gives, or None if the callee is not one of these."""
    name, given = callee.fullname, arguments.positional

    def each_function(wrap: Callable[[Value], Value]) -> Term:
        return OneOf(tuple(map(wrap, resolver.values(given[0]))))

    match name, given:
        case "functools.partial", [_, *rest]:
            fixed = replace(arguments, positional=tuple(rest))
            return each_function(lambda function: Partial(function, fixed))
        # With `assigned=`, the name or the annotations may not be copied.
        case "functools.wraps", [wrapped] if not arguments.keywords:
            return Partial(_WRAPS, Arguments(arguments.call, (wrapped,)))
        case (_WRAPS.fullname, [wrapped, outer]) | ("functools.update_wrapper", [outer, wrapped]):
            pairs = ((a, b) for a in resolver.values(outer) for b in resolver.values(wrapped))
            return OneOf(tuple(starmap(Wrapper, pairs)))
        case _, [_] if name in _DESCRIPTORS:
            return each_function(partial(Descriptor, _DESCRIPTORS[name]))
        case "typing.cast", [_, value]:
            return value
        case "builtins.super", _:
            return _super(resolver, arguments.call.frame) or arguments.unresolved
        case "builtins.getattr", [_, _, *_]:
            return _attribute(resolver, arguments)
        case "importlib.import_module", [module] if text := resolver.constant(module):
            return _imported(resolver, str(text.value), arguments.call.frame)
        case "dataclasses.field" | "pydantic.fields.Field", _ if (
            "default_factory" in arguments.keywords
        ):
            made: list[Value] = []
            for factory in resolver.values(arguments.keywords["default_factory"]):
                made += resolver.calls.result(factory, Arguments(arguments.call))
            return OneOf(tuple(made))
    if name in _RETURNING and given:
        return given[0]
    if name in _WRAPPING:
        if given and any(map(is_function, resolver.values(given[0]))):
            return each_function(partial(Wrapper, callee))
        # So these are its options, as in `lru_cache(maxsize=8)`.
        return None if isinstance(arguments.call.node, Decoration) else callee
    return containers.function_result(resolver, name, arguments)


def _attribute(resolver: "Resolver", arguments: Arguments) -> Term:
    """Reads `getattr(owner, name, default)`, if every name that it may be given is known."""
    owner, key, *default = arguments.positional
    keys = resolver.values(key)
    names = [str(key.value) for key in keys if isinstance(key, Constant)]
    if not names or len(names) < len(keys):
        return arguments.unresolved
    found: list[Term] = []
    for value in resolver.values(owner):
        for name in names:
            found += resolver.attributes.of(value, name, arguments.unresolved)
    return OneOf((*found, *default))


def _imported(resolver: "Resolver", dotted: str, frame: Frame) -> Term:
    name = dotted.lstrip(".")
    module = resolver.modules.imported(frame.scope.source, name, len(dotted) - len(name))
    return OneOf(resolver.names.values(module))


def _super(resolver: "Resolver", frame: Frame) -> Term | None:
    """Reads `super()`, which is about the method around it, however deeply it is nested."""
    while frame.parent and not frame.parent.scope.is_class:
        frame = frame.parent
    body, name = frame.parent, next(iter(frame.scope.bindings), None)
    if body is None or body.parent is None or name is None:
        return None
    cls = Class(body.scope, body.parent)
    receivers = resolver.read(ast.Name(name, lineno=0, col_offset=0), frame)
    if not frame.arguments:  # so `self` is first of all an instance of the class itself
        receivers = receivers[:1]
    return OneOf(tuple(Super(cls, receiver) for receiver in receivers))

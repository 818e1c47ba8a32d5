"""What the standard library's functions, and a few well-known decorators, return.

    server.tool(functools.partial(search, limit=10))
    server.tool(getattr(service, "refund"))

A library's functions are not followed, so those that pass a function on are written out here.
"""

import ast
from typing import TYPE_CHECKING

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
    Unresolved,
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
_WRAPS = External("functools.wraps(...)")


def result(resolver: "Resolver", callee: External, arguments: Arguments) -> Term | None:
    """Returns what a call gives, or None if the callee is not one of these."""
    name, given = callee.fullname, arguments.positional
    unresolved = Unresolved(arguments.call.node, arguments.call.frame.scope)

    def each_first() -> tuple[Value, ...]:
        return resolver.values(given[0]) if given else ()

    match name, given:
        case "functools.partial", [_, *rest]:
            fixed = Arguments(arguments.call, tuple(rest), arguments.keywords, arguments.is_open)
            return OneOf(tuple(Partial(item, fixed) for item in each_first()))
        # With `assigned=`, the name or the annotations may not be copied.
        case "functools.wraps", [wrapped] if not arguments.keywords:
            return Partial(_WRAPS, Arguments(arguments.call, (wrapped,)))
        case (_WRAPS.fullname, [wrapped, outer]) | ("functools.update_wrapper", [outer, wrapped]):
            pairs = ((a, b) for a in resolver.values(outer) for b in resolver.values(wrapped))
            return OneOf(tuple(Wrapper(*pair) for pair in pairs))
        case "builtins.staticmethod", [_]:
            return OneOf(tuple(Descriptor("staticmethod", item) for item in each_first()))
        case "builtins.classmethod", [_]:
            return OneOf(tuple(Descriptor("classmethod", item) for item in each_first()))
        case "builtins.property" | "functools.cached_property", [_]:
            return OneOf(tuple(Descriptor("property", each) for each in each_first()))
        case "typing.cast", [_, value]:
            return value
        case "builtins.super", _:
            return _super(resolver, arguments.call.frame) or unresolved
        case "builtins.getattr", [_, key, *default]:
            keys = [
                getattr(each, "value", None)
                for each in resolver.values(key)
                if isinstance(each, Constant)
            ]
            if not keys or len(keys) < len(resolver.values(key)):
                return unresolved
            of = resolver.attributes.of
            found = [v for item in each_first() for k in keys for v in of(item, str(k), unresolved)]
            return OneOf((*found, *default))
        case "importlib.import_module", [module] if text := resolver.constant(module):
            source, dotted = arguments.call.frame.scope.source, str(text.value)
            level = len(dotted) - len(dotted.lstrip("."))
            return OneOf(
                resolver.names.values(resolver.modules.imported(source, dotted[level:], level))
            )
        case "dataclasses.field" | "pydantic.fields.Field", _ if factory := arguments.keywords.get(
            "default_factory"
        ):
            call = Arguments(arguments.call)
            return OneOf(
                tuple(
                    v
                    for each in resolver.values(factory)
                    for v in resolver.calls.result(each, call)
                )
            )
    if name in _RETURNING and given:
        return given[0]
    if name in _WRAPPING:
        if not any(map(is_function, each_first())):  # so these are its options
            return None if isinstance(arguments.call.node, Decoration) else callee
        return OneOf(tuple(Wrapper(callee, item) for item in each_first()))
    return containers.function_result(resolver, name, arguments)


def _super(resolver: "Resolver", frame: Frame) -> Term | None:
    while frame.parent and not frame.parent.scope.is_class:
        frame = frame.parent
    body, name = frame.parent, next(iter(frame.scope.bindings), None)
    if body is None or body.parent is None or name is None:
        return None
    cls = Class(body.scope, body.parent)
    receivers = resolver.read(ast.Name(name, lineno=0, col_offset=0), frame)
    # Unless one call has fixed it, `self` is first of all an instance of the class itself.
    return OneOf(
        tuple(
            Super(cls, receiver) for receiver in (receivers if frame.arguments else receivers[:1])
        )
    )

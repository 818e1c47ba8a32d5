"""Translates what the resolver has found an expression to hold into a neutral value."""

from toolveil._check.read.bases import mro_of
from toolveil._check.resolve import containers
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    Collection,
    Constant,
    External,
    Function,
    Instance,
    Term,
    Value,
)
from toolveil._facts.values import (
    ASYNC_CONTEXT,
    CALLEES,
    KEYWORDS,
    UNKNOWN,
    Call,
    Name,
    OneOf,
    Pairs,
)

_MAX_NESTING = 4


def value_of(resolver: Resolver, term: Term | None, depth: int = 0) -> object:
    held = resolver.values(term) if term and depth < _MAX_NESTING else ()
    values = [_translated(resolver, value, depth) for value in held]
    return OneOf(values) if len(values) > 1 else next(iter(values), UNKNOWN)


def _translated(resolver: Resolver, value: Value, depth: int) -> object:
    def inner(term: Term | None) -> object:
        return value_of(resolver, term, depth + 1)

    match value:
        case Constant():
            return value.value
        case Function(scope):
            return Name(scope.fullname)
        case Class() | External():
            return _name_of(resolver, value) or UNKNOWN
        case Collection():
            items = containers.items_of(resolver, value)
            # What is there in some runs only can hide nothing.
            held = [inner(item.value) if item.is_sure else UNKNOWN for item in items]
            if not value.is_mapping:
                return held
            keys = [inner(item.key) if item.is_sure else UNKNOWN for item in items]
            return Pairs([*zip(keys, held, strict=True)])
        case Instance(cls, given) if callee := _name_of(resolver, cls):
            if given is None or not callee.fullname.endswith(CALLEES):
                return Call(*callee)
            keywords: dict[str | None, object] = {None: UNKNOWN} if given.is_open else {}
            keywords |= {
                key: inner(term) for key, term in given.keywords.items() if key in KEYWORDS
            }
            return Call(*callee, [*map(inner, given.positional)], keywords)
    return UNKNOWN


def _name_of(resolver: Resolver, named: Class | External) -> Name | None:
    """Names a class or a library's function. None for a class that may derive from anything."""
    defined = resolver.names.read(named)[0] if isinstance(named, External) else named
    if isinstance(defined, Function):
        defined = External(defined.scope.fullname)
    if not isinstance(defined, Class | External):
        return Name(named.fullname)
    classes = mro_of(resolver, defined)
    for base in resolver.hierarchy.mro(defined):
        if classes and isinstance(base, Class) and "__aenter__" in base.scope.bindings:
            classes.append(ASYNC_CONTEXT)
    return Name(defined.fullname, classes) if classes or isinstance(defined, External) else None

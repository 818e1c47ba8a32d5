"""What decorators, partials and binding do to a function, as `inspect.signature` sees it."""

import ast
from typing import NamedTuple

from toolveil._check.project.scopes import Scope, callee_in
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Altered,
    Class,
    Descriptor,
    External,
    Function,
    Instance,
    MadeTool,
    Method,
    Obscured,
    Partial,
    Reduced,
    Spread,
    Unresolved,
    Value,
    Wrapper,
    Wrapping,
    Written,
    innermost,
)
from toolveil._check.specs import Place, Unknown, place_of_scope, place_of_term, spelling
from toolveil._static.classes import words_in
from toolveil.rules import unchecked

_SIGNATURE = ("__signature__", "__annotations__", "__wrapped__", "__defaults__", "__kwdefaults__")
# With any of these, an instance may show another signature than that of its `__call__`.
_DISGUISES = {*_SIGNATURE, "update_wrapper", "wraps", "__getattr__"}


class Unwrapped(NamedTuple):
    """The function whose parameters a framework sees, and what has been done to it."""

    function: Function
    name: str | None
    """Its `__name__`. A partial, or a callable object, has none."""
    taken: int = 0
    """How many leading parameters a method's instance, or a partial, has filled."""
    fixed: frozenset[str] = frozenset()
    """The keywords that a partial has set."""
    all_fixed_known: bool = True
    removed: tuple[str, ...] = ()
    """The parameters that a declared decorator takes out."""
    is_plain: bool = True
    """False for a partial or a cache, which is an object and no function."""
    is_async: bool | None = None
    tool: MadeTool | None = None
    """The toolveil tool that it has been made into already."""


def unwrap(resolver: Resolver, value: Value, place: Place) -> Unwrapped | Unknown:
    """`place` is the registration, where a doubt is reported if it has no better place."""
    match value:
        case Function(scope):
            return Unwrapped(value, scope.name, is_async=_is_async(scope))
        case Instance(Class() as cls):
            return _callable_object(resolver, value, cls, place)
        case Obscured(decorator=decorator):
            reason = unchecked.unknown_decorator(
                spelling(decorator.node), _fullname(resolver, decorator)
            )
            return Unknown(reason, place_of_term(decorator))
        case Unresolved(node):
            return Unknown(unchecked.unknown_function(spelling(node)), place)
    if not isinstance(value, Wrapping | MadeTool):
        name = value.fullname if isinstance(value, Class | External) else "..."
        return Unknown(unchecked.unknown_function(name), place)
    inner = unwrap(resolver, value.function, place)
    return inner if isinstance(inner, Unknown) else _wrapped(resolver, value, inner)


def _wrapped(
    resolver: Resolver, value: Wrapping | MadeTool, inner: Unwrapped
) -> Unwrapped | Unknown:
    match value:
        case Method() | Descriptor("classmethod"):
            return inner._replace(taken=inner.taken + 1)
        case Partial(arguments=given):
            is_known = not given.is_open and not any(
                isinstance(argument, Spread) for argument in given.positional
            )
            return inner._replace(
                name=None,
                is_plain=False,
                taken=inner.taken + len(given.positional),
                fixed=inner.fixed | {*given.keywords},
                all_fixed_known=inner.all_fixed_known and is_known,
            )
        case Wrapper(outer=outer):
            if altered := _altered_signature(outer):
                return _rewritten(inner, altered)
            own = innermost(outer)
            if not isinstance(own, Function):  # a library's wrapper, such as a cache
                return inner._replace(is_async=None, is_plain=False)
            return inner._replace(
                is_async=_is_async(own.scope), is_plain=not isinstance(outer, Partial)
            )
        case Reduced(names=names):
            return inner._replace(removed=inner.removed + names)
        case Altered(attribute="__name__", value=term):
            name = resolver.constant(term)
            return inner._replace(name=str(name.value)) if name else inner
        case Altered(attribute=attribute) if attribute in _SIGNATURE:
            return _rewritten(inner, value)
        case MadeTool() if value.entry_point.registrar.entry.is_ours:
            return inner._replace(tool=value)
    return inner


def _is_async(function: Scope) -> bool:
    return isinstance(function.node, ast.AsyncFunctionDef)


def _altered_signature(value: Value) -> Altered | None:
    while isinstance(value, Wrapping):
        if isinstance(value, Altered) and value.attribute == "__signature__":
            return value
        value = value.function
    return None


def _rewritten(inner: Unwrapped, altered: Altered) -> Unknown:
    """Names the outermost function that sets the attribute, if that is a decorator."""
    scope = inner.function.scope
    setter = altered.value.frame.scope if isinstance(altered.value, Written) else None
    while setter and setter.parent and setter.parent.is_function:
        setter = setter.parent
    is_decorator = setter and setter.is_function and not scope.fullname.startswith(setter.fullname)
    reason = unchecked.rewritten_signature(
        scope.name, altered.attribute, setter.fullname if setter and is_decorator else None
    )
    return Unknown(reason, place_of_scope(scope))


def _fullname(resolver: Resolver, decorator: Written) -> str | None:
    """Returns the name that the configuration would know a decorator by."""
    written = decorator.node
    callee = callee_in(written) if isinstance(written, ast.expr) else written
    for value in map(innermost, resolver.read(callee, decorator.frame)):
        if isinstance(value, Function | Class | External):
            return value.fullname
    return None


def _callable_object(
    resolver: Resolver, instance: Instance, cls: Class, place: Place
) -> Unwrapped | Unknown:
    unresolved = Unresolved(ast.Name(cls.scope.name), cls.scope)
    if any(
        not _DISGUISES.isdisjoint(words_in(base.scope.node))
        for base in resolver.hierarchy.read_mro(cls)
    ):
        made = instance.arguments
        place = place_of_term(made.call) if made else place_of_scope(cls.scope)
        return Unknown(unchecked.unknown_decorator(cls.scope.name, cls.fullname), place)
    found = unwrap(resolver, resolver.attributes.of(instance, "__call__", unresolved)[0], place)
    return found if isinstance(found, Unknown) else found._replace(name=cls.scope.name)

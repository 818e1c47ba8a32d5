"""Finds the signature, and the definition, behind the type of what is being made into a tool."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from mypy.nodes import (
    ARG_NAMED_OPT,
    ARG_STAR,
    ARG_STAR2,
    Argument,
    CallExpr,
    Expression,
    FuncDef,
    RefExpr,
)
from mypy.types import CallableType, Instance, Parameters, Type, get_proper_type

from toolveil.rules.facts import Function
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax
from toolveil_mypy._read.members import loaded_class
from toolveil_mypy._read.signature import Signature, StaticDetails
from toolveil_mypy._read.source import source_of
from toolveil_mypy._read.types import mro_of_class


class Subject(NamedTuple):
    """A function under check: the facts for the rules, and mypy's nodes and types behind them."""

    facts: Function
    details: StaticDetails
    signature: Signature
    arguments: Sequence[Argument]
    """The parameters' nodes, if the function is defined in this module."""

    def declared_types(self, names: Collection[str]) -> dict[str, Type]:
        """Returns the types of these parameters, and of these keys of `**kwargs: Unpack[...]`."""
        slots = self.details.slots | self.details.unpacked_keys()
        variables = [variable.id for variable in self.signature.variables]
        return {
            name: _compat.erase_variables(slot.annotation, variables)
            for name, slot in slots.items()
            if name in names
        }


def read_function(
    api: Api, typ: Type, decorated: FuncDef | None, expression: Expression | None
) -> Subject | None:
    """Reads a callable, or returns None if its signature cannot be known.

    `decorated` is the definition under a decorator, and `expression` is a call's argument.
    """
    proper = get_proper_type(typ)
    signature: Type | None = proper
    named = decorated or syntax.function_in(
        expression.node if isinstance(expression, RefExpr) else None
    )
    if isinstance(proper, Instance):
        fullname = proper.type.fullname
        if fullname == _names.PARTIAL:
            return _read_partial(api, proper, expression)
        if fullname in (_names.TOOL, _names.TOOL_FUNCTION, _names.WRAPPED):
            # `inspect` looks through a wrapper, to the function that it names.
            signature, decorated, named = proper.args[0], None, None
        elif fullname == _names.CACHED and named:
            signature = _compat.function_type(api, named)
        else:
            signature, named = _compat.call_signature(proper), None
    signature = get_proper_type(signature)
    if named and not decorated and _is_rewritten(api, named):
        return None
    if isinstance(signature, CallableType) and not signature.is_type_obj():
        definition = named or syntax.function_in(signature.definition)
        return _read(api, signature, definition, is_decorated=decorated is not None)
    return _read(api, signature) if isinstance(signature, Parameters) else None


def read_definition(api: Api, function: FuncDef) -> Subject | None:
    """Reads a function of this module as it is written, whatever type its decorators give it."""
    signature = get_proper_type(_compat.function_type(api, function))
    return (
        _read(api, signature, function, is_decorated=True)
        if isinstance(signature, CallableType)
        else None
    )


def read_method(api: Api, method: FuncDef) -> Subject | None:
    """Reads a method as an instance has it, without its first parameter."""
    signature = get_proper_type(_compat.function_type(api, method))
    if not isinstance(signature, CallableType):
        return None
    if not method.is_static and signature.arg_kinds and signature.arg_kinds[0].is_positional():
        signature = signature.copy_modified(
            signature.arg_types[1:], signature.arg_kinds[1:], signature.arg_names[1:], is_bound=True
        )
    return _read(api, signature, method)


def _is_rewritten(api: Api, function: FuncDef) -> bool:
    """True if its module gives it another signature, as code that generates tools does.

    handler.__signature__ = inspect.Signature(parameters)
    """
    source = source_of(api, function.fullname)
    if source is None or function.name not in source.names_given_attributes:
        return False
    attributes = "signature|annotations|wrapped"
    if any(kind.is_star() for kind in function.arg_kinds):  # a wrapper that is dressed up by hand
        attributes += "|name|doc"
    name = rf"\b{function.name}\b"
    pattern = rf"{name}\.__({attributes})__(\[.*\])? *=[^=]|(update_wrapper|setattr)\(\s*{name}"
    return re.search(pattern, source.text) is not None


def _read_partial(api: Api, instance: Instance, expression: Expression | None) -> Subject | None:
    signature = _compat.partial_signature(instance)
    if signature is None:
        return None
    subject = _read(api, signature)
    fixed: list[str | None] = []
    match expression:
        case CallExpr(callee=RefExpr(fullname=_names.PARTIAL)):
            fixed = expression.arg_names
    # A fixed keyword looks like any keyword with a default, and **kwargs swallows it unseen.
    maybe_fixed = {
        name
        for name, kind in zip(signature.arg_names, signature.arg_kinds, strict=True)
        if kind is ARG_NAMED_OPT
    }
    facts = subject.facts._replace(
        fixed=[name for name in fixed if name],
        all_names_known=subject.facts.all_names_known and ARG_STAR2 not in signature.arg_kinds,
        all_fixed_known=maybe_fixed <= {*fixed},
    )
    return subject._replace(facts=facts)


def _read(
    api: Api, signature: Signature, definition: FuncDef | None = None, is_decorated: bool = False
) -> Subject:
    is_local = is_decorated or syntax.local_definition(api, definition) is not None
    skipped = _skipped(signature, definition)
    if skipped is None:
        definition = None
    nodes = definition.arguments[skipped:] if definition and is_local else []
    details = StaticDetails(api, signature, definition, nodes)
    # (*args, **kwargs) with no definition behind it is what a decorator leaves of any signature.
    passes_anything = not nodes and {ARG_STAR, ARG_STAR2} <= {*signature.arg_kinds}
    is_unbound = is_decorated or (skipped == 0 and next(iter(details.slots), None) == "self")
    facts = details.function(
        find_class=partial(loaded_class, api),
        owner=_owner(definition) if is_unbound else None,
        is_async=definition.is_coroutine if definition else None,
    )
    is_lost = passes_anything or (is_local and definition is None)
    if is_lost or not all(named.name for named in facts.parameters):
        facts = facts._replace(all_names_known=False)
    return Subject(facts if definition else facts._replace(variadics=()), details, signature, nodes)


def _skipped(signature: Signature, definition: FuncDef | None) -> int | None:
    """Counts the parameters that binding took. None if a decorator has changed the signature."""
    if definition is None:
        return None
    skipped = len(definition.arg_kinds) - len(signature.arg_kinds)
    is_bound = isinstance(signature, CallableType) and signature.is_bound
    if skipped not in (0, is_bound) or definition.arg_kinds[skipped:] != signature.arg_kinds:
        return None
    if (names := definition.arg_names[skipped:]) != signature.arg_names:
        for name, shown, kind in zip(names, signature.arg_names, signature.arg_kinds, strict=True):
            if name not in (shown, None) and not kind.is_star():
                return None
    is_erased = (
        isinstance(signature, CallableType)
        and signature.is_ellipsis_args
        and not signature.definition
    )
    return None if is_erased else skipped


def _owner(method: FuncDef | None) -> Sequence[str] | None:
    if method is None or not method.info or method.is_static:
        return None
    return mro_of_class(method.info)

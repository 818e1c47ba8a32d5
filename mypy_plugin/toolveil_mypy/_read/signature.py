"""Reads the callable that is being made into a tool, as the facts that the rules ask for."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from mypy.nodes import (
    ARG_NAMED_OPT,
    ARG_STAR,
    ARG_STAR2,
    ArgKind,
    Argument,
    CallExpr,
    Decorator,
    Expression,
    FuncDef,
    RefExpr,
)
from mypy.types import CallableType, Instance, Parameters, Type, UnboundType, get_proper_type

from toolveil._facts import forms
from toolveil.rules.facts import NONE, Default, Function, Kind, Parameter
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax
from toolveil_mypy._read.annotations import loaded_class, members_of
from toolveil_mypy._read.details import StaticDetails
from toolveil_mypy._read.source import source_of

Signature = CallableType | Parameters


class Subject(NamedTuple):
    """A function under check: the facts for the rules, and mypy's nodes and types behind them."""

    facts: Function
    details: StaticDetails
    signature: Signature
    types: dict[str, Type]
    arguments: dict[str, Argument]
    """The parameters' nodes, if the function is defined in this module."""
    definition: FuncDef | None
    is_local: bool

    def declared_types(self, names: Collection[str]) -> dict[str, Type]:
        variables = [variable.id for variable in self.signature.variables]
        return {
            name: _compat.erase_variables(typ, variables)
            for name, typ in self.types.items()
            if name in names
        }

    def with_written_defaults(self) -> Function:
        """Returns the facts, with each default that mypy's tree leaves open read from the text."""
        parameters = []
        for parameter in self.facts.parameters:
            node = self.arguments.get(parameter.name)
            # `False` is a name to mypy, and is no reason to parse the module's source.
            is_settled = node is not None and (
                syntax.is_literal(node.initializer)
                or not isinstance(node.initializer, RefExpr | CallExpr)
            )
            if parameter.default == "other" and not is_settled:
                parameter = parameter._replace(default=self.details.default(parameter.name))
            parameters.append(parameter)
        return self.facts._replace(parameters=parameters)


def read_function(
    api: Api, typ: Type, decorated: FuncDef | None, expression: Expression | None
) -> Subject | None:
    """Reads a callable, or returns None if its signature cannot be known.

    `decorated` is the definition under a decorator, and `expression` is a call's argument.
    """
    proper = get_proper_type(typ)
    signature: Type | None = proper
    named = decorated or _function(getattr(expression, "node", None))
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
    if named and _is_rewritten(api, named, decorated is not None):
        return None
    if isinstance(signature, CallableType) and not signature.is_type_obj():
        return _read(
            api, signature, named or _function(signature.definition), decorated is not None
        )
    return _read(api, signature, None, False) if isinstance(signature, Parameters) else None


def read_definition(api: Api, function: FuncDef) -> Subject | None:
    """Reads a function of this module as it is written, whatever type its decorators give it."""
    signature = get_proper_type(_compat.function_type(api, function))
    return _read(api, signature, function, True) if isinstance(signature, CallableType) else None


def read_method(api: Api, method: FuncDef) -> Subject | None:
    """Reads a method as an instance has it, without its first parameter."""
    signature = get_proper_type(_compat.function_type(api, method))
    if not isinstance(signature, CallableType):
        return None
    if not method.is_static and signature.arg_kinds and signature.arg_kinds[0].is_positional():
        signature = signature.copy_modified(
            signature.arg_types[1:], signature.arg_kinds[1:], signature.arg_names[1:], is_bound=True
        )
    return _read(api, signature, method, False)


def _is_rewritten(api: Api, function: FuncDef, is_decorated: bool) -> bool:
    """True if its module gives it another signature, as code that generates tools does."""
    source = None if is_decorated else source_of(api, function.fullname)
    if source is None:
        return False
    is_variadic = any(kind.is_star() for kind in function.arg_kinds)
    parts = "signature|annotations|wrapped" + "|name|doc" * is_variadic
    name = rf"\b{function.name}\b"
    pattern = rf"{name}\.__({parts})__(\[.*\])? *=[^=]|(update_wrapper|setattr)\(\s*{name}"
    return function.name in source.names_given_attributes and bool(re.search(pattern, source.text))


def _function(node: object) -> FuncDef | None:
    function = node.func if isinstance(node, Decorator) else node
    return function if isinstance(function, FuncDef) else None


def _read_partial(api: Api, instance: Instance, expression: Expression | None) -> Subject | None:
    signature = _compat.partial_signature(instance)
    if signature is None:
        return None
    subject = _read(api, signature, None, False)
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
    api: Api, signature: Signature, definition: FuncDef | None, is_decorated: bool
) -> Subject:
    kinds = signature.arg_kinds
    is_local = is_decorated or syntax.local_definition(api, definition) is not None
    skipped = _skipped(signature, definition)
    nodes = (
        definition.arguments[skipped:] if definition and is_local and skipped is not None else None
    )
    # (*args, **kwargs) with no definition behind it is what a decorator leaves of any signature.
    passes_anything = ARG_STAR in kinds and ARG_STAR2 in kinds and not nodes
    all_names_known = not passes_anything and not (is_local and nodes is None)
    named, variadics, types, arguments = [], [], {}, {}
    for index, kind in enumerate(kinds):
        name, typ = signature.arg_names[index] or "", signature.arg_types[index]
        if node := nodes[index] if nodes else None:
            name = node.variable.name  # the type leaves out a positional-only name
            arguments[name] = node
        types[name], members = typ, members_of(typ)
        default = _default(node) if kind.is_optional() else "missing"
        if len(members) > 1 and default != "missing" and _may_be_implicit_optional(api, node):
            members = [member for member in members if NONE not in member.mro] or members
        parameter = Parameter(name, members, default, _kind(kind, node), index == 0)
        if not kind.is_star():
            all_names_known = all_names_known and name != ""
            named.append(parameter)
        elif skipped is not None:
            variadics.append(parameter)
    matching = definition if skipped is not None else None
    details = StaticDetails(api, types, arguments, matching, is_local)
    facts = Function(
        named,
        partial(loaded_class, api),
        details,
        variadics,
        owner=_owner(matching)
        if is_decorated or (matching and skipped == 0 and named and named[0].name == "self")
        else None,
        is_async=matching.is_coroutine if matching else None,
        all_names_known=all_names_known,
    )
    return Subject(facts, details, signature, types, arguments, definition, is_local)


def _skipped(signature: Signature, definition: FuncDef | None) -> int | None:
    """Counts the parameters that binding took. None if a decorator has changed the signature."""
    if definition is None:
        return None
    skipped = len(definition.arg_kinds) - len(signature.arg_kinds)
    is_bound = isinstance(signature, CallableType) and signature.is_bound
    if skipped not in (0, is_bound) or definition.arg_kinds[skipped:] != signature.arg_kinds:
        return None
    written = zip(
        definition.arg_names[skipped:], signature.arg_names, signature.arg_kinds, strict=True
    )
    is_same = all(name == shown or name is None or kind.is_star() for name, shown, kind in written)
    is_erased = (
        isinstance(signature, CallableType)
        and signature.is_ellipsis_args
        and not signature.definition
    )
    return skipped if is_same and not is_erased else None


def _owner(method: FuncDef | None) -> Sequence[str] | None:
    if method is None or not method.info or method.is_static:
        return None
    return () if method.info.fallback_to_any else [base.fullname for base in method.info.mro]


def _kind(kind: ArgKind, node: Argument | None) -> Kind:
    if kind.is_star():
        return "*" if kind is ARG_STAR else "**"
    if kind.is_named():
        return "keyword-only"
    # mypy takes a name with two underscores for positional-only, and Python does not.
    is_positional_only = node and node.pos_only and not node.variable.name.startswith("__")
    return "positional-only" if is_positional_only else "either"


def _default(node: Argument | None) -> Default:
    match node and node.initializer:
        case RefExpr(fullname=forms.REQUIRED):
            return "required"
        case RefExpr(fullname="builtins.None"):
            return "none"
        case CallExpr(callee=RefExpr(fullname=forms.PER_CALL)):
            return "per call"
    return "other"


def _may_be_implicit_optional(api: Api, node: Argument | None) -> bool:
    """True if mypy may have added a None that the written annotation does not have."""
    if not api.options.implicit_optional:
        return False
    annotation = node.type_annotation if node else None
    if not isinstance(annotation, UnboundType):
        return node is None
    return annotation.optional and annotation.name.rpartition(".")[2] not in ("Optional", "Union")

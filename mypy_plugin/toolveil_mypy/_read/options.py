"""Reads a decorator's options, as far as they are constants."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mypy.nodes import (
    ARG_STAR2,
    CallExpr,
    DictExpr,
    Expression,
    ListExpr,
    NameExpr,
    OpExpr,
    RefExpr,
    SetExpr,
    StarExpr,
    StrExpr,
    TupleExpr,
    Var,
)
from mypy.types import (
    FunctionLike,
    Instance,
    LiteralType,
    NoneType,
    TupleType,
    Type,
    get_proper_type,
)

from toolveil._static.entries import Registrar
from toolveil.frameworks import TOOLVEIL
from toolveil.rules.facts import Finding, Usage
from toolveil.rules.roles import context_name
from toolveil.rules.value import hidden_by, unknown_fields
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api, CallContext
from toolveil_mypy._read import models
from toolveil_mypy._read.annotations import members_of
from toolveil_mypy._read.program import Program
from toolveil_mypy._read.source import first_value

_UNKNOWN = object()
_COPYING_CALLS = ("builtins.frozenset", "builtins.list", "builtins.set", "builtins.tuple")


class CallOptions(NamedTuple):
    """The options of one registration, in a form that a type can carry through the cache."""

    entry: str
    excluded: tuple[str, ...] = ()
    context_name: str | None = None
    takes_context: bool | None = None
    strict: bool = True
    own_schema: bool = False
    unknown: tuple[str, ...] = ()
    mapped: tuple[str, ...] = ()
    # The types come last.
    agent_type: Type | None = None
    schema: Type | None = None
    toolset_values: Type | None = None

    def usage(self, api: Api, program: Program) -> Usage:
        framework, entry, _ = program.installed(self.entry)
        return Usage(
            framework,
            entry,
            self.excluded,
            self.context_name,
            members_of(self.agent_type) if self.agent_type else (),
            entry.takes_context if self.takes_context is None else self.takes_context,
            self.strict,
            self.own_schema,
            models.schema_of(api, self.schema) if self.schema else None,
            models.toolset_fields(self.toolset_values) if self.toolset_values else (),
            [*program.private, *_where_defined(api, program.private)],
            self.unknown,
            mapped=self.mapped,
        )


def read_options(ctx: CallContext, registrar: Registrar, call: CallExpr | None) -> CallOptions:
    """Reads the options of a call. `call` is None for a bare decorator."""
    api, (framework, entry, is_wrapper) = ctx.api, registrar
    given = dict(zip(call.arg_names, call.args, strict=True)) if call else {}
    # What takes a list of tools has no options for each of them.
    is_open = call is not None and ARG_STAR2 in call.arg_kinds and not entry.takes_list

    def value(keyword: str | None) -> object:
        if keyword is not None and keyword in given:
            return constant(api, given[keyword])
        return _UNKNOWN if keyword and is_open else None

    unknown = []
    excluding = "exclude_params" if entry.is_ours else framework.exclude_option
    excluded: list[str | None] = []
    if excluding and excluding in given:
        names = given[excluding]
        if framework.exclude_by_key and isinstance(names, DictExpr):
            names = ListExpr([key or item for key, item in names.items])
        excluded = [name for name, _ in _names_in(api, names)]
    elif excluding and is_open:
        excluded = [None]
    values = _toolset_values(ctx)
    mapped = read_fields(api, given["fields"]) if values and "fields" in given else {}
    excluded += hidden_by(mapped)
    if None in excluded or (values and not _has_known_fields(values)):
        unknown.append("excluded")

    context = value(framework.context_option)
    # A wrapper with no such keyword may well pass one itself.
    needs_option = any(each.only_named for each in framework.contexts) and not entry.is_ours
    wrapper_decides = is_wrapper and needs_option and "context" not in ctx.callee_arg_names
    if context is _UNKNOWN or (context is None and wrapper_decides):
        unknown.append("context_name")

    agent_type = None
    if framework is TOOLVEIL and value("agent_type") is not None:
        agent_type = instance_type(api, given.get("agent_type"))
        if agent_type is None:
            unknown.append("agent_type")

    takes_context, strict = value(framework.takes_context_option), value(framework.strict_option)
    schemas = [keyword for keyword in framework.schema_options if value(keyword) is not None]
    if schemas:
        unknown.append("schema")
    if any(keyword in given for keyword in framework.reshaping_options):
        unknown.append("reshaped")
    return CallOptions(
        entry.fullname,
        tuple(name for name in excluded if name is not None),
        context_name(context) if isinstance(context, (bool, str)) else None,
        takes_context if isinstance(takes_context, bool) else None,
        strict is True or (strict is None and not is_wrapper),
        entry.own_schema or bool(schemas) or value(framework.infer_option) not in (None, True),
        tuple(unknown),
        tuple(filter(None, mapped)),
        agent_type,
        instance_type(api, given.get(schemas[0])) if schemas else None,
        values,
    )


def read_fields(api: Api, expression: Expression) -> dict[str | None, object]:
    """Reads `fields=`. A key of None stands for any unknown keys."""
    if not isinstance(expression, DictExpr):
        return {} if constant(api, expression) is None else {None: _UNKNOWN}
    names = ((key and constant(api, key), item) for key, item in expression.items)
    return dict(
        (name, constant(api, item)) if isinstance(name, str) else (None, _UNKNOWN)
        for name, item in names
    )


def mistakes_in_fields(api: Api, call: CallExpr, options: CallOptions) -> list[Finding]:
    """Checks the values of `fields=` against the toolset's class, whatever the tool is."""
    values = options.toolset_values
    if not options.mapped or not values or not _has_known_fields(values):
        return []
    mapped = read_fields(api, call.args[call.arg_names.index("fields")])
    known = {name: field for name, field in mapped.items() if name and isinstance(field, str)}
    return unknown_fields(known, models.toolset_fields(values))


def place_of_name(api: Api, call: Expression | None, name: str) -> Expression | None:
    """Finds where a call's `exclude_params` gives `name`."""
    if isinstance(call, CallExpr) and "exclude_params" in call.arg_names:
        excluded = call.args[call.arg_names.index("exclude_params")]
        return next((place for each, place in _names_in(api, excluded) if each == name), None)
    return None


def _toolset_values(ctx: CallContext) -> Type | None:
    owner = get_proper_type(getattr(ctx, "type", None))
    if isinstance(owner, Instance) and owner.type.has_base(_names.TOOLSET):
        return _compat.as_base(owner, _names.TOOLSET).args[0]
    return None


def _has_known_fields(values: Type) -> bool:
    is_known = all(member.mro for member in members_of(values))
    return is_known and bool(models.toolset_fields(values))


def _where_defined(api: Api, private: Sequence[str]) -> list[str]:
    """Returns each private class's full name, since it may be given as a package exports it."""
    return [found.fullname for entry in private if (found := _compat.loaded_class(api, entry))]


def _names_in(api: Api, expression: Expression) -> Iterator[tuple[str | None, Expression]]:
    """Yields each name in a collection, with its place. None stands for any unknown names."""
    match expression:
        case ListExpr() | TupleExpr() | SetExpr():
            for item in expression.items:
                if isinstance(item, StarExpr):
                    yield from _names_in(api, item.expr)
                else:
                    name = constant(api, item)
                    yield name if isinstance(name, str) else None, item
        case DictExpr():
            for key, item in expression.items:
                name = constant(api, item) if key else None
                yield name if isinstance(name, str) else None, item
        case NameExpr(fullname="builtins.None"):
            return
        case OpExpr(op="+" | "|") if not isinstance(expression.left, StrExpr):
            yield from _names_in(api, expression.left)
            yield from _names_in(api, expression.right)
        case CallExpr(callee=RefExpr(fullname=callee), args=[inner]) if callee in _COPYING_CALLS:
            yield from _names_in(api, inner)
        case _:
            yield from ((name, expression) for name in _names_in_constant(api, expression))


def _names_in_constant(api: Api, expression: Expression) -> list[str | None]:
    typ = get_proper_type(_compat.type_of(api, expression))
    if isinstance(typ, TupleType):
        return [name if isinstance(name := _literal(item), str) else None for item in typ.items]
    if isinstance(lone := constant(api, expression), str):
        return [lone]
    variable = expression.node if isinstance(expression, RefExpr) else None
    value = isinstance(variable, Var) and variable.is_final and first_value(api, variable)
    if not value or not isinstance(typ, Instance):
        return [None]
    names = [name for name, _ in _names_in(api, value)]
    # Final does not stop a list or a set from growing.
    is_frozen = typ.type.fullname in ("builtins.tuple", "builtins.frozenset")
    return names if is_frozen else [*names, None]


def constant(api: Api, expression: Expression) -> object:
    if isinstance(expression, StrExpr):
        return expression.value
    variable = expression.node if isinstance(expression, RefExpr) else None
    if isinstance(variable, Var) and variable.is_final and variable.final_value is not None:
        return variable.final_value
    return _literal(_compat.type_of(api, expression))


def _literal(typ: Type) -> object:
    typ = get_proper_type(typ)
    if isinstance(typ, Instance) and typ.last_known_value:
        typ = typ.last_known_value
    if isinstance(typ, LiteralType):
        is_plain = typ.fallback.type.fullname in ("builtins.str", "builtins.bool")
        return typ.value if is_plain else _UNKNOWN
    return None if isinstance(typ, NoneType) else _UNKNOWN


def instance_type(api: Api, expression: Expression | None) -> Type | None:
    typ = get_proper_type(_compat.type_of(api, expression)) if expression else None
    if isinstance(typ, FunctionLike) and typ.is_type_obj():
        return _compat.any_instance(typ.type_object())
    return None

"""Translates a decorator's options, as far as they are constants."""

from collections.abc import Sequence
from typing import NamedTuple

from mypy.nodes import ARG_STAR2, CallExpr, Expression, StarExpr
from mypy.types import FunctionLike, Instance, Type, get_proper_type

from toolveil._facts.fields import schema_of
from toolveil._facts.options import Settings, settings_of
from toolveil._facts.values import UNKNOWN
from toolveil._static.entries import Registrar
from toolveil.rules.facts import Usage
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api, CallContext
from toolveil_mypy._read.members import members_of
from toolveil_mypy._read.values import value_of


class CallOptions(NamedTuple):
    """The options of one registration, in a form that a type can carry through the cache."""

    entry: str
    settings: Settings = Settings()
    # The types come last.
    agent_type: Type | None = None
    schema: Type | None = None
    toolset_values: Type | None = None

    def usage(self, api: Api, registrar: Registrar, private: Sequence[str]) -> Usage:
        framework, entry, _ = registrar
        schemas = members_of(api, self.schema) if self.schema else []
        toolset_classes = members_of(api, self.toolset_values) if self.toolset_values else []
        return self.settings.usage(
            framework,
            entry,
            private,
            agent_type=members_of(api, self.agent_type) if self.agent_type else (),
            schema=schema_of(schemas[0]) if schemas else None,
            toolset_class=toolset_classes[0] if len(toolset_classes) == 1 else None,
        )


def read_options(ctx: CallContext, registrar: Registrar, call: CallExpr | None) -> CallOptions:
    """Reads the options of a call. `call` is None for a bare decorator."""
    api, (framework, entry, is_wrapper) = ctx.api, registrar
    given = _given(call)
    # What takes a list of tools has no options for each of them.
    is_open = call is not None and ARG_STAR2 in call.arg_kinds and not entry.takes_list

    def value(keyword: str | None) -> object:
        if keyword in given:
            return value_of(api, given[keyword])
        return UNKNOWN if is_open and keyword else None

    settings = settings_of(framework, entry, value, is_wrapper)
    if is_wrapper and "context" in ctx.callee_arg_names and value("context") is None:
        # A wrapper that takes the keyword leaves the choice to its caller.
        unknown = tuple(fact for fact in settings.unknown if fact != "context_name")
        settings = settings._replace(unknown=unknown)
    agent_type = _instance_type(api, given.get("agent_type")) if settings.has_agent_type else None
    schema = _instance_type(api, given.get(settings.schema_option))
    return CallOptions(entry.fullname, settings, agent_type, schema, _toolset_values(ctx))


def place_of_name(api: Api, call: Expression | None, name: str) -> Expression | None:
    """Finds the innermost part of a call's `exclude_params` that gives `name`."""
    place = None
    excluded = _given(call).get("exclude_params") if isinstance(call, CallExpr) else None
    for part in _compat.subexpressions(excluded) if excluded else ():
        value = None if isinstance(part, StarExpr) else value_of(api, part)
        if value == name:
            return part
        if isinstance(value, list) and name in value:
            place = part
    return place


def _given(call: CallExpr | None) -> dict[str | None, Expression]:
    given = dict(zip(call.arg_names, call.args, strict=True)) if call else {}
    given.pop(None, None)  # what is given by position
    return given


def _toolset_values(ctx: CallContext) -> Type | None:
    owner = get_proper_type(getattr(ctx, "type", None))
    if isinstance(owner, Instance) and owner.type.has_base(_names.TOOLSET):
        return _compat.as_base(owner, _names.TOOLSET).args[0]
    return None


def _instance_type(api: Api, expression: Expression | None) -> Type | None:
    typ = get_proper_type(_compat.type_of(api, expression)) if expression else None
    if isinstance(typ, FunctionLike) and typ.is_type_obj():
        return _compat.any_instance(typ.type_object())
    return None

"""The facts about a function that are read only when a rule is about to report."""

import ast
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, partial
from typing import Any

from mypy.nodes import ARG_STAR2, Argument, Expression, FuncDef, RefExpr, TypeInfo, Var
from mypy.types import Instance, ParamSpecType, Type, TypedDictType, get_proper_type

from toolveil._facts.details import DerivedDetails
from toolveil._facts.forms import ABSENT, REQUIRED, UNKNOWN, Form, Slot
from toolveil._facts.slots import kind_of_default
from toolveil._static import functions
from toolveil._static.absent_names import absent_names
from toolveil._static.entries import framework_of
from toolveil._static.functions import FunctionSyntax
from toolveil.rules.facts import NO_METADATA, Default, Metadata
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read import models, syntax
from toolveil_mypy._read.annotations import is_untyped, members_of
from toolveil_mypy._read.metadata import class_of_value, metadata_of, notes_of
from toolveil_mypy._read.source import (
    ModuleSource,
    assigned_value,
    current_source,
    source_of,
)
from toolveil_mypy._read.values import value_in_source

_MAX_CALLS = 3


class StaticDetails(DerivedDetails):
    def __init__(
        self,
        api: Api,
        types: Mapping[str, Type],
        nodes: Mapping[str, Argument],
        definition: FuncDef | None,
        is_local: bool,
    ) -> None:
        self._api = api
        self._types = types
        self._nodes = nodes
        self._definition = definition
        self._is_local = is_local
        self.toolset_fields: Mapping[str, Type] = {}

    def slot(self, name: str) -> Slot:
        members, metadata = members_of(self._types[name]), partial(self.metadata, name)
        if self._is_plain(name):
            default_given = self._nodes[name].initializer is not None
            return Slot(name, members, metadata, default=UNKNOWN if default_given else ABSENT)
        source, argument, default = (
            self._source,
            self._arguments.get(name),
            self._defaults.get(name),
        )
        if source is None or argument is None:
            return Slot(name, members, metadata, default=UNKNOWN)
        value = value_in_source(source, default) if default else ABSENT
        return Slot(name, members, metadata, notes_of(source, argument.annotation), value)

    def aliases(self, names: Iterable[str]) -> list[str]:
        return [
            key for name in names if not self._is_plain(name) for key in self.keys(name).every()
        ]

    def form_of(self, member: Any) -> Form:
        return models.form_of(self._api, member)

    def plain_name_of(self, member: Any) -> str | None:
        return models.plain_name_of(self._api, member)

    def unpacked_parameter(self) -> str | None:
        return self._keywords if self.unpacked_types() else None

    def metadata(self, name: str) -> Metadata | None:
        if self._is_plainly_typed(name):
            return NO_METADATA
        if self._source is None or name not in self._arguments:
            return None
        return metadata_of(self._source, self._arguments[name].annotation)

    def default(self, name: str) -> Default:
        """Reads a default from the text, following constants. mypy's cache keeps none."""
        value = self._defaults.get(name)
        if self._source is None or value is None:
            return "other"
        return kind_of_default(value_in_source(self._source, value))

    def may_be_dependency(self, name: str) -> bool:
        if self._has_literal_default(name):
            return False
        value = self._defaults.get(name)
        return self._source is None or value is None or _may_be_dependency(self._source, value)

    def default_class(self, name: str) -> Collection[str]:
        value = None if self._has_literal_default(name) else self._defaults.get(name)
        return class_of_value(self._source, value) if value and self._source else ()

    def unpacked_types(self) -> Mapping[str, Type]:
        keywords = self._types.get(self._keywords or "")
        typ = get_proper_type(keywords)
        return typ.items if isinstance(typ, TypedDictType) else {}

    def takes_any_keyword(self, name: str) -> bool:
        typ = get_proper_type(self._types[name])
        is_object = isinstance(typ, Instance) and typ.type.fullname == "builtins.object"
        return is_object or isinstance(typ, ParamSpecType) or is_untyped(typ)

    def is_untyped(self, name: str) -> bool:
        if not is_untyped(self._types[name]):
            return False
        metadata = self.metadata(name)
        return metadata is None or not metadata.outermost

    def is_quoted(self, name: str) -> bool:
        source, argument = self._source, self._arguments.get(name)
        return bool(source and argument and functions.is_quoted(argument, source.tree))

    def is_unannotated(self, name: str) -> bool:
        return name in self._arguments and self._arguments[name].annotation is None

    def is_used(self, name: str) -> bool | None:
        return functions.is_used(self._syntax, name) if self._syntax else None

    def is_used_as_object(self, name: str) -> bool:
        if self._syntax is None or not models.is_model(self._types[name]):
            return False
        return functions.is_used_as_object(self._syntax, name)

    def only_for_checkers(self, in_arguments: bool = True) -> Mapping[str, str]:
        source = self._source
        if source is None or not source.mentions_type_checking or self._syntax is None:
            return {}
        return absent_names(source.tree, self._syntax, in_arguments)

    def cannot_hold_field(self, name: str) -> tuple[str, str] | None:
        if name not in self._types:
            return None
        declared, field = _compat.erase_all_variables(self._types[name]), self.toolset_fields[name]
        if _compat.is_subtype(field, declared):
            return None
        return _compat.type_text(self._api, declared), _compat.type_text(self._api, field)

    def _is_plain(self, name: str) -> bool:
        return self._is_plainly_typed(name) and _is_plain_default(self._nodes[name].initializer)

    def _is_plainly_typed(self, name: str) -> bool:
        """True if the source need not be parsed, which costs more than all else here."""
        node = self._nodes.get(name)
        return node is not None and syntax.is_builtin(self._api, node.type_annotation)

    def _has_literal_default(self, name: str) -> bool:
        return name in self._nodes and syntax.is_literal(self._nodes[name].initializer)

    @cached_property
    def _source(self) -> ModuleSource | None:
        if self._definition is None:
            return None
        api = self._api
        return current_source(api) if self._is_local else source_of(api, self._definition.fullname)

    @cached_property
    def _syntax(self) -> FunctionSyntax | None:
        if self._source is None or self._definition is None:
            return None
        return self._source.function(self._definition.fullname, self._definition.line)

    @property
    def _keywords(self) -> str | None:
        if self._definition is None or ARG_STAR2 not in self._definition.arg_kinds:
            return None
        return self._syntax.args.kwarg.arg if self._syntax and self._syntax.args.kwarg else None

    @cached_property
    def _arguments(self) -> dict[str, ast.arg]:
        parameters = functions.parameters_of(self._syntax.args) if self._syntax else []
        return {parameter.arg: parameter for parameter in parameters}

    @cached_property
    def _defaults(self) -> dict[str, ast.expr]:
        return functions.defaults_of(self._syntax.args) if self._syntax else {}


def _is_plain_default(default: Expression | None) -> bool:
    """True for a default that can be no `Field`, which could have an alias."""
    is_required = isinstance(default, RefExpr) and default.fullname == REQUIRED
    return default is None or is_required or syntax.is_literal(default)


def _may_be_dependency(source: ModuleSource, value: ast.expr, depth: int = 0) -> bool:
    """False only for a default that is surely plain data, or made by a plain class."""
    symbol = source.symbol(value)
    if isinstance(symbol, Var) and (defined := assigned_value(source.api, symbol)):
        source, value = defined  # a constant, as in `limit: int = LIMIT`
    if not isinstance(value, (ast.Call, ast.Name, ast.Attribute)):
        return False
    symbol = source.symbol(value.func if isinstance(value, ast.Call) else value)
    if symbol is None or framework_of(symbol.fullname):
        return True
    if isinstance(symbol, TypeInfo):  # FastMCP enters any asynchronous context manager
        return symbol.fallback_to_any or bool(symbol.get("__aenter__"))
    if isinstance(symbol, FuncDef) and symbol.fullname.startswith(f"{source.module.fullname}."):
        # As in `user: str = current_user()`, which may or may not return `Depends(...)`.
        written = source.definition(symbol.fullname)
        returns = [n for n in ast.walk(written) if isinstance(n, ast.Return)] if written else []
        if returns and depth < _MAX_CALLS:
            return any(_may_be_dependency(source, r.value, depth + 1) for r in returns if r.value)
    return not symbol.fullname.startswith(("builtins.", "os.", "pydantic."))

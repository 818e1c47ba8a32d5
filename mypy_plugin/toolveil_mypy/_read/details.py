"""The facts about a function that are read only when a rule is about to report."""

import ast
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from mypy.nodes import ARG_STAR2, Argument, FuncDef, TypeInfo, Var
from mypy.types import Instance, ParamSpecType, Type, TypedDictType, get_proper_type

from toolveil._static import functions
from toolveil._static.absent_names import absent_names
from toolveil._static.entries import framework_of
from toolveil._static.functions import FunctionSyntax
from toolveil.rules.facts import NO_METADATA, Default, Details, Field, Metadata
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import Api
from toolveil_mypy._read import models, syntax
from toolveil_mypy._read.annotations import is_untyped
from toolveil_mypy._read.metadata import class_of_value, metadata_of
from toolveil_mypy._read.source import (
    Source,
    assigned_value,
    current_source,
    source_of,
)


class StaticDetails(Details):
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

    def metadata(self, name: str) -> Metadata | None:
        # This is asked of every parameter, and parsing a module costs more than all else here.
        if name in self._nodes and syntax.is_builtin(self._api, self._nodes[name].type_annotation):
            return NO_METADATA
        if self._source is None or name not in self._arguments:
            return None
        return metadata_of(self._source, self._arguments[name].annotation)

    def default(self, name: str) -> Default:
        """Reads a default from the text, since mypy keeps none of another module's."""
        value = self._defaults.get(name)
        if self._source is None or value is None:
            return "other"
        symbol = self._source.symbol(value.func if isinstance(value, ast.Call) else value)
        kinds: dict[str, Default] = {_names.REQUIRED: "required", _names.PER_CALL: "per call"}
        return (
            "none"
            if ast.unparse(value) == "None"
            else kinds.get(symbol.fullname if symbol else "", "other")
        )

    def may_be_dependency(self, name: str) -> bool:
        if self._has_literal_default(name):
            return False
        value = self._defaults.get(name)
        return self._source is None or value is None or _may_be_dependency(self._source, value)

    def default_class(self, name: str) -> Collection[str]:
        value = None if self._has_literal_default(name) else self._defaults.get(name)
        return class_of_value(self._source, value) if value and self._source else ()

    def has_ordinary_default(self, name: str) -> bool:
        value = self._defaults.get(name)
        if isinstance(value, ast.Call) and {*self.default_class(name)} & {*_names.FIELDS}:
            return functions.field_has_default(value)
        return not self.may_be_dependency(name)

    def unpacked_types(self) -> Mapping[str, Type]:
        keywords = self._types.get(self._keywords or "")
        typ = get_proper_type(keywords)
        return typ.items if isinstance(typ, TypedDictType) else {}

    def unpacked_keys(self) -> Collection[str]:
        return self.unpacked_types().keys()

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

    def class_without_schema(self, name: str) -> str | None:
        found = models.class_without_schema(self._api, self._types[name])
        metadata = self.metadata(name) if found else None
        if metadata is None or {*(metadata.outermost or ()), *metadata.inside_union} - {
            *_names.FIELDS
        }:
            return None
        return found

    def fields(self, name: str) -> Iterable[Field]:
        is_unpacked = name == self._keywords and isinstance(
            get_proper_type(self._types[name]), TypedDictType
        )
        return models.fields_within(self._api, self._types[name], () if is_unpacked else (name,))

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

    def _has_literal_default(self, name: str) -> bool:
        return name in self._nodes and syntax.is_literal(self._nodes[name].initializer)

    @cached_property
    def _source(self) -> Source | None:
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
        return {each.arg: each for each in parameters}

    @cached_property
    def _defaults(self) -> dict[str, ast.expr]:
        return functions.defaults_of(self._syntax.args) if self._syntax else {}


def _may_be_dependency(source: Source, value: ast.expr) -> bool:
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
    return not symbol.fullname.startswith(("builtins.", "os.", "pydantic."))

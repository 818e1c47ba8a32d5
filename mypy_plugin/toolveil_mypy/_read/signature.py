"""Translates a signature's parameters, from their types and, where need be, from the source."""

import ast
from collections.abc import Sequence
from itertools import zip_longest

from mypy.nodes import ARG_NAMED_OPT, ARG_OPT, ARG_POS, ARG_STAR, ArgKind, Argument, FuncDef
from mypy.types import CallableType, Parameters, Type, UnboundType

from toolveil._facts.forms import Note, Slot
from toolveil._facts.values import ABSENT, UNKNOWN
from toolveil._static.details import WrittenDetails
from toolveil._static.functions import FunctionSyntax, defaults_of
from toolveil.rules.facts import NONE, Kind
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax
from toolveil_mypy._read.members import members_of
from toolveil_mypy._read.source import ModuleSource, current_source, source_of
from toolveil_mypy._read.types import is_any
from toolveil_mypy._read.values import literal_of
from toolveil_mypy._read.written import notes_in, value_in

Signature = CallableType | Parameters


class StaticDetails(WrittenDetails):
    def __init__(
        self, api: Api, signature: Signature, definition: FuncDef | None, nodes: Sequence[Argument]
    ) -> None:
        """`nodes` are the definition's parameters, if it is in the module that is being checked."""
        self._api = api
        self._definition = definition
        self._globals = _compat.current_module(api).names
        self._source: ModuleSource | None = None
        if definition:
            self._source = current_source(api) if nodes else source_of(api, definition.fullname)
        slots = []
        parameters = zip(signature.arg_names, signature.arg_types, signature.arg_kinds, strict=True)
        for (name, typ, kind), node in zip_longest(parameters, nodes):
            # The type leaves out a positional-only name.
            name = node.variable.name if node else name or ""
            has_default = kind is ARG_OPT or kind is ARG_NAMED_OPT
            slots.append((self._slot(name, typ, node, has_default), _kind(kind, node)))
        if isinstance(signature, CallableType) and signature.unpack_kwargs:
            slots[-1] = slots[-1][0]._replace(qualifiers=["Unpack"]), "**"
        super().__init__(slots)

    def written(self) -> tuple[ast.Module, FunctionSyntax] | None:
        source, definition = self._source, self._definition
        function = source and definition and source.function(definition.fullname, definition.line)
        return (source.tree, function) if source and function else None

    def only_for_checkers(self, in_arguments: bool = True) -> dict[str, str]:
        is_possible = self._source is not None and self._source.mentions_type_checking
        return super().only_for_checkers(in_arguments) if is_possible else {}

    def mismatch(self, name: str, field: Type) -> tuple[str, str] | None:
        declared = _compat.erase_all_variables(self.slots[name].annotation)
        if _compat.is_subtype(field, declared):
            return None
        return _compat.type_text(self._api, declared), _compat.type_text(self._api, field)

    def _slot(self, name: str, typ: Type, node: Argument | None, has_default: bool) -> Slot:
        # Parsing the source costs more than all else here, so it is left for what needs it.
        default = literal_of(node.initializer if node else None) if has_default else ABSENT
        if default is UNKNOWN:
            default = self._written_default(name)
        is_plain = node is not None and syntax.is_builtin(node.type_annotation, self._globals)
        members = members_of(self._api, typ)
        if has_default and self._api.options.implicit_optional and _may_have_gained_none(node):
            members = [member for member in members if NONE not in member.mro] or members
        notes = () if is_plain else self._written_notes(name)
        return Slot(name, members, notes, default, (), is_any(typ), typ)

    def _written_default(self, name: str) -> object:
        written = self.written()
        default = defaults_of(written[1].args).get(name) if written else None
        return value_in(self._source, default) if self._source and default else UNKNOWN

    def _written_notes(self, name: str) -> Sequence[Note]:
        annotations = self.annotations()
        if self._source is None or name not in annotations:
            return [Note(UNKNOWN)]
        return [*notes_in(self._source, annotations[name])]


def _kind(kind: ArgKind, node: Argument | None) -> Kind:
    if kind is ARG_POS or kind is ARG_OPT:
        # mypy takes a name with two underscores for positional-only, and Python does not.
        is_positional_only = node and node.pos_only and not node.variable.name.startswith("__")
        return "positional-only" if is_positional_only else "either"
    if kind.is_named():
        return "keyword-only"
    return "*" if kind is ARG_STAR else "**"


def _may_have_gained_none(node: Argument | None) -> bool:
    """True if `implicit_optional` may have added a None that is not written."""
    annotation = node.type_annotation if node else None
    if not isinstance(annotation, UnboundType):
        return node is None
    return annotation.optional and annotation.name.rpartition(".")[2] not in ("Optional", "Union")

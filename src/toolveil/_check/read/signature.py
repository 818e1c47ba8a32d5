"""Reads a function's parameters as the facts that the rules ask for."""

import ast
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, cast

from toolveil._check.project.scopes import Scope, decorators_of
from toolveil._check.read import models
from toolveil._check.read.members import SourceMember, classes_of, members_of
from toolveil._check.resolve import values
from toolveil._check.resolve.annotations import ANY, Annotation, Member, Reading
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import (
    Class,
    Constant,
    External,
    Instance,
    Value,
    Written,
    innermost,
)
from toolveil._check.specs import Place, place_of
from toolveil._check.wrappers import Unwrapped
from toolveil._facts.details import DerivedDetails
from toolveil._facts.forms import Form, Slot
from toolveil._facts.slots import kind_of_default
from toolveil._static import functions
from toolveil._static.absent_names import absent_names
from toolveil._static.entries import framework_of, split, top_package
from toolveil.rules import facts
from toolveil.rules.facts import (
    ANYTHING,
    Function,
    Kind,
    Metadata,
    Parameter,
)
from toolveil.rules.members import context_type

_MAKING_DEPENDENCIES = ("fastmcp.", "docket.", "uncalled_for.", "toolveil.")
_PROMOTED = {
    "builtins.int": ("builtins.float", "builtins.complex"),
    "builtins.float": ("builtins.complex",),
}


def read_function(resolver: Resolver, unwrapped: Unwrapped) -> tuple[Function, "SourceDetails"]:
    scope = unwrapped.function.scope
    signature = scope.signature
    details = SourceDetails(resolver, unwrapped.function)
    kinds: list[tuple[ast.arg | None, Kind]] = [
        *((parameter, "positional-only") for parameter in signature.posonlyargs),
        *((argument, "either") for argument in signature.args),
    ]
    kinds = kinds[unwrapped.taken :]
    kinds += [
        (signature.vararg, "*"),
        *((parameter, "keyword-only") for parameter in signature.kwonlyargs),
        (signature.kwarg, "**"),
    ]
    parameters = [
        Parameter(
            node.arg,
            details.members(node.arg),
            "other"
            if node.arg in unwrapped.fixed
            else kind_of_default(details.slot(node.arg).default),
            kind,
            index == 0,
        )
        for index, (node, kind) in enumerate(kind for kind in kinds if kind[0])
        if node and node.arg not in unwrapped.removed
    ]
    function = Function(
        [parameter for parameter in parameters if parameter.kind not in ("*", "**")],
        partial(find_class, resolver, scope),
        details,
        [parameter for parameter in parameters if parameter.kind in ("*", "**")],
        owner=None if unwrapped.taken else _owner(resolver, unwrapped.function),
        is_async=unwrapped.is_async,
        fixed=unwrapped.fixed,
        all_fixed_known=unwrapped.all_fixed_known,
    )
    return function, details


def find_class(resolver: Resolver, importer: Scope, fullname: str) -> SourceMember | None:
    """Looks a class of the table up, as a module would import it."""
    module, (name, *_) = split(fullname)
    modules = resolver.modules
    if framework_of(fullname) and top_package(fullname) not in modules.imported_packages:
        return None  # reading every installed framework's agent would be slow, and tell nothing
    value = resolver.names.values(modules.member(modules.imported(importer.source, module), name))[
        0
    ]
    is_known = isinstance(value, Class) or fullname.startswith(("builtins.", "toolveil."))
    return (
        SourceMember(resolver, Member(value))
        if is_known and isinstance(value, Class | External)
        else None
    )


def _owner(resolver: Resolver, function: values.Function) -> Sequence[str] | None:
    """Returns the MRO of a method's class."""
    around, decorators = function.closure, decorators_of(function.scope.node)
    if (
        not around.scope.is_class
        or not around.parent
        or "staticmethod" in map(ast.unparse, decorators)
    ):
        return None
    return SourceMember(resolver, Member(Class(around.scope, around.parent))).mro


class SourceDetails(DerivedDetails):
    def __init__(self, resolver: Resolver, function: values.Function) -> None:
        self._resolver = resolver
        self._scope, frame = function.scope, function.closure
        self._node = function.scope.node
        self._module = function.scope.tree
        self._signature = vars(self._node)["args"]
        # In `def f[T: Bound](x: T)`, T stands for its bound.
        declared = getattr(self._node, "type_params", ())
        variables = {
            item.name: Annotation(getattr(item, "bound", None), frame) for item in declared
        }
        self.nodes = {
            parameter.arg: parameter for parameter in functions.parameters_of(self._signature)
        }
        self.annotations = {
            name: Annotation(node.annotation, frame, variables) for name, node in self.nodes.items()
        }
        self.defaults = {
            name: Written(default, frame)
            for name, default in functions.defaults_of(self._signature).items()
        }
        self.toolset_fields: Mapping[str, Annotation] = {}
        self.shows_plain_classes = False
        """The framework shows the annotations of any class as its fields."""
        # Several rules ask the same of each parameter.
        self._slots: dict[str, Slot] = {}
        self._forms: dict[object, Form] = {}
        self._metadata: dict[str, Metadata | None] = {}

    def place(self, name: str) -> Place | None:
        """Returns where a parameter, or "return", is written."""
        node = getattr(self._node, "returns", None) if name == "return" else self.nodes.get(name)
        return place_of(node, self._scope) if node else None

    def slot(self, name: str) -> Slot:
        if name not in self._slots:
            annotation, default = self.annotations[name], self.defaults.get(name)
            self._slots[name] = models.slot_of(self._resolver, name, annotation, default, None)
        return self._slots[name]

    def form_of(self, member: Any) -> Form:
        # Models that share models are met again on each of up to a thousand paths.
        key = member if member.arguments else member.cls  # type arguments cannot be hashed
        if key not in self._forms:
            self._forms[key] = models.form_of(self._resolver, member, self.shows_plain_classes)
        return self._forms[key]

    def unpacked_parameter(self) -> str | None:
        name = self._signature.kwarg.arg if self._signature.kwarg else None
        classes = [member.cls for member in self.members(name)] if name else []
        return name if classes == [External("typing.Unpack")] else None

    def members(self, name: str) -> Sequence[SourceMember]:
        return cast(Sequence[SourceMember], self.slot(name).members)

    def metadata(self, name: str) -> Metadata | None:
        if name not in self._metadata:
            self._metadata[name] = self.slot(name).metadata()
        return self._metadata[name]

    def may_be_dependency(self, name: str) -> bool:
        return not all(map(self._is_plain_value, self._default_values(name)))

    def is_in_doubt(self, name: str) -> bool:
        reading = Reading(self._resolver, self.annotations[name])
        marks = (classes_of(self._resolver, marker.value) or () for marker in reading.markers)
        is_special = context_type(self.members(name)) or any(
            framework_of(mark[0]) or "." not in mark[0]
            for mark in marks
            if mark  # or a dict's key
        )
        # A FastMCP dependency's own `CallArgument()` is added to the schema.
        made = [
            value.arguments
            for value in self._default_values(name)
            if isinstance(value, Instance) and value.arguments
        ]
        given = [
            innermost(v)
            for item in made
            for term in item.positional[:1]
            for v in self._resolver.values(term)
        ]
        adds = any(
            "CallArgument" in ast.unparse(argument.scope.signature)
            for argument in given
            if isinstance(argument, values.Function)
        )
        return adds or bool(reading.has_statement and is_special)

    def is_quoted(self, name: str) -> bool:
        return functions.is_quoted(self.nodes[name], self._module)

    def is_unannotated(self, name: str) -> bool:
        return self.nodes[name].annotation is None

    def default_class(self, name: str) -> Collection[str]:
        return (
            classes_of(self._resolver, self.defaults[name]) or () if name in self.defaults else ()
        )

    def takes_any_keyword(self, name: str) -> bool:
        is_param_spec = getattr(self.nodes[name].annotation, "attr", None) == "kwargs"
        return is_param_spec or all(member.mro[:1] == [ANYTHING] for member in self.members(name))

    def is_untyped(self, name: str) -> bool:
        reading = Reading(self._resolver, self.annotations[name])
        classes = {member.cls for member in reading.members} - {External(facts.NONE)}
        # An alias of Any most often stands in for a class that could not be imported.
        is_written_out = "Any" in ast.unparse(self.nodes[name]) or not self.nodes[name].annotation
        return classes == {ANY} and is_written_out and not reading.markers

    def is_used(self, name: str) -> bool | None:
        return functions.is_used(self._node, name)

    def is_used_as_object(self, name: str) -> bool:
        members = self.members(name)
        return (
            len(members) == 1
            and models.is_model(members[0])
            and functions.is_used_as_object(self._node, name)
        )

    def plain_name_of(self, member: Any) -> str | None:
        return models.plain_name_of(member)

    def only_for_checkers(self, in_arguments: bool = True) -> Mapping[str, str]:
        if isinstance(self._node, functions.FunctionSyntax):
            return absent_names(self._module, self._node, in_arguments)
        return {}

    def cannot_hold_field(self, name: str) -> tuple[str, str] | None:
        if name not in self.annotations:
            return None
        declared, field = self.annotations[name], self.toolset_fields[name]
        wanted = self.members(name)
        if all(_may_fit(member, wanted) for member in members_of(self._resolver, field)):
            return None
        return _quoted(declared), _quoted(field)

    def _default_values(self, name: str) -> Sequence[Value]:
        return self._resolver.values(self.defaults[name]) if name in self.defaults else ()

    def _is_plain_value(self, value: Value) -> bool:
        """True for data, and for an object that is surely no library's marker."""
        if isinstance(value, Constant | values.Collection | values.Function | Class):
            return True
        cls = value.cls if isinstance(value, Instance) else value
        if isinstance(cls, Class):  # FastMCP enters any asynchronous context manager
            member = SourceMember(self._resolver, Member(cls))
            own = [base.scope.bindings for base in member.bases if isinstance(base, Class)]
            return bool(member.mro) and not any("__aenter__" in base for base in own)
        return isinstance(cls, External) and not cls.fullname.startswith(_MAKING_DEPENDENCIES)


def _may_fit(given: SourceMember, wanted: Sequence[SourceMember]) -> bool:
    """False only if no class of `wanted` can hold the given one, whatever its arguments."""
    if not given.mro or given.mro[0] == ANYTHING:
        return True
    accepted = {*given.mro, *(each for name in given.mro for each in _PROMOTED.get(name, ()))}
    return any(
        not each.mro
        or each.mro[0] in accepted
        or each.protocol_members() is not None
        or each.mro[0].startswith(("collections.abc.", "pydantic."))
        for each in wanted
    )


def _quoted(annotation: Annotation) -> str:
    text = ast.unparse(annotation.node) if annotation.node else "Any"
    return '"{}"'.format(text.strip("'"))

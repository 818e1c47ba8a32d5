"""Translates a function in source."""

import ast
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from toolveil._check.project.scopes import Scope, decorators_of
from toolveil._check.read.bases import mro_of
from toolveil._check.read.members import SourceMember, members_of, slot_of
from toolveil._check.resolve import values
from toolveil._check.resolve.annotations import Annotation, Reading
from toolveil._check.resolve.resolver import Resolver
from toolveil._check.resolve.values import Class, External, Instance, OneOf, Written, innermost
from toolveil._check.wrappers import Unwrapped
from toolveil._facts.forms import Note
from toolveil._facts.values import DATA, classes_of
from toolveil._static.details import WrittenDetails
from toolveil._static.entries import framework_of, split, top_package
from toolveil._static.functions import defaults_of, kinds_of
from toolveil.rules.facts import ANYTHING, Function, UnionMember
from toolveil.rules.members import context_type

_MAX_TYPE_ARGUMENTS = 100
_PROMOTED = {
    "builtins.int": ("builtins.float", "builtins.complex"),
    "builtins.float": ("builtins.complex",),
}


def read_function(resolver: Resolver, unwrapped: Unwrapped) -> Function:
    function = SourceDetails(resolver, unwrapped).function(
        find_class=partial(find_class, resolver, unwrapped.function.scope),
        fixed=unwrapped.fixed,
        owner=None if unwrapped.taken else _owner(resolver, unwrapped.function),
        is_async=unwrapped.is_async,
        all_fixed_known=unwrapped.all_fixed_known,
    )
    return function._replace(
        parameters=[p for p in function.parameters if p.name not in unwrapped.removed],
        variadics=[p for p in function.variadics if p.name not in unwrapped.removed],
    )


def find_class(resolver: Resolver, importer: Scope, fullname: str) -> SourceMember | None:
    """Looks a class of the table up, as a module would import it."""
    modules, (module, (name, *_)) = resolver.modules, split(fullname)
    if framework_of(fullname) and top_package(fullname) not in modules.imported_packages:
        return None  # reading every installed framework's agent would be slow, and tell nothing
    cls = resolver.names.values(modules.member(modules.imported(importer.source, module), name))[0]
    is_never_read = isinstance(cls, External) and fullname.startswith(("builtins.", "toolveil."))
    if isinstance(cls, Class) or (isinstance(cls, External) and is_never_read):
        return SourceMember(resolver, cls)
    return None


class SourceDetails(WrittenDetails):
    def __init__(self, resolver: Resolver, unwrapped: Unwrapped) -> None:
        self._resolver = resolver
        self._scope = scope = unwrapped.function.scope
        frame = unwrapped.function.closure
        # In `def f[T: Bound](x: T)`, T stands for its bound.
        declared = getattr(scope.node, "type_params", ())
        variables = {t.name: Annotation(getattr(t, "bound", None), frame) for t in declared}
        self._defaults = {n: Written(d, frame) for n, d in defaults_of(scope.signature).items()}
        signature = []
        for node, kind in kinds_of(scope.signature, unwrapped.taken):
            annotation = Annotation(node.annotation, frame, variables)
            slot = slot_of(resolver, node.arg, annotation, self._defaults.get(node.arg))
            is_fixed = node.arg in unwrapped.fixed
            signature.append((slot._replace(default=DATA) if is_fixed else slot, kind))
        super().__init__(signature)

    def written(self) -> tuple[ast.Module, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda]:
        return self._scope.tree, self._scope.function

    def is_in_doubt(self, name: str) -> bool:
        resolver, slot = self._resolver, self.slots[name]
        # A FastMCP dependency's own `CallArgument()` is added to the schema.
        for default in resolver.values(self._defaults.get(name, OneOf(()))):
            given = default.arguments if isinstance(default, Instance) else None
            for factory in map(
                innermost, resolver.values(OneOf(given.positional[:1] if given else ()))
            ):
                own = factory.scope.signature if isinstance(factory, values.Function) else None
                if own and "CallArgument" in ast.unparse(own):
                    return True
        # Frameworks differ on what they find behind a `type` statement.
        marks = [mark for note in slot.notes for mark in classes_of(note.value) or ()]
        is_special = context_type(slot.members) or any(
            framework_of(m) or "." not in m for m in marks
        )
        return bool(is_special) and Reading(resolver, slot.annotation).has_statement

    def notes_within(self, name: str) -> Iterator[Note]:
        pending = [self.slots[name].annotation]
        for annotation in islice(pending, _MAX_TYPE_ARGUMENTS):  # it grows on the way
            yield from slot_of(self._resolver, name, annotation).notes
            for member in Reading(self._resolver, annotation).members:
                pending += member.arguments

    def mismatch(self, name: str, field: Annotation) -> tuple[str, str] | None:
        slot = self.slots[name]
        if all(_may_fit(given, slot.members) for given in members_of(self._resolver, field)):
            return None
        return _quoted(slot.annotation), _quoted(field)


def _owner(resolver: Resolver, function: values.Function) -> Sequence[str] | None:
    """Returns the MRO of a method's class."""
    around = function.closure
    is_static = "staticmethod" in map(ast.unparse, decorators_of(function.scope.node))
    if is_static or not around.scope.is_class or not around.parent:
        return None
    return mro_of(resolver, Class(around.scope, around.parent))


def _may_fit(given: UnionMember, wanted: Sequence[UnionMember]) -> bool:
    """False only if no class of `wanted` can hold the given one, whatever its arguments."""
    if not given.mro or given.mro[0] == ANYTHING:
        return True
    accepted = {*given.mro, *(wider for name in given.mro for wider in _PROMOTED.get(name, ()))}
    return any(
        not member.mro
        or member.mro[0] in accepted
        or member.protocol_members() is not None
        or member.mro[0].startswith(("collections.abc.", "pydantic."))
        for member in wanted
    )


def _quoted(annotation: Annotation) -> str:
    text = ast.unparse(annotation.node) if annotation.node else "Any"
    return '"{}"'.format(text.strip("'"))

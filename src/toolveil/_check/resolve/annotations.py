"""Reads an annotation as the members of its union, and its `Annotated` metadata.

    Caller = Annotated[User | None, InjectedToolArg]

    def refund(order: "list[Order]", caller: Caller): ...

Here `caller` has two members and one note, and `order` has one member with one argument.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, NamedTuple

from toolveil._check.project.scopes import END
from toolveil._check.resolve.values import (
    NONE,
    Alias,
    Arguments,
    Class,
    Collection,
    External,
    Frame,
    Instance,
    Item,
    OneOf,
    Value,
    Values,
    Written,
    distinct,
)
from toolveil._facts.forms import Place

if TYPE_CHECKING:
    from toolveil._check.resolve.resolver import Resolver

ANY = External("typing.Any")
_QUALIFIERS = {f"typing.{name}" for name in ("Required", "NotRequired", "ReadOnly", "Final")}
_QUALIFIERS |= {"typing.ClassVar", "typing.Unpack", "dataclasses.InitVar", "dataclasses.KW_ONLY"}
_SEQUENCES = {"list", "List", "Sequence", "Iterable", "Collection", "tuple", "Tuple", "set", "Set"}
_SAY_NOTHING = (
    "typing.",
    "collections.",
    "builtins.object",
    "builtins.dict",
    "builtins.type",
    "types.",
)
_CONSTRAINED = re.compile(r"pydantic\.(\w+\.)*con[a-z]+")
_MAX_NESTING = 40


class Annotation(NamedTuple):
    node: ast.AST | None
    frame: Frame
    variables: Mapping[str, "Annotation"] = {}
    """What the type variables in it stand for."""

    def at(self, node: ast.AST | None) -> "Annotation":
        return Annotation(node, self.frame, self.variables)


class Member(NamedTuple):
    """One member of a union."""

    cls: Class | External | None
    """None if it could not be told."""
    arguments: Sequence[Annotation] = ()


class Reading:
    """An annotation, with its aliases, quotes and type variables looked through."""

    def __init__(
        self, resolver: "Resolver", annotation: Annotation, reads_libraries: bool = True
    ) -> None:
        self.members: list[Member] = []
        self.notes: list[tuple[Written | Value, Place]] = []
        """Each piece of `Annotated` metadata."""
        self.qualifiers: list[str] = []
        self.has_statement = False
        self.is_ambiguous = False
        """A name in it has several meanings, by a condition or by the caller."""
        self._resolver = resolver
        self._reads_libraries = reads_libraries
        self._open: list[ast.AST | None] = []
        self._read(annotation, "outermost")

    def _read(self, annotation: Annotation, place: Place) -> None:
        node = annotation.node
        if len(self._open) > _MAX_NESTING:  # an alias that is its own member
            return
        self._open.append(node)
        match node:
            case None | ast.Attribute(attr="kwargs"):  # `P.kwargs` says nothing of its values
                self.members.append(Member(ANY))
            case ast.Constant(value=None):
                self.members.append(Member(External("builtins.NoneType")))
            case ast.Constant(value=EllipsisType()):  # as in `tuple[int, ...]`
                pass
            case ast.Constant(value=str(text)):
                self._read(annotation.at(_parsed(text)), place)
            case ast.BinOp(op=ast.BitOr()):
                for part in _operands(node):
                    self._read(annotation.at(part), "union")
            case ast.Name(id=name) if name in annotation.variables:
                self._read(annotation.variables[name], place)
            case ast.Subscript(value=head, slice=inside):
                parts = inside.elts if isinstance(inside, ast.Tuple) else [inside]
                self._named(annotation.at(head), [annotation.at(each) for each in parts], place)
            case _:
                self._named(annotation, [], place)
        self._open.pop()

    def _named(self, head: Annotation, arguments: list[Annotation], place: Place) -> None:
        assert head.node
        resolver = self._resolver
        values = [each for each in resolver.read(head.node, head.frame) if each != NONE]
        # A stand-in under `else: X = Any` says less than the import that it stands in for.
        value = next((each for each in values if each != ANY), values[0] if values else None)
        if self._reads_libraries and len({*values} - {ANY}) > 1:
            self.is_ambiguous = True
            self.members.append(Member(None))
        if isinstance(value, External) and self._reads_libraries:
            value = next(iter(resolver.names.read(value)), None)
        match value:
            case External("typing.Annotated") if arguments:
                self._read(arguments[0], place)
                notes = [Written(note.node, note.frame) for note in arguments[1:] if note.node]
                self.notes += [(note, place) for note in notes]
                if any(adds_properties(note.node) for note in notes):
                    self.members.append(Member(None))
            case External(fullname) if arguments and _stands_for_annotated(fullname):
                self._read(arguments[0], place)
                self.notes.append((Instance(value), place))
            case External("typing.Union" | "typing.Optional" as fullname):
                for argument in arguments:
                    self._read(argument, "union")
                if fullname == "typing.Optional":
                    self._read(head.at(ast.Constant(None)), "union")
            case External(fullname) if fullname in _QUALIFIERS:
                self.qualifiers.append(fullname.rpartition(".")[2])
                self._read(arguments[0] if arguments else head.at(None), place)
            case External("typing.Self") if self._reads_libraries:
                self.members.append(Member(None))
            case External("typing.Literal"):
                kinds = (
                    type(getattr(each.node, "value", "")).__name__
                    if isinstance(each.node, ast.Constant)
                    else "str"
                    for each in arguments
                )
                self.members += [Member(External(f"builtins.{each}")) for each in distinct(kinds)]
            # A generic alias may be its own argument, as in `Maybe[Maybe[Agent]]`.
            case Alias(node, frame) if self._open.count(node) < (4 if arguments else 1):
                self._alias(node, frame, arguments, place)
            case Instance(External("typing.NewType" | "typing.TypeVar" | "typing.TypeAliasType")):
                self._declared(value, arguments, place)
            case Instance(External(fullname) as made, given) if _CONSTRAINED.fullmatch(fullname):
                self.members.append(_constrained(made, given))
            case Class() | External():
                self.members.append(Member(value, arguments))
            case Alias():
                pass
            case _:
                self.members.append(Member(None))

    def _alias(
        self, node: ast.AST, frame: Frame, arguments: list[Annotation], place: Place
    ) -> None:
        is_statement = isinstance(node, ast.stmt)
        self.has_statement |= is_statement
        names = variables_of(self._resolver, node, [node], frame) if arguments else []
        # A `type` statement's value is its last child. Python 3.11 has no class for it.
        inner = [*ast.iter_child_nodes(node)][-1] if is_statement else node
        self._open.append(node if is_statement else None)
        self._read(Annotation(inner, frame, dict(zip(names, arguments, strict=False))), place)
        self._open.pop()

    def _declared(self, call: Instance, arguments: list[Annotation], place: Place) -> None:
        """Reads what `NewType(...)`, `TypeVar(...)` or `TypeAliasType(...)` is given."""
        assert call.arguments
        given = [
            *call.arguments.positional[1:],
            *filter(None, map(call.arguments.keywords.get, ("bound", "value"))),
        ]
        written = [argument for argument in given if isinstance(argument, Written)]
        self.has_statement |= call.cls.fullname == "typing.TypeAliasType"
        for node in written:
            self._alias(node.node, node.frame, arguments, "union" if written[1:] else place)
        if not written:
            self.members.append(Member(External("builtins.object")))


def adds_properties(node: ast.AST) -> bool:
    """True if an expression writes part of a schema by hand, as `WithJsonSchema(...)` may."""
    words = {getattr(each, "value", None) for each in ast.walk(node) if type(each) is ast.Constant}
    keywords = {each.arg for each in ast.walk(node) if isinstance(each, ast.keyword)}
    return "properties" in words or "json_schema_input_type" in keywords


def _stands_for_annotated(fullname: str) -> bool:
    """True for pydantic's `SkipJsonSchema[T]`, `Json[T]` and their like, which mark a T."""
    return fullname.startswith("pydantic.") and not fullname.endswith((".RootModel", ".BaseModel"))


def _constrained(function: External, given: Arguments | None) -> Member:
    """Reads `conint(...)`, or `conlist(Item, ...)`, whose items may have fields."""
    if not given or not function.fullname.endswith(("list", "set")):
        return Member(function)
    item = next(iter(given.positional), given.keywords.get("item_type"))
    if not isinstance(item, Written):
        return Member(None)
    return Member(External("builtins.list"), [Annotation(item.node, item.frame)])


def variables_of(
    resolver: "Resolver", definition: ast.AST, nodes: Sequence[ast.AST], frame: Frame
) -> list[str]:
    """Returns the type variables of a generic class or alias, in the order of its arguments."""
    if declared := getattr(definition, "type_params", None):
        return [item.name for item in declared]
    names = [each for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)]
    return list(
        distinct(
            each.id
            for each in sorted(names, key=lambda name: (name.lineno, name.col_offset))
            if any(
                isinstance(value, Instance) and value.cls.fullname == "typing.TypeVar"
                for value in resolver.read(each, frame)
            )
        )
    )


def instances_of(resolver: "Resolver", node: ast.expr | None, frame: Frame) -> Values:
    """Returns what an annotation says that a variable holds. Nothing, if it says too little."""

    def answer() -> Values:
        found = [*_instances(resolver, Annotation(node, frame), is_nested=False)]
        return () if None in found else distinct(filter(None, found))

    return resolver.remembered(("annotation", node, frame), answer, ())


def _instances(
    resolver: "Resolver", annotation: Annotation, is_nested: bool
) -> Iterator[Value | None]:
    for cls, arguments in Reading(resolver, annotation, reads_libraries=False).members:
        name = cls.fullname if cls else ""
        if name == "builtins.NoneType":
            continue
        if isinstance(cls, External) and name.rpartition(".")[2] in _SEQUENCES:
            items = (
                [*_instances(resolver, arguments[0], True)]
                if arguments and not is_nested
                else [None]
            )
            yield None if None in items else Collection((Item(OneOf(tuple(filter(None, items)))),))
        elif cls is None or name.startswith(_SAY_NOTHING) or _is_protocol(cls):
            yield None
        else:
            yield Instance(cls)


def _is_protocol(cls: Class | External) -> bool:
    bases = cls.scope.bases if isinstance(cls, Class) else ()
    return any(ast.unparse(base).partition("[")[0].endswith("Protocol") for base in bases)


def _operands(node: ast.expr) -> list[ast.expr]:
    found = []
    while isinstance(node, ast.BinOp):
        found.append(node.right)
        node = node.left
    return [node, *reversed(found)]


def _parsed(text: str) -> ast.expr:
    """Parses a quoted annotation, as if at the end of its scope: it may name what comes later."""
    try:
        return ast.increment_lineno(ast.parse(f"({text}\n)", mode="eval").body, END - 1)
    except (SyntaxError, ValueError):
        return ast.Constant(0)  # which is no type

"""Reads an annotation as the members of its union, and its `Annotated` metadata.

    Caller = Annotated[User | None, InjectedToolArg]

    def refund(order: "list[Order]", caller: Caller): ...

Here `caller` has two members and one note, and `order` has one member with one argument.
"""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from types import EllipsisType
from typing import TYPE_CHECKING, NamedTuple

from toolveil._check.project.scopes import END, constants_in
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
    class_of,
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
                self._named(annotation.at(head), [*map(annotation.at, parts)], place)
            case _:
                self._named(annotation, [], place)
        self._open.pop()

    def _meaning(self, head: Annotation) -> Value | None:
        """Returns what a name stands for. If that may be several things, it notes the doubt."""
        assert head.node
        values = [value for value in self._resolver.read(head.node, head.frame) if value != NONE]
        # A stand-in under `else: X = Any` says less than the import that it stands in for.
        telling = [value for value in values if value != ANY]
        meaning = next(iter(telling or values), None)
        if not self._reads_libraries:
            return meaning
        if len(set(telling)) > 1:
            self.is_ambiguous = True
            self.members.append(Member(None))
        if isinstance(meaning, External):
            return next(iter(self._resolver.names.read(meaning)), None)
        return meaning

    def _named(self, head: Annotation, arguments: list[Annotation], place: Place) -> None:
        match value := self._meaning(head):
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
                classes = distinct(_class_of_literal(argument.node) for argument in arguments)
                self.members += map(Member, classes)
            # A generic alias may be its own argument, as in `Maybe[Maybe[Agent]]`.
            case Alias(node, frame) if self._open.count(node) < (4 if arguments else 1):
                self._alias(node, frame, arguments, place)
            case Instance(External("typing.NewType" | "typing.TypeVar" | "typing.TypeAliasType")):
                self._declared(value, arguments, place)
            case Instance(External(fullname) as made, given) if _CONSTRAINED.fullmatch(fullname):
                self.members.append(_constrained(made, given))
            case Class() | External():
                self.members.append(Member(value, arguments))
            case Alias():  # it is being read already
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
        keywords = call.arguments.keywords
        given = [*call.arguments.positional[1:], keywords.get("bound"), keywords.get("value")]
        written = [argument for argument in given if isinstance(argument, Written)]
        self.has_statement |= call.cls.fullname == "typing.TypeAliasType"
        for term in written:
            self._alias(term.node, term.frame, arguments, "union" if len(written) > 1 else place)
        if not written:
            self.members.append(Member(External("builtins.object")))


def adds_properties(node: ast.AST) -> bool:
    """True if an expression writes part of a schema by hand, as `WithJsonSchema(...)` may."""
    keywords = {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.keyword)}
    return "properties" in constants_in(node) or "json_schema_input_type" in keywords


def _class_of_literal(node: ast.AST | None) -> External:
    """An enum's member counts as text."""
    cls = type(node.value) if isinstance(node, ast.Constant) else str
    return External(f"builtins.{cls.__name__}")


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
        return [variable.name for variable in declared]
    names = [name for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)]
    variables = []
    for name in sorted(names, key=attrgetter("lineno", "col_offset")):
        classes = map(class_of, resolver.read(name, frame))
        if External("typing.TypeVar") in classes and name.id not in variables:
            variables.append(name.id)
    return variables


def instances_of(resolver: "Resolver", node: ast.expr | None, frame: Frame) -> Values:
    """Returns what an annotation says that a variable holds. Nothing, if it says too little."""

    def answer() -> Values:
        found = [*_instances(resolver, Annotation(node, frame), is_nested=False)]
        return () if None in found else distinct(filter(None, found))

    return resolver.remembered(("annotation", node, frame), answer, ())


def _instances(
    resolver: "Resolver", annotation: Annotation, is_nested: bool
) -> Iterator[Value | None]:
    """Yields an instance for each member of the union, or None for one that says too little."""
    for cls, arguments in Reading(resolver, annotation, reads_libraries=False).members:
        name = cls.fullname if cls else ""
        if name == "builtins.NoneType":
            continue
        if isinstance(cls, External) and name.rpartition(".")[2] in _SEQUENCES:
            if is_nested or not arguments:
                yield None
                continue
            items = [*_instances(resolver, arguments[0], is_nested=True)]
            yield None if None in items else Collection((Item(OneOf(tuple(filter(None, items)))),))
        elif cls is None or name.startswith(_SAY_NOTHING) or _is_protocol(cls):
            yield None
        else:
            yield Instance(cls)


def _is_protocol(cls: Class | External) -> bool:
    bases = cls.scope.bases if isinstance(cls, Class) else ()
    return any(ast.unparse(base).partition("[")[0].endswith("Protocol") for base in bases)


def _operands(node: ast.expr) -> list[ast.expr]:
    """Flattens `a | b | c` in a loop, since a long union would overflow the stack."""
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

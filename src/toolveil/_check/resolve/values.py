"""The values that an expression may hold, and the frames that it is read in.

    server.tool(functools.partial(shop.refund, currency="EUR"))

The callee is an `EntryPoint`, the argument a `Partial` of a `Method` of a `Function`, and the
result a `MadeTool`.

No value is changed once it is made. They are not `frozen`, which would triple the cost of making
one.
"""

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeGuard, TypeVar

from toolveil._check.project.modules import Module
from toolveil._check.project.scopes import Scope
from toolveil._static.entries import Registrar

_T = TypeVar("_T")


@dataclass(slots=True, eq=False)
class Frame:
    """One run of a scope. With no `arguments`, it stands for every run at once."""

    scope: Scope
    parent: "Frame | None"
    arguments: "Mapping[str, Term] | None" = None
    call: "Written | None" = None
    depth: int = 0
    """How many calls were followed to get here."""
    items: "Mapping[ast.AST, Term]" = field(default_factory=dict)
    """The item that each loop is at."""
    outside_loops: "Frame | None" = None
    """The same run, before it was split into the turns of any loop."""


@dataclass(slots=True, unsafe_hash=True)
class Written:
    """An expression that has not been read yet."""

    node: ast.AST
    frame: Frame


@dataclass(slots=True, unsafe_hash=True)
class OneOf:
    """Any of several terms, as in `a if test else b`. With none, it holds nothing."""

    terms: "tuple[Term, ...]"


@dataclass(slots=True, unsafe_hash=True)
class Spread:
    """`*items` or `**items`. As one value, it is any of the items."""

    collection: "Term"


@dataclass(slots=True)
class Arguments:
    call: Written
    positional: "tuple[Term, ...]" = ()
    keywords: "Mapping[str, Term]" = field(default_factory=dict)
    is_open: bool = False
    """There may be other keywords, from a `**mapping` that could not be told."""

    def __hash__(self) -> int:
        return hash((self.call, len(self.positional)))

    @property
    def every(self) -> "tuple[Term, ...]":
        return *self.positional, *self.keywords.values()

    @property
    def unresolved(self) -> "Unresolved":
        """Stands for the call's result, where that cannot be told."""
        return Unresolved(self.call.node, self.call.frame.scope)

    def then(self, later: "Arguments") -> "Arguments":
        """Joins the arguments of a partial with those of its call."""
        positional = self.positional + later.positional
        keywords = {**self.keywords, **later.keywords}
        return Arguments(later.call, positional, keywords, self.is_open or later.is_open)


@dataclass(slots=True, unsafe_hash=True)
class Unresolved:
    """What could not be told, with the expression to name in a report."""

    node: ast.AST
    scope: Scope


@dataclass(slots=True, unsafe_hash=True)
class Constant:
    value: object


@dataclass(slots=True, unsafe_hash=True)
class External:
    """A library's name whose source was not read, such as `functools.wraps`."""

    fullname: str
    libraries: tuple[str, ...] = field(default=(), compare=False)


@dataclass(slots=True, unsafe_hash=True)
class Function:
    scope: Scope
    closure: Frame
    """The frame in which it is defined."""

    @property
    def fullname(self) -> str:
        return self.scope.fullname


@dataclass(slots=True, unsafe_hash=True)
class Class:
    scope: Scope
    closure: Frame

    @property
    def fullname(self) -> str:
        return self.scope.fullname


@dataclass(slots=True, unsafe_hash=True)
class Instance:
    """An instance of a class, or what a call of an unread library's name returns."""

    cls: Class | External
    arguments: Arguments | None = None
    """None if it is any instance at all, as an annotation gives."""


@dataclass(slots=True, unsafe_hash=True)
class Super:
    """What `super()` gives in a method of `cls`."""

    cls: Class
    instance: "Value"


@dataclass(slots=True, unsafe_hash=True)
class Alias:
    """A type that is more than a name: `list[int]`, `A | None`, or a `type` statement."""

    node: ast.AST
    frame: Frame


class Item(NamedTuple):
    value: "Term"
    key: "Term | None" = None
    is_sure: bool = True
    """False if it is there in some runs only. Such an item may show a name, but hides none."""


@dataclass(slots=True)
class Collection:
    items: tuple[Item, ...]
    is_mapping: bool = False
    is_in_order: bool = False
    """Each item is at the index where it is listed."""
    origin: ast.AST | None = None
    """The display or the call that has made it, whatever has been done to it since."""

    def __hash__(self) -> int:
        # Its items may nest deeply, and the last one is enough to tell most collections apart.
        return hash((self.origin, len(self.items), self.items[-1:]))


@dataclass(slots=True, unsafe_hash=True)
class Method:
    """A callable with its first argument bound."""

    function: "Value"
    receiver: "Value"


@dataclass(slots=True, unsafe_hash=True)
class Descriptor:
    kind: Literal["staticmethod", "classmethod", "property"]
    function: "Value"


@dataclass(slots=True, unsafe_hash=True)
class Partial:
    function: "Value"
    arguments: Arguments


@dataclass(slots=True, unsafe_hash=True)
class Wrapper:
    """`outer` under `functools.wraps(function)`."""

    outer: "Value"
    function: "Value"


@dataclass(slots=True, unsafe_hash=True)
class Altered:
    """A function that has been assigned an attribute, such as `__signature__`."""

    function: "Value"
    attribute: str
    value: "Term"


@dataclass(slots=True, unsafe_hash=True)
class Remover:
    """A decorator that is declared to take these parameters out of a signature, and no others."""

    names: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class Reduced:
    """A function under such a decorator."""

    function: "Value"
    names: tuple[str, ...]


@dataclass(slots=True, unsafe_hash=True)
class Obscured:
    """A function under a decorator that was not understood."""

    function: "Value"
    decorator: Written


@dataclass(slots=True, unsafe_hash=True)
class EntryPoint:
    """A callable that registers tools."""

    registrar: Registrar
    owner: "Value | None" = None
    """The server, agent or toolset whose method it is."""
    options: Arguments | None = None
    """What it has been called with so far, as in `tool(name="x")`."""


@dataclass(slots=True, unsafe_hash=True)
class MadeTool:
    """What an entry point returns for a function."""

    entry_point: EntryPoint
    function: "Value"
    bound: frozenset[str] | None = frozenset()
    """The names given to `bind`. None if they could not be told."""
    is_as_function: bool = False


Wrapping = Method | Descriptor | Partial | Wrapper | Altered | Reduced | Obscured
"""The values that stand for the `function` inside them."""
Value = (
    Unresolved
    | Constant
    | External
    | Module
    | Function
    | Class
    | Instance
    | Super
    | Alias
    | Collection
    | Wrapping
    | Remover
    | EntryPoint
    | MadeTool
)
Values = tuple[Value, ...]
Term = Written | OneOf | Spread | Value
"""A value, or something that `Resolver.values` turns into values."""

NONE = Constant(None)


def one_of(terms: Sequence[Term]) -> Term:
    return terms[0] if len(terms) == 1 else OneOf(tuple(terms))


def distinct(values: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(values))


def innermost(value: Value) -> Value:
    while isinstance(value, Wrapping):
        value = value.function
    return value


def underlying(value: Value) -> Value:
    """Returns what is under any wrappers, also if a tool has been made of it."""
    return innermost(value.function if isinstance(value, MadeTool) else value)


def layers_of(value: Value) -> int:
    """Counts the wrappers that a value is made of."""
    count = 0
    while isinstance(value, Wrapping):
        count += 1 + (layers_of(value.outer) if isinstance(value, Wrapper) else 0)
        value = value.function
    return count


def is_function(value: Value) -> bool:
    """True for a function of the project's, however it is wrapped."""
    inner = innermost(value)
    return isinstance(inner, Function) and inner.scope.source.is_project


def is_own_class(value: Value) -> TypeGuard[Class]:
    """True for a class of the project's."""
    return isinstance(value, Class) and value.scope.source.is_project


def class_of(value: Value) -> Value:
    """Returns an instance's class, and any other value as it is."""
    return value.cls if isinstance(value, Instance) else value


def definition_of(value: Value) -> Scope | None:
    """Returns the function that was written, under any wrappers and in any tool."""
    inner = underlying(value)
    return inner.scope if isinstance(inner, Function) else None


def is_mock(cls: Value) -> bool:
    """True for `Mock` and the other names in `unittest.mock`."""
    return isinstance(cls, External) and cls.fullname.startswith("unittest.mock.")


def is_text(value: Value) -> bool:
    if isinstance(value, Constant):
        return isinstance(value.value, str)
    return isinstance(value, Instance) and value.cls.fullname == "builtins.str"

"""Reads a live annotation as the members of its union, and its `Annotated` metadata."""

import ast
import sys
import types
import typing
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, get_args, get_origin

import typing_extensions

from toolveil._facts.forms import Place

ALIASES = (typing_extensions.TypeAliasType, getattr(typing, "TypeAliasType", ()))
UNIONS = (typing.Union, types.UnionType)
UNPACK = (typing.Unpack, typing_extensions.Unpack)
QUALIFIERS: tuple[object, ...] = (typing.Required, typing.NotRequired, typing_extensions.ReadOnly)
_UNKNOWN = object()


class Scope(NamedTuple):
    """The names that a function's or a class's string annotations can use."""

    globals: dict[str, Any]
    locals: Mapping[str, Any]
    variables: Mapping[Any, tuple[Any, "Scope"]] = {}
    """What the type variables of a generic class or alias stand for, and where that is written."""

    def resolve(self, annotation: Any) -> Any:
        """Returns the annotation with every forward reference evaluated, or raises."""
        if type(annotation) is type:
            return annotation
        holder = types.SimpleNamespace(__annotations__={"value": annotation})
        hints = typing.get_type_hints(holder, self.globals, dict(self.locals), include_extras=True)
        return hints["value"]

    def inside(self, definition: Any, arguments: Sequence[Any]) -> "Scope":
        """Returns the scope in which a class's or an alias's own annotations are written."""
        declared = zip(getattr(definition, "__parameters__", ()), arguments, strict=False)
        variables = {variable: (argument, self) for variable, argument in declared}
        if definition.__module__ == self.globals.get("__name__"):
            return Scope(self.globals, {definition.__name__: definition, **self.locals}, variables)
        namespace = getattr(sys.modules.get(definition.__module__ or ""), "__dict__", {})
        return Scope(namespace, {definition.__name__: definition}, variables)

    def evaluate(self, text: str) -> Sequence[Any]:
        """Returns what `text` stands for, or its parts if some names are only for type checkers."""
        try:
            return [eval(_compile(text), self.globals, self.locals)]
        except SyntaxError:
            return [_UNKNOWN]
        except Exception:
            node = ast.parse(text.strip(), mode="eval").body
        if isinstance(node, ast.BinOp):
            return [ast.unparse(node.left), ast.unparse(node.right)]
        if not isinstance(node, ast.Subscript):
            return [_UNKNOWN]
        generic = self.evaluate(ast.unparse(node.value))[0]
        inside = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        arguments = [ast.unparse(argument) for argument in inside]
        if generic is typing.Optional:
            return [*arguments, None]
        if generic is typing.Union:
            return arguments
        return arguments[:1] if generic is Annotated else [generic]


class Reading:
    """An annotation, with its aliases, quotes and type variables looked through."""

    def __init__(self, annotation: Any, scope: Scope) -> None:
        self.members: list[tuple[Any, Scope]] = []
        self.notes: list[tuple[object, Place]] = []
        self.qualifiers: list[str] = []
        self._read(annotation, scope, "outermost", ())

    def _read(
        self, annotation: Any, scope: Scope, place: Place, around: tuple[object, ...]
    ) -> None:
        if type(annotation) is type:
            self.members.append((annotation, scope))
            return
        if isinstance(annotation, typing.TypeVar) and annotation in scope.variables:
            self._read(*scope.variables[annotation], place, ())
            return
        if any(annotation is outer for outer in around):  # type Json = list[Json] | Json
            return
        origin, arguments = get_origin(annotation), get_args(annotation)
        parts: Sequence[Any] = ()
        if isinstance(annotation, str):
            parts = scope.evaluate(annotation)
        elif isinstance(annotation, typing.ForwardRef):
            parts = [annotation.__forward_arg__]
        elif origin in UNIONS:
            parts, place = arguments, "union"
        elif origin in QUALIFIERS:
            parts = arguments
        elif origin in UNPACK or ClassVar in (origin, annotation):
            self.qualifiers.append("Unpack" if origin in UNPACK else "ClassVar")
            parts = arguments
        elif type(annotation).__name__ == "InitVar":
            self.qualifiers.append("InitVar")
            parts = [annotation.type]
        elif origin is Annotated:
            self.notes += [(note, place) for note in arguments[1:]]
            parts = arguments[:1]
        elif origin is Literal:
            parts = [type(value) for value in arguments]
        elif isinstance(annotation, typing.NewType):
            parts = [annotation.__supertype__]
        elif isinstance(annotation, typing.TypeVar):
            parts = annotation.__constraints__ or [annotation.__bound__ or object]
        elif isinstance(alias := origin or annotation, ALIASES):
            scope = scope.inside(alias, arguments)
            try:
                parts = [alias.__value__]
            except NameError:
                parts = [_UNKNOWN]
        else:
            self.members.append((annotation, scope))
        for part in parts:
            self._read(part, scope, place, (*around, annotation))


@lru_cache(maxsize=512)
def _compile(text: str) -> types.CodeType:
    return compile(text.strip(), "<annotation>", "eval")

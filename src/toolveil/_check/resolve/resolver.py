"""Reads an expression in a frame, and remembers the answer."""

import ast
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from toolveil._check.project.modules import Modules
from toolveil._check.project.scopes import Definition, Scope
from toolveil._check.resolve import containers
from toolveil._check.resolve.attributes import Attributes
from toolveil._check.resolve.callers import Callers
from toolveil._check.resolve.calls import Calls
from toolveil._check.resolve.changes import Changes
from toolveil._check.resolve.conditions import truth
from toolveil._check.resolve.names import Declared, Names
from toolveil._check.resolve.values import (
    Alias,
    Class,
    Collection,
    Constant,
    External,
    Frame,
    Function,
    Instance,
    OneOf,
    Spread,
    Term,
    Unresolved,
    Value,
    Values,
    Written,
    distinct,
    is_text,
)
from toolveil._check.resolve.variables import Variables
from toolveil._static.entries import framework_of

_T = TypeVar("_T")

MAX_DEPTH = 150
"""How many expressions may be open at once. What lies deeper is unresolved."""
MAX_HOPS = 6
"""How many other functions one answer may lead through. What lies further is unresolved."""
_STEPS = 250
"""How many expressions may be read for an answer with no hops. Each hop doubles that."""
_MAX_DATA = 50
_SETTLED = MAX_HOPS + 1
_TEXT = Instance(External("builtins.str"))
_NUMBER = Instance(External("builtins.int"))


class Resolver:
    def __init__(self, modules: Modules, declared: Declared) -> None:
        self.modules = modules
        self.names = Names(self, declared)
        self.variables = Variables(self)
        self.changes = Changes(self)
        self.attributes = Attributes(self)
        self.calls = Calls(self)
        self.callers = Callers(self)
        self._answers: dict[Hashable, tuple[Any, int]] = {}
        """Each with the hops that were left for it, if it ran out of them."""
        self._frames: dict[tuple[Scope, Frame | None], Frame] = {}
        self._depth = 0
        self.steps = 0
        """How many expressions have been read."""
        self._last_step = 0
        self._hops = MAX_HOPS
        self._ran_out = False

    def values(self, term: Term) -> Values:
        """Returns every value that a term may hold."""
        match term:
            case Written(node, frame):
                return self.read(node, frame)
            case OneOf(terms):
                return distinct(value for each in terms for value in self.values(each))
            case Spread(collection):
                # A list may hold itself.
                return self.remembered(
                    term,
                    lambda: self.values(OneOf(tuple(containers.iterated(self, collection)))),
                    (),
                )
        return (term,)

    def read(self, node: ast.AST, frame: Frame) -> Values:
        if self._depth >= MAX_DEPTH or (self._depth and self.steps > self._last_step):
            self._ran_out = True
            return (Unresolved(node, frame.scope),)
        self.steps += 1
        if not self._depth:
            self._last_step = self.steps + _STEPS * 2**self._hops
        self._depth += 1
        try:
            return self.remembered((node, frame), lambda: _merged(self._read(node, frame)), ())
        finally:
            self._depth -= 1

    def nearby(self, term: Term) -> Values:
        """Reads a term without going back through callers, which a doubt is not worth."""
        return self.within(1, lambda: self.values(term), Values())

    def nearby_with_items(self, term: Term) -> Values:
        """Returns what `nearby` does, and then the items of each collection in that."""
        held = self.nearby(term)
        lists = (each for each in held if isinstance(each, Collection))
        return (*held, *(item for each in lists for item in self.nearby(Spread(each))))

    def constant(self, term: Term | None) -> Constant | None:
        """Returns the one constant that a term is sure to hold."""
        values = () if term is None else self.values(term)
        return values[0] if len(values) == 1 and isinstance(values[0], Constant) else None

    def remembered(self, question: Hashable, answer: Callable[[], _T], meanwhile: _T) -> _T:
        """Answers a question once. One that leads back to itself gets `meanwhile` there."""
        found, hops = self._answers.get(question, (meanwhile, -1))
        if hops < self._hops:
            self._answers[question] = found, _SETTLED
            outer, self._ran_out = self._ran_out, False
            found = answer()
            hops = self._hops if self._ran_out else _SETTLED
            self._answers[question], self._ran_out = (found, hops), outer
        self._ran_out |= hops < _SETTLED
        return found  # type: ignore[no-any-return]

    def within(self, hops: int, answer: Callable[[], _T], otherwise: _T) -> _T:
        """Answers with this many hops left, or gives `otherwise` if there are too few."""
        if hops < 0:
            self._ran_out = True
            return otherwise
        outer, self._hops = self._hops, min(hops, MAX_HOPS)
        try:
            return answer()
        finally:
            self._hops = outer

    def aside(self, answer: Callable[[], _T]) -> _T:
        """Answers one part of a question, and keeps half of the steps for the other parts."""
        outer = self._last_step
        self._last_step = (self.steps + outer) // 2
        try:
            return answer()
        finally:
            self._last_step = outer

    @property
    def hops(self) -> int:
        return self._hops

    def afresh(self, answer: Callable[[], _T]) -> _T:
        """Answers with steps of its own, for what is kept even when all else is forgotten."""
        outer, self._last_step = self._last_step, self.steps + _STEPS * 2**MAX_HOPS
        try:
            return answer()
        finally:
            self._last_step = outer

    def forget(self) -> None:
        """Drops every answer, after more callers have been found."""
        self._answers.clear()

    def any_run(self, scope: Scope, parent: Frame | None = None) -> Frame:
        """Returns the frame that stands for every run of a scope."""
        if parent is None and scope.parent:
            parent = self.any_run(scope.parent)
        if (scope, parent) not in self._frames:
            self._frames[scope, parent] = Frame(scope, parent, depth=parent.depth if parent else 0)
        return self._frames[scope, parent]

    def _read(self, node: ast.AST, frame: Frame) -> Iterable[Value]:
        unresolved = Unresolved(node, frame.scope)
        match node:
            case ast.Name():
                return self.variables.named(node, frame)
            case ast.Attribute(value=owner, attr=name):
                owners = self.read(owner, frame)
                return [v for each in owners for v in self.attributes.of(each, name, unresolved)]
            case ast.Constant(value=value):
                return [Constant(value)]
            case ast.Call():
                return self.calls.results(node, frame)
            case Definition(statement=ast.ClassDef() as statement):
                return [Class(frame.scope.children[statement], frame)]
            case Definition(statement=statement) | (ast.Lambda() as statement):
                # A default value, or a library's expression, was not walked.
                scope = frame.scope.children.get(statement)
                return [Function(scope, frame) if scope else unresolved]
            case ast.Await(value=inner) | ast.NamedExpr(value=inner):
                return self.read(inner, frame)
            case ast.IfExp(test=test):
                outcome = truth(self, test, frame)
                branches = [node.body] * (outcome is not False) + [node.orelse] * (not outcome)
                return [value for each in branches for value in self.read(each, frame)]
            case ast.BoolOp(op=ast.Or(), values=operands):
                return self._first_true(operands, frame)
            case ast.JoinedStr(values=parts):
                return [
                    self._joined(
                        [
                            getattr(each, "value", each)
                            if isinstance(each, ast.FormattedValue)
                            else each
                            for each in parts
                        ],
                        frame,
                    )
                ]
            case ast.BinOp(left=left, op=ast.Add() | ast.BitOr(), right=right):
                operands_held = self.read(left, frame) + self.read(right, frame)
                if any(isinstance(each, Collection) for each in operands_held):
                    return [containers.joined(self, Written(left, frame), Written(right, frame))]
                if isinstance(node.op, ast.BitOr):
                    return [Alias(node, frame)]
                if any(map(is_text, operands_held)):
                    return [self._joined([left, right], frame)]
            case ast.UnaryOp() | ast.Compare():
                return [_NUMBER]
            case ast.Subscript():
                return containers.subscripted(self, node, frame)
        if isinstance(node, ast.BinOp) and all(
            map(_is_data, self.read(node.left, frame) + self.read(node.right, frame))
        ):
            return [_NUMBER]
        return [containers.display(self, node, frame) or unresolved]

    def _first_true(self, operands: list[ast.expr], frame: Frame) -> Iterable[Value]:
        """Reads `name or function.__name__`."""
        for operand in operands[:-1]:
            values = self.read(operand, frame)
            yield from (each for each in values if not isinstance(each, Constant) or each.value)
            if values and all(isinstance(each, Constant) and each.value for each in values):
                return
        yield from self.read(operands[-1], frame)

    def _joined(self, parts: list[ast.expr], frame: Frame) -> Value:
        constants = [self.constant(Written(each, frame)) for each in parts]
        if not all(constants):
            return _TEXT
        return Constant("".join(str(each.value) for each in constants if each))


def _is_data(value: Value) -> bool:
    return isinstance(value, Constant) or value in (_TEXT, _NUMBER)


def _merged(values: Iterable[Value]) -> Values:
    """Drops repeats. Of very many values, it keeps only each kind of data, and every function."""
    found = distinct(values)
    if len(found) <= _MAX_DATA:
        return found
    unresolved = next((each for each in found if isinstance(each, Unresolved)), None)
    kinds: dict[Value, Value] = {}
    for each in found:
        if is_text(each):
            kinds[each] = _TEXT
        elif isinstance(each, Unresolved) and unresolved:
            kinds[each] = unresolved
        elif (
            isinstance(each, Instance)
            and isinstance(each.cls, External)
            and not framework_of(each.cls.fullname)
        ):
            kinds[each] = Instance(each.cls)
    return distinct(kinds.get(each, each) for each in found)

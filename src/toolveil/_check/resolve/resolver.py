"""Reads an expression in a frame, and remembers the answer.

    chosen = refund if is_admin() else search
    server.tool(chosen)

`chosen` holds two values. Each kind of expression is handed to the part that knows it.
"""

import ast
from collections.abc import Iterable, Mapping

from toolveil._check.project.modules import Modules
from toolveil._check.project.scopes import Definition, Scope, Site
from toolveil._check.resolve import containers
from toolveil._check.resolve.aliases import added_under_other_names
from toolveil._check.resolve.answers import Answers
from toolveil._check.resolve.attributes import Attributes
from toolveil._check.resolve.callers import Callers
from toolveil._check.resolve.calls import Calls
from toolveil._check.resolve.changes import Changes
from toolveil._check.resolve.conditions import truth
from toolveil._check.resolve.hierarchy import Hierarchy
from toolveil._check.resolve.instances import Instances
from toolveil._check.resolve.links import Links, Tracked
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
    Item,
    Obscured,
    OneOf,
    Spread,
    Term,
    Unresolved,
    Value,
    Values,
    Wrapping,
    Written,
    distinct,
    innermost,
    is_text,
    layers_of,
)
from toolveil._check.resolve.variables import Variables
from toolveil._static.entries import framework_of

MAX_DEPTH = 400
"""How many questions may be open at once. What lies deeper is unresolved."""
_STEPS_FOR_A_QUESTION = 4_000
"""The budget of a question that is asked outside of any registration."""
_STEPS_FOR_A_DOUBT = 1_000
_VALUES_FOR_A_STEP = 4
"""A long answer costs more steps, since whoever asked has to go through it."""
_MAX_DATA = 50
"""Past this many values, data is told apart only by its kind."""
_MAX_LAYERS = 24
_MAX_VARIANTS = 8
"""In how many ways one expression may hold the same function."""
_TEXT = Instance(External("builtins.str"))
_NUMBER = Instance(External("builtins.int"))


class Resolver:
    def __init__(self, modules: Modules, declared: Declared) -> None:
        self.modules = modules
        self.names = Names(self, declared)
        self.variables = Variables(self)
        self.changes = Changes(self)
        self.attributes = Attributes(self)
        self.hierarchy = Hierarchy(self)
        self.instances = Instances(self)
        self.calls = Calls(self)
        self.links = Links(self)
        self.callers = Callers(self)
        self.answers = Answers(_STEPS_FOR_A_QUESTION)
        self.remembered = self.answers.remembered
        self.added_elsewhere: Mapping[ast.AST, tuple[Item, ...]] = {}
        """What each collection gets under other names, by the node that makes it."""
        self._frames: dict[tuple[Scope, Frame | None], Frame] = {}

    def link(self, tracked: Tracked = iter) -> None:
        """Learns what no expression tells by itself: who calls what, and who adds to what."""
        self.links.link(tracked)
        self.added_elsewhere = added_under_other_names(self)
        if self.added_elsewhere:
            self.answers.forget()

    def values(self, term: Term) -> Values:
        """Returns every value that a term may hold."""
        match term:
            case Written(node, frame):
                return self.read(node, frame)
            case OneOf(terms):
                return distinct(value for part in terms for value in self.values(part))
            case Spread(collection):
                # A list may hold itself.
                return self.remembered(term, lambda: self._items(collection), ())
        return (term,)

    def read(self, node: ast.AST, frame: Frame) -> Values:
        """Returns every value that an expression may hold in a frame."""
        if type(node) is ast.Constant:
            return (Constant(node.value),)
        answers = self.answers

        def answer() -> Values:
            if answers.is_spent() or answers.depth > MAX_DEPTH:
                answers.cut_short()
                return (Unresolved(node, frame.scope),)
            values = [*self._read(node, frame)]
            answers.steps += len(values) // _VALUES_FOR_A_STEP
            if len(values) > _MAX_DATA and answers.is_spent():
                answers.cut_short()
                return (Unresolved(node, frame.scope),)
            return _merged(_without_endless_wrapping(values, node, frame))

        return answers.remembered((node, frame), answer, ())

    def nearby(self, term: Term) -> Values:
        """Reads a term without going back through callers, which a doubt is not worth."""
        return self.answers.within(1, lambda: self.values(term))

    def nearby_with_items(self, term: Term) -> Values:
        """Returns what `nearby` does, and then the items of each collection in that."""

        def answer() -> Values:
            held = found = self.nearby(term)
            for value in held:
                if isinstance(value, Collection):
                    found += self.nearby(Spread(value))
            return found

        return self.answers.on_a_budget(_STEPS_FOR_A_DOUBT, answer)

    def constant(self, term: Term | None) -> Constant | None:
        """Returns the one constant that a term is sure to hold."""
        values = () if term is None else self.values(term)
        return values[0] if len(values) == 1 and isinstance(values[0], Constant) else None

    def literal(self, term: Term | None) -> object:
        """Returns the value of that constant, or else None."""
        constant = self.constant(term)
        return constant.value if constant else None

    def at(self, site: Site, node: ast.AST) -> Written:
        """Returns an expression of a site's, as every run of the site has it."""
        return Written(node, self.any_run(site.scope))

    def any_run(self, scope: Scope, parent: Frame | None = None) -> Frame:
        """Returns the frame that stands for every run of a scope."""
        if parent is None and scope.parent:
            parent = self.any_run(scope.parent)
        if (scope, parent) not in self._frames:
            self._frames[scope, parent] = Frame(scope, parent, depth=parent.depth if parent else 0)
        return self._frames[scope, parent]

    def _items(self, collection: Term) -> Values:
        return self.values(OneOf(tuple(containers.iterated(self, collection))))

    def _read(self, node: ast.AST, frame: Frame) -> Iterable[Value]:
        unresolved = Unresolved(node, frame.scope)
        match node:
            case ast.Name():
                return self.variables.named(node, frame)
            case ast.Attribute(value=owner, attr=name):
                values: list[Value] = []
                for held in self.read(owner, frame):
                    values += self.attributes.of(held, name, unresolved)
                return values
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
                if_true = () if outcome is False else self.read(node.body, frame)
                if_false = () if outcome else self.read(node.orelse, frame)
                return if_true + if_false
            case ast.BoolOp(op=ast.Or(), values=operands):
                return self._first_true(operands, frame)
            case ast.JoinedStr(values=parts):
                pieces = [p.value if isinstance(p, ast.FormattedValue) else p for p in parts]
                return [self._joined(pieces, frame)]
            case ast.BinOp():
                return [self._combined(node, frame) or unresolved]
            case ast.UnaryOp() | ast.Compare():
                return [_NUMBER]
            case ast.Subscript():
                return containers.subscripted(self, node, frame)
        return [containers.display(self, node, frame) or unresolved]

    def _combined(self, node: ast.BinOp, frame: Frame) -> Value | None:
        operands = self.read(node.left, frame) + self.read(node.right, frame)
        if isinstance(node.op, (ast.Add, ast.BitOr)):
            if any(isinstance(value, Collection) for value in operands):  # tools + [refund]
                return containers.joined(
                    self, Written(node.left, frame), Written(node.right, frame)
                )
            if isinstance(node.op, ast.BitOr):  # Order | None
                return Alias(node, frame)
            if any(map(is_text, operands)):  # prefix + "_search"
                return self._joined([node.left, node.right], frame)
        return _NUMBER if all(map(_is_data, operands)) else None

    def _first_true(self, operands: list[ast.expr], frame: Frame) -> Iterable[Value]:
        """Reads `name or function.__name__`."""
        for operand in operands[:-1]:
            values = self.read(operand, frame)
            yield from (value for value in values if not isinstance(value, Constant) or value.value)
            if values and all(isinstance(value, Constant) and value.value for value in values):
                return
        yield from self.read(operands[-1], frame)

    def _joined(self, parts: list[ast.expr], frame: Frame) -> Value:
        constants = [self.constant(Written(part, frame)) for part in parts]
        if not all(constants):
            return _TEXT
        return Constant("".join(str(constant.value) for constant in constants if constant))


def _is_data(value: Value) -> bool:
    return isinstance(value, Constant) or value in (_TEXT, _NUMBER)


def _without_endless_wrapping(values: Iterable[Value], node: ast.AST, frame: Frame) -> list[Value]:
    """Gives up on what is done to a function that a cycle wraps again and again.

    self.run = with_retries(self.run)
    """
    found: list[Value] = []
    variants: dict[object, int] = {}
    for value in values:
        if isinstance(value, Wrapping) and (layers := layers_of(value)) > 1:
            function = innermost(value)
            variants[function] = variants.get(function, 0) + 1
            if layers > _MAX_LAYERS or variants[function] > _MAX_VARIANTS:
                value = Obscured(function, Written(node, frame))
        found.append(value)
    return found


def _merged(values: Iterable[Value]) -> Values:
    """Drops repeats. Of very many values, it keeps only each kind of data, and every function."""
    found = distinct(values)
    if len(found) <= _MAX_DATA:
        return found
    first_unresolved = next((value for value in found if isinstance(value, Unresolved)), None)

    def kind_of(value: Value) -> Value:
        match value:
            case Unresolved() if first_unresolved:
                return first_unresolved
            case _ if is_text(value):
                return _TEXT
            case Instance(External(fullname) as cls) if not framework_of(fullname):
                return Instance(cls)
        return value

    return distinct(map(kind_of, found))

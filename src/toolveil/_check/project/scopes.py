"""What one walk over a file records: its scopes, their bindings, its calls and its changes."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

_NAMES_A_TEST = re.compile(r"(?:^|\.)(?:tests?|conftest|test_\w+|\w+_test)(?:$|\.)")

END = 10**9
"""A line past any file's last. Code in another scope sees a variable as it is there."""

Loop = ast.For | ast.AsyncFor | ast.comprehension
LOOPS = (ast.For, ast.AsyncFor, ast.comprehension)


@dataclass(eq=False)
class SourceFile:
    path: str
    module: str
    is_project: bool
    """False in an installed library, whose functions are never followed."""
    libraries: tuple[str, ...]
    """The folders that its environment installs packages in."""

    @cached_property
    def is_test(self) -> bool:
        return _NAMES_A_TEST.search(self.module) is not None

    @cached_property
    def speaks_of_tools(self) -> bool:
        """False if no word in the file suggests a tool, so that less of it need be followed."""
        text = Path(self.path).read_bytes().lower()
        return any(word in text for word in (b"tool", b"mcp", b"agent", b"kernel"))


class Guard(NamedTuple):
    """Something that decides whether, or how often, some lines run."""

    clause: ast.AST
    """The test of an `if`, or else a loop, a handler or a case."""
    outcome: bool | None
    """What a test must give for the lines to run. None if the clause is no test."""
    lines: range


class Site(NamedTuple):
    """A node, with the scope and the guards that it runs under."""

    node: ast.AST
    scope: "Scope"
    guards: tuple[Guard, ...]

    @property
    def call(self) -> ast.Call:
        """The node, where it is known to be a call."""
        assert isinstance(self.node, ast.Call)
        return self.node


class Binding(NamedTuple):
    """One place that gives a variable a value."""

    site: Site
    """Its node is the statement, parameter, loop or import alias."""
    value: ast.AST | None
    """The expression, or the import statement. None for a parameter or a bare annotation."""
    after: tuple[int, int]
    """The line and column from which it holds."""
    indices: tuple[int | None, ...] = ()
    """The way into a tuple that is unpacked. None is an item at an unknown index."""
    annotation: ast.expr | None = None

    @property
    def is_parameter(self) -> bool:
        return isinstance(self.site.node, ast.arg)

    @property
    def is_import(self) -> bool:
        return isinstance(self.site.node, ast.alias)


@dataclass(eq=False, slots=True)
class Scope:
    """A module, class, function or comprehension."""

    node: ast.AST
    source: SourceFile
    fullname: str
    site: Site | None = None
    """Where it is written in the scope around it."""
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    children: dict[ast.AST, "Scope"] = field(default_factory=dict)
    results: list[Site] = field(default_factory=list)
    """Its `return` statements and `yield` expressions, or a comprehension's element."""
    star_imports: list[ast.ImportFrom] = field(default_factory=list)

    @property
    def parent(self) -> "Scope | None":
        return self.site.scope if self.site else None

    @property
    def tree(self) -> ast.Module:
        tree = self.module.node
        assert isinstance(tree, ast.Module)
        return tree

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "<lambda>")

    @property
    def function(self) -> ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda:
        assert isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda)
        return self.node

    @property
    def signature(self) -> ast.arguments:
        return self.function.args

    @property
    def returns(self) -> ast.expr | None:
        """A function's return annotation."""
        node = self.node
        return node.returns if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) else None

    @property
    def bases(self) -> list[ast.expr]:
        return self.node.bases if isinstance(self.node, ast.ClassDef) else []

    @property
    def class_keywords(self) -> list[ast.keyword]:
        return self.node.keywords if isinstance(self.node, ast.ClassDef) else []

    @property
    def last_line(self) -> int:
        return (self.node.end_lineno if isinstance(self.node, ast.stmt) else None) or END

    def has_parameter(self, name: str) -> bool:
        return any(binding.is_parameter for binding in self.bindings.get(name, ()))

    @property
    def module(self) -> "Scope":
        return self.parent.module if self.parent else self

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @property
    def is_function(self) -> bool:
        return isinstance(self.node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda))


class Variable(NamedTuple):
    scope: Scope
    name: str


class Change(NamedTuple):
    """One place that may alter the object in a variable."""

    kind: Literal["add", "extend", "remove", "drop", "set", "pass", "alias"]
    """`x.append(v)`, `x += v`, `x.remove(v)`, `del x[key]`, `x.key = v`, `f(x)` and `v = x`."""
    target: ast.expr
    value: ast.expr | None
    site: Site
    key: ast.expr | None = None
    is_within: bool = False
    """It adds to the item under `key`, as `x[key].append(v)` does, and does not replace it."""


class Definition(ast.expr):
    """A `def` or a `class` as an expression, before any decorator."""

    statement: ast.stmt


class Decoration(ast.Call):
    """`@decorator` as the call that it stands for, so that nothing else needs to know of it."""


@dataclass
class Index:
    """A project's calls and changes, each under the last name that it is written with."""

    calls: defaultdict[str, list[Site]] = field(default_factory=lambda: defaultdict(list))
    """The calls of an attribute, as in `server.tool(...)`."""
    other_calls: list[Site] = field(default_factory=list)
    changes: defaultdict[str, list[Change]] = field(default_factory=lambda: defaultdict(list))
    additions: list[Change] = field(default_factory=list)
    """The changes that add to a collection, whatever expression names it."""
    function_names: set[str] = field(default_factory=set)
    stores: defaultdict[str, list[tuple[ast.expr, Binding]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """For `owner.name = value`: the owner, and the binding."""
    member_names: dict[str, bool] = field(default_factory=dict)
    """The names under which a module, class or instance keeps a class, or an expression's value.

    Each comes with whether a file that speaks of tools has done so.
    """
    imported: dict[str, Site] = field(default_factory=dict)
    """Each module that is imported by its absolute name, and where it first is."""
    with_schema: list[Site] = field(default_factory=list)
    """The dicts and calls that have a key such as "input_schema"."""
    with_tools: list[Site] = field(default_factory=list)
    """The dicts that have the key "tools"."""
    edited_tool_dicts: list[tuple[ast.expr, Site]] = field(default_factory=list)
    """The `spec` in each change to the likes of `spec["input_schema"]["properties"]`."""
    classes: list[Scope] = field(default_factory=list)
    callees: set[ast.AST] = field(default_factory=set)
    """The calls whose result is called at once, as `tool(name="x")` is in `tool(name="x")(f)`."""


def last_name(node: ast.AST) -> str:
    """Returns "c" for `a.b.c` and for `c`, and "" for any other expression."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def callee_in(decorator: ast.expr) -> ast.expr:
    """Returns the `tool` of `tool` and of `tool(name="x")`."""
    return decorator.func if isinstance(decorator, ast.Call) else decorator


def arguments_in(call: ast.Call) -> list[ast.expr]:
    """Returns all that a call passes, by position or by keyword."""
    return call.args + [keyword.value for keyword in call.keywords]


def names_in(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def constants_in(node: ast.AST) -> set[object]:
    return {inner.value for inner in ast.walk(node) if type(inner) is ast.Constant}


def owner_in(attribute: ast.expr) -> ast.expr:
    """Returns the `a.b` of `a.b.c`."""
    assert isinstance(attribute, ast.Attribute)
    return attribute.value


def decorators_of(definition: ast.AST) -> list[ast.expr]:
    """Returns the decorators of a function or a class, and none for any other node."""
    if isinstance(definition, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return definition.decorator_list
    return []


def written_items(node: ast.AST) -> dict[str, ast.expr]:
    """Returns the items of `{"key": value}` or `dict(key=value)` whose keys are written out."""
    if isinstance(node, ast.Call):
        return {keyword.arg: keyword.value for keyword in node.keywords if keyword.arg}
    assert isinstance(node, ast.Dict)
    pairs = zip(node.keys, node.values, strict=True)
    return {str(key.value): value for key, value in pairs if isinstance(key, ast.Constant)}


def scope_binding(name: str, scope: Scope) -> Scope | None:
    """Finds the scope whose variable a name is. A class's names are not seen from its methods."""
    current: Scope | None = scope
    while current and not (name in current.bindings and (current is scope or not current.is_class)):
        current = current.parent
    return current

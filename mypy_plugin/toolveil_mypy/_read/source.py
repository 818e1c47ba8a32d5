"""A module's source, for what mypy's tree drops and what its cache does not keep.

So one module's findings can depend on another's text. Each read is recorded with mypy as a
dependency, and `_cache_keys` makes the text count as part of that module's interface.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache

from mypy.nodes import AssignmentStmt, Expression, MypyFile, RefExpr, SymbolNode, TypeInfo, Var

from toolveil._static.functions import FunctionSyntax
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax
from toolveil_mypy._read.uses import Use, uses_in


class ModuleSource:
    def __init__(self, api: Api, module: MypyFile) -> None:
        self.api = api
        self.module = module
        self.is_current = module is _compat.current_module(api)
        self.text = _compat.source_text(api, module)
        _compat.depend_on(api, module)

    @cached_property
    def mentions_type_checking(self) -> bool:
        return "TYPE_CHECKING" in self.text

    @cached_property
    def names_given_attributes(self) -> set[str]:
        """The names in `name.__x__ = ...`, `setattr(name, ...)` and `update_wrapper(name, ...)`."""
        found = re.findall(
            r"\b(\w+)\.__\w+__[^\n=]*=|(?:update_wrapper|setattr)\(\s*(\w+)", self.text
        )
        return {name for pair in found for name in pair}

    @cached_property
    def tree(self) -> ast.Module:
        return _parse(self.text)

    def uses_of(self, name: str) -> list[Use]:
        return self._uses.get(name, [])

    def function(self, fullname: str, line: int) -> FunctionSyntax | None:
        found = self._statement(fullname, line)
        return found if isinstance(found, FunctionSyntax) else None

    def class_of(self, info: TypeInfo) -> ast.ClassDef | None:
        found = self._statement(info.fullname, info.defn.line)
        return found if isinstance(found, ast.ClassDef) else None

    def definition(self, fullname: str) -> ast.stmt | None:
        """Finds the one statement that defines a name at the top of the module or of a class."""
        found: ast.stmt | ast.Module = self.tree
        for name in fullname.removeprefix(f"{self.module.fullname}.").split("."):
            matches = [inner for inner in _in_scope(found) if _defined_name(inner) == name]
            if len(matches) != 1:
                return None
            found = matches[0]
        return found if isinstance(found, ast.stmt) else None

    def symbol(self, node: ast.expr) -> SymbolNode | None:
        """Looks a dotted name up among the module's globals."""
        if isinstance(node, ast.Name):
            return self._global(node.id)
        if not isinstance(node, ast.Attribute):
            return None
        owner = self.symbol(node.value)
        if isinstance(owner, MypyFile):  # it may come to import the name from elsewhere
            _compat.depend_on(self.api, owner)
        return _member(owner, node.attr)

    def _statement(self, fullname: str, line: int) -> ast.stmt | None:
        """Finds a definition by its line, or in another module by name: the cache has no lines."""
        return self._by_line.get(line) if self.is_current else self.definition(fullname)

    @cached_property
    def _uses(self) -> dict[str, list[Use]]:
        return uses_in(self.tree)

    @cached_property
    def _by_line(self) -> dict[int, ast.stmt]:
        kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
        return {node.lineno: node for node in _statements(self.tree) if isinstance(node, kinds)}

    def _global(self, name: str) -> SymbolNode | None:
        return _member(self.module, name) or _member(_compat.modules(self.api)["builtins"], name)


def current_source(api: Api) -> ModuleSource:
    return _source(api, _compat.current_module(api))


def source_of(api: Api, fullname: str) -> ModuleSource | None:
    """Returns the source of the module that defines a name. A local name is this module's."""
    modules = _compat.modules(api)
    if "." not in fullname:
        return current_source(api)
    while (fullname := fullname.rpartition(".")[0]) and fullname not in modules:
        pass
    module = modules.get(fullname)
    return _source(api, module) if module else None


def assigned_value(api: Api, node: SymbolNode) -> tuple[ModuleSource, ast.expr] | None:
    """Returns what a module's or a class's variable, or a type alias, is defined as."""
    source = source_of(api, node.fullname)
    value = getattr(source and source.definition(node.fullname), "value", None)
    return (source, value) if source and value else None


def first_value(api: Api, variable: Var) -> Expression | None:
    """Returns what a variable of the current module is first assigned."""
    for statement in syntax.statements_at(api, variable.line):
        if isinstance(statement, AssignmentStmt):
            for target in statement.lvalues:
                if isinstance(target, RefExpr) and target.node is variable:
                    return statement.rvalue
    return None


def _source(api: Api, module: MypyFile) -> ModuleSource:
    sources = _sources_read_by(api)
    if module not in sources:
        sources[module] = ModuleSource(api, module)
    return sources[module]


@lru_cache(maxsize=1)  # or old checkers, and all their trees, would be kept alive
def _sources_read_by(api: Api) -> dict[MypyFile, ModuleSource]:
    """A module is read once for each checker. mypy makes a new one whenever a file changes."""
    return {}


@lru_cache(maxsize=8)
def _parse(text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):  # mypy's native parser knows newer syntax than Python may
        return ast.Module([], [])


def _member(owner: SymbolNode | None, name: str) -> SymbolNode | None:
    if isinstance(owner, TypeInfo):
        symbol = owner.get(name)
    else:
        symbol = owner.names.get(name) if isinstance(owner, MypyFile) else None
    return symbol.node if symbol else None


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the statements at any depth, without the cost of visiting expressions."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield child
            yield from _statements(child)


def _in_scope(node: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        if isinstance(child, (ast.If, ast.Try, ast.ExceptHandler, ast.With)):
            yield from _in_scope(child)


def _defined_name(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            return name
    # A `type` statement's name is a node.
    named = getattr(statement, "name", None)
    return getattr(named, "id", named)

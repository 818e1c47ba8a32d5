"""The one walk over a file's syntax tree."""

import ast
from collections.abc import Sequence
from typing import Any, cast

from toolveil._check.project.changes import CHANGING_METHODS, ChangeLog
from toolveil._check.project.scopes import (
    END,
    Binding,
    Change,
    Decoration,
    Definition,
    Guard,
    Index,
    Scope,
    Site,
    SourceFile,
    arguments_in,
    callee_in,
    decorators_of,
    last_name,
    scope_binding,
    written_items,
)
from toolveil._static.functions import FunctionSyntax, parameters_of
from toolveil.frameworks.schemas import SCHEMA_KEYS

_ONLY_READING = frozenset(
    {
        *("all", "any", "bool", "dict", "enumerate", "float", "frozenset", "getattr", "hasattr"),
        *("int", "isinstance", "len", "list", "max", "min", "print", "range", "repr", "reversed"),
        *("set", "sorted", "str", "sum", "tuple", "type", "zip"),
    }
)
"""The builtins that neither change nor call what they are given."""
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_REFERENCES = (ast.Name, ast.Attribute)
_ALIASED = (*_REFERENCES, ast.Subscript, ast.Call)
_DATA = (ast.Constant, ast.JoinedStr, ast.List, ast.Dict, ast.Set, ast.Tuple, ast.Compare)

Guards = tuple[Guard, ...]


def walk(tree: ast.Module, source: SourceFile, index: Index) -> Scope:
    """Returns a module's scope, and adds the module's calls and changes to the index."""
    scope = Scope(tree, source, source.module)
    _Walk(scope, index, ChangeLog(index)).block(tree.body, (), END)
    return scope


class _Walk:
    """Walks one scope. Of a library it reads only the names, and no function's body."""

    def __init__(self, scope: Scope, index: Index, changes: ChangeLog) -> None:
        self._scope = scope
        self._index = index
        self._changes = changes
        self._is_project = scope.source.is_project
        self._declared: dict[str, Scope] = {}
        """The names in `global` and `nonlocal` statements, and whose they are."""

    def block(self, statements: Sequence[ast.stmt], guards: Guards, last_line: int = 0) -> None:
        for statement in statements:
            self._statement(statement, guards)
            # After `if x: return`, the rest of the block runs only if not x.
            if isinstance(statement, ast.If) and isinstance(statement.body[-1], _EXITS):
                rest = range(_end(statement)[0] + 1, (last_line or _end(statements[-1])[0]) + 1)
                guards = (*guards, Guard(statement.test, False, rest))

    def _statement(self, node: ast.stmt, guards: Guards) -> None:
        site = Site(node, self._scope, guards)
        match node:
            case ast.Expr(value=value):
                self._expression(value, guards)
            case ast.Assign(targets=targets, value=value):
                self._expression(value, guards)
                for target in targets:
                    self._assign(target, Binding(site, value, _end(node)))
            case ast.Return(value=value):
                self._scope.results.append(site)
                self._expression(value, guards)
            case ast.If(test=test):
                self._expression(test, guards)
                self._guarded(node.body, guards, test, True)
                self._guarded(node.orelse, guards, test, False)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._define(node, site)
            case ast.Import() | ast.ImportFrom():
                self._import(node, guards)
            case ast.AnnAssign(target=target, value=value):
                self._expression(value, guards)
                self._assign(target, Binding(site, value, _end(node), (), node.annotation))
            case ast.AugAssign(target=target, value=value):
                self._expression(value, guards)
                is_growing = isinstance(node.op, ast.Add | ast.BitOr)
                self._changes.add(Change("extend" if is_growing else "drop", target, value, site))
            case ast.For() | ast.AsyncFor():
                self._for(node, guards)
            case ast.With() | ast.AsyncWith():
                self._with(node, guards)
            case ast.Try() | ast.TryStar():
                self._try(node, guards)
            case ast.While():
                self._expression(node.test, guards)
                self._guarded(node.body + node.orelse, guards, node)
            case ast.Match():
                self._expression(node.subject, guards)
                for case in node.cases:
                    self._guarded(case.body, guards, case)
            case ast.Delete(targets=targets):
                for target in targets:
                    self._delete(target, site)
            case ast.Global() | ast.Nonlocal():
                self._declare(node)
            case _ if type(node).__name__ == "TypeAlias":  # Python 3.11 has no such class
                name, *_ = ast.iter_child_nodes(node)
                self._assign(cast(ast.Name, name), Binding(site, node, (0, 0)))
            case _:
                for child in ast.iter_child_nodes(node):
                    self._expression(child, guards)

    def _for(self, node: ast.For | ast.AsyncFor, guards: Guards) -> None:
        self._expression(node.iter, guards)
        inside = (*guards, Guard(node, None, _lines(node.body)))
        self._assign(
            node.target, Binding(Site(node, self._scope, inside), node.iter, _end(node.iter))
        )
        self.block(node.body, inside)
        if node.orelse:  # under a guard of its own, since the loop's would have it repeat
            self._guarded(node.orelse, guards, node.orelse[0])

    def _with(self, node: ast.With | ast.AsyncWith, guards: Guards) -> None:
        site = Site(node, self._scope, guards)
        for item in node.items:
            manager = item.context_expr
            self._expression(manager, guards)
            if item.optional_vars:
                self._assign(item.optional_vars, Binding(site, manager, _end(manager)))
        goes_on = any(_callee_name(item.context_expr) == "suppress" for item in node.items)
        self._interruptible(node.body, guards, node, goes_on)

    def _try(self, node: ast.Try | ast.TryStar, guards: Guards) -> None:
        goes_on = any(not isinstance(handler.body[-1], _EXITS) for handler in node.handlers)
        self._interruptible(node.body + node.orelse, guards, node, goes_on)
        for handler in node.handlers:
            self._guarded(handler.body, guards, handler)
        self.block(node.finalbody, guards)

    def _delete(self, target: ast.expr, site: Site) -> None:
        if isinstance(target, ast.Attribute):
            self._changes.add(Change("set", target.value, None, site, ast.Constant(target.attr)))
        elif isinstance(target, ast.Subscript):
            self._changes.add(Change("drop", target.value, None, site, target.slice))

    def _interruptible(
        self, body: list[ast.stmt], guards: Guards, clause: ast.AST, goes_on: bool
    ) -> None:
        """Walks a body that an exception may cut short. With `goes_on`, what follows still runs."""
        if goes_on:
            self._guarded(body, guards, clause)
        else:
            self.block(body, guards)

    def _guarded(
        self, body: list[ast.stmt], guards: Guards, clause: ast.AST, outcome: bool | None = None
    ) -> None:
        if body:
            self.block(body, (*guards, Guard(clause, outcome, _lines(body))))

    def _declare(self, node: ast.Global | ast.Nonlocal) -> None:
        module = self._scope.module
        for name in node.names:
            is_global = isinstance(node, ast.Global) or self._scope.parent is None
            outer = None if is_global else scope_binding(name, self._scope.parent or module)
            self._declared[name] = outer or module

    def _import(self, node: ast.Import | ast.ImportFrom, guards: Guards) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import) or not node.level:
                module = alias.name if isinstance(node, ast.Import) else node.module or ""
                self._index.imported.setdefault(module, Site(node, self._scope, guards))
            if isinstance(node, ast.ImportFrom) and alias.name == "*":
                self._scope.star_imports.append(node)
                continue
            if alias.asname:
                self._changes.imported_as[alias.asname] = alias.name
            binding = Binding(Site(alias, self._scope, guards), node, _end(node))
            self._bind(alias.asname or alias.name.partition(".")[0], binding)

    def _define(self, node: FunctionSyntax | ast.ClassDef, site: Site) -> None:
        definition = Definition()
        definition.statement = node
        value: ast.expr = ast.copy_location(definition, node)
        if isinstance(node, ast.ClassDef):
            inner = self._enter(site)
            self._index.classes.append(inner._scope)
            self._note_member(node.name)
            inner.block(node.body, (), END)
            # `@tool` makes a tool of a model. What other decorators do to a class is not followed.
            for decorator in node.decorator_list if self._is_project else ():
                if last_name(callee_in(decorator)) == "tool":
                    self._decoration(decorator, value, site.guards)
        else:
            self._index.function_names.add(node.name)
            for decorator in reversed(node.decorator_list) if self._is_project else ():
                value = self._decoration(decorator, value, site.guards)
            inner = self._enter(site)
            if self._is_project:
                inner.block(node.body, (), END)
        self._bind(node.name, Binding(site, value, _end(node)))

    def _decoration(self, decorator: ast.expr, below: ast.expr, guards: Guards) -> Decoration:
        self._expression(decorator, guards)
        call = ast.copy_location(Decoration(decorator, [below], []), decorator)
        self._call(call, guards)
        return call

    def _enter(self, site: Site) -> "_Walk":
        node, outer = site.node, self._scope
        fullname = f"{outer.fullname}.{getattr(node, 'name', '')}"
        scope = outer.children[node] = Scope(node, outer.source, fullname, site)
        if isinstance(node, FunctionSyntax | ast.Lambda):
            for parameter in parameters_of(node.args):
                binding = Binding(
                    Site(parameter, scope, ()), None, (0, 0), (), parameter.annotation
                )
                scope.bindings[parameter.arg] = [binding]
        return _Walk(scope, self._index, self._changes)

    def _assign(self, target: ast.expr, binding: Binding) -> None:
        value = binding.value if isinstance(binding.value, ast.expr) else None
        may_be_callable = value is not None and not isinstance(value, _DATA)
        match target:
            case ast.Name(id=name):
                self._bind(name, binding)
                if may_be_callable and not self._scope.is_function:
                    self._note_member(name)
                if isinstance(value, _ALIASED) and isinstance(binding.site.node, ast.Assign):
                    self._changes.add(Change("alias", value, target, binding.site))
            case ast.Attribute(value=owner, attr=name):
                self._index.stores[name].append((owner, binding))
                self._changes.add(Change("set", owner, value, binding.site, ast.Constant(name)))
                if may_be_callable and last_name(owner) in ("self", "cls"):
                    self._note_member(name)
            case ast.Subscript(value=container, slice=key):
                self._changes.add(Change("add", container, value, binding.site, key))
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                is_counted = not any(isinstance(part, ast.Starred) for part in parts)
                for position, part in enumerate(parts):
                    indices = (*binding.indices, position if is_counted else None)
                    self._assign(part, binding._replace(indices=indices))
            case ast.Starred(value=rest):
                self._assign(rest, binding._replace(indices=binding.indices[:-1]))

    def _note_member(self, name: str) -> None:
        if self._is_project and not self._index.member_names.get(name):
            self._index.member_names[name] = self._scope.source.speaks_of_tools

    def _bind(self, name: str, binding: Binding) -> None:
        self._declared.get(name, self._scope).bindings.setdefault(name, []).append(binding)

    def _expression(self, root: ast.AST | None, guards: Guards) -> None:
        # It tests `type(node)`, since most of a run's nodes pass through here.
        # A loop, since a long chain of `+` or of calls would overflow the stack.
        pending: list[Any] = [root] if self._is_project else []
        while pending:
            node = pending.pop()
            kind = type(node)
            if kind is ast.Name or kind is ast.Constant or node is None:
                continue
            if kind is ast.Attribute:
                pending.append(node.value)
            elif kind is ast.Call:
                self._call(node, guards)
                pending += (node.func, *arguments_in(node))
            elif kind is ast.Lambda:
                inner = self._enter(Site(node, self._scope, guards))
                inner.block([ast.copy_location(ast.Return(node.body), node.body)], ())
            elif kind in _COMPREHENSIONS:
                self._enter(Site(node, self._scope, guards))._comprehension(node)
            else:
                if kind is ast.NamedExpr:
                    site = Site(node, self._scope, guards)
                    self._assign(node.target, Binding(site, node.value, _end(node)))
                elif kind is ast.Dict:
                    self._note_dict(Site(node, self._scope, guards))
                elif kind is ast.Yield or kind is ast.YieldFrom:
                    self._scope.results.append(Site(node, self._scope, guards))
                pending += ast.iter_child_nodes(node)

    def _comprehension(self, node: Any) -> None:
        guards: Guards = ()
        for clause in node.generators:
            self._expression(clause.iter, guards)
            guards = (*guards, Guard(clause, None, range(END + 1)))
            self._assign(
                clause.target, Binding(Site(clause, self._scope, guards), clause.iter, (0, 0))
            )
            for test in clause.ifs:
                self._expression(test, guards)
                guards = (*guards, Guard(test, True, range(END + 1)))
        self._scope.results.append(Site(node, self._scope, guards))
        for part in ("key", "value", "elt"):
            self._expression(getattr(node, part, None), guards)

    def _call(self, node: ast.Call, guards: Guards) -> None:
        site, callee = Site(node, self._scope, guards), node.func
        if isinstance(callee, ast.Call):
            self._index.callees.add(callee)
        if isinstance(callee, ast.Attribute) and not isinstance(node, Decoration):
            self._index.calls[callee.attr].append(site)
            if callee.attr in CHANGING_METHODS:
                self._changes.add_method_call(site, callee)
        else:
            self._index.other_calls.append(site)
        if node.keywords:
            self._note_dict(site)
        if isinstance(callee, ast.Name) and callee.id in _ONLY_READING:
            return
        for argument in (*node.args, *[keyword.value for keyword in node.keywords if keyword.arg]):
            if isinstance(argument, _REFERENCES):
                self._changes.add(Change("pass", argument, None, site))

    def _note_dict(self, site: Site) -> None:
        keys = written_items(site.node).keys()
        if not keys.isdisjoint(SCHEMA_KEYS):
            self._index.with_schema.append(site)
        is_dict = not isinstance(site.node, ast.Call) or last_name(site.node.func) == "dict"
        if "tools" in keys and is_dict:
            self._index.with_tools.append(site)


def _callee_name(node: ast.expr) -> str:
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def _end(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def _lines(body: Sequence[ast.stmt]) -> range:
    first = min([body[0].lineno, *(decorator.lineno for decorator in decorators_of(body[0]))])
    return range(first, _end(body[-1])[0] + 1)

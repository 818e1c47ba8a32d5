"""The one walk over a file's syntax tree."""

import ast
from collections.abc import Sequence
from typing import Any, Literal, cast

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
_CHANGING_METHODS: dict[str, Literal["add", "extend", "remove", "drop"]] = {
    **dict.fromkeys(("append", "appendleft", "add", "insert", "setdefault"), "add"),
    **dict.fromkeys(("extend", "update"), "extend"),
    **dict.fromkeys(("remove", "discard"), "remove"),
    **dict.fromkeys(("pop", "popleft", "popitem", "clear", "reverse", "sort"), "drop"),
    **dict.fromkeys(("difference_update", "intersection_update"), "drop"),
}
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_EXITS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_REFERENCES = (ast.Name, ast.Attribute)
_ALIASED = (*_REFERENCES, ast.Subscript, ast.Call)
_DATA = (ast.Constant, ast.JoinedStr, ast.List, ast.Dict, ast.Set, ast.Tuple, ast.Compare)

Guards = tuple[Guard, ...]


def walk(tree: ast.Module, source: SourceFile, index: Index) -> Scope:
    """Returns a module's scope, and adds the module's calls and changes to the index."""
    scope = Scope(tree, source, source.module)
    _Walk(scope, index, {}).block(tree.body, (), END)
    return scope


class _Walk:
    """Walks one scope. Of a library it reads only the names, and no function's body."""

    def __init__(self, scope: Scope, index: Index, imported_as: dict[str, str]) -> None:
        self._scope = scope
        self._index = index
        self._imported_as = imported_as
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
                self._change(Change("extend" if is_growing else "drop", target, value, site))
            case ast.For() | ast.AsyncFor():
                self._expression(node.iter, guards)
                inside = (*guards, Guard(node, None, _lines(node.body)))
                self._assign(
                    node.target, Binding(site._replace(guards=inside), node.iter, _end(node.iter))
                )
                self.block(node.body, inside)
                self._guarded(node.orelse, guards, node.orelse[0] if node.orelse else node)
            case ast.With(items=items) | ast.AsyncWith(items=items):
                for item in items:
                    self._expression(item.context_expr, guards)
                    if item.optional_vars:
                        value = item.context_expr
                        self._assign(item.optional_vars, Binding(site, value, _end(value)))
                goes_on = any(_callee_name(each.context_expr) == "suppress" for each in items)
                self._interruptible(node.body, guards, node, goes_on)
            case ast.Try() | ast.TryStar():
                goes_on = any(not isinstance(each.body[-1], _EXITS) for each in node.handlers)
                self._interruptible(node.body + node.orelse, guards, node, goes_on)
                for handler in node.handlers:
                    self._guarded(handler.body, guards, handler)
                self.block(node.finalbody, guards)
            case ast.While():
                self._expression(node.test, guards)
                self._guarded(node.body + node.orelse, guards, node)
            case ast.Match():
                self._expression(node.subject, guards)
                for case in node.cases:
                    self._guarded(case.body, guards, case)
            case ast.Delete(targets=targets):
                for each in targets:
                    if isinstance(each, ast.Attribute):
                        self._change(Change("set", each.value, None, site, ast.Constant(each.attr)))
                    elif isinstance(each, ast.Subscript):
                        self._change(Change("drop", each.value, None, site, each.slice))
            case ast.Global() | ast.Nonlocal():
                self._declare(node)
            case _ if type(node).__name__ == "TypeAlias":  # Python 3.11 has no such class
                name, *_ = ast.iter_child_nodes(node)
                self._assign(cast(ast.Name, name), Binding(site, node, (0, 0)))
            case _:
                for child in ast.iter_child_nodes(node):
                    self._expression(child, guards)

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
        module = self._scope
        while module.parent:
            module = module.parent
        for name in node.names:
            is_global = isinstance(node, ast.Global) or self._scope.parent is None
            outer = None if is_global else scope_binding(name, self._scope.parent or module)
            self._declared[name] = outer or module

    def _import(self, node: ast.Import | ast.ImportFrom, guards: Guards) -> None:
        for alias in node.names:
            if not getattr(node, "level", 0):
                module = getattr(node, "module", alias.name)
                self._index.imported.setdefault(module, Site(node, self._scope, guards))
            if isinstance(node, ast.ImportFrom) and alias.name == "*":
                self._scope.star_imports.append(node)
                continue
            if alias.asname:
                self._imported_as[alias.asname] = alias.name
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
                if last_name(getattr(decorator, "func", decorator)) == "tool":
                    self._expression(decorator, site.guards)
                    self._call(
                        ast.copy_location(Decoration(decorator, [value], []), decorator),
                        site.guards,
                    )
        else:
            self._index.function_names.add(node.name)
            for decorator in reversed(node.decorator_list) if self._is_project else ():
                self._expression(decorator, site.guards)
                value = ast.copy_location(Decoration(decorator, [value], []), decorator)
                self._call(value, site.guards)
            inner = self._enter(site)
            if self._is_project:
                inner.block(node.body, (), END)
        self._bind(node.name, Binding(site, value, _end(node)))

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
        return _Walk(scope, self._index, self._imported_as)

    def _assign(self, target: ast.expr, binding: Binding) -> None:
        value = binding.value if isinstance(binding.value, ast.expr) else None
        may_be_callable = value is not None and not isinstance(value, _DATA)
        match target:
            case ast.Name(id=name):
                self._bind(name, binding)
                if may_be_callable and not self._scope.is_function:
                    self._note_member(name)
                if isinstance(value, _ALIASED) and isinstance(binding.site.node, ast.Assign):
                    self._change(Change("alias", value, target, binding.site))
            case ast.Attribute(value=owner, attr=name):
                self._index.stores[name].append((owner, binding))
                self._change(Change("set", owner, value, binding.site, ast.Constant(name)))
                if may_be_callable and last_name(owner) in ("self", "cls"):
                    self._note_member(name)
            case ast.Subscript(value=container, slice=key):
                self._change(Change("add", container, value, binding.site, key))
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                is_counted = not any(isinstance(each, ast.Starred) for each in parts)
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

    def _change(self, change: Change) -> None:
        if change.value and change.kind in ("add", "extend") and not change.is_within:
            self._index.additions.append(change)
        if not change.is_within and type(change.target) in (ast.Subscript, ast.Call):
            self._change_of_schema(change)
        match change.target:
            # `f.__annotations__["x"] = int` alters f.
            case ast.Attribute(value=owner, attr="__annotations__" | "__kwdefaults__" as name):
                if change.kind in ("add", "extend", "remove", "drop"):
                    self._change(Change("set", owner, None, change.site, ast.Constant(name)))
            case ast.Name(id=name):
                self._index.changes[self._imported_as.get(name, name)].append(change)
            case ast.Attribute(attr=name):
                self._index.changes[name].append(change)
            # `groups[key].append(f)` gives `groups` a list with f in it.
            case (
                ast.Subscript(value=outer, slice=key)
                | ast.Call(func=ast.Attribute(value=outer, attr="setdefault"), args=[key, *_])
            ) if change.value and change.kind in ("add", "extend"):
                inner = change.value
                if change.kind == "add":
                    inner = ast.Dict([change.key], [inner]) if change.key else ast.List([inner])
                    ast.copy_location(inner, change.value)
                self._change(Change("add", outer, inner, change.site, key, is_within=True))

    def _change_of_schema(self, change: Change) -> None:
        """Notes a change to `schema["properties"]`, on the variable that holds the schema."""
        root, keys = _path_to(change.target)
        if "properties" not in keys:
            return
        if change.kind != "alias" and any(each in SCHEMA_KEYS for each in keys):
            self._index.edited_tool_dicts.append((root, change.site))
        if isinstance(root, _REFERENCES) and change.kind in ("alias", "drop"):
            key = ast.Constant(keys[0])
            if change.kind == "alias":
                self._change(change._replace(target=root, key=key))
            else:  # what is left under the key is unknown
                self._change(Change("add", root, None, change.site, key))

    def _expression(self, root: ast.AST | None, guards: Guards) -> None:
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
                pending += (node.func, *node.args, *[keyword.value for keyword in node.keywords])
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
            if callee.attr in _CHANGING_METHODS:
                self._changing_call(node, callee, site)
        else:
            self._index.other_calls.append(site)
        if node.keywords:
            self._note_dict(site)
        if isinstance(callee, ast.Name) and callee.id in _ONLY_READING:
            return
        for argument in (*node.args, *[keyword.value for keyword in node.keywords if keyword.arg]):
            if isinstance(argument, _REFERENCES):
                self._change(Change("pass", argument, None, site))

    def _note_dict(self, site: Site) -> None:
        keys = written_items(site.node).keys()
        if not keys.isdisjoint(SCHEMA_KEYS):
            self._index.with_schema.append(site)
        is_dict = not isinstance(site.node, ast.Call) or last_name(site.node.func) == "dict"
        if "tools" in keys and is_dict:
            self._index.with_tools.append(site)

    def _changing_call(self, node: ast.Call, callee: ast.Attribute, site: Site) -> None:
        kind = _CHANGING_METHODS[callee.attr]
        if kind == "drop":
            self._change(Change(kind, callee.value, None, site, next(iter(node.args), None)))
        elif node.args:
            key = node.args[0] if callee.attr == "setdefault" else None
            self._change(Change(kind, callee.value, node.args[-1], site, key))
        for keyword in node.keywords if callee.attr == "update" else ():
            self._change(
                Change("add", callee.value, keyword.value, site, ast.Constant(keyword.arg))
            )


def _path_to(node: ast.expr) -> tuple[ast.expr, list[Any]]:
    """Splits `a["b"].get("c")` into `a` and its keys. A key that is not written out is None."""
    keys: list[Any] = []
    while True:
        match node:
            case (
                ast.Subscript(value=outer, slice=key)
                | ast.Call(func=ast.Attribute(value=outer, attr="get"), args=[key, *_])
            ):
                keys.insert(0, key.value if isinstance(key, ast.Constant) else None)
                node = outer
            case _:
                return node, keys


def _callee_name(node: ast.expr) -> str:
    return last_name(node.func) if isinstance(node, ast.Call) else ""


def _end(node: ast.stmt | ast.expr) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def _lines(body: Sequence[ast.stmt]) -> range:
    first = min([body[0].lineno, *(decorator.lineno for decorator in decorators_of(body[0]))])
    return range(first, _end(body[-1])[0] + 1)

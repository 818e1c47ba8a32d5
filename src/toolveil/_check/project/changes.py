"""Files each change that the walk meets under the name of the variable which it alters."""

import ast
from typing import Literal

from toolveil._check.project.scopes import Change, Index, Site
from toolveil.frameworks.schemas import SCHEMA_KEYS

CHANGING_METHODS: dict[str, Literal["add", "extend", "remove", "drop"]] = {
    **dict.fromkeys(("append", "appendleft", "add", "insert", "setdefault"), "add"),
    **dict.fromkeys(("extend", "update"), "extend"),
    **dict.fromkeys(("remove", "discard"), "remove"),
    **dict.fromkeys(("pop", "popleft", "popitem", "clear", "reverse", "sort"), "drop"),
    **dict.fromkeys(("difference_update", "intersection_update"), "drop"),
}


class ChangeLog:
    """Takes the changes of one file."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.imported_as: dict[str, str] = {}
        """After `from x import a as b`, a change to `b` is one to `a`."""

    def add(self, change: Change) -> None:
        if change.value and change.kind in ("add", "extend") and not change.is_within:
            self._index.additions.append(change)
        if not change.is_within and type(change.target) in (ast.Subscript, ast.Call):
            self._add_to_schema(change)
        match change.target:
            # `f.__annotations__["x"] = int` alters f.
            case ast.Attribute(value=owner, attr="__annotations__" | "__kwdefaults__" as name):
                if change.kind in ("add", "extend", "remove", "drop"):
                    self.add(Change("set", owner, None, change.site, ast.Constant(name)))
            case ast.Name(id=name):
                self._index.changes[self.imported_as.get(name, name)].append(change)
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
                self.add(Change("add", outer, inner, change.site, key, is_within=True))

    def add_method_call(self, site: Site, method: ast.Attribute) -> None:
        """Takes a call of one of `CHANGING_METHODS`."""
        kind, target, given = CHANGING_METHODS[method.attr], method.value, site.call.args
        if kind == "drop":
            self.add(Change(kind, target, None, site, next(iter(given), None)))
        elif given:
            key = given[0] if method.attr == "setdefault" else None
            self.add(Change(kind, target, given[-1], site, key))
        if method.attr == "update":  # options.update(name="find")
            for keyword in site.call.keywords:
                self.add(Change("add", target, keyword.value, site, ast.Constant(keyword.arg)))

    def _add_to_schema(self, change: Change) -> None:
        """Notes a change to `schema["properties"]`, on the variable that holds the schema."""
        root, keys = _path_to(change.target)
        if "properties" not in keys:
            return
        if change.kind != "alias" and any(key in SCHEMA_KEYS for key in keys):
            self._index.edited_tool_dicts.append((root, change.site))
        if not isinstance(root, (ast.Name, ast.Attribute)):
            return
        if change.kind == "alias":
            self.add(change._replace(target=root, key=ast.Constant(keys[0])))
        elif change.kind == "drop":  # what is left under the key is unknown
            self.add(Change("add", root, None, change.site, ast.Constant(keys[0])))


def _path_to(node: ast.expr) -> tuple[ast.expr, list[str | None]]:
    """Splits `a["b"].get("c")` into `a` and its keys. A key that is no written string is None."""
    keys: list[str | None] = []
    while True:
        match node:
            case (
                ast.Subscript(value=outer, slice=key)
                | ast.Call(func=ast.Attribute(value=outer, attr="get"), args=[key, *_])
            ):
                written = key.value if isinstance(key, ast.Constant) else None
                keys.insert(0, written if isinstance(written, str) else None)
                node = outer
            case _:
                return node, keys

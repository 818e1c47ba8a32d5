"""Finds a tool class's methods and schema.

class Search(BaseTool):
    name: str = "search"
    args_schema: type[BaseModel] = Query

    def _run(self, text: str) -> str: ...
"""

import ast
from collections.abc import Iterator

from mypy.nodes import FuncDef, TypeInfo
from mypy.types import Type

from toolveil._facts.options import Settings
from toolveil._static.classes import SCHEMA_OVERRIDES, words_in
from toolveil._static.entries import Registrar
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._read import syntax
from toolveil_mypy._read.options import CallOptions
from toolveil_mypy._read.source import ModuleSource, source_of


class ToolClass:
    def __init__(self, api: Api, info: TypeInfo, base: TypeInfo, registrar: Registrar) -> None:
        self._api = api
        self._framework, self._entry, _ = registrar
        self._own = [cls for cls in info.mro if cls not in base.mro]
        """Its MRO, less the framework's base class and what that derives from."""

    def tools(self) -> Iterator[list[FuncDef]]:
        """Yields each tool's methods. Two are a plain one and its asynchronous twin."""
        attribute = self._entry.methods_attribute
        for names in self._listed(attribute) if attribute else [self._entry.methods]:
            yield [method for name in names if (method := self._method(name))]

    def options(self) -> CallOptions:
        """Reads the class's schema. The signature counts only if nothing else could give one."""
        if self._entry.methods_attribute or not self._framework.schema_options:
            return CallOptions(self._entry.fullname)
        option = self._framework.schema_options[0]
        overrides = (*SCHEMA_OVERRIDES, "__new__")
        may_have_schema = (
            self._own[0].fallback_to_any
            or any(name in cls.names for cls in self._own for name in overrides)
            or any(self._mentions(cls, option) for cls in self._own)
            # With no name of its own, it is made by code elsewhere, which may give it a schema too.
            or self._attribute(self._own, "name") is None
        )
        settings = Settings(own_schema=may_have_schema)
        return CallOptions(self._entry.fullname, settings, schema=self._schema(option))

    def _method(self, name: str) -> FuncDef | None:
        node = next((cls.names[name].node for cls in self._own if name in cls.names), None)
        function = syntax.function_in(node)
        return function if function and not function.abstract_status else None

    def _listed(self, attribute: str) -> list[tuple[str, ...]]:
        """Reads `spec_functions = ["search", ("load", "aload")]`."""
        assigned = self._attribute(self._own[:1], attribute)
        groups = []
        for item in _items_of(assigned[1]) if assigned else ():
            names = (node for node in _items_of(item) or [item] if isinstance(node, ast.Constant))
            groups.append(tuple(str(name.value) for name in names))
        return groups

    def _schema(self, option: str) -> Type | None:
        if (assigned := self._attribute(self._own, option)) is None:
            return None
        source, value = assigned
        if isinstance(value, ast.Call):  # Field(default=Query)
            defaults = [keyword.value for keyword in value.keywords if keyword.arg == "default"]
            value = next(iter(defaults + value.args), value)
        # The model may be defined in the tool class's own body.
        nested = self._own[0].get(value.id) if isinstance(value, ast.Name) else None
        model = nested.node if nested else source.symbol(value)
        return _compat.any_instance(model) if isinstance(model, TypeInfo) else None

    def _attribute(
        self, classes: list[TypeInfo], name: str
    ) -> tuple[ModuleSource, ast.expr] | None:
        """Finds what the nearest class assigns to a name, or passes up to `__init__` under it."""
        for cls in classes:
            if name not in cls.names and "__init__" not in cls.names:
                continue
            source = source_of(self._api, cls.fullname)
            if source and (written := source.class_of(cls)):
                for statement in written.body:
                    if value := _value_given(statement, name):
                        return source, value
        return None

    def _mentions(self, cls: TypeInfo, word: str) -> bool:
        source = source_of(self._api, cls.fullname)
        if source is None or (written := source.class_of(cls)) is None:
            return True
        texts = (node.value for node in ast.walk(written) if isinstance(node, ast.Constant))
        return word in words_in(written) or word in texts


def _items_of(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, (ast.List, ast.Tuple, ast.Set)) else []


def _value_given(statement: ast.stmt, name: str) -> ast.expr | None:
    match statement:
        case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(ast.Name(target), _, value):
            return value if target == name else None
        case ast.FunctionDef(name="__init__"):
            for call in ast.walk(statement):
                if isinstance(call, ast.Call) and ast.unparse(call.func) == "super().__init__":
                    for keyword in call.keywords:
                        if keyword.arg == name:
                            return keyword.value
    return None

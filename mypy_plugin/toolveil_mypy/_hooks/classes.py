"""Checks a class that is a tool, or that lists its methods as tools."""

import ast
from functools import partial

from mypy.nodes import Context, Decorator, FuncDef, TypeInfo
from mypy.plugin import ClassDefContext
from mypy.types import Type

from toolveil._facts.options import Settings
from toolveil._static.entries import TOOL_CLASSES, Registrar
from toolveil.rules import findings_of, private
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Finding, Usage
from toolveil.rules.roles import case_of
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._find.program import Program
from toolveil_mypy._hooks.check import place_of_parameter, report
from toolveil_mypy._read.options import CallOptions
from toolveil_mypy._read.signature import read_method
from toolveil_mypy._read.source import ModuleSource, source_of

_SCHEMA_OVERRIDES = ("args", "get_input_schema", "tool_call_schema", "__new__")


def check_later(ctx: ClassDefContext, program: Program) -> None:
    """Has a tool class checked once its methods are analysed. For now only its bases are."""
    info = ctx.cls.info
    if base := next((each for each in info.mro[1:] if each.fullname in TOOL_CLASSES), None):
        _compat.after_analysis(ctx, partial(_check_class, program=program, info=info, base=base))


def _check_class(api: Api, program: Program, info: TypeInfo, base: TypeInfo) -> None:
    registrar = TOOL_CLASSES[base.fullname]
    entry = registrar.entry
    own = [each for each in info.mro if each not in base.mro]
    if entry.methods_attribute:
        tools = _listed_methods(api, own, entry.methods_attribute)
        options = CallOptions(entry.fullname)
    else:
        is_named = _attribute(api, own, "name") is not None
        tools, options = [entry.methods], _schema_options(api, own, registrar, is_named)
    usage = program.usage(api, options)
    for names in tools:
        methods = [method for name in names if (method := _method(own, name))]
        for method in methods:
            # What an inherited method has wrong by itself is reported on its own class.
            if method.info is info or usage.schema or entry.methods_attribute:
                _check_method(api, info, method, usage, is_twin=method is not methods[0])


def _check_method(api: Api, info: TypeInfo, method: FuncDef, usage: Usage, is_twin: bool) -> None:
    """Checks `_run`, or its asynchronous twin `_arun`."""
    subject = read_method(api, method)
    if subject is None:
        return
    findings = findings_of(case_of(subject.facts, usage), RULES)
    if is_twin and usage.schema:  # they share the schema, and so what is private in it
        findings = [each for each in findings if each.code != private.CODE]

    def place_of(finding: Finding) -> Context:
        if method.info is not info:
            return info.defn
        return place_of_parameter(subject, finding.name) or method

    report(api, findings, place_of)


def _method(own: list[TypeInfo], name: str) -> FuncDef | None:
    node = next((base.names[name].node for base in own if name in base.names), None)
    function = node.func if isinstance(node, Decorator) else node
    return function if isinstance(function, FuncDef) and not function.abstract_status else None


def _attribute(api: Api, own: list[TypeInfo], name: str) -> tuple[ModuleSource, ast.expr] | None:
    """Finds what the nearest class assigns to a name, or passes to `super().__init__` under it."""
    for info in own:
        is_wanted = name in info.names or "__init__" in info.names
        source = source_of(api, info.fullname) if is_wanted else None
        written = source and source.class_of(info)
        for statement in written.body if written else ():
            if source and (value := _value_given(statement, name)):
                return source, value
    return None


def _value_given(statement: ast.stmt, name: str) -> ast.expr | None:
    match statement:
        case ast.Assign([ast.Name(target)], value) | ast.AnnAssign(ast.Name(target), _, value):
            return value if target == name else None
        case ast.FunctionDef(name="__init__"):
            calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
            upward = [call for call in calls if ast.unparse(call.func) == "super().__init__"]
            return next((k.value for c in upward for k in c.keywords if k.arg == name), None)
    return None


def _schema_options(
    api: Api, own: list[TypeInfo], registrar: Registrar, is_named: bool
) -> CallOptions:
    """Reads the class's schema. The signature counts only if nothing else could give one."""
    if not registrar.framework.schema_options:
        return CallOptions(registrar.entry.fullname)
    option = registrar.framework.schema_options[0]
    schema: Type | None = None
    if assigned := _attribute(api, own, option):
        source, value = assigned
        if isinstance(value, ast.Call):  # Field(default=...)
            value = next(
                (k.value for k in value.keywords if k.arg == "default"), (*value.args, value)[0]
            )
        inner = own[0].get(value.id) if isinstance(value, ast.Name) else None
        if isinstance(found := inner.node if inner else source.symbol(value), TypeInfo):
            schema = _compat.any_instance(found)
    mentions = sum(_mentions(api, info, option) for info in own)
    overrides = any(name in info.names for info in own for name in _SCHEMA_OVERRIDES)
    is_unknown = overrides or own[0].fallback_to_any or not is_named
    settings = Settings(own_schema=bool(mentions) or is_unknown)
    return CallOptions(registrar.entry.fullname, settings, schema=schema)


def _mentions(api: Api, info: TypeInfo, word: str) -> bool:
    source = source_of(api, info.fullname)
    written = source.class_of(info) if source else None
    if written is None:
        return True
    names = (
        getattr(node, part, None)
        for node in ast.walk(written)
        for part in ("id", "attr", "arg", "name", "value")
    )
    return word in names


def _listed_methods(api: Api, own: list[TypeInfo], attribute: str) -> list[tuple[str, ...]]:
    """Returns each tool's methods. A pair is a plain one and its asynchronous twin."""
    assigned = _attribute(api, own[:1], attribute)
    listed = getattr(assigned[1], "elts", ()) if assigned else ()
    groups = [getattr(item, "elts", [item]) for item in listed]
    return [tuple(getattr(name, "value", "") for name in group) for group in groups]

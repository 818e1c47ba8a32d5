"""Checks a class that is a tool, or that lists its methods as tools."""

import ast

from mypy.nodes import Decorator, FuncDef, TypeInfo
from mypy.types import Type

from toolveil import rules
from toolveil.rules import unchecked
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._hooks.check import case_for, place_of_parameter, record_tool
from toolveil_mypy._program import Program
from toolveil_mypy._read.entries import SITES, Site
from toolveil_mypy._read.options import Options
from toolveil_mypy._read.signature import read_method
from toolveil_mypy._read.source import Source, source_of

_BASES = {
    name: site for name, site in SITES.items() if site.entry.methods or site.entry.methods_attribute
}
# A class that has none of these adds nothing to check.
MEMBERS = {
    name
    for framework, entry, _ in _BASES.values()
    for name in (*entry.methods, entry.methods_attribute, *framework.schema_options[:1], "name")
}
_SCHEMA_OVERRIDES = ("args", "get_input_schema", "tool_call_schema", "__new__")


def check_class(api: Api, program: Program, info: TypeInfo) -> None:
    base = next((each for each in info.mro[1:] if each.fullname in _BASES), None)
    if base is None:
        return
    site, own = _BASES[base.fullname], [each for each in info.mro if each not in base.mro]
    if site.entry.methods_attribute:
        tools = _listed_methods(api, program, own, site.entry.methods_attribute)
        options = Options(site.entry.fullname)
    else:
        name = _attribute(api, own, "name")
        text = name and getattr(name[1], "value", None)
        tools = [(text if isinstance(text, str) else info.name, site.entry.methods)]
        options = _schema_options(api, own, site, is_named=name is not None)
    usage = options.usage(api, program.private(api))
    if usage.private and usage.own_schema and not usage.schema and _attribute(api, own, "name"):
        program.leave_unchecked(api, unchecked.handwritten_schema(), info.defn)
    for tool_name, names in tools:
        methods = [method for name in names if (method := _method(own, name))]
        for index, method in enumerate(methods):
            if (subject := read_method(api, method)) is None:
                continue
            is_own = method.info is info
            case = case_for(subject, usage)
            findings = rules.check(case)
            if index and usage.schema:  # the twin shares the schema, and what is private in it
                findings = [each for each in findings if each.code != rules.private.CODE]
            # What an inherited method has wrong by itself is reported on its own class.
            for finding in (
                findings if is_own or usage.schema or site.entry.methods_attribute else ()
            ):
                place = place_of_parameter(subject, finding.name) if is_own else None
                _compat.report(api, finding, place or (method if is_own else info.defn))
            if index == 0 and program.survey:
                listed = subject if is_own else subject._replace(is_local=False)
                record_tool(api, program, case, findings, tool_name, listed, info.defn)


def _method(own: list[TypeInfo], name: str) -> FuncDef | None:
    node = next((each.names[name].node for each in own if name in each.names), None)
    function = node.func if isinstance(node, Decorator) else node
    return function if isinstance(function, FuncDef) and not function.abstract_status else None


def _attribute(api: Api, own: list[TypeInfo], name: str) -> tuple[Source, ast.expr] | None:
    """What the class, or the nearest of its own bases, assigns to a name or passes up under it."""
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
            calls = [each for each in ast.walk(statement) if isinstance(each, ast.Call)]
            upward = [each for each in calls if ast.unparse(each.func) == "super().__init__"]
            return next((k.value for c in upward for k in c.keywords if k.arg == name), None)
    return None


def _schema_options(api: Api, own: list[TypeInfo], site: Site, is_named: bool) -> Options:
    """The schema comes from the signature only if nothing else could be giving one."""
    if not site.framework.schema_options:
        return Options(site.entry.fullname)
    option = site.framework.schema_options[0]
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
    return Options(site.entry.fullname, own_schema=bool(mentions) or is_unknown, schema=schema)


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


def _listed_methods(
    api: Api, program: Program, own: list[TypeInfo], attribute: str
) -> list[tuple[str, tuple[str, ...]]]:
    """Each tool's name, and its methods: a pair is a plain one and its asynchronous twin."""
    if attribute not in own[0].names:
        return []
    assigned = _attribute(api, own[:1], attribute)
    try:
        listed = ast.literal_eval(assigned[1]) if assigned else None
        groups = [(each,) if isinstance(each, str) else tuple(each) for each in listed]  # type: ignore[union-attr]
    except (ValueError, TypeError):
        program.leave_unchecked(api, unchecked.unknown_function(attribute), own[0].defn)
        return []
    return [(group[0], group) for group in groups if group]

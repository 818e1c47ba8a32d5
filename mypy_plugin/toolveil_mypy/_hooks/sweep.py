"""Finds the registrations for which no hook will run, and says that they are unchecked."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping

from mypy.nodes import (
    AssignmentStmt,
    CallExpr,
    Decorator,
    Expression,
    FuncDef,
    Import,
    ImportFrom,
    MemberExpr,
    MypyFile,
    NameExpr,
    OverloadedFuncDef,
    RefExpr,
    Statement,
    SymbolNode,
    TypeInfo,
    Var,
)
from mypy.types import AnyType, FunctionLike, Instance, TypeVarType, UnionType, get_proper_type

from toolveil.rules import unchecked
from toolveil.rules.facts import Finding
from toolveil_mypy import _compat
from toolveil_mypy._carry.factory import carried
from toolveil_mypy._compat import Api
from toolveil_mypy._hooks.made import site_of, site_of_method
from toolveil_mypy._program import Program
from toolveil_mypy._read import helpers, syntax
from toolveil_mypy._read.entries import METHODS, PACKAGES, SITES, package_of
from toolveil_mypy._read.source import current_source, first_value, source_of

_NAMES_A_TOOL = re.compile(r"(?:^|_)tool(?:$|_)|^kernel_function$|^ai_function$")
# Of the entries' methods, those whose name alone says that they register a tool.
_REGISTERING = {name for name in METHODS if "tool" in name or name == "add_function"}
_SHORT_NAMES = {site.entry.public_name.rpartition(".")[2] for site in SITES.values()} - {
    "register",
    "override",
}
_PUBLIC_NAMES = [site.entry.public_name.split(".") for site in SITES.values()]
_PARTS_OF_ENTRIES = {part for parts in _PUBLIC_NAMES for part in parts[1:]}
_HOMES_OF_ENTRIES = {
    ".".join(parts[:end]) for parts in _PUBLIC_NAMES for end in range(1, len(parts))
}
_PUBLIC_OWNERS = {".".join(parts[:-1]) for parts in _PUBLIC_NAMES if parts[-2][0].isupper()}
_LIST_KEYWORDS = {"tools", "async_tools"}


def may_register(statement: Statement) -> bool:
    """A test on the syntax alone, before any name is resolved."""
    if isinstance(statement, (Import, ImportFrom)):
        return any(package_of(module) for module, _ in _imported(statement))
    return isinstance(statement, Decorator) or _is_tool_spec(statement) or any(_calls(statement))


def names_a_registration(statement: Statement) -> bool:
    decorators = statement.decorators if isinstance(statement, Decorator) else []
    names = [getattr(getattr(each, "callee", each), "name", "") for each in decorators]
    called = [getattr(call.callee, "name", "") for call in _calls(statement)]
    return any(map(_NAMES_A_TOOL.search, names)) or not _REGISTERING.isdisjoint(called)


def missing_package(statement: Import | ImportFrom, modules: Mapping[str, MypyFile]) -> str | None:
    """The framework that an import wants an entry from, if it is absent or of another release."""
    for module, names in _imported(statement):
        wanted = [name for name in names if name in _PARTS_OF_ENTRIES]
        if module in modules:
            # Each is a class that a release may lack. Other names may be submodules, or lazy.
            is_missing = "__getattr__" not in modules[module].names and any(
                f"{module}.{name}" in _PUBLIC_OWNERS and name not in modules[module].names
                for name in wanted
            )
        else:
            is_missing = bool(wanted) or (not names and module in _HOMES_OF_ENTRIES)
        if is_missing and package_of(module):
            return package_of(module)
    return None


def sweep(api: Api, program: Program, statement: Statement, skipped: FuncDef | None) -> None:
    """`skipped` is the unannotated function around the statement, if mypy does not check it."""
    if isinstance(statement, (Import, ImportFrom)):
        _check_import(api, program, statement)
    elif _is_tool_spec(statement):
        program.leave_unchecked(api, unchecked.handwritten_schema(), statement)
    elif isinstance(statement, Decorator):
        _check_decorators(api, program, statement, skipped)
    for call in _calls(statement):
        if reason := _why_call_is_unchecked(api, program, call, skipped):
            program.leave_unchecked(api, reason, call)


def _calls(statement: Statement) -> Iterator[CallExpr]:
    for each in (
        _compat.subexpressions(statement) if isinstance(statement, syntax.SIMPLE_STATEMENTS) else ()
    ):
        if isinstance(each, CallExpr):
            name = getattr(each.callee, "name", "")
            is_named = name in _REGISTERING or name in _SHORT_NAMES or _NAMES_A_TOOL.search(name)
            if is_named or not _LIST_KEYWORDS.isdisjoint(each.arg_names) or _may_pass_entry(each):
                yield each


def _may_pass_entry(call: CallExpr) -> bool:
    """As in `partial(mcp.tool, ...)` and `map(tool, functions)`."""
    first = getattr(call.args[0], "name", "") if call.args else ""
    return getattr(call.callee, "name", "") in ("map", "partial") and bool(
        _NAMES_A_TOOL.search(first)
    )


def _is_tool_spec(statement: Statement) -> bool:
    """Strands takes a module with this variable for a tool."""
    targets = statement.lvalues if isinstance(statement, AssignmentStmt) else ()
    return any(isinstance(each, NameExpr) and each.name == "TOOL_SPEC" for each in targets)


def _imported(statement: Import | ImportFrom) -> list[tuple[str, list[str]]]:
    if isinstance(statement, Import):
        return [(module, []) for module, _ in statement.ids]
    return [] if statement.relative else [(statement.id, [name for name, _ in statement.names])]


def _check_import(api: Api, program: Program, statement: Import | ImportFrom) -> None:
    package = missing_package(statement, _compat.modules(api))
    if package and re.search("tool|kernel_function", current_source(api).text, re.I):
        reason = unchecked.missing_framework(PACKAGES[package].distribution)
        program.leave_unchecked(api, reason, statement, package=package)


def _check_decorators(api: Api, program: Program, node: Decorator, skipped: FuncDef | None) -> None:
    callees = [each.callee if isinstance(each, CallExpr) else each for each in node.decorators]
    is_entry = [
        bool(site_of(api, program, each) or carried(_compat.type_of(api, each))) for each in callees
    ]
    for decorator, callee, is_known in zip(node.decorators, callees, is_entry, strict=True):
        reason = None
        if skipped and (is_known or getattr(callee, "name", "") in _REGISTERING):
            reason = unchecked.unannotated_function(skipped.name)
        elif is_known and isinstance(decorator, MemberExpr):  # mypy calls no hook for these
            receiver = get_proper_type(_compat.type_of(api, decorator.expr))
            if isinstance(receiver, (UnionType, TypeVarType)):
                reason = unchecked.uncertain_receiver(syntax.spelling(decorator.expr))
        elif not any(is_entry) and isinstance(callee, RefExpr):
            reason = _why_decorator_is_unchecked(api, program, callee)
        if reason:
            program.leave_unchecked(api, reason, decorator)
            return


def _why_decorator_is_unchecked(api: Api, program: Program, callee: RefExpr) -> Finding | None:
    name = getattr(callee, "name", "")
    definition = _definition(api, callee)
    if definition is not None:
        like = _vendored_entry(definition.fullname) or _entry_within(
            api, program, definition, by_name=bool(_NAMES_A_TOOL.search(name))
        )
        return unchecked.undeclared_wrapper(definition.fullname, like) if like else None
    aliased = first_value(api, callee.node) if isinstance(callee.node, Var) else None
    if isinstance(aliased, MemberExpr) and aliased.name in _REGISTERING:
        return _unknown_callee(api, aliased)
    if not _NAMES_A_TOOL.search(name) or package_of(_origin(api, callee)):
        return None
    return _unknown_callee(api, callee)


def _why_call_is_unchecked(
    api: Api, program: Program, call: CallExpr, skipped: FuncDef | None
) -> Finding | None:
    callee = call.callee
    if not isinstance(callee, RefExpr):
        return None
    name = getattr(callee, "name", "")
    if _may_pass_entry(call):
        is_entry = site_of(api, program, call.args[0])
        return unchecked.passed_on(syntax.spelling(call.args[0])) if is_entry else None
    if site_of(api, program, callee):
        has_functions = not _LIST_KEYWORDS.isdisjoint(call.arg_names) or not name[0].isupper()
        return unchecked.unannotated_function(skipped.name) if skipped and has_functions else None
    is_given_function = any(_is_function(api, each) for each in call.args)
    if definition := _definition(api, callee):
        like = is_given_function and _entry_within(api, program, definition, by_name=False)
        if like and program.survey and _is_followed(api, program, call, definition):
            return None
        return unchecked.undeclared_wrapper(definition.fullname, like) if like else None
    if not isinstance(get_proper_type(_compat.type_of(api, callee)), AnyType):
        return None
    is_registering = isinstance(callee, MemberExpr) and name in _REGISTERING
    return _unknown_callee(api, callee) if is_registering or is_given_function else None


def _is_followed(api: Api, program: Program, call: CallExpr, definition: SymbolNode) -> bool:
    """Whether `toolveil check` checks the function that this helper is given."""
    if not isinstance(definition, FuncDef):
        return False
    names = definition.arg_names[bool(definition.info) :]
    given = zip(
        (
            keyword or name
            for keyword, name in zip(call.arg_names, [*names, *call.arg_names], strict=False)
        ),
        call.args,
        strict=True,
    )
    types = {name: _compat.type_of(api, argument) for name, argument in given if name}
    return any(helpers.registered_parameters(api, program.entries, definition, types))


def _unknown_callee(api: Api, callee: RefExpr) -> Finding:
    if isinstance(callee, MemberExpr):
        return unchecked.untyped_receiver(syntax.spelling(callee.expr))
    return unchecked.untyped_receiver(syntax.spelling(callee))


def _is_function(api: Api, expression: Expression) -> bool:
    items = getattr(expression, "items", None)
    if isinstance(items, list):
        return any(isinstance(each, Expression) and _is_function(api, each) for each in items)
    if not isinstance(expression, RefExpr):
        return False
    typ = get_proper_type(_compat.type_of(api, expression))
    is_definition = isinstance(expression.node, FuncDef | Decorator) and isinstance(typ, AnyType)
    return is_definition or (isinstance(typ, FunctionLike) and not typ.is_type_obj())


def _definition(api: Api, callee: RefExpr) -> SymbolNode | None:
    """The function, method or class that a callee is."""
    node = callee.node
    if isinstance(callee, MemberExpr) and node is None:
        owner = get_proper_type(_compat.type_of(api, callee.expr))
        symbol = owner.type.get(callee.name) if isinstance(owner, Instance) else None
        node = symbol.node if symbol else None
    return node if isinstance(node, (FuncDef, OverloadedFuncDef, Decorator, TypeInfo)) else None


def _origin(api: Api, callee: RefExpr) -> str:
    typ = get_proper_type(_compat.type_of(api, callee))
    return (typ.missing_import_name or "") if isinstance(typ, AnyType) else callee.fullname


def _entry_within(
    api: Api, program: Program, definition: SymbolNode, by_name: bool, depth: int = 0
) -> str | None:
    """The entry that a function of the project's calls, or by its name stands for."""
    is_library = (
        package_of(definition.fullname)
        or definition.fullname.partition(".")[0] in sys.stdlib_module_names
    )
    source = None if is_library else source_of(api, definition.fullname)
    if source is None or source.module.is_stub:
        return None
    in_use = _entries_in_use(source.module) or _entries_in_use(_compat.current_module(api))
    written = source.function(definition.fullname, definition.line)
    for node in ast.walk(written) if written else ():
        for used in (
            [node.func] if isinstance(node, ast.Call) else getattr(node, "decorator_list", ())
        ):
            symbol, owner = source.symbol(used), getattr(definition, "info", None)
            if owner and ast.unparse(used).startswith("self."):
                symbol = owner.get_method(getattr(used, "attr", ""))
            if symbol and (site := program.entries.named(symbol.fullname)):
                return site.entry.public_name
            if isinstance(used, ast.Attribute) and used.attr in _REGISTERING:
                receiver = getattr(source.symbol(used.value), "type", None)
                site = site_of_method(program, receiver, used.attr) if receiver else None
                return site.entry.public_name if site else in_use or "toolveil.tool"
            is_neighbour = isinstance(symbol, FuncDef) and symbol.fullname.startswith(
                source.module.fullname
            )
            if (
                symbol
                and is_neighbour
                and depth == 0
                and (like := _entry_within(api, program, symbol, False, 1))
            ):
                return like
    return (
        (in_use or "toolveil.tool") if by_name and (in_use or program.entries.is_in_use) else None
    )


def _vendored_entry(fullname: str) -> str | None:
    """The entry that a name is, in a project's own copy of a framework."""
    copies = (site for name, site in SITES.items() if fullname.endswith(f".{name}"))
    return next((site.entry.public_name for site in copies), None)


def _entries_in_use(module: MypyFile) -> str | None:
    """The first entry of a framework that the module has a name from."""
    for symbol in module.names.values():
        node = symbol.node
        typ = get_proper_type(node.type) if isinstance(node, Var) else None
        fullname = typ.type.fullname if isinstance(typ, Instance) else symbol.fullname or ""
        site = SITES.get(f"{fullname}.tool") or SITES.get(fullname)
        if site and not site.entry.takes_list:
            return site.entry.public_name
    return None

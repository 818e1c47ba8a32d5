"""The hooks on calls that make tools: they find the function and the options that go together."""

import ast
from collections.abc import Iterable
from itertools import chain

from mypy.nodes import (
    ARG_POS,
    ARG_STAR2,
    CallExpr,
    Decorator,
    Expression,
    FuncDef,
    ListExpr,
    MemberExpr,
    RefExpr,
    SuperExpr,
    TempNode,
    TupleExpr,
    TypeInfo,
    Var,
)
from mypy.plugin import FunctionContext, MethodContext
from mypy.types import (
    CallableType,
    FunctionLike,
    Instance,
    NoneType,
    Type,
    TypeType,
    TypeVarType,
    get_proper_type,
)

from toolveil._static.entries import Registrar
from toolveil.rules.value import mistakes_in_fields
from toolveil_mypy import _compat, _names
from toolveil_mypy._carry.factory import carried, carry
from toolveil_mypy._compat import Api, CallContext, never_crashes
from toolveil_mypy._find.flow import Flow
from toolveil_mypy._find.program import Program
from toolveil_mypy._hooks.check import Registration, check
from toolveil_mypy._read import syntax
from toolveil_mypy._read.options import CallOptions, read_options
from toolveil_mypy._read.source import assigned_value, first_value, source_of
from toolveil_mypy._read.types import mro_of, union_of


@never_crashes
def call_registrar(ctx: CallContext, program: Program, registrar: Registrar) -> Type:
    """Checks `@tool`, `tool(f, ...)`, `tool(...)` and `Agent(tools=[f])`."""
    call, result = ctx.context, ctx.default_return_type
    if not registrar.entry.is_ours and not _compat.is_reported(ctx.api):
        return result
    if _is_decorating(ctx) or not isinstance(call, CallExpr):
        return _apply(ctx, program, read_options(ctx, registrar, None))
    options = read_options(ctx, registrar, call)
    if options.settings.mapped:  # whatever the tool is, since it may be an adopted one
        for finding in mistakes_in_fields(program.usage(ctx.api, options)):
            _compat.report(ctx.api, finding, call)
    if registrar.entry.takes_list:
        for collection in _lists(ctx, call, registrar):
            _check_each(ctx.api, program, Flow(ctx.api).items(collection), options)
        return result
    functions = _function_arguments(ctx, call, registrar)
    for function, typ in functions:
        registration = Registration(typ, call, function, options_call=call)
        result = _check_argument(ctx.api, program, registration, options, result)
    return result if functions else _make_factory(ctx, program, call, options)


@never_crashes
def call_class(ctx: CallContext, program: Program, info: TypeInfo, registrar: Registrar) -> Type:
    """Checks a construction, unless the class's own `__init__` may change the function."""
    if (
        registrar.is_wrapper
        and not program.registrar_named(info.fullname)
        and not _forwards(ctx.api, info, registrar)
    ):
        return ctx.default_return_type
    return call_registrar(ctx, program, registrar)


@never_crashes
def call_super_init(ctx: CallContext, program: Program) -> Type:
    """Checks `super().__init__(...)`, whose callee mypy names only "__init__ of Toolkit"."""
    match ctx.context:
        case CallExpr(callee=SuperExpr(info=TypeInfo() as info)):
            bases = info.mro[1:]
        case CallExpr(callee=MemberExpr(expr=RefExpr(node=TypeInfo() as info))):
            bases = [info]
        case _:
            bases = []
    for base in bases:
        if registrar := program.registrar_of_class(base):
            return call_class(ctx, program, base, registrar)
    return ctx.default_return_type


@never_crashes
def call_method(ctx: MethodContext, program: Program, method: str) -> Type:
    registrar = _registrar_of_method(program, ctx.type, method)
    return call_registrar(ctx, program, registrar) if registrar else ctx.default_return_type


@never_crashes
def apply_own_factory(ctx: MethodContext, program: Program) -> Type:
    """Checks the second call in `toolveil.tool(...)(f)`, by the options on the callee's type."""
    return _apply(ctx, program, carried(ctx.type))


@never_crashes
def call_variable(ctx: FunctionContext, program: Program, fullname: str) -> Type:
    """Checks a call of a variable, after `tool = server.tool` or `decorate = tool(...)`."""
    callee: Expression | None = None
    if _is_decorating(ctx):
        if found := syntax.decorator_at(ctx.api, ctx.args[0][0]):
            callee = found[0].decorators[found[1]]
    elif isinstance(ctx.context, CallExpr):
        callee = ctx.context.callee
    if not isinstance(callee, RefExpr) or callee.fullname != fullname:
        return ctx.default_return_type
    if options := carried(_compat.inferred_type(ctx.api, callee)):
        return _apply(ctx, program, options)
    registrar = _registrar_of(ctx.api, program, callee) if _compat.is_reported(ctx.api) else None
    return call_registrar(ctx, program, registrar) if registrar else ctx.default_return_type


def _registrar_of(api: Api, program: Program, variable: RefExpr) -> Registrar | None:
    """Finds the entry that a variable was assigned, as in `tool = server.tool`."""
    if not isinstance(variable.node, Var):
        return None
    match first_value(api, variable.node):
        case RefExpr(fullname=fullname) if registrar := program.registrar_named(fullname):
            return registrar
        case MemberExpr(expr=owner, name=method) if method in program.method_names:
            return _registrar_of_method(program, _compat.type_of(api, owner), method)
        case None if isinstance(get_proper_type(variable.node.type), FunctionLike):
            return _imported_registrar(api, program, variable.node)
    return None


def _imported_registrar(api: Api, program: Program, variable: Var) -> Registrar | None:
    match assigned_value(api, variable):
        case source, ast.Attribute(value=owner, attr=method) if method in program.method_names:
            server = source.symbol(owner)
            if isinstance(server, Var) and server.type:
                return _registrar_of_method(program, server.type, method)
    return None


def _registrar_of_method(program: Program, receiver: Type, method: str) -> Registrar | None:
    owner = get_proper_type(receiver)
    if isinstance(owner, TypeType):
        owner = owner.item
    if isinstance(owner, TypeVarType):
        owner = get_proper_type(owner.upper_bound)
    if isinstance(owner, FunctionLike) and owner.is_type_obj():
        return program.registrar_of_method(owner.type_object(), method)
    classes = [member.type for member in union_of(owner) if isinstance(member, Instance)]
    return next(filter(None, (program.registrar_of_method(cls, method) for cls in classes)), None)


def _apply(ctx: CallContext, program: Program, options: CallOptions | None) -> Type:
    """Checks a call whose one argument is the function."""
    arguments, types = [*chain(*ctx.args)], [*chain(*ctx.arg_types)]
    if options is None or len(arguments) != 1:
        return ctx.default_return_type
    if not isinstance(arguments[0], TempNode):
        callee = ctx.context.callee if isinstance(ctx.context, CallExpr) else None
        registration = Registration(types[0], ctx.context, arguments[0], options_call=callee)
    elif found := syntax.decorator_at(ctx.api, arguments[0]):
        registration = _decorating(types[0], *found)
    else:
        return ctx.default_return_type
    return _check_argument(ctx.api, program, registration, options, ctx.default_return_type)


def _decorating(typ: Type, definition: Decorator, index: int) -> Registration:
    decorator, *below = definition.decorators[index:]
    return Registration(typ, decorator, None, definition.func, decorator, below)


def _make_factory(ctx: CallContext, program: Program, call: CallExpr, options: CallOptions) -> Type:
    """Handles `tool(name=...)`, which returns the decorator that will get the function."""
    api, factory = ctx.api, get_proper_type(ctx.default_return_type)
    if isinstance(factory, Instance) and factory.type.fullname in _names.FACTORIES:
        return carry(api, factory, options)
    # No hook runs when a nameless callable is applied, so look ahead to what it will be given.
    if found := syntax.decorator_at(api, call):
        registration = _decorating(_compat.type_below(api, *found), *found)
    elif (outer := syntax.call_of_result(api, call)) and outer.arg_kinds == [ARG_POS]:
        function = outer.args[0]
        registration = Registration(_compat.type_of(api, function), outer, function, None, call)
    else:
        return (
            carry(api, factory, options)
            if isinstance(factory, CallableType)
            else ctx.default_return_type
        )
    if not isinstance(factory, CallableType):
        _check_argument(api, program, registration, options, factory)
        return ctx.default_return_type
    returned = _check_argument(api, program, registration, options, factory.ret_type)
    return factory.copy_modified(ret_type=returned)


def _check_argument(
    api: Api, program: Program, registration: Registration, options: CallOptions, result: Type
) -> Type:
    """Checks a function, or each one that a loop's variable runs over."""
    function = registration.expression
    candidates = list(Flow(api).values(function)) if function else []
    if candidates in ([], [function]):
        return check(api, program, registration, options, result)
    _check_each(api, program, candidates, options)
    return result


def _check_each(
    api: Api, program: Program, functions: Iterable[Expression], options: CallOptions
) -> None:
    for item in functions:
        # Agno takes an asynchronous twin as a pair of the function and its tool's name.
        function = item.items[0] if isinstance(item, TupleExpr) and len(item.items) == 2 else item
        typ = _compat.type_of(api, function)
        check(api, program, Registration(typ, item, function), options, typ)


def _forwards(api: Api, info: TypeInfo, registrar: Registrar) -> bool:
    """True if a subclass's own `__init__` hands its base the function, or the list, untouched."""
    method = info.get_method("__init__")
    source = method and source_of(api, method.fullname)
    written = (
        source.function(method.fullname, method.line)
        if source and isinstance(method, FuncDef)
        else None
    )
    if written is None:
        return False
    names = {node.arg for node in ast.walk(written.args) if isinstance(node, ast.arg)}
    for call in ast.walk(written):
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(".__init__"):
            keywords = (None, *registrar.framework.function_keywords)
            passed = [keyword.value for keyword in call.keywords if keyword.arg in keywords]
            passed += [] if registrar.entry.takes_list else call.args[:1]
            return bool(passed) and all(ast.unparse(each).lstrip("*") in names for each in passed)
    return False


def _is_decorating(ctx: CallContext) -> bool:
    """True for `@callee`. mypy calls a decorator with a stand-in node for the function."""
    return bool(ctx.args and ctx.args[0]) and isinstance(ctx.args[0][0], TempNode)


def _lists(ctx: CallContext, call: CallExpr, registrar: Registrar) -> list[Expression]:
    """Returns the arguments that are lists of tools."""
    keywords = (*registrar.framework.function_keywords, "tools")
    declared = [
        argument
        for name, given in zip(ctx.callee_arg_names, ctx.args, strict=True)
        if name in keywords
        for argument in given
    ]
    return _unpacked_lists(ctx.api, call, keywords) + [
        argument
        for argument, name, kind in zip(call.args, call.arg_names, call.arg_kinds, strict=True)
        if name in keywords
        or (
            kind is ARG_POS
            and (
                argument in declared
                or (registrar.is_wrapper and isinstance(argument, (ListExpr, TupleExpr)))
            )
        )
    ]


def _unpacked_lists(api: Api, call: CallExpr, keywords: tuple[str, ...]) -> list[Expression]:
    """Returns the lists in `Agent(**options)`, if this module writes that dict out."""
    found = []
    for argument, kind in zip(call.args, call.arg_kinds, strict=True):
        variable = getattr(argument, "node", None) if kind is ARG_STAR2 else None
        if isinstance(variable, Var):
            value = first_value(api, variable)
            items = getattr(getattr(value, "analyzed", None) or value, "items", ())
            pairs = [item for item in items if isinstance(item, tuple)]
            found += [item for key, item in pairs if getattr(key, "value", None) in keywords]
    return found


def _function_arguments(
    ctx: CallContext, call: CallExpr, registrar: Registrar
) -> list[tuple[Expression, Type]]:
    """Returns the arguments in a function's place, less a name or None that is given there."""
    candidates = [
        argument
        for index, (argument, name, kind) in enumerate(
            zip(call.args, call.arg_names, call.arg_kinds, strict=True)
        )
        if name in registrar.framework.function_keywords
        or (kind is ARG_POS and (index == 0 or _takes_function(ctx, argument, registrar)))
    ]
    if not candidates or syntax.decorator_at(ctx.api, call):
        return []
    types = {
        expression: typ
        for expressions, inferred in zip(ctx.args, ctx.arg_types, strict=True)
        for expression, typ in zip(expressions, inferred, strict=True)
    }
    typed = [
        (candidate, types.get(candidate) or _compat.type_of(ctx.api, candidate))
        for candidate in candidates
    ]
    # In `tool(x)(f)`, x is an option unless it is a function.
    if syntax.call_of_result(ctx.api, call):
        functions = [each for each in typed if isinstance(get_proper_type(each[1]), FunctionLike)]
        return [] if registrar.is_wrapper else functions
    return [(argument, typ) for argument, typ in typed if not _is_name_or_none(typ)]


def _takes_function(ctx: CallContext, argument: Expression, registrar: Registrar) -> bool:
    formals = zip(ctx.callee_arg_names, ctx.args, ctx.arg_types, strict=True)
    return any(
        name in registrar.framework.function_keywords
        or (registrar.is_wrapper and isinstance(get_proper_type(types[0]), CallableType))
        for name, given, types in formals
        if argument in given
    )


def _is_name_or_none(typ: Type) -> bool:
    return all(
        isinstance(member, NoneType) or "builtins.str" in mro_of(member) for member in union_of(typ)
    )

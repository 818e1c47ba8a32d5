"""The hooks on calls that make tools: they find the function and the options that go together."""

from collections.abc import Iterable
from itertools import chain

from mypy.nodes import (
    ARG_POS,
    CallExpr,
    Decorator,
    Expression,
    MemberExpr,
    RefExpr,
    SuperExpr,
    TempNode,
    TupleExpr,
    TypeInfo,
)
from mypy.plugin import FunctionContext, MethodContext
from mypy.types import CallableType, Instance, Type, get_proper_type

from toolveil._static.entries import Registrar
from toolveil.rules.value import mistakes_in_fields
from toolveil_mypy import _compat, _names
from toolveil_mypy._carry.factory import carried, carry
from toolveil_mypy._compat import Api, CallContext, never_crashes
from toolveil_mypy._find import entries
from toolveil_mypy._find.arguments import forwards, functions_in, lists_in
from toolveil_mypy._find.flow import Flow
from toolveil_mypy._find.program import Program
from toolveil_mypy._hooks.check import Registration, check
from toolveil_mypy._read import syntax
from toolveil_mypy._read.options import CallOptions, read_options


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
        for collection in lists_in(ctx, call, registrar):
            _check_each(ctx.api, program, Flow(ctx.api).items(collection), options)
        return result
    functions = functions_in(ctx, call, registrar)
    for function, typ in functions:
        registration = Registration(typ, call, function, options_call=call)
        result = _check_argument(ctx.api, program, registration, options, result)
    return result if functions else _make_factory(ctx, program, call, options)


@never_crashes
def call_class(ctx: CallContext, program: Program, info: TypeInfo, registrar: Registrar) -> Type:
    """Checks a construction, unless the class's own `__init__` may change the function."""
    has_own_init = registrar.is_wrapper and not program.registrar_named(info.fullname)
    if has_own_init and not forwards(ctx.api, info, registrar):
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
    registrar = entries.of_method(program, ctx.type, method)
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
    if not _compat.is_reported(ctx.api):
        return ctx.default_return_type
    registrar = entries.of_variable(ctx.api, program, callee)
    return call_registrar(ctx, program, registrar) if registrar else ctx.default_return_type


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
    elif isinstance(factory, CallableType):  # it is stored: `decorate = tool(name="x")`
        return carry(api, factory, options)
    else:
        return ctx.default_return_type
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


def _is_decorating(ctx: CallContext) -> bool:
    """True for `@callee`. mypy calls a decorator with a stand-in node for the function."""
    return bool(ctx.args and ctx.args[0]) and isinstance(ctx.args[0][0], TempNode)

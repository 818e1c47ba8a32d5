"""The hooks on calls that make tools: they find the function and the options that go together."""

import ast

from mypy.nodes import (
    ARG_POS,
    ARG_STAR2,
    CallExpr,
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

from toolveil.rules import unchecked
from toolveil_mypy import _compat, _names
from toolveil_mypy._carry.factory import carried, carry
from toolveil_mypy._compat import Api, CallContext, never_crashes
from toolveil_mypy._hooks.check import Application, check
from toolveil_mypy._hooks.unreadable import is_made_tool, why_unreadable
from toolveil_mypy._program import Program
from toolveil_mypy._read import syntax
from toolveil_mypy._read.annotations import arms_of
from toolveil_mypy._read.entries import Site
from toolveil_mypy._read.flow import Flow, Item
from toolveil_mypy._read.options import Options, read_options
from toolveil_mypy._read.source import current_source, first_value, source_of


@never_crashes
def call_entry(ctx: CallContext, program: Program, site: Site) -> Type:
    """`@tool`, `tool(f, ...)`, `tool(...)` and `Agent(tools=[f])`."""
    call, result = ctx.context, ctx.default_return_type
    if not site.entry.is_ours and not _compat.is_reported(ctx.api):
        return result
    if _is_decorating(ctx) or not isinstance(call, CallExpr):
        return _apply(ctx, program, read_options(ctx, site, None))
    options = read_options(ctx, site, call)
    if site.entry.takes_list:
        for collection in _lists(ctx, call, site):
            _check_items(ctx.api, program, list(Flow(ctx.api).items(collection)), options)
        return result
    functions = _function_arguments(ctx, call, site)
    for index, (function, typ) in enumerate(functions):
        application = Application(
            typ, call, function, options_call=call, is_listed=index == 0 or site.is_wrapper
        )
        result = check_argument(ctx.api, program, application, options, result)
    return result if functions else _make_factory(ctx, program, call, options)


@never_crashes
def call_class(ctx: CallContext, program: Program, info: TypeInfo, site: Site) -> Type:
    if (
        site.is_wrapper
        and not program.entries.named(info.fullname)
        and not _forwards(ctx.api, info, site)
    ):
        return ctx.default_return_type
    return call_entry(ctx, program, site)


@never_crashes
def call_super_init(ctx: CallContext, program: Program) -> Type:
    """mypy names this callee only "__init__ of Toolkit"."""
    match ctx.context:
        case CallExpr(callee=SuperExpr(info=TypeInfo() as info)):
            bases = info.mro[1:]
        case CallExpr(callee=MemberExpr(expr=RefExpr(node=TypeInfo() as info))):
            bases = [info]
        case _:
            bases = []
    for base in bases:
        if site := program.entries.for_class(base):
            return call_class(ctx, program, base, site)
    return ctx.default_return_type


@never_crashes
def call_method(ctx: MethodContext, program: Program, method: str) -> Type:
    site = site_of_method(program, ctx.type, method)
    return call_entry(ctx, program, site) if site else ctx.default_return_type


@never_crashes
def call_handwritten(ctx: FunctionContext, program: Program) -> Type:
    if _compat.is_reported(ctx.api):
        program.leave_unchecked(ctx.api, unchecked.handwritten_schema(), ctx.context)
    return ctx.default_return_type


@never_crashes
def apply_own_factory(ctx: MethodContext, program: Program) -> Type:
    return _apply(ctx, program, carried(ctx.type))


@never_crashes
def call_variable(ctx: FunctionContext, program: Program, fullname: str) -> Type:
    """`tool = mcp.tool` and `decorate = tool(...)` are callables known by their variables."""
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
    site = site_of(ctx.api, program, callee) if _compat.is_reported(ctx.api) else None
    return call_entry(ctx, program, site) if site else ctx.default_return_type


def site_of(api: Api, program: Program, callee: Expression, depth: int = 0) -> Site | None:
    """The entry that an expression names, through any aliases."""
    if not isinstance(callee, RefExpr):
        return None
    if site := program.entries.named(callee.fullname):
        return site
    if isinstance(callee.node, Var):
        value = first_value(api, callee.node) if depth < 5 else None
        return site_of(api, program, value, depth + 1) if value else None
    if isinstance(callee, MemberExpr) and callee.name in program.entries.method_names:
        return site_of_method(program, _compat.type_of(api, callee.expr), callee.name)
    return None


def site_of_method(program: Program, receiver: Type, method: str) -> Site | None:
    owner = get_proper_type(receiver)
    if isinstance(owner, TypeType):
        owner = owner.item
    if isinstance(owner, TypeVarType):
        owner = get_proper_type(owner.upper_bound)
    if isinstance(owner, FunctionLike) and owner.is_type_obj():
        return program.entries.for_method(owner.type_object(), method)
    classes = [arm.type.type for arm in arms_of(owner) if isinstance(arm.type, Instance)]
    return next(filter(None, (program.entries.for_method(each, method) for each in classes)), None)


def _apply(ctx: CallContext, program: Program, options: Options | None) -> Type:
    """Checks a call whose one argument is the function."""
    given = [
        (each, typ)
        for all, types in zip(ctx.args, ctx.arg_types, strict=True)
        for each, typ in zip(all, types, strict=True)
    ]
    if options is None or len(given) != 1:
        return ctx.default_return_type
    [(argument, typ)] = given
    if isinstance(argument, TempNode):
        found = syntax.decorator_at(ctx.api, argument)
        if found is None:
            return ctx.default_return_type
        expression = found[0].decorators[found[1]]
        application = Application(typ, expression, None, found[0].func, expression)
    else:
        callee = ctx.context.callee if isinstance(ctx.context, CallExpr) else None
        application = Application(typ, ctx.context, argument, options_call=callee)
    return check_argument(ctx.api, program, application, options, ctx.default_return_type)


def _make_factory(ctx: CallContext, program: Program, call: CallExpr, options: Options) -> Type:
    api, factory = ctx.api, get_proper_type(ctx.default_return_type)
    if isinstance(factory, Instance) and factory.type.fullname in _names.FACTORIES:
        return carry(api, factory, options)
    # No hook runs when a nameless callable is applied, so look ahead to what it will be given.
    if found := syntax.decorator_at(api, call):
        typ = _compat.type_below(api, *found)
        application = Application(typ, call, None, found[0].func, call)
    elif (outer := syntax.call_of_result(api, call)) and outer.arg_kinds == [ARG_POS]:
        function = outer.args[0]
        application = Application(_compat.type_of(api, function), outer, function, None, call)
    else:
        return (
            carry(api, factory, options)
            if isinstance(factory, CallableType)
            else ctx.default_return_type
        )
    if not isinstance(factory, CallableType):
        check_argument(api, program, application, options, factory)
        return ctx.default_return_type
    returned = check_argument(api, program, application, options, factory.ret_type)
    return factory.copy_modified(ret_type=returned)


def check_argument(
    api: Api, program: Program, application: Application, options: Options, result: Type
) -> Type:
    """A loop's variable stands for each function that the loop runs over."""
    function = application.expression
    items = list(Flow(api).values(function)) if function else []
    if all(item.expression is function or item.is_collection for item in items):
        return check(api, program, application, options, result)
    _check_items(api, program, items, options._replace(name=None))
    return result


def _check_items(api: Api, program: Program, items: list[Item], options: Options) -> None:
    entry = options.usage(api, ()).entry
    for expression, place, is_collection in items:
        # Agno takes an asynchronous twin as a pair of the function and its tool's name.
        is_twin = False
        if isinstance(expression, TupleExpr) and len(expression.items) == 2:
            expression, is_twin = expression.items[0], True
        typ = _compat.type_of(api, expression)
        if not is_collection:
            application = Application(typ, place, expression, is_listed=not is_twin)
            check(api, program, application, options, typ)
        elif not entry.only_made_tools and not _holds_made_tools(typ, options, api):
            is_here = place is expression
            reason = (
                why_unreadable(api, program, expression, None, entry)
                if is_here
                else unchecked.unknown_function(syntax.spelling(expression))
            )
            if reason:
                program.leave_unchecked(api, reason, place)


def _holds_made_tools(collection: Type, options: Options, api: Api) -> bool:
    entry = options.usage(api, ()).entry
    return all(
        all(is_made_tool(item.type, entry) for item in arm.items())
        if arm.items()
        else is_made_tool(arm.type, entry)
        for arm in arms_of(collection)
    )


def _forwards(api: Api, info: TypeInfo, site: Site) -> bool:
    """Whether a subclass's own `__init__` hands its base the function, or the list, untouched."""
    method = info.get_method("__init__")
    source = method and source_of(api, method.fullname)
    written = (
        source.function(method.fullname, method.line)
        if source and isinstance(method, FuncDef)
        else None
    )
    if written is None:
        return False
    names = {each.arg for each in ast.walk(written.args) if isinstance(each, ast.arg)}
    for call in ast.walk(written):
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(".__init__"):
            keywords = (None, *site.framework.function_keywords)
            passed = [each.value for each in call.keywords if each.arg in keywords]
            passed += [] if site.entry.takes_list else call.args[:1]
            return bool(passed) and all(ast.unparse(each).lstrip("*") in names for each in passed)
    return False


def _is_decorating(ctx: CallContext) -> bool:
    return any(isinstance(each, TempNode) for all in ctx.args[:1] for each in all)


def _lists(ctx: CallContext, call: CallExpr, site: Site) -> list[Expression]:
    keywords = (*site.framework.function_keywords, "tools")
    declared = [
        each
        for name, given in zip(ctx.callee_arg_names, ctx.args, strict=True)
        if name in keywords
        for each in given
    ]
    return _unpacked_lists(ctx.api, call, keywords) + [
        argument
        for argument, name, kind in zip(call.args, call.arg_names, call.arg_kinds, strict=True)
        if name in keywords
        or (
            kind is ARG_POS
            and (
                argument in declared
                or (site.is_wrapper and isinstance(argument, (ListExpr, TupleExpr)))
            )
        )
    ]


def _unpacked_lists(api: Api, call: CallExpr, keywords: tuple[str, ...]) -> list[Expression]:
    """In `Agent(**options)`, those that this module's dict of options begins with."""
    found = []
    for argument, kind in zip(call.args, call.arg_kinds, strict=True):
        variable = getattr(argument, "node", None) if kind is ARG_STAR2 else None
        if not isinstance(variable, Var):
            continue
        if source_of(api, variable.fullname or variable.name) is current_source(api):
            value = first_value(api, variable)
            items = getattr(getattr(value, "analyzed", None) or value, "items", ())
            pairs = [each for each in items if isinstance(each, tuple)]
            found += [item for key, item in pairs if getattr(key, "value", None) in keywords]
    return found


def _function_arguments(
    ctx: CallContext, call: CallExpr, site: Site
) -> list[tuple[Expression, Type]]:
    """The arguments in a function's place, but for a name or None given there."""
    candidates = [
        argument
        for index, (argument, name, kind) in enumerate(
            zip(call.args, call.arg_names, call.arg_kinds, strict=True)
        )
        if name in site.framework.function_keywords
        or (kind is ARG_POS and (index == 0 or _takes_function(ctx, argument, site)))
    ]
    if not candidates or syntax.decorator_at(ctx.api, call):
        return []
    types = {
        expression: typ
        for expressions, inferred in zip(ctx.args, ctx.arg_types, strict=True)
        for expression, typ in zip(expressions, inferred, strict=True)
    }
    typed = [(each, types.get(each) or _compat.type_of(ctx.api, each)) for each in candidates]
    if syntax.call_of_result(ctx.api, call):  # then what might be an option is one
        functions = [each for each in typed if isinstance(get_proper_type(each[1]), FunctionLike)]
        return [] if site.is_wrapper else functions
    return [(argument, typ) for argument, typ in typed if not _is_name_or_none(typ)]


def _takes_function(ctx: CallContext, argument: Expression, site: Site) -> bool:
    formals = zip(ctx.callee_arg_names, ctx.args, ctx.arg_types, strict=True)
    return any(
        name in site.framework.function_keywords
        or (site.is_wrapper and isinstance(get_proper_type(types[0]), CallableType))
        for name, given, types in formals
        if argument in given
    )


def _is_name_or_none(typ: Type) -> bool:
    return all(
        isinstance(arm.type, NoneType) or "builtins.str" in arm.ancestry for arm in arms_of(typ)
    )

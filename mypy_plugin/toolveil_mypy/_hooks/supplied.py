"""The hooks that check hidden values: `bind`, `provide`, and calls that need them bound."""

from collections.abc import Collection

from mypy.nodes import (
    ARG_NAMED_OPT,
    ARG_POS,
    ARG_STAR,
    ARG_STAR2,
    CallExpr,
    Context,
    Expression,
    MemberExpr,
)
from mypy.plugin import FunctionSigContext, MethodContext, MethodSigContext
from mypy.types import (
    CallableType,
    FunctionLike,
    TupleType,
    Type,
    TypedDictType,
    UnionType,
    get_proper_type,
)

from toolveil.rules import unbound
from toolveil_mypy import _compat
from toolveil_mypy._carry.hidden import (
    details_of,
    hidden_of,
    keep_hidden,
    make_hidden,
    unbound_findings,
    with_details,
    with_hidden,
)
from toolveil_mypy._compat import Api, never_crashes
from toolveil_mypy._find.certainty import is_certain


@never_crashes
def bind_signature(ctx: MethodSigContext) -> FunctionLike:
    """Gives `bind` the hidden parameters as keywords, so that mypy's own checks apply."""
    hidden = hidden_of(ctx.type)
    if hidden is None:
        return ctx.default_signature
    is_open = _may_hide_more(ctx.api, ctx.context, hidden.items, receiver_in(ctx.context))
    return _with_keywords(ctx.default_signature, ctx.context, hidden.items, is_open)


@never_crashes
def ainvoke_signature(ctx: MethodSigContext) -> FunctionLike:
    """The last overload takes `self` through a star, and so any number of arguments."""
    signature = ctx.default_signature
    if signature.arg_kinds[0] is not ARG_STAR:
        return signature
    arguments = get_proper_type(signature.arg_types[0])
    without_self = arguments.items[1:] if isinstance(arguments, UnionType) else [arguments]
    return signature.copy_modified(
        arg_types=[UnionType.make_union(without_self), *signature.arg_types[1:]],
        arg_kinds=[ARG_POS, *signature.arg_kinds[1:]],
        arg_names=[None, *signature.arg_names[1:]],
    )


@never_crashes
def provide_signature(ctx: FunctionSigContext) -> FunctionLike:
    """Gives `provide` the hidden parameters of all its tools as keywords."""
    call = ctx.context
    if not isinstance(call, CallExpr):
        return ctx.default_signature
    tools: list[TypedDictType | None] = []
    for argument in ctx.args[0]:
        typ = get_proper_type(_compat.type_of(ctx.api, argument))
        tools += map(hidden_of, typ.items if isinstance(typ, TupleType) else [typ])  # or `*tools`
    declared: dict[str, list[Type]] = {}
    for hidden in filter(None, tools):
        for name, of_value in hidden.items.items():
            declared.setdefault(name, []).append(of_value)
    values = dict(zip(call.arg_names, call.args, strict=True))
    keywords = {
        name: _strictest(ctx.api, types, values.get(name)) for name, types in declared.items()
    }
    is_open = None in tools or _may_hide_more(ctx.api, call, keywords, ctx.args[0])
    return _with_keywords(ctx.default_signature, call, keywords, is_open)


@never_crashes
def mark_bound(ctx: MethodContext) -> Type:
    """Returns the tool's type, in which the names given to `bind` have a value."""
    hidden, call = hidden_of(ctx.type), ctx.context
    if hidden is None:
        return ctx.default_return_type
    if len(hidden.required_keys) == len(hidden.items):
        return ctx.type
    unsettled: set[str] = set()
    if isinstance(call, CallExpr) and ARG_STAR2 not in call.arg_kinds:
        unsettled = hidden.items.keys() - hidden.required_keys - {*call.arg_names}
    bound = with_hidden(ctx.default_return_type, make_hidden(ctx.api, hidden.items, unsettled))
    return with_details(bound, details_of(ctx.type))


@never_crashes
def check_bound(ctx: MethodContext) -> Type:
    hidden = hidden_of(ctx.type) if _compat.is_enabled(ctx.api.options, unbound.CODE) else None
    for finding in unbound_findings(ctx.api, hidden) if hidden else ():
        if all(is_certain(ctx.api, tool) for tool in receiver_in(ctx.context)):
            _compat.report(ctx.api, finding, ctx.context)
    return ctx.default_return_type


@never_crashes
def check_and_keep_hidden(ctx: MethodContext) -> Type:
    return keep_hidden(ctx.type, check_bound(ctx))


def receiver_in(call: Context) -> list[Expression]:
    callee = call.callee if isinstance(call, CallExpr) else None
    return [callee.expr] if isinstance(callee, MemberExpr) else []


def _may_hide_more(
    api: Api, call: Context, known: Collection[str], tools: list[Expression]
) -> bool:
    names = call.arg_names if isinstance(call, CallExpr) else []
    has_other_name = any(name and name not in known for name in names)
    return has_other_name and not all(is_certain(api, tool) for tool in tools)


def _strictest(api: Api, types: list[Type], value: Expression | None) -> Type:
    """Returns the first type that the value does not fit. A meet would refuse too much."""
    if value is not None:
        for typ in types[1:]:
            if typ != types[0] and not _compat.is_subtype(_compat.type_of(api, value, typ), typ):
                return typ
    return types[0]


def _with_keywords(
    signature: CallableType, call: Context, keywords: dict[str, Type], is_open: bool
) -> CallableType:
    """Puts `keywords` before the signature's `**values`, which stays only if it is open."""
    if isinstance(call, CallExpr) and ARG_STAR2 in call.arg_kinds:
        # mypy would test the mapping's values against every keyword not given by name.
        keywords = {name: typ for name, typ in keywords.items() if name in call.arg_names}
        is_open = True
    # `provide` begins with `*tools`, and both end with `**values`.
    parameters = [*zip(signature.arg_types, signature.arg_kinds, strict=True)]
    leading = parameters[:1] if signature.arg_kinds[0] is ARG_STAR else []
    trailing = parameters[len(leading) :] if is_open else []
    parameters = leading + [(typ, ARG_NAMED_OPT) for typ in keywords.values()] + trailing
    return signature.copy_modified(
        arg_types=[typ for typ, _ in parameters],
        arg_kinds=[kind for _, kind in parameters],
        arg_names=[*[None] * len(leading), *keywords, *[None] * len(trailing)],
        definition=None,
    )

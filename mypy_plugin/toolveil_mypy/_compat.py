"""The parts of mypy that are no API: its checker, its errors, its parser and its type algebra.

The rest of the plugin uses only the plugin API, and the classes of nodes and types.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from importlib.util import decode_source
from pathlib import Path
from typing import Concatenate, NoReturn, ParamSpec, TypeVar, cast

from mypy import erasetype, maptype, messages, subtypes, typeops, typevars
from mypy.checker import TypeChecker
from mypy.errorcodes import ErrorCode
from mypy.errors import CompileError
from mypy.nodes import (
    ARG_POS,
    Context,
    Decorator,
    Expression,
    FuncDef,
    MypyFile,
    Node,
    RefExpr,
    SymbolNode,
    TempNode,
    TypeInfo,
)
from mypy.options import Options
from mypy.plugin import (
    CheckerPluginInterface,
    ClassDefContext,
    FunctionContext,
    FunctionSigContext,
    MethodContext,
    MethodSigContext,
)
from mypy.semanal import SemanticAnalyzer
from mypy.server.subexpr import get_subexpressions
from mypy.types import CallableType, Instance, Type, TypeVarId, get_proper_type, has_type_vars

from toolveil import rules
from toolveil.rules.facts import Finding

Api = CheckerPluginInterface
CallContext = FunctionContext | MethodContext

_Context = TypeVar("_Context", bound=CallContext | FunctionSigContext | MethodSigContext)
_Result = TypeVar("_Result", bound=Type)
_Rest = ParamSpec("_Rest")

# Making an ErrorCode registers it, for `enable_error_code` and `disable_error_code`.
_CODES = {
    code: ErrorCode(code, description, "toolveil", code not in rules.OPT_IN_CODES)
    for code, description in rules.CODES.items()
}
_AFTER_MYPYS_OWN_PATCHES = 100
_FAILURE = ErrorCode("toolveil-failure", "Say when the plugin itself fails", "toolveil")


def never_crashes(
    hook: Callable[Concatenate[_Context, _Rest], _Result],
) -> Callable[Concatenate[_Context, _Rest], _Result]:
    """Makes a hook that fails give a note, and fall back on mypy's own answer."""

    @wraps(hook)
    def guarded(ctx: _Context, /, *args: _Rest.args, **kwargs: _Rest.kwargs) -> _Result:
        try:
            return hook(ctx, *args, **kwargs)
        except Exception as error:
            note_failure(ctx.api, error, ctx.context)
        if isinstance(ctx, (FunctionContext, MethodContext)):
            return cast(_Result, ctx.default_return_type)
        return cast(_Result, ctx.default_signature)

    return guarded


def note_failure(api: Api, error: Exception, where: Context) -> None:
    """Says that the plugin has failed, once for each module, so that each one's cache has it."""
    if api.options.raise_exceptions:
        raise error
    earlier = api.msg.errors.error_info_map.get(api.path, ())
    if not any(message.code is _FAILURE for message in earlier):
        with _unwatched(api):
            api.msg.note(
                f"toolveil failed with {type(error).__name__}, so tools in this file may be "
                "unchecked; please report it in toolveil's issue tracker, with the output of "
                "mypy --raise-exceptions",
                where,
                code=_FAILURE,
            )


def report(api: Api, finding: Finding, where: Context) -> None:
    with _unwatched(api):
        api.fail(finding.message, where, code=_CODES[finding.code])


def is_silenced(api: Api, code: str, where: Context) -> bool:
    """True if the code is disabled, or an ignore comment on that line names it."""
    errors = api.msg.errors
    ignored = errors.ignored_lines.get(api.path, {}).get(where.line, ())
    return code in ignored or not errors.is_error_code_enabled(_CODES[code])


@contextmanager
def _unwatched(api: Api) -> Iterator[None]:
    """Suspends the error watchers, to which an error means that an overload failed."""
    watchers = api.msg.errors._watchers
    suspended = watchers.copy()
    watchers.clear()
    try:
        yield
    finally:
        watchers.extend(suspended)


def is_enabled(options: Options, code: str) -> bool:
    return _CODES[code] in options.enabled_error_codes


def is_reported(api: Api) -> bool:
    """False in an installed library, and in a function that mypy is going to check again."""
    checker = _checker(api)
    return not checker.current_node_deferred and api.path not in checker.errors.ignored_files


class _ClassChecker:
    """Stands in for the type checker, which has no hook for a class, after semantic analysis."""

    current_node_deferred = False

    def __init__(self, analyzer: SemanticAnalyzer) -> None:
        self.tree, self.path = analyzer.cur_mod_node, analyzer.cur_mod_node.path
        self.modules, self.options = analyzer.modules, analyzer.options
        self.errors, self.msg = analyzer.errors, analyzer.msg
        self.named_generic_type = analyzer.named_type

    def fail(self, message: str, where: Context, code: ErrorCode) -> None:
        self.msg.fail(message, where, code=code)


def after_analysis(ctx: ClassDefContext, check: Callable[[Api], None]) -> None:
    """Has mypy call `check` once every name in the class's module is resolved."""
    analyzer = cast(SemanticAnalyzer, ctx.api)
    checker = _ClassChecker(analyzer)
    api = cast(Api, checker)

    def patch() -> None:
        # The analyzer has moved on to other files by now.
        checker.errors.set_file(checker.path, checker.tree.fullname, checker.options)
        try:
            check(api)
        except Exception as error:
            note_failure(api, error, ctx.cls)

    if is_reported(api):
        analyzer.schedule_patch(_AFTER_MYPYS_OWN_PATCHES, patch)


def abort(message: str) -> NoReturn:
    raise CompileError(message.splitlines())


def restart_daemon_on_change(entry_module: str, fingerprint: str) -> None:
    """Sets the plugin's `__version__`, since `dmypy run` compares only that and one file."""
    sys.modules[entry_module].__version__ = fingerprint  # type: ignore[attr-defined]


def current_module(api: Api) -> MypyFile:
    return _checker(api).tree


def modules(api: Api) -> dict[str, MypyFile]:
    return _checker(api).modules


def depend_on(api: Api, module: MypyFile) -> None:
    """Has the current module checked again when another changes, which it need not import."""
    current_module(api).module_refs.add(module.fullname)


def source_text(api: Api, module: MypyFile) -> str:
    """Returns the text that mypy checks, which under an editor is the unsaved buffer."""
    errors = api.msg.errors
    path = errors.find_shadow_file_mapping(module.path) or module.path
    # Not errors.read_source: it also splits lines at a form feed, which Python does not.
    try:
        return decode_source(Path(path).read_bytes())
    except (OSError, SyntaxError, UnicodeError):
        return ""


def loaded_class(api: Api, fullname: str) -> TypeInfo | None:
    node = module_member(_checker(api).modules, fullname)
    return node if isinstance(node, TypeInfo) else None


def module_member(modules: dict[str, MypyFile], fullname: str) -> SymbolNode | None:
    module, _, name = fullname.rpartition(".")
    symbol = modules[module].names.get(name) if module in modules else None
    return symbol.node if symbol else None


def type_of(api: Api, expression: Expression, expected: Type | None = None) -> Type:
    """Infers a type and leaves no trace: mypy reports the expression's errors in its own time."""
    checker = _checker(api)
    # On its last pass, mypy gives Any for what is not inferred yet, and defers nothing.
    current_pass, checker.pass_num = checker.pass_num, checker.last_pass
    try:
        with api.msg.filter_errors(filter_deprecated=True), checker.local_type_map:
            return api.get_expression_type(expression, expected)
    finally:
        checker.pass_num = current_pass


def function_type(api: Api, function: FuncDef) -> Type:
    return typeops.function_type(function, api.named_generic_type("builtins.function", []))


def member_type(instance: Instance, name: str) -> Type | None:
    return subtypes.find_member(name, instance, instance)


def type_text(api: Api, typ: Type) -> str:
    return messages.format_type(typ, api.options)


def inferred_type(api: Api, expression: Expression) -> Type | None:
    return _checker(api).lookup_type_or_none(expression)


def type_below(api: Api, decorator: Decorator, index: int) -> Type:
    """Infers the type that reaches `decorator.decorators[index]`, after those below it."""
    checker = _checker(api)
    typ: Type = checker.function_type(decorator.func)
    for below in reversed(decorator.decorators[index + 1 :]):
        name = below.fullname if isinstance(below, RefExpr) else None
        with api.msg.filter_errors(filter_deprecated=True):
            callee, argument = type_of(api, below), TempNode(typ, context=below)
            typ, _ = checker.expr_checker.check_call(
                callee, [argument], [ARG_POS], below, callable_name=name or None
            )
    return typ


def call_signature(instance: Instance) -> Type | None:
    return subtypes.find_member("__call__", instance, instance, is_operator=True)


def partial_signature(instance: Instance) -> CallableType | None:
    """Returns what mypy's own plugin has worked out for a `functools.partial`."""
    signature = get_proper_type(attached(instance, "__mypy_partial"))
    return signature if isinstance(signature, CallableType) else None


def attach(instance: Instance, key: str, value: Type) -> Instance:
    """Carries a type on another, unseen in messages but kept by the cache and the daemon."""
    return instance.copy_with_extra_attr(key, value)


def attached(instance: Instance, key: str) -> Type | None:
    return instance.extra_attrs.attrs.get(key) if instance.extra_attrs else None


def all_attached(instance: Instance) -> dict[str, Type]:
    return instance.extra_attrs.attrs if instance.extra_attrs else {}


def subexpressions(node: Node) -> Sequence[Expression]:
    return get_subexpressions(node)


def is_subtype(left: Type, right: Type) -> bool:
    return subtypes.is_subtype(left, right)


def erase_variables(typ: Type, variables: Sequence[TypeVarId]) -> Type:
    return erasetype.erase_typevars(typ, variables) if variables else typ


def erase_all_variables(typ: Type) -> Type:
    return erasetype.erase_typevars(typ)


def as_base(instance: Instance, fullname: str) -> Instance:
    base = next(cls for cls in instance.type.mro if cls.fullname == fullname)
    return maptype.map_instance_to_supertype(instance, base)


def has_variables(typ: Type) -> bool:
    return has_type_vars(typ)


def any_instance(info: TypeInfo) -> Type:
    return typevars.fill_typevars_with_any(info)


def _checker(api: Api) -> TypeChecker:
    return api  # type: ignore[return-value]  # `cast` would be one more call, in every hook

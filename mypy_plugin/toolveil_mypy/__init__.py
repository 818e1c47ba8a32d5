"""toolveil's mypy plugin. Turn it on with `plugins = ["toolveil_mypy"]`.

This module maps names to hooks. `toolveil.rules` decides what is a finding.
"""

from collections.abc import Callable
from functools import partial

from mypy.nodes import MypyFile, TypeInfo, Var
from mypy.options import Options
from mypy.plugin import (
    ClassDefContext,
    FunctionContext,
    FunctionSigContext,
    MethodContext,
    MethodSigContext,
    Plugin,
    ReportConfigContext,
)
from mypy.types import FunctionLike, Type

from toolveil._static import config
from toolveil_mypy import _cache_keys, _compat, _names
from toolveil_mypy._hooks import classes, limits, methods, registrations, supplied, toolsets
from toolveil_mypy._read.program import Program

__all__ = ["plugin"]

_METHOD_HOOKS: dict[str, Callable[[MethodContext], Type]] = {
    f"{_names.TOOL}.bind": supplied.mark_bound,
    f"{_names.TOOL}.limit": limits.check_limit,
    f"{_names.TOOL}.invoke": supplied.check_bound,
    f"{_names.TOOL}.ainvoke": supplied.check_bound,
    f"{_names.TOOL}.as_function": supplied.check_and_keep_hidden,
    f"{_names.TOOL}.__get__": methods.bind_tool,
    f"{_names.STRANDS_TOOL}.__get__": methods.bind_strands_tool,
}
_METHOD_SIGNATURE_HOOKS = {
    f"{_names.TOOL}.bind": supplied.bind_signature,
    f"{_names.TOOL}.ainvoke": supplied.ainvoke_signature,
}
_FACTORY_CALLS = {f"{name}.__call__" for name in _names.FACTORIES}
_OWN_METHODS = {"__call__", "__init__", *(name.rpartition(".")[2] for name in _METHOD_HOOKS)}


class _ToolveilPlugin(Plugin):
    """mypy gives a call to the first plugin that asks for it, so each `get_` asks for little."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._config = config.for_mypy(options.config_file)
        self._program = Program(self._config)
        self._method_names = self._program.method_names | _OWN_METHODS
        self._fingerprint = _cache_keys.fingerprint(self._config)
        _compat.restart_daemon_on_change(__name__, self._fingerprint)

    def set_modules(self, modules: dict[str, MypyFile]) -> None:
        # Raised from __init__, the error would crash a running daemon.
        if self._config.error:
            _compat.abort(self._config.error)
        super().set_modules(modules)
        self._program.modules = modules

    def report_config_data(self, ctx: ReportConfigContext) -> object:
        return [self._fingerprint, _cache_keys.beyond_types(ctx.path)]

    def get_function_signature_hook(
        self, fullname: str
    ) -> Callable[[FunctionSigContext], FunctionLike] | None:
        return supplied.provide_signature if fullname == _names.PROVIDE else None

    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], FunctionLike] | None:
        return _METHOD_SIGNATURE_HOOKS.get(fullname)

    def get_customize_class_mro_hook(
        self, fullname: str
    ) -> Callable[[ClassDefContext], None] | None:
        # get_base_class_hook would suit better, but pydantic's plugin needs it for these classes.
        if not self._program.has_tool_classes():
            return None
        return partial(classes.check_later, program=self._program)

    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        program = self._program
        # A name such as "<list>" stands for a literal or a comprehension.
        if fullname.startswith(("builtins.", "<")) or not program.has_frameworks():
            return None
        node = _compat.module_member(program.modules, fullname)
        if isinstance(node, TypeInfo):
            if registrar := program.registrar_of_class(node):
                hook = registrations.call_class
                return partial(hook, program=program, info=node, registrar=registrar)
            return toolsets.note_fields if fullname == _names.TOOLSET else None
        if registrar := program.registrar_named(fullname):
            return partial(registrations.call_registrar, program=program, registrar=registrar)
        if fullname.startswith("__init__ of "):
            return partial(registrations.call_super_init, program=program)
        if isinstance(node, Var) or "." not in fullname:  # a local name has no module
            return partial(registrations.call_variable, program=program, fullname=fullname)
        return None

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        program, (owner, _, method) = self._program, fullname.rpartition(".")
        if method not in self._method_names or not program.has_frameworks():
            return None
        if fullname in _FACTORY_CALLS:
            return partial(registrations.apply_own_factory, program=program)
        if method == "__init__" and program.is_registering_class(owner):
            return partial(registrations.call_super_init, program=program)
        if program.may_be_registering_method(owner, method):
            return partial(registrations.call_method, program=program, method=method)
        return _METHOD_HOOKS.get(fullname)


def plugin(version: str) -> type[Plugin]:
    return _ToolveilPlugin

"""toolveil's mypy plugin. Turn it on with `plugins = ["toolveil_mypy"]`.

`_hooks.by_name` maps names to hooks. `toolveil.rules` decides what is a finding.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from mypy.nodes import MypyFile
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
from toolveil_mypy._find.program import Program

if TYPE_CHECKING:
    from toolveil_mypy._hooks.by_name import Hooks

__all__ = ["plugin"]

_BIND = f"{_names.TOOL}.bind"
_AINVOKE = f"{_names.TOOL}.ainvoke"


class _ToolveilPlugin(Plugin):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._config = config.for_mypy(options.config_file)
        self._program = Program(self._config)
        self._methods = {*self._program.method_names, *_names.OWN_METHODS}
        self._fingerprint = _cache_keys.fingerprint(self._config)
        _compat.restart_daemon_on_change(__name__, self._fingerprint)

    @cached_property
    def _hooks(self) -> "Hooks":
        # Imported late, so that a program with no framework does not pay for the rules.
        from toolveil_mypy._hooks.by_name import Hooks

        return Hooks(self._program)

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
        return self._hooks.provide_signature if fullname == _names.PROVIDE else None

    def get_method_signature_hook(
        self, fullname: str
    ) -> Callable[[MethodSigContext], FunctionLike] | None:
        if fullname == _BIND:
            return self._hooks.bind_signature
        return self._hooks.ainvoke_signature if fullname == _AINVOKE else None

    def get_customize_class_mro_hook(
        self, fullname: str
    ) -> Callable[[ClassDefContext], None] | None:
        # get_base_class_hook would suit better, but pydantic's plugin needs it for these classes.
        return self._hooks.check_class if self._program.has_tool_classes() else None

    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        # A name such as "<list>" stands for a literal or a comprehension.
        if self._program.has_frameworks() and not fullname.startswith(("builtins.", "<")):
            return self._hooks.of_function(fullname)
        return None

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        if self._program.has_frameworks() and fullname.rpartition(".")[2] in self._methods:
            return self._hooks.of_method(fullname)
        return None


def plugin(version: str) -> type[Plugin]:
    return _ToolveilPlugin

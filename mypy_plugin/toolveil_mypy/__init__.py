"""toolveil's mypy plugin. Turn it on with `plugins = ["toolveil_mypy"]`.

This module maps names to hooks. `toolveil.rules` decides what is a finding.
"""

from collections.abc import Callable
from functools import partial

from mypy.nodes import MypyFile, TypeInfo, Var
from mypy.options import Options
from mypy.plugin import FunctionContext, MethodContext, Plugin, ReportConfigContext
from mypy.types import Type

from toolveil_mypy import _compat, _config, _names
from toolveil_mypy._hooks import made, methods, probes, project_calls, supplied, toolsets
from toolveil_mypy._program import Program, Survey
from toolveil_mypy._read.entries import HANDWRITTEN
from toolveil_mypy._read.source import modules_read
from toolveil_mypy._sidecar import Sidecar

__all__ = ["plugin"]

_METHOD_HOOKS: dict[str, Callable[[MethodContext], Type]] = {
    f"{_names.TOOL}.bind": supplied.mark_bound,
    f"{_names.TOOL}.invoke": supplied.check_bound,
    f"{_names.TOOL}.ainvoke": supplied.check_bound,
    f"{_names.TOOL}.as_function": supplied.check_and_keep_hidden,
    f"{_names.TOOL}.__get__": methods.bind_tool,
    f"{_names.STRANDS_TOOL}.__get__": methods.bind_strands_tool,
}
_FUNCTION_SIGNATURE_HOOKS = {_names.PROVIDE: supplied.provide_signature}
_METHOD_SIGNATURE_HOOKS = {
    f"{_names.TOOL}.bind": supplied.bind_signature,
    f"{_names.TOOL}.ainvoke": supplied.ainvoke_signature,
}
_PROBE_HOOKS = {_names.PROBE: probes.examine, _names.RECEIVER_PROBE: project_calls.apply_hints}
_FACTORY_CALLS = {f"{name}.__call__" for name in _names.FACTORIES}


class _ToolveilPlugin(Plugin):
    def __init__(
        self, options: Options, config: _config.Config | None = None, survey: Survey | None = None
    ) -> None:
        super().__init__(options)
        self._config = config or _config.read(options.config_file)
        self._program = Program(self._config, survey)
        self._entries = self._program.entries
        # mypy asks these about every annotation and every call, so each is just a table's `get`.
        type_hooks = {"builtins.str": partial(probes.analyse_str, program=self._program)}
        self.get_type_analyze_hook = type_hooks.get  # type: ignore[method-assign, assignment]
        self.get_function_signature_hook = _FUNCTION_SIGNATURE_HOOKS.get  # type: ignore[method-assign, assignment]
        self.get_method_signature_hook = _METHOD_SIGNATURE_HOOKS.get  # type: ignore[method-assign, assignment]
        self._sidecar = Sidecar(options.cache_dir)
        self._fingerprint = _config.fingerprint(self._config)
        _compat.restart_daemon_on_change(__name__, self._fingerprint)

    def set_modules(self, modules: dict[str, MypyFile]) -> None:
        # Raised from __init__, the error would crash a running daemon.
        if self._config.error:
            _compat.abort(self._config.error)
        super().set_modules(modules)
        self._entries.modules = modules

    def report_config_data(self, ctx: ReportConfigContext) -> object:
        if ctx.is_check:
            read = self._sidecar.stored(ctx.id)
        else:
            read = self._sidecar.store(ctx.id, modules_read.get(ctx.id, ()))
        survey = self._program.survey
        if survey and ctx.id in survey.private:
            return [
                self._fingerprint,
                read,
                ctx.path,
                survey.private[ctx.id],
                survey.receivers.get(ctx.id),
            ]
        return [self._fingerprint, read] if read else self._fingerprint

    def get_additional_deps(self, file: MypyFile) -> list[tuple[int, str, int]]:
        survey = self._program.survey
        classes = survey.receivers.get(file.fullname, {}).values() if survey else ()
        return [(10, name.rpartition(".")[0], -1) for name in classes]

    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        program = self._program
        if fullname in _PROBE_HOOKS:
            return partial(_PROBE_HOOKS[fullname], program=program)
        # A name such as "<list>" stands for a literal or a comprehension.
        if not self._entries.is_in_use or fullname.startswith(("builtins.", "<")):
            return None
        node = _compat.module_member(self._entries.modules, fullname)
        if isinstance(node, TypeInfo) and (site := self._entries.for_class(node)):
            return partial(made.call_class, program=program, info=node, site=site)
        if not isinstance(node, TypeInfo) and (site := self._entries.named(fullname)):
            return partial(made.call_entry, program=program, site=site)
        if fullname == _names.TOOLSET:
            return toolsets.note_fields
        if fullname in HANDWRITTEN:
            return partial(made.call_handwritten, program=program)
        if fullname.startswith("__init__ of "):
            return partial(made.call_super_init, program=program)
        if isinstance(node, Var) or "." not in fullname:  # a local name has no module
            return partial(made.call_variable, program=program, fullname=fullname)
        return (
            partial(project_calls.call_project, program=program)
            if program.is_surveyed(fullname)
            else None
        )

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        if not self._entries.is_in_use:
            return None
        program, method = self._program, fullname.rpartition(".")[2]
        if fullname in _FACTORY_CALLS:
            return partial(made.apply_own_factory, program=program)
        if method == "__init__" and self._entries.has_class(fullname.rpartition(".")[0]):
            return partial(made.call_super_init, program=program)
        if method in self._entries.method_names and self._entries.has_method(fullname):
            return partial(made.call_method, program=program, method=method)
        if fullname not in _METHOD_HOOKS and program.is_surveyed(fullname):
            return partial(project_calls.call_project, program=program)
        return _METHOD_HOOKS.get(fullname)


def plugin(version: str) -> type[Plugin]:
    return _ToolveilPlugin

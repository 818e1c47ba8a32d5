"""Gets a hook called where mypy has none: at a class, or at a callee whose type is unknown.

Before a module is analysed, such statements get a probe in front of them: a call that does
nothing, and whose hook looks at the statement.
"""

from collections.abc import Iterator, Mapping
from typing import cast

from mypy.nodes import (
    AssignmentStmt,
    ClassDef,
    Decorator,
    FuncDef,
    ImportFrom,
    MypyFile,
    OverloadedFuncDef,
    Statement,
    TryStmt,
)
from mypy.options import Options
from mypy.plugin import AnalyzeTypeContext, FunctionContext
from mypy.types import Instance, Type

from toolveil.rules import unchecked
from toolveil_mypy import _compat, _names
from toolveil_mypy._compat import never_crashes
from toolveil_mypy._hooks import classes, project_calls, sweep
from toolveil_mypy._program import Program
from toolveil_mypy._read import syntax
from toolveil_mypy._read.entries import package_of
from toolveil_mypy._read.source import modules_read


def analyse_str(ctx: AnalyzeTypeContext, program: Program) -> Type:
    """Gives `str` its usual meaning, and plants the probes if this is the start of a module."""
    builtins = program.entries.modules["builtins"].names
    if begun := _compat.module_being_begun(ctx):
        module, options = begun
        modules_read.pop(module.fullname, None)
        program.entries.notice_frameworks()
        if _is_wanted(program, options) and not _compat.is_silenced(ctx, module):
            fallback = Instance(builtins["function"].node, [])  # type: ignore[arg-type]
            _Planter(program, options, module.fullname, fallback).plant_module(module.defs)
            if program.survey:
                _skip_failing_imports(module.defs, program.entries.modules)
    return _compat.usual_type(ctx, builtins["str"].node)  # type: ignore[arg-type]


@never_crashes
def examine(ctx: FunctionContext, program: Program) -> Type:
    api, line = ctx.api, ctx.context.line
    if line == 0:
        program.record(
            api, "module", expected=program.expected.pop(_compat.current_module(api).fullname, [])
        )
    else:
        program.record(api, "reached", line=line)
    statement = next((each for each in syntax.statements_at(api, line) if each.line == line), None)
    for each, skipped in (
        _covered(statement, api.options) if statement and _compat.is_reported(api) else ()
    ):
        if isinstance(each, ClassDef):
            classes.check_class(api, program, each.info)
        elif _is_sweeping(program, api.options):
            sweep.sweep(api, program, each, skipped)
    return ctx.default_return_type


def _skip_failing_imports(statements: list[Statement], modules: Mapping[str, MypyFile]) -> None:
    """Of `try: from a import X` and `except ImportError: from b import X`, mypy keeps the first."""
    for statement in statements:
        if isinstance(statement, TryStmt) and any(
            isinstance(each, ImportFrom) and sweep.missing_package(each, modules)
            for each in statement.body.body
        ):
            fallback = [each for handler in statement.handlers for each in handler.body]
            if any(isinstance(each, ImportFrom) and package_of(each.id) for each in fallback):
                statement.body.body = [each for each in fallback if isinstance(each, ImportFrom)]


def _is_sweeping(program: Program, options: Options) -> bool:
    return program.survey is not None or _compat.is_enabled(options, unchecked.CODE)


def _is_wanted(program: Program, options: Options) -> bool:
    return _is_sweeping(program, options) or program.entries.has_tool_classes()


def _function(statement: Statement) -> FuncDef | None:
    function = statement.func if isinstance(statement, Decorator) else statement
    return function if isinstance(function, FuncDef) else None


def _is_skipped(function: FuncDef, options: Options) -> bool:
    return function.is_dynamic() and not options.check_untyped_defs


def _covered(
    statement: Statement, options: Options, skipped: FuncDef | None = None, is_shut: bool = False
) -> Iterator[tuple[Statement, FuncDef | None]]:
    """The statement, and those within it where no probe can be: in a class, or in skipped code."""
    yield statement, skipped
    if function := _function(statement):
        skipped = function if _is_skipped(function, options) else None
        is_shut = skipped is not None
    for suite in syntax.suites(statement) if is_shut or isinstance(statement, ClassDef) else ():
        for inner in suite:
            yield from _covered(inner, options, skipped, is_shut=True)


class _Planter:
    def __init__(self, program: Program, options: Options, module: str, fallback: Instance) -> None:
        self._options = options
        self._fallback = fallback
        self._is_sweeping = _is_sweeping(program, options)
        self._is_surveying = program.survey is not None
        self._expected = program.expected.setdefault(module, []) if program.survey else []
        self._receivers: Mapping[str, str] = (
            program.survey.receivers.get(module, {}) if program.survey else {}
        )

    def plant_module(self, statements: list[Statement]) -> None:
        if any(map(_compat.is_probe, statements)):  # the daemon analyses a tree again
            return
        self._plant(statements, is_open=True)
        if self._is_surveying:
            statements.insert(0, _compat.probe(_names.PROBE, 0, self._fallback))

    def _plant(self, statements: list[Statement], is_open: bool) -> None:
        planted: list[Statement] = []
        for statement in statements:
            if _compat.is_probe(statement):
                return
            if is_open and any(
                self._is_of_interest(each) for each, _ in _covered(statement, self._options)
            ):
                planted.append(_compat.probe(_names.PROBE, statement.line, self._fallback))
                if self._is_surveying and sweep.names_a_registration(statement):
                    self._expected.append(statement.line)
            planted.append(statement)
            function = _function(statement)
            is_open_inside = is_open and not isinstance(statement, (ClassDef, OverloadedFuncDef))
            if function:
                is_open_inside = not _is_skipped(function, self._options)
            for suite in syntax.suites(statement):
                self._plant(cast(list[Statement], suite), is_open_inside)
            if function and self._receivers and project_calls.has_hints(function, self._receivers):
                probe = _compat.probe(_names.RECEIVER_PROBE, function.line, self._fallback)
                function.body.body.insert(0, probe)
        statements[:] = planted

    def _is_of_interest(self, statement: Statement) -> bool:
        if not isinstance(statement, ClassDef):
            return self._is_sweeping and sweep.may_register(statement)
        body = statement.defs.body
        named = [
            n
            for each in body
            for n in (each.lvalues if isinstance(each, AssignmentStmt) else [each])
        ]
        return bool(statement.base_type_exprs) and any(
            getattr(each, "name", "") in classes.MEMBERS for each in named
        )

"""Checks a class that is a tool, or that lists its methods as tools."""

from functools import partial

from mypy.nodes import Context, FuncDef, TypeInfo
from mypy.plugin import ClassDefContext

from toolveil._static.entries import TOOL_CLASSES
from toolveil.rules import findings_of, private
from toolveil.rules.catalog import RULES
from toolveil.rules.facts import Finding, Usage
from toolveil.rules.roles import case_of
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._find.functions import read_method
from toolveil_mypy._find.program import Program
from toolveil_mypy._find.tool_classes import ToolClass
from toolveil_mypy._hooks.check import place_of_parameter, report


def check_later(ctx: ClassDefContext, program: Program) -> None:
    """Has a tool class checked once its methods are analysed. For now only its bases are."""
    info = ctx.cls.info
    if base := next((cls for cls in info.mro[1:] if cls.fullname in TOOL_CLASSES), None):
        _compat.after_analysis(ctx, partial(_check_class, program=program, info=info, base=base))


def _check_class(api: Api, program: Program, info: TypeInfo, base: TypeInfo) -> None:
    tool_class = ToolClass(api, info, base, TOOL_CLASSES[base.fullname])
    usage = program.usage(api, tool_class.options())
    for methods in tool_class.tools():
        for method in methods:
            # What an inherited method has wrong by itself is reported on its own class.
            if method.info is info or usage.schema or usage.entry.methods_attribute:
                _check_method(api, info, method, usage, is_twin=method is not methods[0])


def _check_method(api: Api, info: TypeInfo, method: FuncDef, usage: Usage, is_twin: bool) -> None:
    """Checks `_run`, or its asynchronous twin `_arun`."""
    subject = read_method(api, method)
    if subject is None:
        return
    findings = findings_of(case_of(subject.facts, usage), RULES)
    if is_twin and usage.schema:  # they share the schema, and so what is private in it
        findings = [finding for finding in findings if finding.code != private.CODE]

    def place_of(finding: Finding) -> Context:
        if method.info is not info:
            return info.defn
        return place_of_parameter(subject, finding.name) or method

    report(api, findings, place_of)

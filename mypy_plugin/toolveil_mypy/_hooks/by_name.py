"""Maps the full name of what is called to its hook.

mypy gives a call to the first plugin that asks for it, so each function here asks for little.
"""

from collections.abc import Callable
from functools import partial

from mypy.nodes import TypeInfo, Var
from mypy.plugin import ClassDefContext, FunctionContext, MethodContext
from mypy.types import Type

from toolveil_mypy import _compat, _names
from toolveil_mypy._find.program import Program
from toolveil_mypy._hooks import classes, limits, methods, registrations, supplied, toolsets

_METHOD_HOOKS: dict[str, Callable[[MethodContext], Type]] = {
    f"{_names.TOOL}.bind": supplied.mark_bound,
    f"{_names.TOOL}.limit": limits.check_limit,
    f"{_names.TOOL}.invoke": supplied.check_bound,
    f"{_names.TOOL}.ainvoke": supplied.check_bound,
    f"{_names.TOOL}.as_function": supplied.check_and_keep_hidden,
    f"{_names.TOOL}.__get__": methods.bind_tool,
    f"{_names.STRANDS_TOOL}.__get__": methods.bind_strands_tool,
}
_FACTORY_CALLS = {f"{name}.__call__" for name in _names.FACTORIES}


class Hooks:
    provide_signature = staticmethod(supplied.provide_signature)
    bind_signature = staticmethod(supplied.bind_signature)
    ainvoke_signature = staticmethod(supplied.ainvoke_signature)

    def __init__(self, program: Program) -> None:
        self._program = program

    def check_class(self, context: ClassDefContext) -> None:
        classes.check_later(context, program=self._program)

    def of_function(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        program = self._program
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

    def of_method(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        program = self._program
        if fullname in _METHOD_HOOKS:
            return _METHOD_HOOKS[fullname]
        if fullname in _FACTORY_CALLS:
            return partial(registrations.apply_own_factory, program=program)
        owner, _, method = fullname.rpartition(".")
        if method == "__init__" and program.is_registering_class(owner):
            return partial(registrations.call_super_init, program=program)
        if program.may_be_registering_method(owner, method):
            return partial(registrations.call_method, program=program, method=method)
        return None

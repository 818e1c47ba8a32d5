"""Finds the entry that a method or a variable stands for."""

import ast

from mypy.nodes import MemberExpr, RefExpr, Var
from mypy.types import FunctionLike, Instance, Type, TypeType, TypeVarType, get_proper_type

from toolveil._static.entries import Registrar
from toolveil_mypy import _compat
from toolveil_mypy._compat import Api
from toolveil_mypy._find.program import Program
from toolveil_mypy._read.source import assigned_value, first_value
from toolveil_mypy._read.types import union_of


def of_method(program: Program, receiver: Type, method: str) -> Registrar | None:
    """`receiver` is the type before the dot: an instance, a class, or a union of them."""
    owner = get_proper_type(receiver)
    if isinstance(owner, TypeType):
        owner = owner.item
    if isinstance(owner, TypeVarType):
        owner = get_proper_type(owner.upper_bound)
    if isinstance(owner, FunctionLike) and owner.is_type_obj():
        return program.registrar_of_method(owner.type_object(), method)
    for member in union_of(owner):
        if isinstance(member, Instance) and (
            found := program.registrar_of_method(member.type, method)
        ):
            return found
    return None


def of_variable(api: Api, program: Program, reference: RefExpr) -> Registrar | None:
    """Finds the entry that a variable was assigned, as in `tool = server.tool`."""
    variable = reference.node
    if not isinstance(variable, Var):
        return None
    match first_value(api, variable):
        case RefExpr(fullname=fullname) if registrar := program.registrar_named(fullname):
            return registrar
        case MemberExpr(expr=owner, name=method) if method in program.method_names:
            return of_method(program, _compat.type_of(api, owner), method)
        case None if isinstance(get_proper_type(variable.type), FunctionLike):
            return _of_imported(api, program, variable)
    return None


def _of_imported(api: Api, program: Program, variable: Var) -> Registrar | None:
    """Reads the assignment from its module's source, since mypy's cache has no statements."""
    match assigned_value(api, variable):
        case source, ast.Attribute(value=owner, attr=method) if method in program.method_names:
            server = source.symbol(owner)
            if isinstance(server, Var) and server.type:
                return of_method(program, server.type, method)
    return None

"""Facts about a class that its syntax alone gives."""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache

from toolveil._static.entries import framework_of

KNOWN_TO_PYDANTIC = {
    *("builtins", "collections", "datetime", "decimal", "enum", "fractions", "ipaddress"),
    *("numbers", "os", "pathlib", "re", "types", "typing", "uuid", "zoneinfo", "_collections_abc"),
    *("pydantic", "pydantic_core", "typing_extensions", "toolveil"),
}
SCHEMA_HOOKS = {"__get_pydantic_core_schema__", "__get_validators__", "__init_subclass__"}
SCHEMA_OVERRIDES = ("args", "get_input_schema", "tool_call_schema")
"""A tool class that has one of these makes its schema in a way of its own."""
_NEUTRAL_BASES = ("builtins.object", "typing.Generic", "typing.Protocol")


def is_opaque(mro: Iterable[tuple[str, ast.ClassDef | None]]) -> bool:
    """True if no class of an MRO gives pydantic anything to go by. Each has its source, if read."""
    verdicts = [_adds_no_schema(name, body) for name, body in mro if name not in _NEUTRAL_BASES]
    return bool(verdicts) and all(verdicts)


@lru_cache(maxsize=1024)
def config_in(cls: ast.ClassDef) -> ast.expr | None:
    """Returns a model's `model_config`, or a dict in its place for the other ways to say the same.

    class Order(BaseModel, alias_generator=to_camel): ...
    """
    settings = {keyword.arg: keyword.value for keyword in cls.keywords}
    for statement in cls.body:
        if isinstance(statement, ast.ClassDef) and statement.name == "Config":
            settings |= _assigned_in(statement)
    if generator := settings.get("alias_generator"):
        return ast.Dict([ast.Constant("alias_generator")], [generator])
    return _assigned_in(cls).get("model_config")


def _assigned_in(cls: ast.ClassDef) -> dict[str | None, ast.expr]:
    assigned: dict[str | None, ast.expr] = {}
    for statement in cls.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value) if (
                value
            ):
                assigned[name] = value
    return assigned


def words_in(definition: ast.AST) -> Iterator[str]:
    """Yields each name that a class or a function defines or uses."""
    for node in ast.walk(definition):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.arg(name) | ast.keyword(str(name)):
                yield name
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name


def _adds_no_schema(fullname: str, body: ast.ClassDef | None) -> bool:
    package = fullname.partition(".")[0]
    # A framework may well fill a parameter that has one of its own classes.
    if package in KNOWN_TO_PYDANTIC or framework_of(fullname):
        return False
    if body is None:
        return package in sys.stdlib_module_names
    return not (body.decorator_list or body.keywords) and SCHEMA_HOOKS.isdisjoint(words_in(body))

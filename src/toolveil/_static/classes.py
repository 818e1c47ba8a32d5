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
def alias_generator_in(cls: ast.AST) -> ast.expr | None:
    """Finds a model's `alias_generator`: in its `model_config`, its `Config` or its keywords."""
    for node in ast.walk(cls):
        match node:
            case ast.keyword("alias_generator", value):
                return value
            case ast.Assign([ast.Name("alias_generator")], value):
                return value
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if isinstance(key, ast.Constant) and key.value == "alias_generator":
                        return value
    return None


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

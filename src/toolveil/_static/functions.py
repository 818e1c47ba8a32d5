"""Facts about a function or a class that its syntax alone gives."""

import ast
from functools import lru_cache

FunctionSyntax = ast.FunctionDef | ast.AsyncFunctionDef


def parameters_of(given: ast.arguments) -> list[ast.arg]:
    """Returns every parameter, variadic ones too, in the order of the signature."""
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [item for item in every if item]


def defaults_of(given: ast.arguments) -> dict[str, ast.expr]:
    positional = zip(
        reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False
    )
    pairs = [*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    return {parameter.arg: default for parameter, default in pairs if default}


def is_used(function: ast.AST, name: str) -> bool:
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(function))


def is_used_as_object(function: ast.AST, name: str) -> bool:
    """True if the body only reads attributes of the parameter, which a dict would not have."""
    nodes = list(ast.walk(function))
    uses = [node for node in nodes if isinstance(node, ast.Name) and node.id == name]
    attributes = [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.value in uses]
    # Any other use may be the test, or the conversion, that makes it work.
    return len(attributes) == len(uses) and not all(
        hasattr(dict, attribute) for attribute in attributes
    )


def is_quoted(parameter: ast.arg, module: ast.Module) -> bool:
    """True if the annotation is a string at run time, by quotes or by the `__future__` import."""
    imports = (node for node in module.body if isinstance(node, ast.ImportFrom))
    futures = (alias for node in imports if node.module == "__future__" for alias in node.names)
    is_postponed = any(alias.name == "annotations" for alias in futures)
    return is_postponed or isinstance(parameter.annotation, ast.Constant)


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

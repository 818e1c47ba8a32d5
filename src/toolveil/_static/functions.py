"""The parameters of a function, as its syntax has them."""

import ast

from toolveil.rules.facts import Kind

FunctionSyntax = ast.FunctionDef | ast.AsyncFunctionDef


def parameters_of(given: ast.arguments) -> list[ast.arg]:
    """Returns every parameter, variadic ones too, in the order of the signature."""
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [item for item in every if item]


def kinds_of(given: ast.arguments, taken: int) -> list[tuple[ast.arg, Kind]]:
    """Returns each parameter with its kind, less those that `taken` positional arguments fill."""
    kinds: list[tuple[ast.arg | None, Kind]] = []
    kinds += ((parameter, "positional-only") for parameter in given.posonlyargs)
    kinds += ((parameter, "either") for parameter in given.args)
    kinds = [*kinds[taken:], (given.vararg, "*")]
    kinds += ((parameter, "keyword-only") for parameter in given.kwonlyargs)
    kinds.append((given.kwarg, "**"))
    return [(parameter, kind) for parameter, kind in kinds if parameter]


def defaults_of(given: ast.arguments) -> dict[str, ast.expr]:
    positional = zip(
        reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False
    )
    pairs = [*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    return {parameter.arg: default for parameter, default in pairs if default}

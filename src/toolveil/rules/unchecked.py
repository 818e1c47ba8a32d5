"""The reasons for which `toolveil check` cannot vouch for a place, each with its remedy."""

from collections.abc import Iterable

from toolveil.rules.facts import Finding

CODE = "tool-unchecked"
_DECLARE = "[tool.toolveil.decorators]"


def unknown_owner(owner: str) -> Finding:
    return _reason("what `{name}` is cannot be told", "annotate `{name}` with its class", owner)


def unknown_function(expression: str) -> Finding:
    remedy = "name the functions where they are registered"
    return _reason("what `{name}` holds cannot be told", remedy, expression)


def unknown_parameters(tool: str, names: Iterable[str]) -> Finding:
    return _reason(
        "it cannot be told whether `{name}` shows the model {names}",
        "write their annotations, defaults and options out, or install what they come from",
        tool,
        names=", ".join(f"`{each}`" for each in names),
    )


def unknown_decorator(decorator: str) -> Finding:
    return _reason(
        "what `{name}` does to the signature cannot be told",
        "apply it inside the tool's body, or inside a wrapper that has functools.wraps",
        decorator,
    )


def rewritten_signature(function: str, attribute: str) -> Finding:
    return _reason(
        "`{name}` is given another {attribute}",
        "write the parameters out in its definition",
        function,
        attribute=attribute,
    )


def passed_on(entry: str) -> Finding:
    return _reason("`{name}` is handed to a library", "call it on each tool directly", entry)


def unknown_library(callee: str) -> Finding:
    return _reason(
        "`{name}` is from a library that toolveil does not know",
        f"if it behaves like a known decorator, declare it under {_DECLARE}",
        callee,
    )


def vendored(fullname: str, like: str) -> Finding:
    return _reason(
        "`{name}` looks like a copy of a framework's",
        f'if it is one, add "{{name}}" = "{{like}}" under {_DECLARE}',
        fullname,
        like=like,
    )


def handwritten_schema() -> Finding:
    return _reason(
        "its schema is written by hand", "let the framework make it from a signature or a model"
    )


def missing_framework(distribution: str) -> Finding:
    return _reason(
        "{name} is not installed in the release that this file imports",
        "install it, or name its environment with --python",
        distribution,
    )


def unreadable_file(cause: str) -> Finding:
    return _reason(
        "Python cannot parse the file ({cause})",
        "correct it, or run toolveil on the Python that it is written for",
        cause=cause,
    )


def _reason(cause: str, remedy: str, name: str = "", /, **data: object) -> Finding:
    return Finding(CODE, name, f"Not checked, because {cause}; {remedy}", data)

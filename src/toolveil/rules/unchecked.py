from toolveil.rules.facts import Finding

CODE = "tool-unchecked"
SUMMARY = "Check that each registration of a tool can be checked"
NO_TYPE = "has no known type"
_TABLE = "[tool.toolveil.decorators]"


def untyped_receiver(receiver: str) -> Finding:
    return _finding(f"`{receiver}` {NO_TYPE}", f"annotate `{receiver}` with its class")


def uncertain_receiver(receiver: str) -> Finding:
    return _finding(f"`{receiver}` has several possible types", "assert which it is first")


def passed_on(entry: str) -> Finding:
    return _finding(f"`{entry}` is handed to another function", "call it on each tool directly")


def unannotated_function(name: str) -> Finding:
    return _finding(
        f"mypy skips the unannotated function `{name}`", "annotate it, or set check_untyped_defs"
    )


def undeclared_wrapper(wrapper: str, like: str) -> Finding:
    if "." not in wrapper:
        return _finding(
            f"`{wrapper}` makes tools, and is local",
            f'move it out of its function, and declare it as "{like}" under {_TABLE}',
        )
    return _finding(
        f"`{wrapper}` makes tools, and is not declared",
        f'add "{wrapper}" = "{like}" under {_TABLE}',
    )


def erased_signature(decorator: str) -> Finding:
    return _finding(
        f"`{decorator}` erases the function's signature",
        f"annotate `{decorator}` as taking and returning Callable[P, R], with a ParamSpec",
    )


def unknown_function(expression: str) -> Finding:
    return _finding(
        f"what `{expression}` holds cannot be known",
        "name the functions where they are registered, or annotate it",
    )


def handwritten_schema() -> Finding:
    return _finding(
        "its schema is written by hand", "let the framework make it from a signature or a model"
    )


def missing_framework(distribution: str) -> Finding:
    return _finding(
        f"{distribution} is not installed in the release that this file imports",
        "install it, or name its environment with --python",
    )


def unreadable_file(cause: str) -> Finding:
    return _finding(f"mypy cannot parse the file ({cause})", "correct it, or leave it out of PATH")


def unreachable() -> Finding:
    return _finding(
        "mypy takes this code for unreachable",
        "move it out of any test of the platform, or annotate what the conditions above it test",
    )


def ignored_file() -> Finding:
    return _finding("mypy is told to ignore the whole file", "ignore single lines in its place")


def _finding(cause: str, remedy: str) -> Finding:
    return Finding(CODE, "", f"Not checked, because {cause}; {remedy}")

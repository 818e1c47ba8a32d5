"""The reasons for which `toolveil check` cannot vouch for a place, each with its remedy."""

from collections.abc import Iterable

from toolveil.rules.facts import Finding

CODE = "tool-unchecked"
_EXCLUDE = "add it to exclude under [tool.toolveil]"
_REVIEW = "review those tools by hand"
_DECLARE = "[tool.toolveil.decorators]"


def unknown_owner(owner: str) -> Finding:
    return _reason("what `{name}` is cannot be told", "annotate `{name}` with its class", owner)


def unknown_function(expression: str) -> Finding:
    remedy = "name the functions where they are registered"
    return _reason("what `{name}` holds cannot be told", remedy, expression)


def unknown_parameters(tool: str, paths: Iterable[str]) -> Finding:
    return _reason(
        "what `{name}` shows the model cannot be told, for {paths}",
        "write the annotation, default or option out, or install the package that it comes from",
        tool,
        paths=", ".join(path if " " in path else f"`{path}`" for path in dict.fromkeys(paths)),
    )


def unknown_decorator(decorator: str, fullname: str | None) -> Finding:
    cause = "what `{name}` does to the signature cannot be told"
    return _reason(cause, _remedy_for_a_decorator(fullname), decorator, fullname=fullname)


def rewritten_signature(function: str, attribute: str, decorator: str | None) -> Finding:
    cause, remedy = "`{name}` is given another {attribute}", _remedy_for_a_decorator(decorator)
    return _reason(cause, remedy, function, attribute=attribute, fullname=decorator)


def _remedy_for_a_decorator(fullname: str | None) -> str:
    if fullname is None:
        return "register a plain function that has the parameters written out"
    return (
        'list the parameters that it removes, if any, in "{fullname}" = [] under '
        "[tool.toolveil.removes]"
    )


def unread_tool(maker: str) -> Finding:
    return _reason(
        "toolveil does not read the tools that `{name}` makes or changes", _REVIEW, maker
    )


def schema_changed(tool: str) -> Finding:
    remedy = "give the schema where the tool is made"
    return _reason("the schema of `{name}` is changed after it is made", remedy, tool)


def adopted(call: str, hidden: Iterable[str]) -> Finding:
    names = ", ".join(dict.fromkeys(hidden)) or "nothing"
    cause = "the schema from `{name}` is known only at run time (hidden: {names})"
    return _reason(cause, "review what its schema() shows", call, names=names)


def too_many_items(callee: str, limit: int) -> Finding:
    cause = "`{name}` may be given any of more than {limit:,} values"
    return _reason(cause, "name the functions where they are registered", callee, limit=limit)


def unsupported(library: str) -> Finding:
    return _reason("{name} is not supported", _REVIEW, library)


def not_followed(functions: Iterable[str]) -> Finding:
    return _reason(
        "it is not known which framework gets {names}",
        "make each a tool with its framework's decorator",
        names=", ".join(f"`{name}`" for name in functions),
    )


def passed_on(entry: str) -> Finding:
    return _reason("`{name}` is handed to a library", "call it on each tool directly", entry)


def unknown_library(owner: str, method: str | None) -> Finding:
    return _reason(
        "`{name}` is from a library that toolveil does not know",
        f'if it shows the model every parameter, add "{{key}}" = "{{like}}" under {_DECLARE}',
        owner,
        key=f"{owner}.{method}" if method else owner,
        like="fastmcp.FastMCP.tool" if method else "fastmcp.tools.tool",
    )


def ready_made(tool: str, is_installed: bool) -> Finding:
    if is_installed:
        return _reason(
            "not all that the library's `{name}` shows the model can be told", _REVIEW, tool
        )
    remedy = "install it, or name its environment with --python"
    return _reason("`{name}` comes from a library that is not installed", remedy, tool)


def unknown_name(tool: str) -> Finding:
    return _reason("the name of the tool `{name}` cannot be told", "write the name out", tool)


def lost_behind(entry: str) -> Finding:
    remedy = "register the function with the framework's own object"
    return _reason("what `{name}` does with its argument cannot be told", remedy, entry)


def out_of_steps(entry: str) -> Finding:
    remedy = "name the functions where they are registered"
    return _reason("following what `{name}` is given takes too many steps", remedy, entry)


def vendored(fullname: str, like: str) -> Finding:
    return _reason(
        "`{name}` looks like a copy of a framework's",
        f'if it is one, add "{{name}}" = "{{like}}" under {_DECLARE}',
        fullname,
        like=like,
    )


def missing_framework(distribution: str) -> Finding:
    return _reason(
        "{name} is not installed, and this part of it is not in toolveil's table",
        "install it, or name its environment with --python",
        distribution,
        is_absent=True,
    )


def too_large(megabytes: int) -> Finding:
    return _reason("the file is larger than {size} MB", _EXCLUDE, size=megabytes)


def damaged_notebook(cause: str) -> Finding:
    return _reason(
        "the notebook is damaged ({cause})", f"save it again, or {_EXCLUDE}", cause=cause
    )


def unreadable_file(cause: str) -> Finding:
    return _reason(
        "Python cannot parse the file ({cause})",
        "correct it, or run toolveil on the Python that it is written for",
        cause=cause,
    )


def _reason(cause: str, remedy: str, name: str = "", /, **data: object) -> Finding:
    return Finding(CODE, name, f"Not checked, because {cause}; {remedy}", data)

from toolveil.rules.facts import Finding

CODE = "tool-snapshot"
_ACCEPT = "if that is meant, accept it with --update-snapshot"


def new_tool(tool: str) -> Finding:
    return Finding(CODE, "", f'Tool "{{tool}}" is not in the snapshot; {_ACCEPT}', {"tool": tool})


def new_path(path: str) -> Finding:
    return Finding(
        CODE, path, f'The model can set "{{name}}", which is not in the snapshot; {_ACCEPT}'
    )


def stale(line: str) -> Finding:
    """Left in, the line would let the same thing come back unseen."""
    text = "The snapshot accepts `{name}`, which is no longer so; remove it with --update-snapshot"
    return Finding(CODE, line, text)

from toolveil.rules.facts import Finding

CODE = "tool-unused-ignore"


def finding(code: str) -> Finding:
    return Finding(CODE, code, 'The comment that ignores "{name}" silences nothing; remove it')

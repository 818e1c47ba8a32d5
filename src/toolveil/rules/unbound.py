from toolveil.rules.facts import Finding

CODE = "tool-unbound"


def finding(name: str) -> Finding:
    return Finding(
        CODE,
        name,
        'Hidden parameter "{name}" is REQUIRED and not bound, so the call will fail; '
        "call bind({name}=...) first",
    )

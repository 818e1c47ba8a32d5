from toolveil.rules.facts import Finding

CODE = "tool-unbound"
SUMMARY = "Check that REQUIRED values are bound before a tool is used"


def finding(name: str) -> Finding:
    message = f'Hidden parameter "{name}" is REQUIRED and not bound, so the call will fail'
    return Finding(CODE, name, f"{message}; call bind({name}=...) first")

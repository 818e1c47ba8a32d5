"""Names that toolveil keeps for itself. tests/support/traps.py has each framework's."""

from toolveil import tool


class Service:
    @tool
    def method(self, kind: str) -> None: ...

    @tool
    def classify(self, cls: str = "") -> None: ...  # E: tool-reserved

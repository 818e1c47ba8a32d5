"""What is meant to be hidden, and is not. tests/support/traps.py has each framework's."""

from typing import TYPE_CHECKING

import strands

from toolveil import REQUIRED, per_call, tool


# fmt: off
@tool
def only_its_default_hides_it(user: int = REQUIRED) -> None: ...  # E: tool-exposed
@tool
def made_for_each_call(rows: list[int] = per_call(lambda: [1])) -> None: ...

if TYPE_CHECKING:
    @strands.tool
    def unknown_to_strands(user: int = per_call(int)) -> None: ...  # E: tool-exposed (mypy only)
    strands.tool(made_for_each_call)  # E: tool-exposed (mypy only)

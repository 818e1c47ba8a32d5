"""Names that exist only for type checkers. tests/support/traps.py has each framework's."""

import typing
from typing import Annotated, Literal

from toolveil import tool

if typing.TYPE_CHECKING:
    import datetime
    from decimal import Decimal
    from pathlib import Path
    from uuid import UUID

    from agents import RunContextWrapper

    @tool
    def never_defined(price: Decimal) -> None: ...
else:
    UUID = str


def also_at_run_time() -> None:
    global Path
    from pathlib import Path


# fmt: off
@tool
def visible(price: "Decimal") -> None: ...  # E: tool-annotation (mypy only)
@tool
def inside(days: list["datetime.date | None"]) -> None: ...  # E: tool-annotation (mypy only)
@tool
def context(ctx: "typing.Optional[RunContextWrapper[int]]") -> None: ...  # E: tool-annotation (mypy only)
@tool(exclude_params=["price"])
def hidden(price: "Decimal | None" = None) -> "Decimal | None": ...
@tool
def only_text(kind: Literal["Decimal"], note: Annotated[str, "Decimal"]) -> None: ...
@tool
def bound_elsewhere(key: "UUID", path: "Path") -> None: ...

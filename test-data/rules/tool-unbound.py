"""A REQUIRED value must be bound before the tool is used."""

# mypy: enable-error-code=tool-unbound
from toolveil import REQUIRED, per_call, tool


@tool(exclude_params=["user"])
def pay(user: int = REQUIRED, rows: int = per_call(int)) -> None: ...


def using() -> None:
    pay.invoke("{}")  # E: tool-unbound (mypy only)
    pay.bind(user=1).invoke("{}")
    later = pay
    later = later.bind(user=1)
    later.invoke("{}")

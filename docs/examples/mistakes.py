"""Two tools with a mistake each, for quickstart.py to check."""

from toolveil import tool


@tool
def delegate(task: str, agent: str = "reviewer") -> str:
    """Hand a task to another agent."""
    return f"{agent} takes {task}"


@tool(exclude_params=["user_id"])
def refund(order: int, user_id: str) -> str:
    """Refund one of the user's orders."""
    return f"refunded order {order} to {user_id}"

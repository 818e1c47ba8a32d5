"""Suggests private names on a first run. It is a hint, and never a finding."""

from collections import Counter
from collections.abc import Iterable

from toolveil._check.reports.result import ListedTool
from toolveil.rules.private import private_entry

_OFTEN_THE_APPLICATIONS = (
    *("user_id", "user_email", "tenant_id", "tenant", "org_id", "organization_id", "account_id"),
    *("customer_id", "workspace_id", "owner_id", "session_id", "client_id"),
    *("api_key", "access_token", "auth_token", "refresh_token", "bearer_token", "api_token"),
    *("client_secret", "password", "secret", "credentials", "is_admin"),
)


def likely_private(tools: Iterable[ListedTool]) -> list[tuple[str, int]]:
    """Returns each such name that the model can set, with its number of tools, most first."""
    counts: Counter[str] = Counter()
    for tool in tools:
        keys = {path.rpartition(".")[2] for path in tool.paths}
        counts.update(
            filter(None, {private_entry(key, (), _OFTEN_THE_APPLICATIONS) for key in keys})
        )
    return sorted(counts.items(), key=lambda counted: (-counted[1], counted[0]))

"""A correct tool hides its cutoff; then `toolveil check` finds the mistakes in another file."""

import json
import subprocess
import sys
from pathlib import Path

from toolveil import REQUIRED, tool


@tool(exclude_params=["timestamp"])
def search_slack(query: str, timestamp: str = REQUIRED) -> list[str]:
    """Search Slack messages.

    Args:
        query: Search query for Slack messages
        timestamp: Only messages before this time.
    """
    return [f"messages about {query} from before {timestamp}"]


def main() -> None:
    print("1. What the model sees of search_slack:")
    print(json.dumps(search_slack.schema(), indent=2))

    print("\n2. The model's call, with the timestamp bound:")
    print(search_slack.bind(timestamp="2025-05-20T10:00").invoke('{"query": "payment errors"}'))

    print("\n3. toolveil check mistakes.py", flush=True)
    command = [sys.executable, "-m", "toolveil", "check", "--python", sys.executable, "mistakes.py"]
    if subprocess.run(command, cwd=Path(__file__).parent).returncode != 1:
        sys.exit("The command should have found the mistakes.")


if __name__ == "__main__":
    main()

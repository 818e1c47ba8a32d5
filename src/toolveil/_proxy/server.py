"""The server's process, and any that it starts."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, cast

from toolveil._errors import UsageError
from toolveil._proxy.messages import MAX_LINE

_SECONDS_TO_TERMINATE = 0.25
_CHUNK = 1024 * 1024


class Server:
    def __init__(self, command: Sequence[str], reads_stderr: bool) -> None:
        # Windows finds `npx.cmd` only under its full name.
        program = shutil.which(command[0]) or command[0]
        try:
            self.process = subprocess.Popen(
                [program, *command[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if reads_stderr else None,
                start_new_session=sys.platform != "win32",
            )
        except OSError as error:
            raise UsageError(f"cannot start {command[0]}: {error.strerror}") from None
        self.stdin = cast(IO[bytes], self.process.stdin)
        self.stdout = cast(IO[bytes], self.process.stdout)

    def stop(self, deadline: float) -> int:
        """Waits until the deadline, and ends what is left. Returns the status as a shell would."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(max(0, deadline - time.monotonic()))
        if sys.platform == "win32":
            subprocess.run(
                ["taskkill", "/F", "/T", "/PID", str(self.process.pid)], capture_output=True
            )
        else:
            self._signal_group(signal.SIGTERM)
            last_moment = time.monotonic() + _SECONDS_TO_TERMINATE
            while time.monotonic() < last_moment and self._is_any_left():
                time.sleep(0.01)
            self._signal_group(signal.SIGKILL)
        status = self.process.wait()
        return status if status >= 0 else 128 - status

    def _is_any_left(self) -> bool:
        return self.process.poll() is None or self._signal_group(0)

    def _signal_group(self, number: int) -> bool:
        try:
            os.killpg(self.process.pid, number)
        except OSError:
            return False
        return True


def lines_of(stream: IO[bytes]) -> Iterator[bytes]:
    """Yields each line. Of one that is too long, it yields just enough to tell so."""
    with suppress(OSError, ValueError):
        while line := stream.readline(MAX_LINE + 2):
            rest = line
            while len(line) > MAX_LINE and rest and not rest.endswith(b"\n"):
                rest = stream.readline(_CHUNK)
            yield line

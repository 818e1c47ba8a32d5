"""Runs a relay between this process's stdio and the server's, with a thread for each direction.

Each thread writes what it has read before it reads more, so a slow reader holds the writer back.
"""

import os
import queue
import select
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

from toolveil._proxy.policy import Policy
from toolveil._proxy.relay import Output, Relay
from toolveil._proxy.server import Server, lines_of

_SECONDS_TO_HAND_OVER = 1.0
_SECONDS_TO_END = 1.4
_SECONDS_TO_DRAIN = 0.25


class _Outbox:
    """The lines for one file, in order. Whoever flushes writes them all."""

    def __init__(self, descriptor: int, on_failure: Callable[[], object] = lambda: None) -> None:
        self.lines: deque[bytes] = deque()
        self.writing = threading.Lock()
        self._descriptor, self._on_failure = descriptor, on_failure

    def flush(self) -> None:
        with self.writing:
            try:
                while self.lines:
                    rest = memoryview(self.lines.popleft())
                    while rest:
                        rest = rest[os.write(self._descriptor, rest) :]
            except OSError:
                self.lines.clear()
                self._on_failure()

    def discard_from_now_on(self) -> None:
        self._descriptor = -1


class Pipes:
    def __init__(self, policy: Policy, command: Sequence[str], log: IO[bytes] | None) -> None:
        self.relay = Relay(policy, keeps_log=log is not None)
        self.server = Server(command, reads_stderr=bool(policy.secrets))
        self._policy = policy
        self._turn = threading.Condition()
        # Unlike an Event's `set`, a SimpleQueue's `put` is safe in a signal handler.
        self.endings: queue.SimpleQueue[str] = queue.SimpleQueue()
        self.outboxes = {
            "server": _Outbox(self.server.stdin.fileno()),
            "client": _Outbox(1, lambda: self.endings.put("client")),
            "stderr": _Outbox(2),
        }
        if log:  # calls that cannot be recorded are not made
            self.outboxes["log"] = _Outbox(log.fileno(), lambda: self.endings.put("log"))
        self._readers = [started(self._read_stderr)] if self.server.process.stderr else []

    def take(self, step: Callable[[bytes], list[Output]], line: bytes) -> set[str]:
        """Gives the relay a line, and returns the outboxes that now have something in them."""
        with self._turn:
            outputs = step(line)
            for to, written in outputs:
                self.outboxes[to].lines.append(written)
            self._turn.notify_all()
        return {output.to for output in outputs}

    def run(self) -> int:
        for name in ("SIGTERM", "SIGINT", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda *_: self.endings.put("signal"))
        client = started(self._read_client)
        self._readers.append(started(self._read_server))
        started(self._watch_server)
        if hasattr(select, "poll"):
            started(self._watch_for_hangup)
        ending, began = self.endings.get(), time.monotonic()
        if ending == "client":  # what it has sent should still be answered
            client.join(_SECONDS_TO_HAND_OVER)
            with self._turn:
                left = began + _SECONDS_TO_HAND_OVER - time.monotonic()
                self._turn.wait_for(lambda: not self.relay.has_waiting, left)
        status = self.stop(began + (0 if ending == "signal" else _SECONDS_TO_END))
        if ending == "log":
            print("toolveil: the log cannot be written", file=sys.stderr)
        return 2 if self.relay.mistake or ending == "log" else status

    def stop(self, deadline: float) -> int:
        started(self._close_servers_input)
        status = self.server.stop(deadline)
        last_moment = max(deadline, time.monotonic() + _SECONDS_TO_DRAIN)
        for reader in self._readers:
            reader.join(max(0, last_moment - time.monotonic()))
        self._flush(self.take(lambda _: self.relay.end(), b""))
        return status

    def _flush(self, names: set[str]) -> None:
        # A call is in the log before its answer is with the client.
        for name in ("log", "stderr", "server", "client"):
            if name in names:
                self.outboxes[name].flush()
        if self.relay.mistake:
            self.endings.put("mistake")

    def _read_client(self) -> None:
        try:
            for line in lines_of(open(0, "rb", closefd=False)):  # noqa: SIM115
                self._flush(self.take(self.relay.from_client, line))
                if self.relay.is_full:
                    with self._turn:
                        self._turn.wait_for(lambda: not self.relay.is_full)
        finally:
            self.endings.put("client")

    def _read_server(self) -> None:
        try:
            for line in lines_of(self.server.stdout):
                names = self.take(self.relay.from_server, line)
                if "server" in names:
                    # This thread must go on reading, or a server that is writing would never read.
                    started(self.outboxes["server"].flush)
                self._flush(names - {"server"})
        finally:
            self.endings.put("server")

    def _read_stderr(self) -> None:
        assert self.server.process.stderr
        for line in lines_of(self.server.process.stderr):
            text = self._policy.secrets.text(line.decode(errors="surrogateescape"))
            self.outboxes["stderr"].lines.append(text.encode(errors="surrogateescape"))
            self.outboxes["stderr"].flush()

    def _watch_server(self) -> None:
        """Its output may stay open after its end, in a process that it has started."""
        self.server.process.wait()
        self.endings.put("server")

    def _watch_for_hangup(self) -> None:
        """Notices the client's end even while its reader is stuck, writing to a stuck server."""
        poll = select.poll()
        poll.register(0, 0)
        if any(event & select.POLLHUP for _, event in poll.poll()):
            self.endings.put("client")

    def _close_servers_input(self) -> None:
        outbox = self.outboxes["server"]
        outbox.flush()
        with outbox.writing, suppress(OSError):
            outbox.discard_from_now_on()
            self.server.stdin.close()


def serve(policy: Policy, command: Sequence[str], log: IO[bytes] | None) -> int:
    """Relays until either side ends, and returns the exit status."""
    return Pipes(policy, command, log).run()


def started(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread

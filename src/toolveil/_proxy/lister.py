"""`--list`: plays a client with every capability, to read the server's tools through the relay."""

import queue
import time
from collections.abc import Sequence
from typing import Any

from toolveil._errors import UsageError
from toolveil._proxy import messages
from toolveil._proxy.messages import METHOD_NOT_FOUND, PROTOCOL_META, Message
from toolveil._proxy.pipes import Pipes, started
from toolveil._proxy.policy import Policy
from toolveil._proxy.server import lines_of
from toolveil._proxy.veiled import VeiledTool

_CLIENT = {"name": "toolveil", "version": "1"}
# A server may list some tools only for a client that can answer their questions.
_CAPABILITIES = {
    "roots": {"listChanged": True},
    "sampling": {"context": {}, "tools": {}},
    "elicitation": {"form": {}, "url": {}},
    "tasks": {
        "list": {},
        "cancel": {},
        "requests": {"sampling": {"createMessage": {}}, "elicitation": {"create": {}}},
    },
}
_MODERN = {
    f"{PROTOCOL_META}protocolVersion": "2026-07-28",
    f"{PROTOCOL_META}clientInfo": _CLIENT,
    f"{PROTOCOL_META}clientCapabilities": _CAPABILITIES,
}
_MAX_PAGES = 1000
_SECONDS_TO_ANSWER = 120
_RESULTS: dict[str, Message] = {"ping": {}, "roots/list": {"roots": []}}


def listed_tools(policy: Policy, command: Sequence[str]) -> list[VeiledTool]:
    policy.changes_tools = True  # so that the relay keeps the list, also with no option
    pipes = Pipes(policy, command, None)
    try:
        _Client(pipes, command[0]).read_list()
    finally:
        pipes.stop(time.monotonic())
    return [*pipes.relay.catalog.tools.values()]


class _Client:
    def __init__(self, pipes: Pipes, program: str) -> None:
        self._pipes, self._program = pipes, program
        self._incoming: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        started(self._read_server)

    def read_list(self) -> None:
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": _CAPABILITIES,
            "clientInfo": _CLIENT,
        }
        is_legacy = "result" in self._ask(0, "initialize", hello)
        if is_legacy:
            self._send({"method": "notifications/initialized"})
        params: dict[str, Any] = {} if is_legacy else {"_meta": _MODERN}
        cursors: list[object] = [None]
        while len(cursors) <= _MAX_PAGES:
            answer = self._ask(len(cursors), "tools/list", params)
            if mistake := self._pipes.relay.mistake:
                raise UsageError(mistake.removeprefix("toolveil proxy: "))
            if not isinstance(answer.get("result"), dict):
                raise UsageError(f"{self._program} did not list its tools: {answer.get('error')}")
            if (cursor := answer["result"].get("nextCursor")) in cursors:
                return
            cursors.append(cursor)
            params = params | {"cursor": cursor}

    def _ask(self, request_id: int, method: str, params: Message) -> Message:
        self._send({"id": request_id, "method": method, "params": params})
        while True:
            message = self._next_message()
            if "method" not in message and message.get("id") == request_id:
                return message
            if "method" in message and "id" in message:
                result = _RESULTS.get(str(message["method"]))
                refusal = messages.error(message["id"], METHOD_NOT_FOUND, "Only listing tools")
                self._send(refusal if result is None else {"id": message["id"], "result": result})

    def _next_message(self) -> Message:
        pipes, received = self._pipes, self._pipes.outboxes["client"].lines
        while not received:
            try:
                line = self._incoming.get(timeout=_SECONDS_TO_ANSWER)
            except queue.Empty:
                raise UsageError(f"{self._program} did not answer in two minutes") from None
            if line is None:
                raise UsageError(f"{self._program} ended before it had listed its tools")
            pipes.take(pipes.relay.from_server, line)
        message: Message = messages.decoded(received.popleft())
        return message

    def _send(self, message: Message) -> None:
        line = messages.encoded({"jsonrpc": "2.0", **message})
        self._pipes.take(self._pipes.relay.from_client, line)
        self._pipes.outboxes["server"].flush()

    def _read_server(self) -> None:
        for line in lines_of(self._pipes.server.stdout):
            self._incoming.put(line)
        self._incoming.put(None)

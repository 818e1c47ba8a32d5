"""The protocol, with no I/O: a line from either side goes in, and lines for either side come out.

It rewrites lists of tools, checks calls and masks values. Every other message is passed on.
"""

import os
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from toolveil._arguments.refusal import unknown_tool
from toolveil._errors import ArgumentError
from toolveil._proxy import messages
from toolveil._proxy.catalog import Catalog
from toolveil._proxy.messages import (
    ENVELOPE,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    MAX_LINE,
    METHOD_NOT_FOUND,
    PARSE_ERROR,
    Message,
    params_of,
)
from toolveil._proxy.policy import Policy
from toolveil.rules.value import loosely

CALL, TOOLS, TEMPLATES = "tools/call", "tools/list", "resources/templates/list"
_EMPTY_LISTS = {"resources/list": "resources", TEMPLATES: "resourceTemplates"}
_CHANGES = {
    "notifications/tools/list_changed": TOOLS,
    "notifications/resources/list_changed": TEMPLATES,
}
_MAX_PAGES = 1000
_MAX_RESTARTS = 3
_MAX_WAITING = 1000


class Output(NamedTuple):
    to: Literal["client", "server", "stderr", "log"]
    line: bytes


class _Pages:
    """One reading of a list that may have several pages."""

    def __init__(self, meta: dict[str, Any], restarts: int = 0) -> None:
        self.meta, self.restarts = meta, restarts
        self.items: list[Any] = []
        self.cursors: list[object] = []
        self.is_stale = False
        """The server has told of a change since it began."""

    def add(self, items: list[Any], cursor: object) -> bool:
        """Returns whether there is another page. An empty cursor is one like any other."""
        self.items += items
        has_more = cursor is not None and cursor not in self.cursors
        self.cursors.append(cursor)
        return has_more and len(self.cursors) < _MAX_PAGES


class Relay:
    def __init__(self, policy: Policy, keeps_log: bool = False) -> None:
        self.catalog = Catalog(policy)
        self.mistake: str | None = None
        """Set if the options do not match the server, after which nothing is served."""
        self._policy, self._keeps_log = policy, keeps_log
        self._out: list[Output] = []
        self._asked: dict[object, Message] = {}
        """The client's requests that the server has yet to answer, by id."""
        self._waiting: dict[str, list[tuple[Message, int]]] = {TOOLS: [], TEMPLATES: []}
        """Those that wait for a list, each with its length."""
        self._waiting_bytes = 0
        self._fetching: dict[str, tuple[str, _Pages]] = {}
        """The proxy's own request for each list: its id, and the pages so far."""
        self._own_prefix, self._own_count = f"toolveil-{os.urandom(6).hex()}-", 0
        self._clients_pages: _Pages | None = None
        self._are_resources_safe: bool | None = None if policy.rules else True

    @property
    def has_waiting(self) -> bool:
        return any(self._waiting.values())

    @property
    def is_full(self) -> bool:
        """True while no more should be read from the client, until the server gives a list."""
        return (
            self._waiting_bytes > MAX_LINE or sum(map(len, self._waiting.values())) > _MAX_WAITING
        )

    def from_client(self, line: bytes) -> list[Output]:
        """`line` may be cut off once it is longer than `MAX_LINE`."""
        if len(line.rstrip(b"\r\n")) > MAX_LINE:
            self._fail(None, INVALID_REQUEST, "The message is larger than 64 MiB")
        elif line.strip():
            try:
                message = messages.decoded(line)
                self._receive(message, messages.encoded(message))
            except (ValueError, RecursionError):
                self._fail(None, PARSE_ERROR, "The message is not JSON")
        return self._taken()

    def from_server(self, line: bytes) -> list[Output]:
        try:
            if len(line.rstrip(b"\r\n")) > MAX_LINE:
                raise ValueError("too long")
            whole = messages.decoded(line) if line.strip() else []
            batch = whole if isinstance(whole, list) else [whole]
            if not all(isinstance(message, dict) for message in batch):
                raise ValueError("no message")
            for message in batch:
                self._pass_back(message, line if message is whole else None)
        except (ValueError, RecursionError):
            text = self._policy.secrets.text(line[:100_000].decode(errors="replace"))
            self._out.append(Output("stderr", f"{text.rstrip()}\n".encode()))
        return self._taken()

    def end(self) -> list[Output]:
        """Logs the calls that will never be answered."""
        waiting = [request for request, _ in self._waiting[TOOLS]]
        for request in (*self._asked.values(), *waiting):
            self._log(request, "error")
        self._asked.clear()
        return self._taken()

    def _receive(self, message: object, anew: bytes) -> None:
        """`anew` is the message written again, so that a repeated key is there only once."""
        if not isinstance(message, dict):
            return self._fail(None, INVALID_REQUEST, "The message is not one JSON object")
        method, given_id = message.get("method"), message.get("id")
        request_id = given_id if _is_id(given_id) else None
        if messages.has_other_spelling(message, ENVELOPE) or not isinstance(method, str | None):
            return self._fail(request_id, INVALID_REQUEST, "The message is not JSON-RPC")
        if method is None:  # the answer to one of the server's own requests
            return self._out.append(Output("server", anew))
        plain = method.strip().casefold()
        is_guarded = plain in (CALL, TOOLS) or plain.startswith("resources/")
        if is_guarded and method != plain and self._policy.changes_tools:
            return self._fail(request_id, METHOD_NOT_FOUND, "Method not found")
        if request_id is None and is_guarded:
            self._log(message, "refused")
            return self._fail(None, INVALID_REQUEST, "The request has no id")
        if request_id is None:
            if method == "notifications/cancelled":
                self._cancel(params_of(message).get("requestId"))
            return self._out.append(Output("server", anew))
        if request_id in self._asked or str(request_id).startswith(self._own_prefix):
            self._log(message, "refused")
            return self._fail(request_id, INVALID_REQUEST, "The request's id is in use")
        return self._request(message, anew)

    def _request(self, request: Message, anew: bytes) -> None:
        method = request["method"]
        if self.mistake:
            self._fail(request["id"], INTERNAL_ERROR, self.mistake)
        elif method == CALL and self._policy.changes_tools:
            name = params_of(request).get("name")
            if self.catalog.is_current and (type(name) is not str or name in self.catalog.tools):
                self._call(request)
            else:
                self._wait(TOOLS, request, len(anew))
        elif method.startswith("resources/") and self._policy.rules:
            if self._are_resources_safe is None or method == TEMPLATES:
                self._wait(TEMPLATES, request, len(anew))
            else:
                self._use_resources(request, self._are_resources_safe)
        else:
            self._ask(request, anew)

    def _ask(self, request: Message, line: bytes) -> None:
        """Passes a request on, and keeps what its answer will need."""
        is_needed = request["method"] == TOOLS or (self._keeps_log and request["method"] == CALL)
        self._asked[request["id"]] = request if is_needed else {"method": request["method"]}
        self._out.append(Output("server", line))

    def _call(self, request: Message) -> None:
        params = params_of(request)
        name = params.get("name")
        tool = self.catalog.tools.get(name) if isinstance(name, str) else None
        try:
            if messages.has_other_spelling(params, ("name", "arguments")):
                raise ArgumentError('A call has only one "name" and one "arguments"')
            if tool is None or not tool.is_served:
                served = [known.name for known in self.catalog.tools.values() if known.is_served]
                raise unknown_tool(name, served)
            arguments = tool.for_server(params.get("arguments"))
        except ArgumentError as error:
            return self._refuse(request, str(error))
        except RecursionError:
            return self._refuse(request, "The arguments are nested too deeply")
        checked = params if arguments is None else params | {"arguments": arguments}
        return self._ask(request, messages.encoded(request | {"params": checked}))

    def _refuse(self, request: Message, text: str) -> None:
        content = [{"type": "text", "text": self._policy.secrets.text(text)}]
        self._log(request, "refused")
        self._send(messages.answer(request, {"content": content, "isError": True}))

    def _use_resources(self, request: Message, is_safe: bool) -> None:
        if is_safe:
            self._ask(request, messages.encoded(request))
        elif key := _EMPTY_LISTS.get(request["method"]):
            caching = {"ttlMs": 0, "cacheScope": "private"} if messages.era_of(request) else {}
            self._send(messages.answer(request, {key: [], **caching}))
        else:
            self._fail(request["id"], INVALID_PARAMS, "This server's resources are withheld")

    def _cancel(self, request_id: object) -> None:
        if not _is_id(request_id):
            return
        if cancelled := self._asked.pop(request_id, None):  # a server need not answer it
            self._log(cancelled, "error")
        for waiting in self._waiting.values():
            for entry in [entry for entry in waiting if entry[0]["id"] == request_id]:
                waiting.remove(entry)
                self._waiting_bytes -= entry[1]
                self._log(entry[0], "error")

    def _wait(self, method: str, request: Message, length: int) -> None:
        self._waiting[method].append((request, length))
        self._waiting_bytes += length
        if method not in self._fetching:
            self._fetch(method, _Pages(messages.era_of(request)))

    def _release(self, method: str, proceed: Callable[[Message], None]) -> None:
        waiting, self._waiting[method] = self._waiting[method], []
        for request, length in waiting:
            self._waiting_bytes -= length
            if self.mistake or request["id"] in self._asked:
                self._log(request, "refused")
                self._fail(
                    request["id"], INTERNAL_ERROR, self.mistake or "The request's id is in use"
                )
            else:
                proceed(request)

    def _fetch(self, method: str, pages: _Pages) -> None:
        self._own_count += 1
        own_id = f"{self._own_prefix}{self._own_count}"
        params: Message = {"cursor": pages.cursors[-1]} if pages.cursors else {}
        if pages.meta:
            params["_meta"] = pages.meta
        self._fetching[method] = own_id, pages
        request = {"jsonrpc": "2.0", "id": own_id, "method": method, "params": params}
        self._out.append(Output("server", messages.encoded(request)))

    def _pass_back(self, message: Message, line: bytes | None) -> None:
        """`line` is what the server wrote, which is passed on as it is if nothing changes."""
        method, answer_id, shown = message.get("method"), message.get("id"), message
        if method is not None:
            self._note_change(method)
        elif isinstance(answer_id, str) and answer_id.startswith(self._own_prefix):
            return self._take_own_answer(message)
        else:
            request = self._asked.pop(answer_id, None) if _is_id(answer_id) else None
            shown = self._answer_shown(message, request)
        if self._policy.secrets:
            shown = messages.without_secrets(shown, self._policy.secrets)
        if shown is message and line:
            return self._out.append(
                Output("client", line.removeprefix(b"\xef\xbb\xbf").strip() + b"\n")
            )
        return self._send(shown)

    def _answer_shown(self, answer: Message, request: Message | None) -> Message:
        result = answer.get("result")
        has_tools = isinstance(result, dict) and "tools" in result
        # An answer that comes after its cancellation has no request, and may be a list too.
        if has_tools and self._policy.changes_tools and (not request or request["method"] == TOOLS):
            return self._list_shown(answer, request)
        if request:
            has_failed = not isinstance(result, dict) or result.get("isError")
            self._log(request, "error" if has_failed else "ok")
        # A call's outcome may also come later, as the answer to `tasks/result` or `tasks/get`.
        may_be_calls = not request or request["method"].startswith((CALL, "tasks/"))
        mask = self._policy.values
        return messages.with_failure_masked(answer, mask) if mask and may_be_calls else answer

    def _list_shown(self, answer: Message, request: Message | None) -> Message:
        result = answer["result"]
        page = self.catalog.veiled(result["tools"])
        cursor, pages = params_of(request or {}).get("cursor"), self._clients_pages
        if request and cursor is None:
            pages = self._clients_pages = _Pages({})
        # If the client reads every page in order, the proxy need not fetch the list itself.
        is_next = request and pages and pages.cursors[-1:] == ([] if cursor is None else [cursor])
        if is_next and pages and not pages.add(page, result.get("nextCursor")):
            self._clients_pages = None
            self._take_tools(pages)
        if self.mistake:
            return messages.error(answer.get("id"), INTERNAL_ERROR, self.mistake)
        self._tell(*self.catalog.news(page))
        shown = result | {"tools": [tool.listing for tool in page if tool.is_served]}
        if "cacheScope" in result:  # this list is for this client's options alone
            shown["cacheScope"] = "private"
        return answer | {"result": shown}

    def _note_change(self, notification: object) -> None:
        changed = _CHANGES.get(str(notification))
        if changed in self._fetching:
            self._fetching[str(changed)][1].is_stale = True
        if changed == TOOLS:
            self.catalog.is_current = False
            if self._clients_pages:
                self._clients_pages.is_stale = True
        elif changed == TEMPLATES and self._policy.rules:
            self._are_resources_safe = None

    def _take_own_answer(self, answer: Message) -> None:
        method = next((m for m, (own, _) in self._fetching.items() if own == answer["id"]), None)
        if method is None:
            return None
        pages, result = self._fetching.pop(method)[1], answer.get("result")
        key = "tools" if method == TOOLS else "resourceTemplates"
        if not isinstance(result, dict) or not isinstance(result.get(key), list):
            return self._do_without(method, answer.get("error"))
        if pages.is_stale and pages.restarts < _MAX_RESTARTS:
            return self._fetch(method, _Pages(pages.meta, pages.restarts + 1))
        items = self.catalog.veiled(result[key]) if method == TOOLS else result[key]
        if pages.add(items, result.get("nextCursor")):
            self._fetch(method, pages)
        elif method == TOOLS:
            self._take_tools(pages)
            if not self.mistake:
                self._tell(*self.catalog.news(pages.items))
            self._release(TOOLS, self._call)
        else:
            self._take_templates(pages.items)
        return None

    def _do_without(self, method: str, failure: object) -> None:
        """Answers the requests that were waiting for a list which the server has not given."""
        if method == TOOLS:
            text = "The server has not listed its tools, so the call cannot be checked"
            self._release(TOOLS, lambda request: self._refuse(request, text))
        elif isinstance(failure, dict) and failure.get("code") == METHOD_NOT_FOUND:
            self._take_templates([])
        else:
            self._release(TEMPLATES, lambda request: self._use_resources(request, False))

    def _take_tools(self, pages: _Pages) -> None:
        if mistake := self.catalog.replace(pages.items):
            self.mistake = self._policy.secrets.text(f"toolveil proxy: {mistake}")
            self._tell(mistake)
        self.catalog.is_current = not pages.is_stale

    def _take_templates(self, templates: list[Any]) -> None:
        ruled = {loosely(rule.name.rpartition(".")[2]) for rule in self._policy.rules}
        texts = (str(t.get("uriTemplate", "")) for t in templates if isinstance(t, dict))
        unsafe = [text for text in texts if not ruled.isdisjoint(map(loosely, variables_in(text)))]
        if unsafe and self._are_resources_safe is not False:
            self._tell(f"resources are withheld: {unsafe[0]} would be a way round a pin or a limit")
        self._are_resources_safe = not unsafe
        self._release(TEMPLATES, lambda request: self._use_resources(request, not unsafe))

    def _log(self, request: Message, outcome: str) -> None:
        if self._keeps_log and request.get("method") == CALL:
            params, mask = params_of(request), self._policy.secrets.data
            entry = {
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "tool": mask(params.get("name")),
                "arguments": mask(params.get("arguments", {})),
                "outcome": outcome,
            }
            self._out.append(Output("log", messages.encoded(entry)))

    def _tell(self, *texts: str) -> None:
        for text in map(self._policy.secrets.text, texts):
            self._out.append(Output("stderr", f"toolveil: {text}\n".encode(errors="replace")))

    def _fail(self, request_id: object, code: int, text: str) -> None:
        self._send(messages.error(request_id, code, text))

    def _send(self, message: Message) -> None:
        self._out.append(Output("client", messages.encoded(message)))

    def _taken(self) -> list[Output]:
        taken, self._out = self._out, []
        return taken


def _is_id(value: object) -> bool:
    return type(value) in (str, int, float)


def variables_in(template: str) -> list[str]:
    """Returns the names in a URI template, such as `repo://{owner}/{+path}{?ref,depth}`."""
    expressions = re.findall(r"\{[+#./;?&]?([^}]*)\}", template)
    return [re.sub(r"[*:].*", "", name).strip() for e in expressions for name in e.split(",")]

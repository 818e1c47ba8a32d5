"""The proxy's protocol, with no process: lines in, lines out."""

import json
import random
from collections import defaultdict

import pytest

from support.memory import growth_over_100000
from support.scripted_server import TEXT, TOOLS, listing, result_of
from toolveil._proxy.messages import MAX_LINE
from toolveil._proxy.policy import Policy, Rule
from toolveil._proxy.relay import Relay

MODERN = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}
OWNER = Rule("pin", None, "owner", "acme-corp")
SECRET = Rule("secret", None, "token", "hunter2/Pa55")
either_era = pytest.mark.parametrize("era", [{}, MODERN], ids=["legacy", "modern"])


class Wire:
    """A relay between the scripted server and a test. `seen` has what each side has been sent."""

    def __init__(self, *rules, tools=TOOLS, templates=(), **options):
        self.relay = Relay(Policy(rules, **options), keeps_log=True)
        self.tools, self.templates, self.is_answering = tools, templates, True
        self.seen = defaultdict(list)

    def carry(self, outputs):
        for to, line in outputs:
            message = line.decode() if to == "stderr" else json.loads(line)
            self.seen[to].append(message)
            if to == "server" and self.is_answering and "method" in message and "id" in message:
                self.answer(message)

    def answer(self, request):
        self.server_sends(id=request["id"], result=result_of(request, self.tools, self.templates))

    def server_sends(self, **message):
        self.carry(self.relay.from_server(json.dumps(message).encode()))

    def send(self, **message):
        self.carry(self.relay.from_client(json.dumps(message).encode()))

    def ask(self, method, **params):
        self.send(id=len(self.seen["client"]), method=method, params=params)
        return self.seen["client"][-1]

    def call(self, name, era={}, **arguments):  # noqa: B006
        return self.ask("tools/call", name=name, arguments=arguments, **era)["result"]

    def listed(self):
        tools, params = {}, {}
        while True:
            result = self.ask("tools/list", **params)["result"]
            tools |= {tool["name"]: tool["inputSchema"] for tool in result["tools"]}
            if "nextCursor" not in result:
                return tools
            params = {"cursor": result["nextCursor"]}

    @property
    def calls(self):
        return [m["params"] for m in self.seen["server"] if m.get("method") == "tools/call"]


def test_a_pin_is_hidden_at_any_depth_and_a_tool_that_nothing_touches_is_withheld():
    wire = Wire(OWNER)
    tools = wire.listed()
    assert [*tools] == ["search", "file", "update"]
    assert '"owner"' not in json.dumps(tools)
    assert "move is withheld" in wire.seen["stderr"][0] and "--pass move" in wire.seen["stderr"][0]
    assert wire.call("move", source="a")["isError"]
    wire.call("file", items=[{"title": "t"}])
    assert wire.calls == [
        {"name": "file", "arguments": {"items": [{"title": "t", "owner": "acme-corp"}]}}
    ]


@pytest.mark.parametrize(
    ("options", "served"),
    [
        ({"passed": ["mo*"]}, ["search", "file", "update", "move"]),
        ({"only": ["move", "file"]}, ["file", "move"]),
        ({"without": ["search"]}, ["file", "update"]),
    ],
)
def test_which_tools_are_served(options, served):
    assert [*Wire(OWNER, **options).listed()] == served


@either_era
def test_a_call_before_any_list_is_checked_against_one_that_the_proxy_fetches(era):
    wire = Wire(OWNER, Rule("allow", None, "rows", "5"), Rule("allow", None, "ROWS", "10"))
    refused = wire.call("search", era, rows=6)
    assert refused["isError"] and "5, 10" in refused["content"][0]["text"]
    assert ("resultType" in refused) == bool(era)
    assert [m["params"].get("_meta") for m in wire.seen["server"]] == [era.get("_meta")] * 2
    wire.call("search", era, rows=10)
    assert wire.calls == [
        {"name": "search", "arguments": {"rows": 10, "owner": "acme-corp"}, **era}
    ]
    assert [entry["outcome"] for entry in wire.seen["log"]] == ["refused", "ok"]
    assert wire.seen["log"][1]["arguments"] == {"rows": 10}


def test_a_rule_for_one_tool_overrides_the_general_one_and_is_read_as_json_if_need_be():
    wire = Wire(OWNER, Rule("allow", "search", "owner", "5"), Rule("pin", "search", "rows", "5"))
    wire.call("search", owner="5")
    assert wire.calls[0]["arguments"] == {"owner": "5", "rows": 5}


def test_a_value_that_a_tool_cannot_take_withholds_it():
    wire = Wire(OWNER, Rule("pin", None, "rows", "many"), passed=["*"])
    assert "search" not in wire.listed()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("search", {"owner": "x"}),
        ("search", {"OWNER": "x"}),
        ("file", {"items": [{"Owner": "x"}]}),
        ("update", {"change": '{"owner": "x"}'}),
        ("move", {"options": {"deep": [{"owner": "x"}]}}),
    ],
)
def test_there_is_no_way_round_a_pin(name, arguments):
    wire = Wire(OWNER, passed=["move"])
    assert wire.call(name, **arguments)["isError"]
    assert wire.calls == []


def test_the_list_is_fetched_again_after_a_change_and_for_an_unknown_tool():
    wire = Wire(OWNER)
    wire.listed()
    wire.tools = [*TOOLS, listing("new", owner=TEXT)]
    assert not wire.call("new")["isError"]
    wire.tools = [listing("search", query=TEXT)]
    wire.server_sends(method="notifications/tools/list_changed")
    assert wire.seen["client"][-1] == {"method": "notifications/tools/list_changed"}
    assert wire.call("search")["isError"]


@pytest.mark.parametrize(
    ("rules", "options"),
    [
        ([Rule("pin", None, "onwer", "x")], {}),
        ([Rule("pin", "serch", "owner", "x")], {}),
        ([Rule("pin", "move", "owner", "x")], {}),
        ([], {"without": ["mvoe"]}),
        ([OWNER], {"passed": ["get_*"]}),
    ],
)
def test_a_name_that_matches_nothing_is_an_error_and_nothing_is_served(rules, options):
    wire = Wire(*rules, **options)
    answer = wire.ask("tools/call", name="search")
    assert "matches no" in answer["error"]["message"] and "matches no" in wire.seen["stderr"][0]
    assert wire.calls == [] and wire.relay.mistake


def test_a_secret_is_masked_everywhere_and_a_pin_in_failures():
    wire = Wire(OWNER, SECRET)
    assert "acme-corp" in json.dumps(wire.call("search"))
    assert "acme-corp" not in json.dumps(wire.call("search", repo=f"fail {SECRET.value}"))
    wire.server_sends(method="notifications/message", params={"data": "hunter2%2FPa55"})
    wire.carry(wire.relay.from_server(b"crashed with hunter2/Pa55"))
    wire.is_answering = False
    wire.send(id="late", method="tasks/result")
    wire.server_sends(
        id="late", error={"code": 1, "message": "no acme-corp", "data": ["acme-corp"]}
    )
    assert wire.seen["client"][-1]["error"] == {"code": 1, "message": "no ***", "data": ["***"]}
    assert wire.calls[0]["arguments"]["token"] == SECRET.value
    assert "hunter2" not in json.dumps([wire.seen[to] for to in ("client", "stderr", "log")])


@pytest.mark.parametrize(("template", "is_safe"), [("a://{id}", True), ("a://{?x,Owner*}", False)])
def test_resources_are_withheld_if_a_template_would_be_a_way_round(template, is_safe):
    wire = Wire(OWNER, templates=[template])
    assert ("result" in wire.ask("resources/read", uri="a://x")) == is_safe
    assert bool(wire.ask("resources/templates/list")["result"]["resourceTemplates"]) == is_safe
    assert "result" in wire.ask("prompts/get")


def test_calls_overlap_and_the_servers_own_requests_may_share_their_ids():
    wire = Wire(OWNER)
    wire.listed()
    wire.is_answering = False
    for number in (10, 11):
        wire.send(id=number, method="tools/call", params={"name": "search", "requestState": "s"})
    wire.server_sends(id=10, method="sampling/createMessage")
    wire.send(id=10, result={"tools": []})
    wire.send(method="notifications/cancelled", params={"requestId": 11})
    wire.server_sends(id=10, result={"content": []})
    assert wire.seen["server"][-2] == {"id": 10, "result": {"tools": []}}
    assert wire.seen["server"][-1]["method"] == "notifications/cancelled"
    assert [call["requestState"] for call in wire.calls] == ["s", "s"]
    assert [entry["outcome"] for entry in wire.seen["log"]] == ["error", "ok"]


def test_a_call_that_is_cancelled_while_it_waits_for_the_list_is_never_made():
    wire = Wire(OWNER)
    wire.is_answering = False
    wire.send(id=1, method="tools/call", params={"name": "search"})
    wire.send(method="notifications/cancelled", params={"requestId": 1})
    wire.is_answering = True
    wire.answer(wire.seen["server"][0])
    assert wire.calls == [] and not wire.relay.has_waiting


def test_a_list_that_is_answered_after_its_cancellation_is_veiled_all_the_same():
    wire = Wire(OWNER)
    wire.server_sends(id=99, result={"tools": TOOLS})
    assert '"owner"' not in json.dumps(wire.seen["client"])


def test_a_server_that_gives_no_list_gets_no_call():
    wire = Wire(OWNER)
    wire.is_answering = False
    wire.send(id=1, method="tools/call", params={"name": "search"})
    wire.server_sends(id=wire.seen["server"][0]["id"], error={"code": -1})
    assert wire.seen["client"][0]["result"]["isError"] and wire.calls == []


def test_a_bad_line_gets_an_error_and_the_connection_goes_on():
    wire = Wire(OWNER)
    for line in (b"{", b"\xff", b'{"a": NaN}', b"[" * 100_000, b"[]", b" " * MAX_LINE + b"{}"):
        wire.carry(wire.relay.from_client(line))
    assert [message["error"]["code"] for message in wire.seen["client"]] == [-32700] * 4 + [
        -32600
    ] * 2
    wire.carry(wire.relay.from_client(b'\xef\xbb\xbf{"id": 1, "method": "ping"}\r\n'))
    assert wire.seen["client"][-1] == {"id": 1, "result": {"method": "ping"}}


def as_go_reads(line):
    """Keys match in any letter case, and the last of a repeated key wins."""
    return json.loads(line, object_pairs_hook=lambda pairs: {k.casefold(): v for k, v in pairs})


def fuzzed(rng):
    def spelled(key):
        return rng.choice([key] * 24 + [key.upper(), key.title(), key.replace("s", "\u017f")])

    def members(*pairs):
        pairs = [pair for pair in pairs for _ in range(rng.choice([1] * 16 + [0, 2]))]
        rng.shuffle(pairs)
        return "{" + ",".join(f"{json.dumps(spelled(key))}:{make()}" for key, make in pairs) + "}"

    def value(*usual):
        return lambda: json.dumps(rng.choice([*usual * 9, None, 1, [], {}, "theirs", ["theirs"]]))

    def arguments():
        return members(
            ("repo", value("ours")), *[("owner", value("theirs"))] * (rng.random() < 0.2)
        )

    def params():
        return members(("name", value(*["search"] * 4, "move", "other")), ("arguments", arguments))

    method = value(*["tools/call"] * 6, "ping", "Tools/Call", "tools/list")
    line = members(("id", value(rng.random())), ("method", method), ("params", params)).encode()
    cut = rng.randrange(len(line))
    return rng.choice([line] * 8 + [b"[" + line + b"]", line[:cut] + rng.randbytes(1) + line[cut:]])


@pytest.mark.parametrize("seed", range(3))
def test_no_line_gets_a_call_to_the_server_unchecked(seed):
    rng, wire, passed = random.Random(seed), Wire(OWNER, Rule("allow", None, "repo", "ours")), 0
    for _ in range(4000):
        outputs = wire.relay.from_client(fuzzed(rng))
        for message in (as_go_reads(line) for to, line in outputs if to == "server"):
            if str(message.get("method")).casefold() == "tools/call":
                passed += 1
                assert message["params"]["name"] == "search"
                assert message["params"]["arguments"] == {"repo": "ours", "owner": "acme-corp"}
        wire.carry(outputs)
        assert not wire.relay.has_waiting
    assert passed > 100


def test_memory_is_flat_over_100000_calls():
    wire = Wire(OWNER)
    wire.listed()

    def repeat(calls):
        for number in range(calls):
            call = b'{"id":%d,"method":"tools/call","params":{"name":"search"}}' % number
            wire.relay.from_client(call)
            wire.relay.from_server(b'{"id":%d,"result":{}}' % number)

    assert growth_over_100000(repeat) < 10_000

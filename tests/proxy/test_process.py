"""The proxy as a process: its command line, its pipes and its end."""

import json
import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE

import pytest

from support import pages
from support.mypy_runs import ROOT
from support.proxies import SCRIPTED, proxied

CALL = {"id": 1, "method": "tools/call", "params": {"name": "search", "arguments": {"repo": "r"}}}


def run(command, *messages, **environment):
    lines = "".join(f"{json.dumps(message)}\n" for message in messages)
    environment = os.environ | environment
    return subprocess.run(command, input=lines, capture_output=True, text=True, env=environment)


@contextmanager
def running(command):
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        try:
            yield process
        finally:
            process.terminate()


def exchange(process, message):
    process.stdin.write(f"{json.dumps(message)}\n".encode())
    return json.loads(process.stdout.readline())


def test_a_call_is_pinned_and_logged_and_a_secret_is_masked_on_stderr(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "hunter2/Pa55")
    log = tmp_path / "calls.log"
    with running(proxied(SCRIPTED, "--secret", "token=TOKEN", "--log", log)) as process:
        text = exchange(process, CALL)["result"]["content"][0]["text"]
        process.stdin.close()
        assert (process.wait(), b"starting with ***" in process.stderr.read()) == (0, True)
    assert json.loads(text) == {"repo": "r", "token": "***"}
    assert [*json.loads(log.read_text())] == ["time", "tool", "arguments", "outcome"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "COMMAND is missing"),
        (["--pin", "a=b", "server"], "COMMAND is missing"),
        (["--", "no-such-program"], "cannot start no-such-program"),
        (["--pin", "owner", "--", "x"], "the form is"),
        (["--pin", "a=b", "--pin", "a=c", "--", "x"], "use --allow"),
        (["--secret", "a=NO_SUCH_VARIABLE", "--", "x"], "unset or empty"),
        (["--under", "a=relative", "--", "x"], "absolute"),
        (["--match", "a=(", "--", "x"], "missing )"),
        (["--log", ".", "--", "x"], "--log"),
        (["--list", "--pin", "onwer=x", "--", *SCRIPTED], 'did you mean "owner"'),
        (["--list", "--", sys.executable, "-c", "pass"], "ended before"),
    ],
)
def test_a_wrong_command_is_named(arguments, cause):
    result = run([sys.executable, "-m", "toolveil", "proxy", *arguments])
    assert (result.returncode, result.stdout, cause in result.stderr) == (2, "", True)


def test_the_help_has_both_commands():
    printed = run([sys.executable, "-m", "toolveil", "--help"]).stdout
    assert "check" in printed and "proxy" in printed


def test_without_its_extra_it_says_what_to_install():
    program = "import sys; sys.modules['jsonschema_rs'] = None; import toolveil._cli as c; c.main()"
    assert "toolveil[jsonschema]" in run([sys.executable, "-c", program, "proxy", "--", "x"]).stderr


def test_a_name_that_matches_nothing_ends_it_with_status_2():
    with running(proxied(SCRIPTED, "--pin", "onwer=x")) as process:
        assert "onwer" in exchange(process, CALL)["error"]["message"]
        assert process.wait() == 2


@pytest.mark.parametrize("era", ["legacy", "modern"])
def test_the_list_says_what_is_covered_and_what_is_not(era):
    options = ("--pin", "owner=acme", "--allow", "repo=a", "--allow", "repo=b", "--list")
    printed = run(proxied([*SCRIPTED, era], *options)).stdout
    for line in ("pinned: items.owner = acme", "repo is one of a, b", "now required: repo"):
        assert line in printed
    assert "near: item_owner" in printed and "--pass move" in printed


def test_the_servers_end_ends_it_with_the_same_status():
    with running(proxied(SCRIPTED)) as process:
        process.stdin.write(b'{"method": "exit"}\n')
        assert process.wait() == 7


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


@pytest.mark.parametrize("ending", ["hangup", "hangup while stuck", "SIGTERM"])
def test_a_server_that_will_not_end_is_ended_with_its_children(ending):
    with running(proxied([*SCRIPTED, "stubborn"])) as process:
        pids = json.loads(process.stdout.readline())["params"]
        if ending == "hangup while stuck":
            process.stdin.write(f'{{"method": "{"x" * 100_000}"}}\n'.encode())
        if ending == "SIGTERM":
            process.send_signal(signal.SIGTERM)
        else:
            process.stdin.close()
        assert process.wait() == 128 + signal.SIGKILL
    assert not any(map(is_running, pids))


@pytest.mark.parametrize("mode", ["stubborn", "legacy"], ids=["the server", "the client"])
def test_a_side_that_does_not_read_holds_the_writer_back(mode):
    with running(proxied([*SCRIPTED, mode])) as process:
        if mode == "stubborn":
            process.stdout.readline()
        else:
            exchange(process, CALL)
        written = 0
        while written < 5000 and select.select([], [process.stdin], [], 1)[1]:
            written += 1
            process.stdin.write(f'{{"id": {written}, "method": "{"x" * 2000}"}}\n'.encode())
    assert written < 1000


def test_the_guides_configuration_is_a_valid_command():
    [block] = [b for b in pages.blocks(ROOT / "docs/proxy.md") if b.language == "json"]
    [server] = json.loads(block.text)["mcpServers"].values()
    arguments = server["args"]
    options = arguments[arguments.index("proxy") + 1 : arguments.index("--")]
    assert "matches no" in run(proxied(SCRIPTED, *options, "--list")).stderr

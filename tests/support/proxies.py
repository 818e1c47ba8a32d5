"""Starts the proxy before a server, and a real client before either."""

import os
import sys

from support.mypy_runs import ROOT

SCRIPTED = [sys.executable, str(ROOT / "tests/support/scripted_server.py")]
NOTES = [sys.executable, str(ROOT / "tests/support/notes_server.py")]


def proxied(server, *options):
    return [sys.executable, "-m", "toolveil", "proxy", *map(str, options), "--", *server]


def client_of(command, **keywords):
    from mcp import Client, StdioServerParameters

    parameters = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    return Client(parameters, **keywords)


def text_of(result):
    return "\n".join(block.text for block in result.content)

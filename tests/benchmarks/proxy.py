"""What the proxy costs, beside FastMCP's proxy with the same pin. It reads /proc, so needs Linux.

Run with "server" or "fastmcp", this file is the server of 120 tools, or FastMCP's proxy before it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

CALLS = 1000
SERVER = [sys.executable, __file__, "server"]
COMMANDS = {
    "FastMCP": [sys.executable, __file__, "fastmcp"],
    "toolveil": [sys.executable, "-m", "toolveil", "proxy", "--pin", "owner=acme", "--", *SERVER],
}
NAMES = [f"tool_{number}" for number in range(120)]
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "clientInfo": {"name": "benchmark", "version": "1"},
    "serverInfo": {"name": "benchmark", "version": "1"},
}


def listing(name):
    text = {"type": "string", "description": f"What {name} is to look at, in a few words."}
    properties = {"owner": text, "repo": text, "query": text, "page": {"type": "integer"}}
    properties["labels"] = {"type": "array", "items": text}
    schema = {"type": "object", "properties": properties, "required": ["owner", "repo"]}
    return {"name": name, "description": f"The tool {name}.", "inputSchema": schema}


def serve():
    results = {
        "initialize": HELLO,
        "tools/list": {"tools": [listing(name) for name in NAMES]},
        "tools/call": {"content": [{"type": "text", "text": "done"}]},
    }
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            result = results.get(request["method"])
            outcome = {"result": result} if result else {"error": {"code": -32601, "message": ""}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)


def serve_through_fastmcp():
    from fastmcp.client.transports import StdioTransport
    from fastmcp.server import create_proxy
    from fastmcp.server.transforms import ToolTransform
    from fastmcp.tools.tool_transform import ArgTransformConfig, ToolTransformConfig

    pin = ToolTransformConfig(arguments={"owner": ArgTransformConfig(hide=True, default="acme")})
    proxy = create_proxy(StdioTransport(SERVER[0], SERVER[1:]))
    proxy.add_transform(ToolTransform(dict.fromkeys(NAMES, pin)))
    proxy.run(show_banner=False, log_level="ERROR")


def ask(process, method, **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    print(json.dumps(request), file=process.stdin, flush=True)
    return next(answer for answer in map(json.loads, process.stdout) if "id" in answer)["result"]


def cpu_seconds(process):
    """Returns the time of the proxy alone, without its server's."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def costs(command):
    """Returns the CPU's ms up to the first list, its ms for a call, and the peak memory in MB."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        ask(process, "initialize", **HELLO)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin)
        tools = ask(process, "tools/list")["tools"]
        assert [len(tool["inputSchema"]["properties"]) for tool in tools] == [4] * len(NAMES)
        started = cpu_seconds(process)
        for number in range(CALLS):
            name = NAMES[number % len(NAMES)]
            result = ask(process, "tools/call", name=name, arguments={"repo": "site", "page": 2})
            assert result["content"][0]["text"] == "done"
        calls = cpu_seconds(process) - started
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = int(status.partition("VmHWM:")[2].split()[0])
    return started * 1000, calls * 1000 / CALLS, peak / 1024


if __name__ == "__main__":
    {"server": serve, "fastmcp": serve_through_fastmcp}[sys.argv[1]]()

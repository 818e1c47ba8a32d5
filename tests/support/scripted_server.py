"""An MCP server with no SDK, which speaks either era. Run it to serve over stdio."""

import json
import os
import signal
import subprocess
import sys
import time

TEXT = {"type": "string"}
ITEM = {"type": "object", "properties": {"owner": TEXT, "title": TEXT}}


def listing(name, **properties):
    return {"name": name, "inputSchema": {"type": "object", "properties": properties}}


TOOLS = [
    listing("search", owner=TEXT, repo=TEXT, rows={"type": "integer"}, token=TEXT),
    listing("file", items={"type": "array", "items": ITEM}, item_owner=TEXT),
    listing("update", change={"anyOf": [ITEM, TEXT]}),
    listing("move", source=TEXT, options={"type": "object"}),
]


def result_of(request, tools=TOOLS, templates=()):
    """Lists two tools on a page, and answers a call with its arguments."""
    method, params = request["method"], request.get("params", {})
    if method == "tools/list":
        start = 0 if "cursor" not in params else 2 + len(params["cursor"])
        more = {"nextCursor": " " * start} if start + 2 < len(tools) else {}
        return {"tools": tools[start : start + 2], **more}
    if method == "resources/templates/list":
        return {"resourceTemplates": [{"uriTemplate": text} for text in templates]}
    if method == "tools/call":
        text = json.dumps(params.get("arguments"))
        return {"content": [{"type": "text", "text": text}], "isError": "fail" in text}
    return {"method": method}


def main(mode):
    if mode == "stubborn":  # it has a child, and neither ends when it is asked to
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        print(json.dumps({"method": "pids", "params": [os.getpid(), child.pid]}), flush=True)
        time.sleep(60)
    print(f"starting with {os.environ.get('TOKEN')}", file=sys.stderr, flush=True)
    for request in map(json.loads, sys.stdin):
        if request.get("method") == "exit":
            sys.exit(7)
        if "id" in request:
            is_refused = mode == "modern" and "_meta" not in request.get("params", {})
            outcome = {"error": {"code": -32601}} if is_refused else {"result": result_of(request)}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)


if __name__ == "__main__":
    main(sys.argv[-1])

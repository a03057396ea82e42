"""An MCP server with one tool that says nothing of whether it writes. It logs each call, and may never answer."""

import json
import os
import sys
from pathlib import Path

log = Path(sys.argv[1])
schema = {"type": "object", "properties": {"amount": {"type": "integer"}}, "required": ["amount"]}
for message in map(json.loads, sys.stdin):
    reply = {"error": {"code": -32601, "message": "Method not found"}}
    if message["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "ledger", "version": "1"}}
        reply = {"result": about | {"protocolVersion": "2025-06-18"}}
    elif message["method"] == "tools/list":
        reply = {"result": {"tools": [{"name": "pay", "inputSchema": schema}]}}
    elif message["method"] == "tools/call":
        with log.open("a") as file:
            file.write(json.dumps(message["params"]["arguments"]) + "\n")
        if "--hang" in sys.argv:
            continue
        text = f"Paid with {os.environ['LEDGER_PASS']}. " + "Filler. " * 50_000
        reply = {"result": {"content": [{"type": "text", "text": text}]}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | reply), flush=True)

"""The scripted model as the servers that aicode calls by itself: Ollama's own API, llama.cpp, and hosted services.

Each chat request takes the next step, and the last one repeats. tests/real/test_local_models.py holds the real
servers to the same behaviour.
"""

import json
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

from tests.rig.model_server import STREAMS, TOKENS_IN, TOKENS_OUT, Handler, Reply, error_body

CHATS = {"/api/chat": "ollama", "/chat/completions": "chat", "/messages": "anthropic"}


def ollama(reply, model):
    def line(**message):
        return {"model": model, "message": {"role": "assistant", "content": ""} | message, "done": False}

    for word in reply.words():
        yield line(content=word)
    if reply.tool:
        yield line(tool_calls=[{"function": {"index": 0, "name": reply.tool, "arguments": reply.args}}])
    yield line() | {"done": True, "done_reason": "stop", "prompt_eval_count": TOKENS_IN, "eval_count": TOKENS_OUT}


def schema_of(body):
    if "response_format" in body:
        return body["response_format"]["json_schema"]["schema"]
    return body.get("format") or body.get("output_config", {}).get("format", {}).get("schema")


def as_reply(step, body):
    """A model that is held to a schema of actions gives the same step as JSON."""
    said = step.get("say", "")
    if "actions" in (schema_of(body) or {}).get("properties", {}) and not step.get("verbatim"):
        actions = [{"tool": step["tool"], **step.get("args", {})}] if "tool" in step else []
        return Reply(json.dumps({"actions": actions, "reply": said or None}), step.get("delay", 0))
    text = said if isinstance(said, str) else json.dumps(said)
    return Reply(text, step.get("delay", 0), step.get("tool", ""), step.get("args", {}))


class PlainServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), PlainHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {"coder:latest": {"capabilities": ["completion", "tools"]}}
        self.models["plain:7b"] = {"capabilities": ["completion"]}
        self.props = None
        """What llama.cpp would say of itself."""
        self.requests, self.steps = [], [{"say": "Done."}]
        self.hung_up = threading.Event()

    def script(self, *steps):
        self.steps = list(steps)

    @property
    def chats(self):
        return [request["body"] for request in self.requests if request["path"].endswith(tuple(CHATS))]


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


class PlainHandler(Handler):
    def do_GET(self):  # noqa: N802
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        path, models = self.path.partition("?")[0], self.server.models
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append({"method": self.command, "path": path, "headers": headers, "body": body})
        name = body.get("model", "")
        name = name if ":" in name else f"{name}:latest"
        if path in ("/api/chat", "/api/show", "/api/delete") and name not in models:
            return self.send_json(404, {"error": f"model '{body['model']}' not found"})
        if api := next((api for suffix, api in CHATS.items() if path.endswith(suffix)), None):
            return self.chat(api, body, models.get(name))
        match self.command, path:
            case "GET", "/api/version":
                self.send_json(200, {"version": "0.24.0"})
            case "GET", "/api/tags":
                remote = {name: {"remote_host": m["remote_host"]} for name, m in models.items() if "remote_host" in m}
                tags = [{"name": name, "size": 4_700_000_000, "digest": "1f"} | remote.get(name, {}) for name in models]
                self.send_json(200, {"models": tags})
            case "POST", "/api/show":
                facts = {"general.architecture": "llama", "llama.context_length": 32_768}
                self.send_json(200, {"model_info": facts} | models[name])
            case "POST", "/api/pull":
                self.pull(name)
            case "DELETE", "/api/delete":
                del models[name]
                self.send_head(200, {"Content-Length": 0})
            case "GET", "/v1/models":
                self.send_json(200, {"data": [{"id": name} for name in models]})
            case "GET", "/props" if self.server.props:
                self.send_json(200, self.server.props)
            case _:
                self.send_json(404, {"error": "not found"})
        return None

    do_POST = do_DELETE = do_CONNECT = do_GET  # noqa: N815

    def chat(self, api, body, model):
        if api == "ollama" and body.get("tools") and "tools" not in model["capabilities"]:
            return self.send_json(400, {"error": f"{body['model']} does not support tools"})
        steps = self.server.steps
        step = steps.pop(0) if len(steps) > 1 else steps[0]
        if status := step.get("status"):
            message = step.get("message", f"Scripted HTTP {status}")
            usual = {"error": message} if api == "ollama" else error_body(api, status, message)
            return self.send_json(status, step.get("body", usual), step.get("headers"))
        if step.get("hang"):
            self.rfile.read(1)
            return self.server.hung_up.set()
        events = step.get("events") or (STREAMS | {"ollama": ollama})[api](as_reply(step, body), body.get("model"))
        self.send_head(200, {"Content-Type": "application/x-ndjson" if api == "ollama" else "text/event-stream"})
        for event in list(events)[:2] if step.get("cut") else events:
            line = json.dumps(event, ensure_ascii=False)
            if step.get("too_long"):
                line = line.replace('"stop"', '"length"').replace('"end_turn"', '"max_tokens"')
            self.wfile.write((f"{line}\n" if api == "ollama" else f"data: {line}\n\n").encode())
        return self.wfile.write(b"data: [DONE]\n\n" if api == "chat" and not step.get("cut") else b"")

    def pull(self, name):
        self.send_head(200, {"Content-Type": "application/x-ndjson"})
        layer = {"status": "pulling 60e05f210007", "digest": "sha256:60e05f210007", "total": 2_000_000}
        done = [layer, layer | {"completed": 1_000_000}, layer | {"completed": 2_000_000}, {"status": "success"}]
        events = self.server.steps[0].get("events", done)
        if events is done:
            self.server.models[name] = {"capabilities": ["completion"]}
        self.wfile.writelines(f"{json.dumps(event)}\n".encode() for event in [{"status": "pulling manifest"}, *events])

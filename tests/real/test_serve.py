"""`aicode serve` as its own process, with the real promtool and a real Chromium."""

import base64
import itertools
import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager

import httpx
import psutil
import pyte
import pytest
from websockets.sync.client import connect

from aicode.app.server.tokens import token_path
from aicode.engines.runs.journal import open_journal
from tests.agents.clis import with_clis
from tests.reports.past import Recorder
from tests.support.project import AICODE, FIX, is_alive, wait_until

PROMTOOL, CHROMIUM = shutil.which("promtool"), shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture
def server(quick, tmp_path):
    with (tmp_path / "output").open("w") as output:
        process = subprocess.Popen([*AICODE, "serve", "--port", "0"], cwd=quick.root, stdout=output, stderr=output)
    wait_until(lambda: "token" in (tmp_path / "output").read_text())
    process.url, process.token = (tmp_path / "output").read_text().split("\n")[0].split()[-1], token_path().read_text()
    owner = {"authorization": f"Bearer {process.token}"}
    with httpx.Client(base_url=process.url, headers=owner, trust_env=False, timeout=60) as process.client:
        yield process
    process.terminate()
    process.wait()
    assert len((tmp_path / "output").read_text().strip().splitlines()) == 2
    files = (file for file in tmp_path.rglob("*") if file.is_file() and "profile" not in file.parts)
    assert [file for file in files if process.token.encode() in file.read_bytes()] == [token_path()]


class Tab:
    """Driven over the DevTools protocol. What the page is sent for its terminal is drawn in `screen` too."""

    def __init__(self, socket):
        self._socket, self._numbers, self.fetched, self.errors = socket, itertools.count(), [], []
        self._screen = pyte.Screen(300, 100)
        self._stream = pyte.ByteStream(self._screen)
        self.call("Network.enable"), self.call("Runtime.enable")

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._numbers), "method": method, "params": params}))
        while "id" not in (message := json.loads(self._socket.recv())):
            match message["method"], message["params"]:
                case "Network.webSocketFrameReceived", {"response": {"opcode": 2, "payloadData": data}}:
                    self._stream.feed(base64.b64decode(data))
                case ("Network.requestWillBeSent", {"request": {"url": url}}) | (_, {"url": url}):
                    self.fetched.append(url)
                case "Runtime.exceptionThrown", details:
                    self.errors.append(details)
        return message.get("result", {})

    def value(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True).get("result", {}).get("value")

    def sees(self, text):
        wait_until(lambda: text in (self.value("document.body.innerText") or "") + "\n".join(self._screen.display))

    def type(self, text):
        self.call("Input.insertText", text=text)
        self.call("Input.dispatchKeyEvent", type="keyDown", key="Enter", windowsVirtualKeyCode=13, text="\r")


@contextmanager
def chromium(profile):
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
    flags = [*quiet.split(), "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    flags += ["--remote-debugging-port=0", f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = [CHROMIUM, "--headless", "--window-size=1200,800", *flags, "about:blank"]
    process, note = subprocess.Popen(command, stderr=subprocess.DEVNULL), profile / "DevToolsActivePort"
    try:
        port = wait_until(lambda: note.exists() and note.read_text()).split()[0]
        [page] = wait_until(
            lambda: [
                it for it in httpx.get(f"http://127.0.0.1:{port}/json", trust_env=False).json() if it["type"] == "page"
            ]
        )
        with connect(page["webSocketDebuggerUrl"], proxy=None, max_size=None) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        process.wait()


def apps_of(server):
    return [child.pid for child in psutil.Process(server.pid).children() if "browser_app" in str(child.cmdline())]


@needs_chromium
def test_a_run_is_started_in_a_browser_that_has_the_token(quick, server, tmp_path):
    quick.script(implement=FIX | {"sh": f"env > '{tmp_path}/env'", "gate": "working"})
    quick.aicode("trust")
    with chromium(tmp_path / "profile") as tab:
        tab.call("Page.navigate", url=server.url)
        tab.sees("Paste the token")
        tab.type("a-wrong-token")
        tab.sees("missing or wrong")
        assert not apps_of(server)
        tab.type(server.token)
        tab.sees("Runs")
        tab.type("fix add é")
        quick.reach("working")
        assert not [it for it in quick.processes() if server.token in str([it.cmdline(), it.environ()])]
        quick.open("working")
        tab.sees("verified")
        (tmp_path / "page.png").write_bytes(base64.b64decode(tab.call("Page.captureScreenshot")["data"]))
        assert tab.value("[document.fonts.size, document.querySelector('.xterm-screen').clientWidth > 1000]") == [
            1,
            True,
        ]
        assert not tab.errors
        ours = (server.url, server.url.replace("http", "ws"), "blob:", "data:")
        assert [url for url in tab.fetched if not url.startswith(ours) or server.token in url] == []
        assert tab.call("Network.getCookies")["cookies"] == []

        [first] = apps_of(server)
        tab.value("sessionStorage.clear()")
        tab.call("Page.navigate", url=f"{server.url}/#token={server.token}")
        wait_until(lambda: not is_alive(first) and apps_of(server))
        assert tab.value("location.href") == f"{server.url}/"
        [second] = apps_of(server)
        server.kill()
        tab.sees("The app has closed")
        wait_until(lambda: not is_alive(second))
    assert quick.show()["task"] == "fix add é"
    assert "TEXTUAL" not in (tmp_path / "env").read_text()
    assert ("start", "browser") in [(deed["action"], deed["via"]) for deed in quick.json("report", "last")["audit"]]


def test_stopping_the_server_closes_its_apps_and_streams_but_no_run(quick, server):
    quick.script(implement=FIX | {"gate": "working"})
    server.client.post("/runs", json={"task": "fix add", "agent": "writer", "workflow": "quick"}).raise_for_status()
    address, owner = f"{server.url.replace('http', 'ws')}/ws", {"authorization": f"Bearer {server.token}"}
    with (
        connect(address, proxy=None, additional_headers=owner) as tab,
        server.client.stream("GET", "/runs/last/events"),
    ):
        tab.send('["resize", {"width": -1, "height": "x"}]')
        assert tab.recv()
        [app] = apps_of(server)
        server.send_signal(signal.SIGINT)
        assert server.wait() == 130
    wait_until(lambda: not is_alive(app))
    quick.open("working")
    quick.wait_for("verified")


@pytest.mark.skipif(not PROMTOOL, reason="promtool is not installed")
async def test_promtool_finds_nothing_wrong(quick, server):
    def complaints():
        text = server.client.get("/metrics").raise_for_status().text
        done = subprocess.run([PROMTOOL, "check", "metrics"], input=text, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert complaints() == (0, "")
    async with open_journal() as journal:
        recorder = await Recorder.of(journal, quick)
        await recorder.many(50)
        await recorder.run("failed", ('a"\\\n中', "implement", 1, "limit"), workflow='w"\n' + os.fsdecode(b"\xe9"))
    assert complaints() == (0, "")
    assert "中" in server.client.get("/metrics").text


@needs_chromium
async def test_the_report_draws_its_bars_to_scale_above_their_dates(quick, tmp_path):
    async with open_journal() as journal:
        recorder = await Recorder.of(journal, quick)
        for agent in "aaab":
            await recorder.run("verified", (agent, "implement", 1, None))
    quick.aicode("report", "agents", "workflows", "--html", page := tmp_path / "report.html")
    with chromium(tmp_path / "profile") as tab:
        tab.call("Page.navigate", url=page.as_uri())
        tab.sees("Runs by day")
        boxes = "[...document.querySelectorAll('{}')].map((each) => each.getBoundingClientRect().toJSON())".format
        a, b = tab.value(boxes("section:first-of-type figure:first-child i"))
        [today], date = tab.value(boxes(".upright i")), tab.value(boxes(".upright .label"))[-1]
        assert a["width"] == pytest.approx(3 * b["width"], rel=0.02)
        assert today["left"] < date["left"] + date["width"] / 2 < today["right"]
        assert tab.fetched == [page.as_uri()]


@with_clis("claude", "codex")
def test_the_audit_trail_has_the_commands_of_a_real_agent(quick, model, cli):
    quick.configure(agents={}, checks=["true"], permissions={"allow": ["touch"]})
    model.script({"when": "Carry out this task", "steps": [{"run": "touch made"}, {"say": "Done."}]})
    quick.run("-w", "quick", "--agent", cli.name, code=0)
    commands = {deed["action"]: deed["detail"] for deed in quick.json("report", "last", "--kind", "command")["audit"]}
    assert commands["agent"].startswith(cli.command[0])
    assert ("touch made" in commands["shell"], commands["check"]) == (True, "true")

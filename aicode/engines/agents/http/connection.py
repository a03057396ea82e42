"""Requests to one server. Its key goes nowhere else, and whatever goes wrong is raised as `Trouble`."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager

import httpx

from aicode import __version__
from aicode.engines.agents.buffers import Lines
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.http.addresses import is_loopback
from aicode.engines.agents.http.services import SERVICES
from aicode.engines.agents.http.trouble import Trouble, from_error
from aicode.engines.agents.interface import Agent
from aicode.engines.secrets import Secrets

_CONNECT_SECONDS = 5
_LONGEST_LINE = 1 << 24


class Connection:
    def __init__(self, agent: Agent, env: Mapping[str, str]) -> None:
        """Nothing is sent yet."""
        assert agent.server
        self.agent, self.server, self.service = agent, agent.server, SERVICES[agent.backend]
        self.secrets = Secrets(env)
        self.secrets.add([agent.key_variable])
        self._headers = {"content-type": "application/json", "user-agent": f"aicode/{__version__}"}
        if variable := self.server.api_key_env:
            key = env.get(variable, "").strip()
            if not (key and key.isascii() and key.isprintable()):
                problem = f"{variable} {'does not hold a key' if key else 'is not set'}"
                raise Trouble("no_login", problem, f"Put your key in it: export {variable}=...")
            anthropic = {"x-api-key": key, "anthropic-version": "2023-06-01"}
            self._headers |= anthropic if self.service.protocol == "anthropic" else {"authorization": f"Bearer {key}"}

    async def __aenter__(self) -> "Connection":
        endpoint = self.server.endpoint
        tls = endpoint.startswith("https:")  # loading certificates is slow
        try:
            # A client with its own transport takes no proxy from the environment.
            direct = httpx.AsyncHTTPTransport(verify=tls) if self.agent.local or is_loopback(endpoint) else None
            timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS)
            self._client = httpx.AsyncClient(headers=self._headers, timeout=timeout, transport=direct, verify=tls)
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            raise Trouble(
                "crashed", f"Cannot connect: {error}", "Check your proxy and certificate variables."
            ) from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.aclose()

    async def fetch(self, url: str, body: object = None, method: str | None = None) -> Fields:
        async with self._request(method or ("POST" if body else "GET"), url, body) as response:
            return _parse(await response.aread())

    async def events(self, url: str, body: object) -> AsyncGenerator[Fields]:
        """The objects of a stream, whether of JSON lines or of server-sent events."""
        async with self._request("POST", url, body) as response, aclosing(_lines(response)) as lines:
            async for line in lines:
                if not (data := line.removeprefix("data:").strip()).startswith("{"):
                    continue
                if not isinstance((event := _parse(data)).value, dict):
                    raise Trouble("transient", f"{self.service.title} sent a broken line")
                if event["error"]:
                    raise self._trouble(event["error"]["code"].integer, event, data, {})
                yield event

    @asynccontextmanager
    async def _request(self, method: str, url: str, body: object) -> AsyncIterator[httpx.Response]:
        content = json.dumps(body, ensure_ascii=False).encode(errors="replace") if body else None
        where = f"{self.service.title} at {self.server.endpoint}"
        try:
            async with self._client.stream(method, url, content=content) as response:
                if not response.is_success:
                    error = _parse(await response.aread())
                    text = response.text or response.reason_phrase
                    raise self._trouble(response.status_code, next(iter(error), error), text, response.headers)
                yield response
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
            raise Trouble("crashed", f"{self.server.endpoint} is not a valid address", "Check the endpoint.") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            if is_loopback(url) and "SSL" not in str(error):
                fix = "Start it with `ollama serve`." if self.service.protocol == "ollama" else "Start it."
                raise Trouble("transient", f"{where} is not running", fix) from None
            problem = f"{where} cannot be reached: {str(error) or 'no answer'}"
            raise Trouble("transient", problem, "Check your network and the agent's `endpoint`.") from None
        except httpx.HTTPError:
            raise Trouble("transient", f"{where} broke off the connection") from None

    def _trouble(self, status: int, body: Fields, raw: str, headers: Mapping[str, str]) -> Trouble:
        error = body["error"]
        message = self.secrets.hide(error.text or error["message"].text or body["message"].text or raw)
        code = error["code"].text or error["type"].text
        trouble = from_error(status, message, code, headers, self.server.api_key_env)
        trouble.status = status
        return trouble


async def _lines(response: httpx.Response) -> AsyncGenerator[str]:
    """httpx would also split at characters such as U+2028, which may stand inside a JSON string."""
    lines = Lines(_LONGEST_LINE)
    async for text in response.aiter_text():
        for line in lines.feed(text):
            yield line
    for line in lines.feed("\n"):
        yield line


def _parse(data: str | bytes) -> Fields:
    try:
        return Fields(json.loads(data))
    except (ValueError, RecursionError):
        return Fields(None)

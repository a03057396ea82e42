import pytest
from jsonschema import Draft202012Validator

from aicode.app.server.application import build
from aicode.engines.workspace.checkout import Checkout
from tests.server.served import TOKEN, served


@pytest.fixture
async def api(quick):
    """A client of the whole server. Every JSON answer that it gets is held to the OpenAPI description."""
    async with served(build(Checkout.around(quick.root), [], TOKEN)) as client:
        described = {}

        async def hold_to_description(reply):
            if reply.headers.get("content-type") == "application/json" and (answers := _answers(described, reply)):
                await reply.aread()
                answer = answers.get(str(reply.status_code)) or answers["4XX"]
                Draft202012Validator(answer["content"]["application/json"]["schema"] | described).validate(reply.json())

        described |= (await client.get("/openapi.json")).json()
        client.event_hooks["response"].append(hold_to_description)
        yield client


def _answers(described, reply):
    parts = reply.url.path.split("/")
    for path, methods in described["paths"].items():
        wanted = path.split("/")
        if len(wanted) == len(parts) and all(a == b or a.startswith("{") for a, b in zip(wanted, parts, strict=True)):
            return methods.get(reply.request.method.lower(), {}).get("responses")
    return None

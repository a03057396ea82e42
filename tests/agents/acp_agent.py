"""An ACP agent that follows the script in its prompt: a JSON list of steps. It replies with what came of each."""

import asyncio
import json
import os
import subprocess
import sys

import acp
from acp import schema

OPTIONS = [
    schema.PermissionOption(option_id=kind, name=kind, kind=kind)
    for kind in ("allow_always", "allow_once", "reject_always", "reject_once")
]
MODELS = {"type": "select", "id": "m", "name": "Model", "category": "model", "currentValue": "usual", "options": []}


class Scripted:
    model = "usual"

    def on_connect(self, client):
        self.client = client

    async def initialize(self, **_):
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION,
            agent_capabilities=schema.AgentCapabilities(load_session="--forgetful" not in sys.argv),
            agent_info=schema.Implementation(name="scripted", version="1.2.3"),
        )

    async def new_session(self, **_):
        return schema.NewSessionResponse(session_id="known", config_options=[MODELS])

    async def load_session(self, session_id, **_):
        if session_id != "known":
            raise acp.RequestError.internal_error()
        await self.update({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Replayed."}})
        return schema.LoadSessionResponse()

    async def set_config_option(self, value, **_):
        self.model = value
        return schema.SetSessionConfigOptionResponse(config_options=[])

    async def prompt(self, prompt, **_):
        results = []
        for name, *arguments in json.loads(prompt[0].text):
            try:
                results.append(await getattr(self, name)(*arguments))
            except acp.RequestError:
                if name == "fail":
                    raise
                results.append("error")
        reply = {"type": "text", "text": json.dumps(results)}
        await self.update({"sessionUpdate": "agent_message_chunk", "content": reply})
        return schema.PromptResponse(stop_reason="max_tokens" if "cut" in results else "end_turn")

    async def update(self, update):
        await self.client.session_update("known", schema.SessionNotification(session_id="known", update=update).update)

    async def ask(self, call):
        call = schema.ToolCallUpdate.model_validate({"toolCallId": os.urandom(4).hex(), **call})
        answer = await self.client.request_permission(session_id="known", tool_call=call, options=OPTIONS)
        await self.update({"sessionUpdate": "tool_call_update", "toolCallId": call.tool_call_id, "status": "completed"})
        return answer.outcome.option_id

    async def read(self, path, line=None, limit=None):
        return (await self.client.read_text_file(session_id="known", path=path, line=line, limit=limit)).content

    async def write(self, path):
        await self.client.write_text_file(session_id="known", path=path, content="é\r\n")
        return "written"

    async def shell(self, command):
        await asyncio.to_thread(subprocess.run, command, shell=True, stdin=subprocess.DEVNULL)

    async def value(self, name):
        return getattr(self, name, name)

    async def fail(self, code, message):
        raise acp.RequestError(code, message)


if __name__ == "__main__":
    asyncio.run(acp.run_agent(Scripted()))

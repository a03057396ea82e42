"""One prompt to an agent, from the handshake to its reply."""

import json

import acp
from acp import schema
from acp.client.connection import ClientSideConnection

import aicode
from aicode.engines.agents import conversations, failures
from aicode.engines.agents.acp.servers import servers_for
from aicode.engines.agents.acp.updates import Updates
from aicode.engines.agents.acp.wire import Wire
from aicode.engines.agents.backend import since
from aicode.engines.agents.fields import Fields
from aicode.engines.agents.interface import Agent, Failure, FailureKind, Notice, Reply, Request, Usage

_KINDS: dict[int, FailureKind] = {
    acp.RequestError.auth_required().code: "no_login",
    acp.RequestError.quota_exceeded().code: "limit",
    acp.RequestError.overloaded().code: "transient",
}
_GO_ON = "That was not allowed. Go on without it."
_NUDGES = 5


async def greet(connection: ClientSideConnection, cli: str) -> schema.InitializeResponse:
    # Gemini CLI cannot create a file if the client reads for it: it misreads the answer that there is none yet.
    files = schema.FileSystemCapabilities(read_text_file=cli != "gemini", write_text_file=True)
    client = schema.Implementation(name="aicode", version=aicode.__version__)
    return await connection.initialize(acp.PROTOCOL_VERSION, schema.ClientCapabilities(fs=files), client)


async def take_turn(
    agent: Agent, request: Request, cli: str, connection: ClientSideConnection, wire: Wire, updates: Updates
) -> Reply | Failure:
    can = (await greet(connection, cli)).agent_capabilities or schema.AgentCapabilities()
    takes_more = can.session_capabilities and can.session_capabilities.additional_directories
    cwd, more = str(request.cwd), [str(request.root)] if takes_more and request.cwd != request.root else None
    servers = servers_for(request, cli, can, updates)
    if not request.conversation:
        created = await connection.new_session(cwd, additional_directories=more, mcp_servers=servers)
        session, options = created.session_id, created.config_options
    elif not can.load_session:
        return conversations.lost(request)
    else:
        session = conversations.session_of(request.conversation)
        try:
            loaded = await connection.load_session(cwd, session, additional_directories=more, mcp_servers=servers)
            options = loaded.config_options
        except acp.RequestError as error:  # agents do not agree on a code for an unknown session
            return failure if (failure := explain(error, cli)).kind != "crashed" else conversations.lost(request)
    updates.tell(conversations.tied(session, request.cwd))
    if agent.model and (choice := next((each for each in options or [] if each.category == "model"), None)):
        await connection.set_config_option(choice.id, session, agent.model)
    elif agent.model:
        updates.tell(Notice("This agent offers no choice of model, so `model` has no effect. Put it in `command`."))
    return await _prompt(request, cli, session, connection, wire, updates)


async def _prompt(
    request: Request, cli: str, session: str, connection: ClientSideConnection, wire: Wire, updates: Updates
) -> Reply | Failure:
    updates.live = True
    # A prompt that begins so would be taken for a command.
    text = f"Message:\n{request.prompt}" if request.prompt.lstrip().startswith(("/", "$")) else request.prompt
    used = 0, 0
    for message in [text, *[_GO_ON] * _NUDGES]:
        updates.just_refused = False
        response = await connection.prompt(session, [schema.TextContentBlock(type="text", text=Fields(message).text)])
        tokens = wire.last_result["usage"]
        counts = tokens["inputTokens"].integer, tokens["outputTokens"].integer
        used = counts if cli == "copilot" else (used[0] + counts[0], used[1] + counts[1])  # it keeps a running total
        if not updates.just_refused or updates.error:  # some agents take a refusal for the end of their turn
            break
    cost = round(since(request.spent.cost_usd or 0, updates.total_cost), 8)  # the whole session's
    if (usage := Usage(*((0, 0) if updates.counted else used), cost or None)) != Usage():
        updates.tell(usage)
    return _outcome(response.stop_reason, bool(tokens or updates.counted), updates, cli)


def explain(error: acp.RequestError, cli: str) -> Failure:
    data = Fields(error.data)
    words = f"{error} {data['details'].text or (json.dumps(error.data) if data else '')}"
    code = error.code if isinstance(error.code, int) else 0
    return failures.explain(cli, words, _KINDS.get(code) or failures.classify(words, code))  # some give an HTTP status


def _outcome(reason: str, used_a_model: bool, updates: Updates, cli: str) -> Reply | Failure:
    reply = str(updates.message)
    if updates.error:
        return failures.explain(cli, updates.error)
    if reason != "end_turn":
        return Failure("crashed", f"It stopped before the end of its turn ({reason.replace('_', ' ')}).")
    if not used_a_model and failures.is_only_a_limit(reply):
        return failures.explain(cli, reply, "limit")
    return Reply(reply)

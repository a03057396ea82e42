"""What a value can be picked from, where the models alone do not say."""

from typing import Any

from aicode.config.document import Key
from aicode.config.schema import TASKS
from aicode.config.shapes import Shape
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.http.services import SERVICES
from aicode.engines.control.config_draft import ConfigDraft
from aicode.screens.dialogs import Option

_TYPES = {
    "cli": "One of the coding CLIs that aicode knows",
    "command": "Any program that reads a prompt",
    "acp": "An agent that speaks the Agent Client Protocol",
    "openai-compatible": "Any server with OpenAI's API, such as LM Studio",
}


def choices(draft: ConfigDraft, key: Key, shape: Shape) -> list[Option]:
    if key[0] == "agents" and key[-1] == "type":
        return [Option(kind, kind, _TYPES.get(kind) or _service(kind)) for kind in shape.choices]
    if shape.kind != "text":
        return [Option(choice, choice) for choice in shape.choices]
    if (shape.owner and key[-1] in ("agent", "fallback")) or holds_agents(key[:-1]):
        return agents(draft)
    names: dict[Any, Any] = {"task": TASKS, "provider": CLIS, "lead_role": draft.value(("agentic_team", "roles"))}
    return [Option(name, name) for name in names.get(shape.owner and key[-1], ())]


def holds_agents(key: Key) -> bool:
    return key == ("settings", "fallback", "map")


def agents(draft: ConfigDraft) -> list[Option]:
    known = draft.roster.candidates.items() if draft.roster else ()
    options = (
        Option(name, name, draft.secrets.hide(each.problem or each.agent.whereabouts), available=not each.problem)
        for name, each in known
    )
    return sorted(options, key=lambda option: not option.available)


def _service(kind: str) -> str:
    service = SERVICES[kind]
    return (
        f"Hosted, with the key in {service.key_variable}"
        if service.key_variable
        else f"A local model in {service.title}"
    )

"""Ties a conversation to its folder, for agents that would go on editing the old one if resumed elsewhere."""

import zlib
from pathlib import Path

from aicode.engines.agents.interface import Conversation, Failure, Request


def tied(session: str, cwd: Path) -> Conversation:
    return Conversation(f"{session}@{zlib.crc32(bytes(cwd.resolve())):08x}")


def session_of(conversation: str) -> str:
    return conversation.rpartition("@")[0]


def began_elsewhere(request: Request) -> bool:
    known = request.conversation
    return known is not None and tied(session_of(known), request.cwd).id != known


def lost(request: Request) -> Failure:
    return Failure("lost_conversation", f"It no longer has the conversation {request.conversation}.")

"""Answers what an agent asks of its client: permission, and files."""

from pathlib import Path
from typing import Any

from acp import RequestError
from acp.schema import (
    AllowedOutcome,
    DeniedOutcome,
    PermissionOption,
    ReadTextFileResponse,
    RequestPermissionResponse,
    ToolCallUpdate,
)

from aicode.engines.agents.acp.calls import Call
from aicode.engines.agents.acp.updates import Updates
from aicode.engines.agents.backend import Asking
from aicode.engines.agents.confine import OutsideWorkspace, confined
from aicode.engines.agents.interface import Notice, Refused, Request


class Client:
    def __init__(self, request: Request, updates: Updates) -> None:
        self._request, self._updates, self._tell = request, updates, updates.tell

    async def session_update(self, update: Any, **_: Any) -> None:
        self._updates.see(update)

    async def request_permission(
        self, tool_call: ToolCallUpdate, options: list[PermissionOption], **_: Any
    ) -> RequestPermissionResponse:
        call = self._updates.track(tool_call, asking=True)
        granted = call.is_covered(self._request) or await self._ask(call)
        # Never "always": the agent would stop asking, and might write that into its settings.
        option = next((each for each in options if each.kind == ("allow_once" if granted else "reject_once")), None)
        if not granted or not option:
            self._updates.end(tool_call.tool_call_id, ok=False, output="Not allowed.")
            self._updates.just_refused = True
        if not granted and call.command and self._request.edits:
            self._tell(Refused(call.command))
        if option:
            return RequestPermissionResponse(outcome=AllowedOutcome(outcome="selected", option_id=option.option_id))
        return RequestPermissionResponse(outcome=DeniedOutcome(outcome="cancelled"))

    async def read_text_file(
        self, path: str, line: int | None = None, limit: int | None = None, **_: Any
    ) -> ReadTextFileResponse:
        if not (file := self._place(path)).exists():
            raise RequestError.resource_not_found(path)
        with file.open(encoding="utf-8", newline="") as text:
            lines = text.readlines()[max((line or 1) - 1, 0) :]
        return ReadTextFileResponse(content="".join(lines[:limit]))

    async def write_text_file(self, path: str, content: str, **_: Any) -> None:
        if not self._request.edits:
            raise self._refusal(f"{path} cannot be written in a review.")
        data, file = content.encode(), self._place(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)

    async def _ask(self, call: Call) -> bool:
        if not self._request.permit or not call.may_be_asked(self._request):
            return False
        self._tell(Asking(True))
        try:
            return await self._request.permit(call.command or f"{call.kind}: {call.detail}")
        finally:
            self._tell(Asking(False))

    def _place(self, path: str) -> Path:
        try:
            file = confined(self._request.root, self._request.cwd, path)
        except OutsideWorkspace as error:
            raise self._refusal(str(error)) from None
        if file.exists() and not file.is_file():  # opening a pipe would block
            raise self._refusal(f"{path} is not a file.")
        return file

    def _refusal(self, reason: str) -> RequestError:
        self._tell(Notice(f"Refused: {reason}"))
        return RequestError(RequestError.invalid_params().code, reason)

"""The read-only tools that the agents of a run are lent, and what their server is told."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from aicode.context.tools import graph, memory
from aicode.context.tools.sources import CopySources, Remembering
from aicode.context.tools.tool import Json, Tool, answer


class Loan(msgspec.Struct, frozen=True):
    workspace: str
    checkout: str
    store: str
    """Where the workspace's graph is kept."""
    remembering: Remembering | None
    """None when the memory is switched off."""

    @property
    def tools(self) -> list[Tool]:
        return graph.TOOLS + (memory.RECALLING if self.remembering else [])

    def manifest(self) -> Json:
        """For `aicode.context.tools.lent`. A model is not shown output schemas, and a CLI is slow to compile them."""
        listing = [{key: it for key, it in tool.listing.items() if key != "outputSchema"} for tool in self.tools]
        return {"tools": listing, "loan": msgspec.to_builtins(self)}


class Lender:
    def __init__(self, data: Json) -> None:
        self._loan = loan = msgspec.convert(data, Loan)
        self._sources = CopySources(Path(loan.workspace), loan.remembering, Path(loan.checkout), Path(loan.store))

    async def call(self, name: str, arguments: Mapping[str, Any]) -> Json:
        result = await answer(self._loan.tools, self._sources, name, arguments)
        return {key: value for key, value in result.items() if key != "structuredContent"}

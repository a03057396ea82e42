"""/memory: what this project has learned."""

from contextlib import suppress
from typing import Annotated

import msgspec
from fastapi import APIRouter, Depends, HTTPException, Query

from aicode.app.server import shapes
from aicode.app.server.site import Json, Limit, TheSite
from aicode.context.memory.memory import Memory
from aicode.context.memory.model import Filter, Found, Hit, Mode, Node, NodeType, Scope
from aicode.context.search.models import NoModel
from aicode.errors import UsageError

_EMBEDDING_SECONDS = 1
router = APIRouter(prefix="/memory", tags=["memory"])


async def _memory(site: TheSite) -> Memory:
    return await site.memory()


TheMemory = Annotated[Memory, Depends(_memory)]


async def _node(memory: TheMemory, id: str) -> Node:
    try:
        return await memory.get(id)
    except UsageError as error:
        raise HTTPException(404, str(error)) from None


TheNode = Annotated[Node, Depends(_node)]


@router.get("/search", response_model=shapes.Found)
async def search_memory(
    memory: TheMemory,
    q: Annotated[str, Query(max_length=10_000)] = "",
    type: Annotated[tuple[NodeType, ...], Query()] = (),
    scope: Scope | None = None,
    mode: Mode = "hybrid",
    limit: Limit = 10,
) -> Json:
    """By words and by meaning. With no `q`, the newest."""
    only = Filter(types=type, scope=scope)
    if not q.strip():
        found = Found([Hit(node, (), 0) for node in await memory.newest(only, limit=limit)], [])
    else:
        if mode != "keyword":
            with suppress(NoModel):  # the search says so
                await memory.embed(_EMBEDDING_SECONDS)
        found = await memory.search(q, only, mode=mode, limit=limit)
    hits = [msgspec.to_builtins(hit.node) | {"found_by": hit.found_by, "score": hit.score} for hit in found.hits]
    return Json({"hits": hits, "notices": found.notices})


@router.get("/stats", response_model=shapes.MemoryStats)
async def memory_stats(memory: TheMemory) -> Json:
    return Json(await memory.stats())


@router.post("", status_code=201, response_model=shapes.Memory)
async def remember(memory: TheMemory, new: shapes.NewMemory) -> Json:
    """It counts as the user's word, so agents are told it when a task is related."""
    return Json(await memory.add(new.text, new.type, scope=new.scope, files=new.files), 201)


@router.get("/{id}", response_model=shapes.Memory)
async def show_memory(memory: TheMemory, node: TheNode) -> Json:
    """With its edges and its earlier versions."""
    more = {"links": await memory.links(node), "versions": await memory.versions(node)}
    return Json(msgspec.to_builtins(node) | more)


@router.delete("/{id}", response_model=dict[str, int])
async def forget(memory: TheMemory, node: TheNode) -> Json:
    """For good."""
    return Json({"forgotten": await memory.forget([node])})

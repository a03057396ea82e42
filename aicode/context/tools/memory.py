"""The tools of the memory. What a model stores is never advice until the user confirms it."""

from typing import Annotated

from msgspec import Struct

from aicode.context.memory.model import Filter, Node, NodeType, day_of, mistake_text
from aicode.context.tools.paging import Limit, Offset, page
from aicode.context.tools.sources import Sources
from aicode.context.tools.tool import Tool
from aicode.errors import UsageError
from aicode.text import clip

Files = Annotated[tuple[str, ...], "The files that it is about, from the top of the project."]
_LONGEST_TEXT = 2000


class Recalled(Struct, omit_defaults=True):
    id: str
    type: str
    text: str
    date: str
    confirmed: bool
    files: tuple[str, ...] = ()
    stale: bool = False


class Memories(Struct, omit_defaults=True):
    memories: list[Recalled]
    notices: list[str] = []
    next_offset: int | None = None


class Stored(Struct, omit_defaults=True):
    id: str
    type: str
    confirmed: bool


class Counts(Struct, omit_defaults=True):
    nodes: int
    edges: int
    confirmed: int
    stale: int
    by_type: dict[str, int]


async def context_search(
    sources: Sources,
    query: Annotated[str, "Words or a question."],
    types: Annotated[tuple[NodeType, ...], "Only these."] = (),
    limit: Limit = 5,
    offset: Offset = 0,
) -> Memories:
    """Search the project's memory of earlier tasks, mistakes, decisions and notes, by words and by meaning.

    One that is not `confirmed` is only someone's claim.
    """
    found = await (await sources.memory()).search(query, Filter(types=types), limit=offset + limit + 1)
    hits, following = page(found.hits, offset, limit)
    return Memories([_recalled(hit.node) for hit in hits], found.notices, following)


async def context_get_relevant(
    sources: Sources, task: Annotated[str, "What you are about to do."], limit: Limit = 3
) -> Memories:
    """Get the confirmed lessons that bear on a task. Often there are none."""
    memory = await sources.memory()
    return Memories([_recalled(hit.node) for hit in await memory.advice(task, limit=limit)], memory.notices)


async def context_stats(sources: Sources) -> Counts:
    """Count what the project's memory holds."""
    stats = await (await sources.memory()).stats()
    return Counts(stats.nodes, stats.edges, stats.confirmed, stats.stale, stats.by_type)


async def context_store_conversation(
    sources: Sources, summary: Annotated[str, "What was discussed and decided."], files: Files = ()
) -> Stored:
    """Remember a conversation."""
    return await _store(sources, "conversation", summary, summary, files)


async def context_store_task(
    sources: Sources,
    task: Annotated[str, "What was asked."],
    outcome: Annotated[str, "What was done, and whether it worked."],
    files: Files = (),
) -> Stored:
    """Remember a task and its outcome."""
    return await _store(sources, "task", task, f"{task}\nThe outcome: {outcome}", files)


async def context_log_mistake(
    sources: Sources,
    mistake: Annotated[str, "What went wrong, and why."],
    task: Annotated[str, "What was being done."],
    fix: Annotated[str, "What put it right."],
    files: Files = (),
) -> Stored:
    """Remember a mistake and its fix. It can be searched at once, and is advice once the user confirms it."""
    return await _store(sources, "mistake", mistake, mistake_text(mistake, task, fix), files)


async def context_store_pattern(
    sources: Sources,
    pattern: Annotated[str, "A way of doing something here, and when it applies."],
    example: Annotated[str, "Code that shows it."] = "",
    files: Files = (),
) -> Stored:
    """Remember a pattern of this codebase. It can be searched at once, and is advice once the user confirms it."""
    return await _store(sources, "pattern", pattern, f"{pattern}\n\n{example}", files)


async def _store(sources: Sources, type: NodeType, gist: str, text: str, files: tuple[str, ...]) -> Stored:
    from aicode.context.analysis.project import inside

    if not gist.strip():
        raise UsageError("A memory needs some text.")
    paths = [str(inside(sources.root, file).relative_to(sources.root)) for file in files]
    node = await (await sources.memory()).add(text, type, files=paths, by="agent")
    return Stored(node.id, node.type, bool(node.confirmed))


def _recalled(node: Node) -> Recalled:
    text = clip(node.text, _LONGEST_TEXT)
    return Recalled(node.id, node.type, text, day_of(node.created), bool(node.confirmed), node.files[:20], node.stale)


RECALLING = [Tool(context_search), Tool(context_get_relevant)]
_STORING = (context_store_conversation, context_store_task, context_log_mistake, context_store_pattern)
TOOLS = [*(Tool(function, read_only=False) for function in _STORING), *RECALLING, Tool(context_stats)]

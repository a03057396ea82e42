"""`graph locate --semantic`, which shares the memory's model and settings."""

import asyncio
from contextlib import suppress

from aicode.app.cli.common import config_files
from aicode.app.cli.graph_common import answer
from aicode.app.cli.memory_common import ProgressBar, fetch_on_first_use, warn
from aicode.context.code.graph import CodeGraph
from aicode.context.code.meaning import locate
from aicode.context.search.encoder import load
from aicode.context.search.fusion import Fused
from aicode.context.search.models import NoModel
from aicode.engines.control.memory_settings import memory_options
from aicode.engines.workspace.checkout import Checkout, NotARepository


def locate_by_meaning(graph: CodeGraph, task: str, limit: int, as_json: bool) -> None:
    checkout = None
    with suppress(NotARepository):
        checkout = Checkout.around(graph.root)
    options = asyncio.run(memory_options(checkout, config_files(), warn))
    fetch_on_first_use(options)
    try:
        files = asyncio.run(locate(graph, task, load(options.model), limit, ProgressBar()))
    except NoModel as error:
        warn(f"By keyword only. {error}")
        files = [Fused(file, score, ("keyword",)) for file, score in graph.locate(task, limit=limit)]
    found = [{"file": file, "score": float(f"{score:.4g}"), "found_by": sides} for file, score, sides in files]
    rows = ((f"{score:.4g}", "+".join(sides), file) for file, score, sides in files)
    answer(as_json, found, "SCORE BY FILE", rows, "Nothing found.")

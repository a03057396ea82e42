"""What `graph locate --semantic` gains over keywords, on the suites of `graph_accuracy`."""

import asyncio
import json
import os
import tempfile
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from aicode.context.code.graph import CodeGraph
from aicode.context.code.meaning import locate
from aicode.context.search.encoder import load
from benchmarks.common import Figure
from benchmarks.graph_corpora import SUITES, unpack
from benchmarks.memory_recall import MODEL


def _recall(suite: Path, scratch: Path) -> Figure:
    data = json.loads(suite.read_bytes())
    root, both, words = unpack(f"{data['package']}=={data['version']}", scratch / suite.stem), [], []
    with patch.dict(os.environ, XDG_CACHE_HOME=str(scratch)), CodeGraph(root) as graph:
        graph.refresh()
        for case in data["cases"]:
            fused = asyncio.run(locate(graph, case["query"], load(str(MODEL)), 5, lambda *_: None))
            for recalls, found in ((both, fused), (words, graph.locate(case["query"], limit=5))):
                recalls.append(fmean(file in [each[0] for each in found] for file in case["files"]))
    return Figure(f"{data['package']}: locate --semantic recall@5", fmean(both), beside=("keywords", fmean(words)))


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory(prefix="aicode-bench-") as scratch:
        return [_recall(suite, Path(scratch)) for suite in sorted(Path(SUITES).glob("locate/*.json"))] if SUITES else []

"""Where an embedding model's files are, and how they get there. Only `fetch` uses the network."""

import fcntl
import logging
import os
import shutil
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

from aicode.config.memory_options import DEFAULT_MODEL, MemoryOptions
from aicode.config.paths import cache_folder
from aicode.errors import AicodeError
from aicode.text import one_line

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of it is done, and how much there is."""

VECTORS = """CREATE TABLE vectors (digest INTEGER NOT NULL, model INTEGER NOT NULL, vector BLOB NOT NULL,
                                   PRIMARY KEY (digest, model)) WITHOUT ROWID"""
"""The table that a `VectorCache` needs. It is here so that a schema can name it without importing numpy."""

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_RETRY_SECONDS = 3600


class NoModel(AicodeError):
    """Search by meaning is not possible now. The message says why."""


def folder_of(model: str) -> Path:
    return Path(model) if model.startswith("/") else cache_folder() / "models" / quote(model, safe="")


def onnx_weights(folder: Path) -> Path | None:
    """None for a model that sentence-transformers has to run. It knows each model's own pooling, so it goes first."""
    if (folder / "modules.json").exists() and find_spec("sentence_transformers"):
        return None
    return next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)


def needs_fetching(model: str) -> bool:
    return bool(model) and not model.startswith("/") and not folder_of(model).is_dir()


def should_fetch(options: MemoryOptions) -> bool:
    """Unasked, that is. After a failure it rests, so that a machine with no network does not try at every turn."""
    mark = _beside(options.model, "failed")
    resting = mark.exists() and time.time() - mark.stat().st_mtime < _RETRY_SECONDS
    offline = os.getenv("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on")
    return options.download and needs_fetching(options.model) and not (resting or offline)


def needs_present(model: str) -> None:
    if not model:
        raise NoModel("`memory.model` is `none` in the config.")
    if needs_fetching(model):
        raise NoModel("The search model is not on this machine yet. To fetch it: aicode memory index")
    if not folder_of(model).is_dir():
        raise NoModel(f"There is no folder {model}. Correct `memory.model` in the config.")


def needs_extra(model: str) -> None:
    if not find_spec("sentence_transformers"):
        raise NoModel(f"The model {model} needs sentence-transformers. Install aicode with its extra `semantic`.")


def fetch(model: str, progress: Progress | None = None) -> None:
    """The folder appears whole or not at all, so a download may be abandoned at any moment."""
    if model != DEFAULT_MODEL:
        needs_extra(model)
    folder, partial = folder_of(model), _beside(model, "partial")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with _beside(model, "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.is_dir():
            return
        shutil.rmtree(partial, ignore_errors=True)
        try:
            _download(model, partial, progress)
            (partial / "model").rename(folder)
        except Exception as error:  # the hub's client raises those of three libraries
            _beside(model, "failed").touch()
            why = one_line(str(error.__cause__ or error), 120).rstrip(".")
            raise NoModel(f"Cannot fetch {model}: {why}. To try again: aicode memory index") from error
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _download(model: str, into: Path, progress: Progress | None) -> None:
    import huggingface_hub
    from huggingface_hub.utils.tqdm import tqdm

    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if model != DEFAULT_MODEL:
        from sentence_transformers import SentenceTransformer

        SentenceTransformer(model, cache_folder=str(into / "cache"), device="cpu").save(str(into / "model"))
        return

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if progress and self.total:
                progress("Fetching the search model", int(self.n), int(self.total))

    for name in (_WEIGHTS[0], "tokenizer.json"):
        huggingface_hub.hf_hub_download(
            model, name, local_dir=into / "model", token=False, tqdm_class=Reporter, endpoint=os.getenv("HF_ENDPOINT")
        )


def _beside(model: str, what: str) -> Path:
    return Path(f"{folder_of(model)}.{what}")

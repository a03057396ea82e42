"""Turns texts into vectors of length one, with a model that is on this machine already."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aicode.context.search.models import NoModel, folder_of, needs_extra, needs_present, onnx_weights
from aicode.context.search.tokens import digest
from aicode.text import one_line

Vectors = NDArray[np.float32]
_Embed = Callable[[list[str]], Any]
_TOKENS = 256
_CHARACTERS = 8 * _TOKENS
_KEYED = (".onnx", ".safetensors", ".bin")
_STRANGERS = (
    "Rotate the signing certificate",
    "The parser drops trailing commas",
    "Draw a legend on the chart",
    "Audio stutters on old phones",
    "Vendor the compression library",
    "Explain how the scheduler works",
)


class Encoder:
    def __init__(self, folder: Path) -> None:
        weights = onnx_weights(folder)
        self._embed = _on_onnxruntime(folder, weights) if weights else _on_torch(folder)
        files = sorted((file.name, file.stat().st_size) for file in folder.rglob("[!.]*") if file.suffix in _KEYED)
        self.key = digest(ascii((folder.name, weights and weights.name, files)))
        """What its vectors are cached by."""
        strangers = self.encode(_STRANGERS)
        self.chance = float((strangers @ strangers.T)[np.triu_indices(len(strangers), 1)].mean())
        """The cosine of unrelated texts: near 0 for some models, and 0.7 for others."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        return unit(np.asarray(self._embed([text[:_CHARACTERS] for text in texts]), np.float32))


@cache
def load(model: str) -> Encoder:
    needs_present(model)
    folder = folder_of(model)
    try:
        return Encoder(folder)
    except NoModel:
        raise
    except Exception as error:  # onnxruntime and tokenizers raise nothing more exact
        fix = "Correct `memory.model` in the config." if model.startswith("/") else "Delete it, to fetch it again."
        raise NoModel(f"Cannot load the model in {folder}: {one_line(str(error), 120).rstrip('.')}. {fix}") from error


def unit(vectors: Vectors) -> Vectors:
    """In place, since there may be hundreds of megabytes of them."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-12)[:, None]
    return vectors


def _on_onnxruntime(folder: Path, weights: Path) -> _Embed:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it reports to its vendor unless this is set before it starts
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(_TOKENS)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, min(4, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # agents and checks need the cores
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    wanted = [each.name for each in session.get_inputs()]

    def embed(text: str) -> Any:
        """Singly: an int8 model scales by its whole batch, so a text's vector would depend on its neighbours."""
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)

    return lambda texts: list(map(embed, texts))


def _on_torch(folder: Path) -> _Embed:
    needs_extra(str(folder))
    from sentence_transformers import SentenceTransformer

    import_module("transformers.utils.logging").disable_progress_bar()
    model = SentenceTransformer(str(folder), local_files_only=True)
    return lambda texts: model.encode(texts, show_progress_bar=False)

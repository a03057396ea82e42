"""Splits text into search terms: the parts of each identifier, and their joined form."""

import re
from functools import lru_cache

_WORD = re.compile(r"\w{2,}|[^\x00-\x7f\W]")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts that put no spaces between words
_PART = re.compile(rf"[{_UNSPACED}]+|[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_FILLER = re.compile("an|and|are|as|at|be|by|def|for|from|if|in|is|it|of|on|or|return|self|that|the|this|to|with")


def terms(text: str) -> str:
    """The terms, with spaces between them."""
    return " ".join(map(_expand, _WORD.findall(text)))


@lru_cache(maxsize=1 << 16)
def _expand(word: str) -> str:
    if _FILLER.fullmatch(word.lower()):
        return ""
    parts: list[str] = _PART.findall(word)
    if _IS_UNSPACED.search(word):
        return " ".join(piece for part in parts for piece in (_pairs(part) if _IS_UNSPACED.match(part) else [part]))
    return " ".join([*parts, "".join(parts)] if len(parts) > 1 else parts).lower()


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]

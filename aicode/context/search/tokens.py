"""Splits text into search terms: the parts of each identifier, and their joined form."""

import hashlib
import re

# Splitting bytes at ASCII punctuation is several times quicker than a regular expression.
_TO_SPACES = bytes(byte if byte > 127 or re.match(r"\w", chr(byte)) else ord(" ") for byte in range(256))
_MOST_REMEMBERED = 40_000
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # scripts that put no spaces between words
_PART = re.compile(rf"[{_UNSPACED}]+|[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_FILLER = re.compile(
    r"\w|an|and|are|as|at|be|by|def|for|from|if|in|is|it|of|on|or|return|self|that|the|this|to|with", re.ASCII
)


class _Expansions(dict[bytes, str]):
    """Twice as quick as `lru_cache`, on a path that every word of a project takes."""

    def __missing__(self, word: bytes) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        expanded = self[word] = _expand(word.decode())
        return expanded


_expanded = _Expansions().__getitem__


def terms(text: str) -> str:
    """The terms, with spaces between them."""
    return " ".join(map(_expanded, text.encode(errors="replace").translate(_TO_SPACES).split()))


def digest(text: str) -> int:
    """What a text's vector is cached by. It fits an integer of SQLite's."""
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()) >> 1


def _expand(word: str) -> str:
    if _FILLER.fullmatch(word.lower()):
        return ""
    parts: list[str] = _PART.findall(word)
    if not word.isascii() and _IS_UNSPACED.search(word):
        return " ".join(piece for part in parts for piece in (_pairs(part) if _IS_UNSPACED.match(part) else [part]))
    return " ".join([*parts, "".join(parts)] if len(parts) > 1 else parts).lower()


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]

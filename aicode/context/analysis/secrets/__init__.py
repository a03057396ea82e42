"""Secrets in a patch or in free text. Nothing here uses the network, and nothing heavy is imported."""

from collections.abc import Iterator
from typing import NamedTuple

from aicode.context.analysis.secrets.finding import Secret, secrets_in, with_lines
from aicode.context.analysis.secrets.patches import Hunk, hunks_of

__all__ = ["AddedSecret", "added_secrets", "masked"]


class AddedSecret(NamedTuple):
    file: str
    line: int
    kind: str
    """Such as `GitHub token`."""
    masked: str
    """Holds nothing of the secret but its vendor's public prefix and its length."""

    def __str__(self) -> str:
        return f"{self.kind} ({self.masked})"


def added_secrets(patch: str | bytes) -> list[AddedSecret]:
    """The secrets that a git patch brings, leaving out doubtful ones and those that it only moves.

    Lines of context are needed only for `pragma: allowlist nextline secret` and for a private key that is replaced.
    """
    hunks = hunks_of(patch.decode(errors="replace") if isinstance(patch, bytes) else patch)
    found = [(hunk.file, line, secret) for hunk in hunks if hunk.added for line, secret in _added(hunk)]
    if not found:
        return []
    before = {secret.value for hunk in hunks for secret in secrets_in("\n".join(hunk.old))}
    return [AddedSecret(file, line, each.kind, each.masked) for file, line, each in found if each.value not in before]


def _added(hunk: Hunk) -> Iterator[tuple[int, Secret]]:
    text = "\n".join(hunk.new)
    for line, secret in with_lines(text, hunk.file):
        first = hunk.start + line - 1
        if secret.certain and not hunk.added.isdisjoint(range(first, first + text.count("\n", *secret.span) + 1)):
            yield first, secret


def masked(text: str, *, keep_lines: bool = False) -> str:
    """The text with `[masked]` for each secret in it, doubtful and allowlisted ones too."""
    parts, done = [], 0
    for start, end in (secret.span for secret in secrets_in(text)):
        parts += [text[done:start], "[masked]", "\n" * (text.count("\n", start, end) if keep_lines else 0)]
        done = end
    return "".join(parts) + text[done:]

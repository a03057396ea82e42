"""Secrets that a change adds. To a strategy they are a broken check, so they are repaired and never merged."""

from msgspec import Struct

from aicode.context.analysis.secrets import added_secrets
from aicode.engines.checks.evidence import CheckEvidence, Finding
from aicode.engines.workspace.store import Store

_NAME = "the search for secrets"
_LARGEST_BINARY = 2**20


class Leaks(Struct, frozen=True):
    found: list[Finding] = []
    excused: list[str] = []
    """Those that the change itself marks as allowed, which only the user can do."""

    @classmethod
    def between(cls, store: Store, base: str, commit: str) -> "Leaks":
        """Blocks on git."""
        patch = store.patch_as_text(base, commit, _LARGEST_BINARY).replace(b"\0", b"")  # which makes UTF-16 legible
        plain = added_secrets(patch)
        every = added_secrets(patch.replace(b"allowlist", b"")) if b"allowlist" in patch else plain
        return cls(
            [Finding("BLOCK", f"it adds a secret: {it}", it.file, it.line) for it in plain],
            [f"{it.file}:{it.line} adds a {it}, and marks it as allowed" for it in every if it not in plain],
        )

    @property
    def as_checks(self) -> list[CheckEvidence]:
        telling = "\n".join([*map(str, self.found), "Take it out, and read it from the environment."])
        broken = [f"the rule against secrets ({it.file}:{it.line})" for it in self.found]
        return [CheckEvidence(_NAME, "aicode analyze secrets_scan", "failed", None, telling, broken=broken)] * bool(
            broken
        )

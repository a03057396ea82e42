"""The memory's settings, in a form that a run's plan can hold."""

from msgspec import Struct

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


class MemoryOptions(Struct, frozen=True, kw_only=True):
    model: str = DEFAULT_MODEL
    """A name on the hub, or the absolute path of a folder. Empty to search by keyword only."""
    notes: tuple[str, ...] = ()
    """Absolute paths of folders."""
    download: bool = True
    """Whether a missing model may be fetched."""

"""The settings of the memory and its search."""

from aicode.config.section import Section, Texts


class MemoryConfig(Section):
    notes: Texts = []
    """Folders of Markdown notes, which are searched and never written."""

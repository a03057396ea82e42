"""The user's own commands, to run at points of a run."""

from aicode.config.section import Seconds, Section, Texts


class HooksConfig(Section):
    run_start: Texts = []
    """Shell commands for when a run starts."""
    step_end: Texts = []
    """Shell commands for when a step ends."""
    needs_input: Texts = []
    """Shell commands for when a run waits for you."""
    run_end: Texts = []
    """Shell commands for when a run ends, whatever its status."""
    timeout: Seconds = 30
    """Seconds for one command."""

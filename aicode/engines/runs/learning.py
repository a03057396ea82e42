"""What a finished run leaves in the memory."""

from aicode.engines.runs.run import Run


async def learn(run: Run) -> None:
    """Called each time that a run ends, once its status is saved."""

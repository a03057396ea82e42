"""Short questions to a CLI that need no model, such as its version."""

import asyncio
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from aicode.engines.agents.buffers import Tail
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Agent, Failure
from aicode.engines.processes import child
from aicode.text import plain

SECONDS_TO_ANSWER = 30.0


async def query(agent: Agent, arguments: Sequence[str], env: Mapping[str, str]) -> tuple[int | None, str]:
    """The exit code, None if it did not end in time, and the output. It runs where no repository's settings load."""
    # What follows the CLI's own name is meant for a step. What precedes it, such as `npx`, starts it.
    words = [index for index, word in enumerate(agent.command) if agent.backend in Path(word).name]
    argv = [*agent.command[: words[0] + 1 if words else 1], *arguments]
    output = Tail(8000)
    try:
        with tempfile.TemporaryDirectory() as folder:
            async with child.start(argv, cwd=Path(folder), env=env) as process, asyncio.timeout(SECONDS_TO_ANSWER):
                while parts := await process.read():
                    output.add("".join(text for _, text in parts))
    except TimeoutError:
        return None, ""
    except (OSError, ValueError) as error:
        return 126, str(error)
    return process.exit_code, plain(str(output))


def version_in(output: str) -> str | None:
    return found[0] if (found := re.search(r"\d{1,9}\.\d{1,9}\.\d{1,9}(?:-[\w.]{0,40}\w)?", output)) else None


async def unparsed(agent: Agent, env: Mapping[str, str], failure: Failure) -> Failure:
    cli = CLIS[agent.backend]
    code, output = await query(agent, ["--version"], env)
    version = (code == 0 and version_in(output)) or "of an unknown version"
    advice = f"this is {cli.title} {version}, and aicode is tested with {cli.tested_version}"
    return Failure("crashed", f"Its output could not be parsed: {advice}. {failure.message}")

"""Whether an agent is fit to work, as far as can be told without calling its model."""

import asyncio
import shutil
from collections.abc import Mapping

from msgspec import Struct

from aicode.engines.agents import logins, versions
from aicode.engines.agents.catalog import CLIS
from aicode.engines.agents.interface import Agent
from aicode.errors import explain
from aicode.text import one_line

_CHECK_COMMAND = "Check its `command`."


class Health(Struct, frozen=True):
    version: str | None = None
    logged_in: bool | None = None
    """None when only a call to the model could tell."""
    problem: str = ""
    """Why it cannot work. Empty when nothing is known to be wrong."""
    fix: str = ""


async def examine(agent: Agent, env: Mapping[str, str]) -> Health:
    """Makes no model call, gives up in time, and never raises."""
    try:
        async with asyncio.timeout(2 * versions.SECONDS_TO_ANSWER):
            return await _examine(agent, env)
    except TimeoutError:
        return Health(problem="It did not answer in time.", fix="Start it yourself, to see what it is waiting for.")
    except Exception as error:  # one broken agent must not hide the state of the others
        return Health(problem=one_line(explain(error), 300), fix="Check its settings.")


async def _examine(agent: Agent, env: Mapping[str, str]) -> Health:
    if agent.server:
        from aicode.engines.agents.http.health import examine as examine_server

        return await examine_server(agent, env)
    cli = CLIS.get(agent.backend)
    if not shutil.which(agent.command[0], path=env.get("PATH")):
        fix = f"Install it with `{cli.install}`." if cli else _CHECK_COMMAND
        return Health(problem=f"{agent.command[0]} is missing or not executable.", fix=fix)
    if agent.backend == "acp":
        from aicode.engines.agents.acp.session import introduce

        answer = await introduce(agent, env)
        return Health(answer or None) if isinstance(answer, str) else Health(None, None, answer.message, _CHECK_COMMAND)
    if not cli:
        return Health()  # starting it could be a model call
    code, output = await versions.query(agent, ["--version"], env)
    if code is None:
        raise TimeoutError
    if code:
        problem = one_line(f"`--version` exited with code {code}: {output}", 300)
        return Health(problem=problem, fix=f"Install it again with `{cli.install}`.")
    version, logged_in = versions.version_in(output), await logins.is_logged_in(agent, env)
    if logged_in is False:
        return Health(version, False, "It is not logged in.", f"To log in, {cli.login}.")
    return Health(version, logged_in)

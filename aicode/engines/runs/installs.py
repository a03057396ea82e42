"""Installs the dependencies that a change asks for, into the workspace's own environment."""

from functools import partial

from aicode.engines.checks.model import Check
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.bench import stream, summary
from aicode.engines.runs.inbox import ask_user
from aicode.engines.runs.run import Run
from aicode.engines.runs.state import Question, Step
from aicode.engines.workspace.manifests import Install, installs
from aicode.text import listed


async def install_dependencies(run: Run) -> None:
    workspace, state = run.workspace, run.state
    wanted = await in_thread(installs, run.store, state.base, run.head, workspace.root, workspace.environment)
    if not wanted or not run.plan.checks:
        return
    manifests, commands = listed([install.manifest for install in wanted]), [install.command for install in wanted]
    async with run.shared.locks["install?"]:  # one answer serves every lane
        if run.plan.install == "ask" and state.may_install is None:
            text = f"The change edits {manifests}. Run this in the workspace, to install what it needs?"
            question = Question("\n  ".join([text, *commands]), yes_or_no=True)
            state.may_install = (await ask_user(run, "install?", question)).yes
    if not (run.plan.install == "always" or state.may_install):
        await run.note(f"The change edits {manifests}, and nothing was installed. `workspace.install: always` would.")
        return
    for install in wanted:
        key = f"install/{run.place.workspaces}/{install.manifest}/{install.blob}"
        key = run.own_key(key) if run.lane else key
        # An earlier install's checkpoint is behind us by now, unless this is its own replay.
        if not (earlier := run.recorded(key)) or earlier.before == run.head:
            step = Step(key=key, name="install", kind="setup", edits=True)
            if not await run.step(step, bool, partial(_install, run, install)):
                await run.note(f"`{install.command}` failed, so the checks may lack a dependency.")


async def _install(run: Run, install: Install, step: Step) -> bool:
    result = await stream(run, step, Check("install", install.command, install.cwd))
    step.ok, step.summary = result.outcome == "passed", summary(result)
    await in_thread(run.workspace.absorb, run.place.ignored)
    await in_thread(run.workspace.save)
    await run.checkpoint(step)  # a lock file belongs to the change
    return step.ok

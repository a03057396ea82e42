"""Races, swarms and teams that are killed or cancelled at random moments, and resumed until they end."""

import asyncio
import json
import os
import random
import signal
import sys
from collections import Counter
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from aicode.engines.control import steering
from aicode.engines.control.watching import look
from aicode.engines.runs.journal import open_journal
from benchmarks.common import Figure, scratch_project
from tests.support.project import AICODE

NEEDS = {"a": [], "b": [], "c": [], "d": ["a"], "e": ["b", "d"]}
PLAN = json.dumps({"tasks": [{"id": name, "task": "add a line", "needs": needs} for name, needs in NEEDS.items()]})
# It decides from the files and the prompt alone, so a step that is done again does the same.
AGENT = f"""prompt=$(cat); sleep 0.1
to() {{ echo '{{"action": "message", "to_role": "'$1'", "message": "Go on."}}'; }}
sign() {{ grep -qx $1 log || echo $1 >> log; }}
case $AICODE_STEP/$AICODE_LANE/$AICODE_ROLE in
    plan/*) echo '{PLAN}' ;;
    review/*) echo '{{"findings": []}}' ;;
    implement/a/) sign a; touch broken ;;
    repair/a/) ;;
    implement/c/) sign c; sign longer ;;
    implement/b/implementer) sign b; touch broken ;;
    implement/*|redo/*) sign $AICODE_LANE ;;
    repair/*) rm -f broken ;;
    turn//software_developer) sign dev; touch broken; to qa ;;
    turn//qa_engineer) sign qa; to project_manager ;;
    turn//devops_engineer) sign ops; rm -f broken; to project_manager ;;
    turn/*) if ! grep -q dev log; then to dev
            elif test -e broken && echo "$prompt" | grep -q "cannot finish"; then to devops
            else echo '{{"action": "finalize", "final_response": "Done."}}'; fi ;;
esac"""
KINDS = {"race": (["--times", "3"], ["b"]), "swarm": ([], list(NEEDS)), "team": ([], ["dev", "ops", "qa"])}
"""The options of each, and the lines that its result must add."""
DAMAGE = ("not verified", "wrong results", "finished steps repeated", "leftover processes")
AT_ONCE, LONGEST_DELAY_SECONDS = 3, 1.5


async def ordeal(project, journal, kind, chance):
    """Returns how many faults met it, and the damage."""
    options, lines = KINDS[kind]
    starting = [*AICODE, kind, "a task", "--detach", *options]
    process = await asyncio.create_subprocess_exec(*starting, cwd=project.root, stdout=PIPE, stderr=DEVNULL)
    run, hits, finished = (await process.communicate())[0].decode().strip(), 0, {}
    for _ in range(chance.randint(1, 4)):
        await asyncio.sleep(chance.random() * LONGEST_DELAY_SECONDS)
        if not (pid := (await look(journal, run)).pid):
            break
        with suppress(ProcessLookupError):
            await steering.cancel(journal, run) if chance.random() < 0.3 else os.kill(pid, signal.SIGKILL)
        hits += (await ended(journal, run)).status in ("interrupted", "cancelled")
        finished = {step.id: step for step in await journal.steps(run) if step.status == "done"} | finished
        await steering.resume(journal, None, run)
    state, steps = await ended(journal, run), {step.id: step for step in await journal.steps(run)}
    patch = state.store.patch(state.base, state.head).decode()
    added = sorted(line[1:] for line in patch.splitlines() if line[:1] == "+" and line[:3] != "+++")
    done = Counter((it.name, it.lane, it.role) for it in steps.values() if it.name in ("plan", "implement", "review"))
    damage = {
        "not verified": state.status != "verified",
        "wrong results": (state.changed_files, added) != (["log"], lines),
        "finished steps repeated": any(steps[id] != step for id, step in finished.items())
        or max([0, *done.values()]) > 1,
    }
    if any(damage.values()):
        print(run, kind, damage, state.reason, state.changed_files, added, file=sys.stderr)
    return hits, +Counter(damage)


async def ended(journal, run):
    while (sighting := await look(journal, run)).state.status in ("running", "waiting"):
        await asyncio.sleep(0.02)
    return sighting.state


async def campaign(project, runs, seed):
    project.commit({"log": "start\n"})
    (project.stage / "agent.sh").write_text(AGENT)
    agents = {"steady": {"type": "command", "command": f"sh {project.stage}/agent.sh"}}
    project.configure(agents=agents, checks=["! test -e broken"])
    slots = asyncio.Semaphore(AT_ONCE)
    async with open_journal(60) as journal:

        async def one(number):
            async with slots, asyncio.timeout(200):
                return await ordeal(project, journal, [*KINDS][number % len(KINDS)], random.Random(f"{seed}/{number}"))

        results = await asyncio.gather(*map(one, range(runs)))
    damage = sum((found for _, found in results), Counter())
    damage["leftover processes"] = sum("AICODE_RUN" in process.info["environ"] for process in project.processes())
    return [
        Figure("runs", runs),
        Figure("faults that hit a live run", sum(hits for hits, _ in results), at_least=runs // 3),
        *(Figure(what, damage[what], at_most=0) for what in DAMAGE),
    ]


def measure(runs=150, seed=1):
    with scratch_project() as project:
        return asyncio.run(campaign(project, runs, seed))

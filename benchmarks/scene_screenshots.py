"""Makes the pictures in docs/teams.md, from real runs of scripted agents: python -m benchmarks.scene_screenshots"""

import asyncio

from benchmarks.common import scratch_project
from benchmarks.screenshots import IMAGES, save
from tests.app.acts import start_race, start_swarm, start_team, watch
from tests.app.driving import using
from tests.support.project import Project


async def photograph(project: Project, run: str, name: str, keys: str, text: str) -> None:
    async with using(project, (124, 36)) as user:
        await watch(user, run)
        await user.type(keys)
        await user.sees(text)
        await user.settle()
        save(user, IMAGES / f"{name}.png")


if __name__ == "__main__":
    with scratch_project() as scene:
        run = start_team(scene, gate="last")
        scene.reach("last")
        asyncio.run(photograph(scene, run, "team", "@q\tTry an empty table too", "csv module"))
    with scratch_project() as scene:
        run = start_race(scene)
        scene.wait_for("verified")
        asyncio.run(photograph(scene, run, "race", "", "import csv"))
    with scratch_project() as scene:
        run = start_swarm(scene, **{"cli:implement": {"gate": "cli"}, "api:implement": {"gate": "api"}})
        scene.reach("api")
        asyncio.run(photograph(scene, run, "swarm", "gj]", "async def db"))

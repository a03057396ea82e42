"""The fault campaign: runs killed, hung up on and cancelled at random, 16 at once, while the user edits and stages.

The seed fixes each run's scenario, its faults and their moments. What a fault meets then is up to the scheduler.
"""

import asyncio
import random
import sys
from collections import Counter

from aicode.engines.runs.journal import open_journal
from benchmarks.common import Figure, scratch_project
from benchmarks.ordeal import FAULTS, Ordeal
from benchmarks.scenarios import CHECK, FILES, SCENARIOS
from tests.support.project import Project, contents

AT_ONCE = 16
DAMAGE = (
    "lost edits",
    "changed user files",
    "repeated finished steps",
    "leftover processes",
    "false verified",
    "other status than without faults",
    "reviewers' files in a result",
)


class User:
    """Edits, deletes and stages files, and looks each time whether all is as they left it."""

    def __init__(self, project: Project, seed: int) -> None:
        self._project, self._random = project, random.Random(seed)
        self._left = self._look()
        self.actions = self.surprises = 0

    async def work(self, until: asyncio.Future) -> None:
        while not until.done():
            await asyncio.to_thread(self._act)
            await asyncio.wait([until], timeout=0.5)
        self._inspect()

    def _act(self) -> None:
        self._inspect()
        name = f"mine/{self._random.randrange(6)}.txt"
        self._project.write({name: f"draft {self._random.randrange(8)}\n"})
        if self._random.random() < 0.2:
            (self._project.root / name).unlink()
        if self._random.random() < 0.5:
            self._project.git("add", "-A", "mine")
        self._left = self._look()
        self.actions += 1

    def _inspect(self) -> None:
        self.surprises += len({path for path, _ in self._look().items() ^ self._left.items()})

    def _look(self) -> dict:
        return contents(self._project.root)  # with all of .git, and so the index


async def campaign(project: Project, runs: int, seed: int) -> list[Figure]:
    project.commit(FILES | {"mine/0.txt": "draft\n"})
    project.configure(checks=[CHECK])
    for scenario in SCENARIOS:
        scenario.configure(project.stage)
    damage, slots, user = Counter(), asyncio.Semaphore(AT_ONCE), User(project, seed)
    async with open_journal(60) as journal:

        async def carry_out(ordeal: Ordeal, faults: int, calm: Ordeal) -> None:
            async with slots:
                await ordeal.undergo(faults, calm.steps)
                if found := await ordeal.damage(calm.calls):
                    print(ordeal.id, ordeal.scenario.name, dict(found), ordeal.hits, ordeal.ending, file=sys.stderr)
                damage.update(found)

        calm = [Ordeal(project, journal, scenario, "") for scenario in SCENARIOS]
        await asyncio.gather(*(carry_out(each, 0, each) for each in calm))
        chance, models = random.Random(seed), [calm[number % len(calm)] for number in range(runs)]
        ordeals = [Ordeal(project, journal, model.scenario, f"{seed}/{n}") for n, model in enumerate(models)]
        faults = chance.choices([1, 2, 3], [6, 3, 1], k=runs)
        everything = asyncio.gather(*map(carry_out, ordeals, faults, models))
        await asyncio.gather(everything, user.work(everything))
    damage["changed user files"] = user.surprises
    damage["leftover processes"] = max(damage["leftover processes"], len(project.processes()))
    hits = [hit for ordeal in ordeals for hit in ordeal.hits]
    kinds, phases = Counter(kind for kind, _ in hits), Counter(phase for _, phase in hits)
    return [
        Figure("runs", runs),
        Figure("runs that a fault hit", sum(bool(ordeal.hits) for ordeal in ordeals), at_least=runs // 2),
        Figure("faults that hit a live run", len(hits), beside=("missed", sum(each.misses for each in ordeals))),
        *(Figure(f"  by {kind}", kinds[kind]) for kind in FAULTS),
        *(Figure(f"  phase: {phase}", count) for phase, count in phases.most_common()),
        Figure("edits by the user meanwhile", user.actions),
        *(Figure(what, damage[what], at_most=0) for what in DAMAGE),
    ]


def measure(runs: int = 500, seed: int = 1) -> list[Figure]:
    with scratch_project() as project:
        return asyncio.run(campaign(project, runs, seed))

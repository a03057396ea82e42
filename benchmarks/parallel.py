"""What working in parallel costs: a swarm and a race of agents that take 5 s each, beside one such agent alone."""

import json
import statistics

from benchmarks.common import Figure, scratch_project
from benchmarks.overhead import AICODE, time_command

AGENT = """case $AICODE_STEP in
    review) echo '{"findings": []}' ;;
    *) sleep 5; echo done > "part-$AICODE_LANE.txt" ;;
esac"""
ROUNDS = 3


def measure():
    with scratch_project() as project:
        project.commit({f"module_{number}.py": "x = 1\n" for number in range(100)})
        (project.stage / "agent.sh").write_text(AGENT)
        project.configure(
            agents={"slow": {"type": "command", "command": f"sh {project.stage}/agent.sh"}}, checks=["true"]
        )

        def median(*args):
            return statistics.median(time_command(project, [AICODE, *args]) for _ in range(ROUNDS))

        def swarm(size):
            tasks = [{"id": f"t{number}", "task": "write a file"} for number in range(size)]
            (plan := project.stage / "plan.json").write_text(json.dumps({"tasks": tasks}))
            return median("swarm", "a goal", "--plan", plan, "--workers", "8")

        one_task, eight = swarm(1), swarm(8)
        assert len(project.show()["changed_files"]) == 8
        alone, race = median("run", "a task", "-w", "quick"), median("race", "a task", "--times", "3")
    return [
        Figure("a swarm of eight tasks", eight, "s", beside=("one task", one_task), at_most=1.4 * one_task),
        Figure("a race of three, with checks and reviews", race, "s", beside=("one agent", alone), at_most=1.3 * alone),
    ]

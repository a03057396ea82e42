"""Scripted replies for teams, races and swarms, and the commands that start them."""

import json


def task(name, *needs, perspective="implementer"):
    return {"id": name, "task": f"do {name}", "needs": list(needs), "perspective": perspective}


def plan(*tasks):
    return {"say": json.dumps({"tasks": list(tasks)})}


WRITES = {"sh": "echo done > $AICODE_LANE.txt"}


def swarm(project, *args, **options):
    return project.json(
        "swarm", "a large goal", "--yes", "--agents", "writer", "--reviewer", "reviewer", *args, **options
    )


def states(run):
    return {lane["name"]: lane["status"] for lane in run["lanes"]}


def race(project, agents="writer,writer", *args, **options):
    return project.json("race", "fix add", "--yes", "--agents", agents, "--reviewer", "reviewer", *args, **options)


def to(role, message="Over to you.", **more):
    return {"say": json.dumps({"action": "message", "to_role": role, "message": message} | more)}


def finish(words="All done."):
    return {"say": json.dumps({"action": "finalize", "final_response": words})}


def team(project, *args, **options):
    return project.json("team", "fix add", "--yes", *args, **options)

"""The script. Only the agents' words and edits are in it: every check, rank and verdict is the engine's."""

from aicode.app.demo.parts import race, repair, swarm, team

PARTS = [repair.PART, race.PART, team.PART, swarm.PART]

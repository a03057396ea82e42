"""The screens that a team, a race and a swarm have of their own. None is loaded until it is asked for."""

from textual.screen import Screen

from aicode.engines.runs.state import State
from aicode.screens.desk import Desk


def screen_for(desk: Desk, state: State) -> Screen[None] | None:
    match state.strategy:
        case "team":
            from aicode.screens.scenes.team.screen import TeamScreen

            return TeamScreen(desk, state)
        case "race":
            from aicode.screens.scenes.race.screen import RaceScreen

            return RaceScreen(desk, state)
        case "swarm":
            from aicode.screens.scenes.swarm.screen import SwarmScreen

            return SwarmScreen(desk, state)
    return None

"""The fault campaign in short. `python -m benchmarks campaign` runs all of it."""

from benchmarks import campaign_parallel
from benchmarks.campaign import campaign


async def test_faults_at_random_moments_do_no_damage(repo):
    figures = await campaign(repo, runs=24, seed=1)
    assert [figure for figure in figures if not figure.met] == []


async def test_races_swarms_and_teams_come_through_faults(repo):
    figures = await campaign_parallel.campaign(repo, runs=12, seed=1)
    assert [figure for figure in figures if not figure.met] == []

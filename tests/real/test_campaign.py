"""The fault campaign in short. `python -m benchmarks campaign` runs all of it."""

from benchmarks.campaign import campaign


async def test_faults_at_random_moments_do_no_damage(repo):
    figures = await campaign(repo, runs=24, seed=1)
    assert [figure for figure in figures if not figure.met] == []

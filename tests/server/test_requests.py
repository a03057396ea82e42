import pytest
from pydantic import ValidationError

from aicode.engines.control import planning, requests
from aicode.engines.control.requests import NotTrusted, RunRequest
from aicode.engines.control.watching import follow
from aicode.engines.runs.journal import open_journal
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError


async def test_a_run_starts_only_once_the_project_is_trusted(quick):
    quick.commit({".aicode/config.yaml": "checks: [{run: 'true'}]"})
    checkout = Checkout.around(quick.root)
    request = RunRequest(task="fix add", strategy="swarm", agent="writer", tasks=[{"id": "a", "task": "fix it"}])
    async with open_journal() as journal:
        with pytest.raises(NotTrusted, match="Run `aicode trust` in"):
            await requests.start(journal, checkout, request)
        assert not await journal.states(None)
        await planning.grant(journal, checkout, planning.whole_consent(checkout, []))
        run_id = await requests.start(journal, checkout, request)
        async for _ in follow(journal, run_id):
            pass
        state = await journal.state(run_id)
    assert (state.status, state.strategy, list(state.lanes)) == ("verified", "swarm", ["a"])


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"workflw": "quick"}, "Extra inputs"),
        ({"budget": float("nan")}, "finite"),
        ({"strategy": "team", "workflow": "quick"}, "`workflow` has no effect on a team run"),
        ({"task": " "}, "The task is empty"),
        ({"strategy": "swarm", "tasks": [{"id": "a", "task": "x", "needs": ["b"]}]}, "not the id of any task"),
    ],
)
def test_a_mistake_is_named_and_never_ignored(fields, problem):
    with pytest.raises((UsageError, ValidationError), match=problem):
        RunRequest(**{"task": "fix add"} | fields).order()

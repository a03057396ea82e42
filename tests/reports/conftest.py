import pytest

from aicode.engines.runs.journal import open_journal
from tests.reports.past import Recorder


@pytest.fixture
async def recorder(quick, monkeypatch):
    monkeypatch.chdir(quick.root)
    async with open_journal() as journal:
        yield await Recorder.of(journal, quick)

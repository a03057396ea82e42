import pytest

from tests.support.project import FIX


@pytest.fixture
def midway(quick):
    """A run whose agent has written half.txt and waits at the gate `edit`. Asked again, it fixes calc.py."""
    quick.script(implement=[{"write": {"half.txt": "half\n"}, "gate": "edit"}, FIX])
    quick.started = quick.start()
    quick.reach("edit")
    return quick

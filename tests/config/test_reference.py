from aicode.config.reference import settings
from tests.config.reference import PAGE, page


def test_the_reference_is_current():
    assert PAGE.read_text() == page(), "Run: .venv/bin/python -m tests.config.reference"


def test_every_setting_says_what_it_means():
    assert {"swarm.workers", "checks[N].run", "agents.NAME.price.input"} <= dict(settings()).keys()
    assert not [key for key, shape in settings() if not shape.help]

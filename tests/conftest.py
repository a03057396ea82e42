"""Every test runs with a scratch home, a PATH with no agent on it, and no keys."""

import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.isolation import isolated, link_system_programs
from tests.support.project import BUGGY, FIX, TESTS, Project

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A suite that was started in the background ignores these, and so would every program that it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture(scope="session")
def system_bin(tmp_path_factory):
    return link_system_programs(tmp_path_factory.mktemp("system-bin"))


@pytest.fixture(autouse=True)
def home(tmp_path, system_bin, monkeypatch):
    """The scratch home. Programs put in its `bin` come first on PATH; Python is the one that runs the tests."""
    with isolated(tmp_path, system_bin) as home:
        yield home
        monkeypatch.undo()  # later, it would put scratch values into the real environment


@pytest.fixture
def repo(tmp_path, home):
    """An empty repository, with a scripted writer and reviewer in the user's config."""
    project = Project(tmp_path / "my project", tmp_path / "stage")
    yield project
    project.end_processes()


@pytest.fixture
def calc(repo):
    """A bug in calc.py, a pytest suite that shows it, and a writer that fixes it."""
    repo.commit(
        {"calc.py": BUGGY, "test_calc.py": TESTS, "pytest.ini": "[pytest]\naddopts = --disable-plugin-autoload\n"}
    )
    repo.script(implement=FIX)
    return repo


@pytest.fixture
def quick(repo):
    """Like `calc`, but judged by an instant shell check, which passes until a file named `broken` exists."""
    repo.commit({"calc.py": BUGGY})
    repo.script(implement=FIX)
    repo.checks = [{"name": "tests", "run": "! cat broken"}]
    repo.configure(checks=repo.checks)
    return repo

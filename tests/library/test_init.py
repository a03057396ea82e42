import re

import pytest

from aicode.config.layers import Layers
from aicode.context.briefing.briefing import brief
from aicode.context.briefing.model import Briefing, BriefingOptions
from aicode.engines.control.initialising import initialise
from aicode.engines.control.project import Project, Supplied
from aicode.engines.workspace.checkout import Checkout
from aicode.errors import UsageError
from tests.support.project import BUGGY, TESTS


def test_it_writes_the_checks_that_a_run_would_detect(cli, repo):
    repo.commit(
        {"calc.py": BUGGY, "test_calc.py": TESTS, "a #b: c/go.mod": "module m", "a #b: c/m_test.go": "package m"}
    )
    checkout = Checkout.around(repo.root)

    def checks():
        return [(c.name, c.run, c.cwd, c.runner) for c in Project(checkout, [], supplied=Supplied(checkout)).checks()]

    detected = checks()
    assert len(cli("init", "--json").data["written"]) == 3
    assert len(Layers([repo.root / ".aicode/config.yaml"]).config.checks) == 2 and checks() == detected
    assert "Python (2 files)" in repo.read(".aicode/PROJECT.md")


def test_with_no_checks_detection_stays_on_and_the_examples_are_valid(cli, repo):
    assert "No checks were found" in cli("init").stdout
    path = repo.root / ".aicode/config.yaml"
    assert Layers([path]).config.checks is None
    path.write_text(re.sub(r"(?m)^# (?=[a-z ])", "", path.read_text()))
    assert Layers([path]).config.model_fields_set == {"checks", "workspace", "permissions", "briefing"}


async def test_only_what_the_user_fills_in_reaches_a_briefing(repo):
    repo.write({"x-->y.py": "def a():\n    b()\n\ndef b():\n    pass\n", ".editorconfig": ""})
    initialise(Checkout.around(repo.root))
    options = BriefingOptions(trusted=True, memory=None)
    assert await brief("hello", repo.root, "p", options) == Briefing()
    repo.write({".aicode/CONVENTIONS.md": repo.read(".aicode/CONVENTIONS.md") + "\nUse floats for money.\n"})
    given = (await brief("hello", repo.root, "p", options)).stable
    assert given == '<project-file path=".aicode/CONVENTIONS.md">\n## Never\n\nUse floats for money.\n</project-file>'


def test_it_overwrites_nothing(cli, repo):
    repo.write({".aicode/config.yml": "not: [valid", ".aicode/project.md": "Mine."})
    (repo.root / ".aicode/CONVENTIONS.md").symlink_to("../gone")
    before = repo.files()
    assert len(cli("init", "--json").data["kept"]) == 3
    assert repo.files() == before


def test_it_writes_nothing_through_a_link(cli, repo, home):
    (repo.root / ".aicode").symlink_to(home)
    with pytest.raises(UsageError, match="not a folder of this repository"):
        cli("init")

import json

import pytest
from click.testing import CliRunner

from aicode.app.cli import aicode
from aicode.context.memory.memory import open_memory
from aicode.errors import AicodeError


@pytest.fixture
async def memory(tmp_path):
    async with open_memory("one", tmp_path) as memory:
        yield memory


class Commands:
    """`aicode memory`, in this process."""

    def text(self, *args, stdin=None):
        self.last = CliRunner().invoke(aicode, ["memory", *map(str, args)], input=stdin, catch_exceptions=False)
        assert self.last.exit_code == 0, self.last.output
        return self.last.stdout

    def __call__(self, *args, **options):
        return json.loads(self.text(*args, "--json", **options))

    def refusal(self, *args, **options):
        with pytest.raises(AicodeError) as refused:
            self.text(*args, **options)
        return str(refused.value)

    def add(self, text, *args):
        return self("add", text, *args)["id"]

    def texts(self, *args):
        return [hit["text"] for hit in self("search", *args)]


@pytest.fixture
def cli(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    return Commands()

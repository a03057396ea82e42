"""After a change that is meant, run this with --snapshot-update, and look at the pictures."""

import os

import pytest

from aicode.app.application import Aicode
from aicode.app.demo.application import Demo
from aicode.engines.workspace.checkout import Checkout
from tests.app.driving import User
from tests.app.test_pictures import PLUGIN_VARIABLES
from tests.app.test_welcome import CLIS, install

CONFIG = "checks: [make test]\nworkspace: {setup: npm ci}\nhooks: {run_end: ./notify}\n"


@pytest.mark.parametrize("size", [(80, 24), (200, 60)], ids=["small", "large"])
@pytest.mark.parametrize("scene", ["no-agent", "trust", "demo"])
def test_picture(quick, home, snap_compare, monkeypatch, scene, size):
    async def arrange(pilot):
        user = User(pilot)
        await user.sees("Watch")
        await user.settle()

    quick.configure().unlink()
    monkeypatch.chdir(quick.root)
    if scene == "trust":
        install(home, *CLIS)
        quick.write({".aicode/config.yaml": CONFIG})
    checkout = Checkout.around(quick.root)
    os.environ.update(PLUGIN_VARIABLES)
    app = Demo(checkout) if scene == "demo" else Aicode(checkout, welcome=True)
    assert snap_compare(app, terminal_size=size, run_before=arrange)

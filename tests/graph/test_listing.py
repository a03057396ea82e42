import subprocess
import time

import pytest

from aicode.context.code.listing import Listing, is_settled
from tests.support.project import wait_until

FILES = {".gitignore": "lib/\n*.gen.py", "a.py": "", "p/q/b.py": "", "lib/x/c.py": "", "lib/d.py": "", "e.gen.py": ""}


def git(folder, *args):
    subprocess.run(["git", *args], cwd=folder.root, check=True)


def test_what_git_tracks_is_in_unless_aicode_is_told_to_ignore_it(folder):
    folder.write(FILES | {"lib/x/untracked.py": "", "f.gen.py": "", ".aicodeignore": "d.py"})
    git(folder, "init", "-q")
    git(folder, "add", "-f", "lib/x/c.py", "lib/d.py", "e.gen.py")
    folder.scan()
    assert folder.files() == {"a.py", "p/q/b.py", "lib/x/c.py", "e.gen.py"}


@pytest.mark.parametrize(
    "change",
    [
        "echo x >> p/q/b.py",
        "touch p/q/new.py",
        "rm p/q/b.py",
        "mv p/q p/r",
        "echo a.py >> .gitignore",
        "echo b.py > p/.aicodeignore",
        "echo a.py >> .git/info/exclude",
        "git add -f lib/d.py",
        "touch p/pyvenv.cfg",
    ],
)
def test_a_listing_is_reused_only_until_something_that_it_rests_on_changes(folder, change):
    git(folder.write(FILES), "init", "-q")
    wait_until(lambda: all(is_settled(path.stat().st_ctime_ns, time.time_ns()) for path in folder.root.rglob("*")))
    listing = Listing(folder.root, reusable=True)
    assert listing.still_holds()
    subprocess.run(["sh", "-c", change], cwd=folder.root, check=True)
    assert not listing.still_holds()
    assert Listing(folder.root).files != listing.files

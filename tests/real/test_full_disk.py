"""A disk that is really full: a small tmpfs."""

import errno
import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.real.conftest import RIG
from tests.support.project import FIX, FIXED, findings
from tests.survival.faults import gate

LARGE = random.Random(0).randbytes(200_000).hex()  # git cannot squeeze it into a stray free block


class Disk:
    def __init__(self, folder):
        self.folder, self._ballast = folder, folder / "ballast"

    def fill(self, *, but=0):
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)), self._ballast.open("wb", 0) as file:
            while True:
                file.write(bytes(4096))
        os.truncate(self._ballast, self._ballast.stat().st_size - but)

    def free(self):
        self._ballast.unlink()


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    if not RIG or not Path("/proc/self/ns/mnt").exists():
        pytest.skip("This needs the mount namespace of `make test-real`, on Linux")
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "small", folder], capture_output=True)
    if mounted.returncode:
        pytest.skip(f"Cannot mount a tmpfs: {mounted.stderr.decode().strip()}")
    yield Disk(folder)
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def data_disk(disk, quick, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(disk.folder))
    yield disk
    quick.end_processes()


def says_so(done):
    text = done.stdout + done.stderr
    return "ree some space" in text and "Internal error" not in text


@pytest.mark.parametrize("room", [0, 200_000])
def test_at_the_start(quick, data_disk, room):
    quick.commit({"large.txt": LARGE})
    data_disk.fill(but=room)
    assert says_so(quick.aicode("run", "fix add", "--yes", code=1))
    data_disk.free()
    assert quick.calls() == []
    assert (quick.json("resume", "last") if quick.json("runs") else quick.run())["status"] == "verified"


@pytest.mark.parametrize("phase", ["edit", "check", "review"])
def test_in_the_middle(quick, data_disk, phase):
    quick.script(
        implement=[{"write": {"half.txt": LARGE}, "gate": "edit"}, FIX],
        review=findings() | {"sh": f"{gate(quick, 'review')}; cat half.txt > copy"},
    )
    for other in {"edit", "check", "review"} - {phase}:
        quick.open(other)
    quick.start("--check", f"{gate(quick, 'check')}; cat half.txt > report")
    quick.reach(phase)
    data_disk.fill()
    quick.open(phase)
    stopped = quick.aicode("attach", "last", code=1)
    assert says_so(stopped), stopped
    data_disk.free()
    assert quick.show()["status"] == "interrupted"
    run = quick.json("resume", "last", code=0)
    assert Path(run["workspace"], "half.txt").read_text() == LARGE
    assert "half.txt" in run["changed_files"]
    assert [step["name"] for step in run["steps"]] == ["implement", "review"]
    assert len(quick.calls("implement")) == 1 + (phase == "edit")


def test_a_check_that_fails_for_lack_of_room_proves_nothing(quick, data_disk):
    """There is room for the journal, which could thus record the failure for good."""
    quick.start("--check", f"{gate(quick, 'check')}; head -c 900000 /dev/zero > out || ! rm out")
    quick.reach("check")
    data_disk.fill(but=800_000)
    quick.open("check")
    assert says_so(quick.aicode("attach", "last", code=1))
    data_disk.free()
    assert quick.json("resume", "last", code=0)["status"] == "verified"
    assert quick.steps_called() == ["implement", "review"]


def test_the_checkout_during_apply(quick, disk):
    quick.commit({"another.txt": "to be deleted\n"})
    quick.root = Path(shutil.move(quick.root, disk.folder))
    quick.script(implement={"write": {"calc.py": FIXED, "large.txt": LARGE}, "sh": "rm another.txt"})
    quick.run(code=0)
    before = quick.files()
    disk.fill(but=100_000)
    assert says_so(quick.aicode("apply", "last", code=1))
    assert quick.files() == before
    disk.free()
    quick.aicode("apply", "last")
    assert (quick.read("calc.py"), quick.read("large.txt")) == (FIXED, LARGE)


def test_the_checkout_with_no_room_to_put_things_back(quick, disk):
    quick.commit({"another.txt": "to be deleted\n"})
    quick.root = Path(shutil.move(quick.root, disk.folder))
    os.link(quick.root / "another.txt", disk.folder / "link")  # so that deleting it frees nothing
    quick.script(implement=FIX | {"sh": "rm another.txt"})
    quick.run(code=0)
    before = quick.files()
    disk.fill()
    assert says_so(quick.aicode("apply", "last", code=1))
    disk.free()
    quick.aicode("undo", "last")
    assert quick.files() == before


def test_the_data_folder_during_apply(quick, data_disk):
    quick.run(code=0)
    before = quick.files()
    data_disk.fill()
    assert says_so(quick.aicode("apply", "last", code=1))
    assert quick.files() == before
    data_disk.free()
    quick.aicode("apply", "last")
    assert quick.read("calc.py") == FIXED

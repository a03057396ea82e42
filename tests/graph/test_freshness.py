import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from aicode.context.code.graph import CodeGraph
from aicode.context.code.workers import Pool
from aicode.errors import UsageError
from tests.graph.folder import clean, current
from tests.support.project import AICODE, contents, is_alive, wait_until


def test_only_what_an_edit_can_affect_is_done_again(shop):
    money = (shop.root / "shop/money.py").read_text()
    assert shop.scan().read == 0
    assert shop.scan({"shop/money.py": money}).read == 0
    assert shop.scan({"shop/money.py": f"# moved down\n{money}\ndef new(): ..."}).resolved == 1
    assert shop.scan({"shop/money.py": money.replace("round_cents", "rounded")}).resolved == 2


def test_an_edit_that_keeps_size_and_mtime_is_seen(folder):
    folder.scan({"a.py": "def one(): ..."})
    before = (folder.root / "a.py").stat()
    folder.write({"a.py": "def two(): ..."})
    os.utime(folder.root / "a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    folder.scan()
    assert folder.graph.find("two").file == "a.py"


@pytest.fixture
def large(folder):
    """Enough files for workers to read and resolve them."""
    text = "from m{0} import C{0}\nclass C{1}(C{0}):\n    def run(self): self.step()\n    def step(self): ..."
    return folder.write({f"m{number}.py": text.format(number // 3, number) for number in range(420)})


def test_workers_started_from_a_thread_give_the_same_graph_and_queries_go_on(large):
    large.write({"pickle.py": "raise SystemExit('the project is on the import path')"})
    os.chdir(large.root)
    halfway, go_on = threading.Event(), threading.Event()

    def progress(stage, done, total):
        if (stage, done) == ("Linking", 200):
            halfway.set()
            go_on.wait(60)

    scan = threading.Thread(target=large.graph.refresh, args=[progress], kwargs={"workers": 2})
    scan.start()
    assert halfway.wait(60)
    assert len(psutil.Process().children()) >= 2
    assert large.graph.search("run") == []
    go_on.set()
    scan.join()
    assert current(large.graph) == clean(large.root)


def test_scans_at_the_same_time(large):
    scans = [subprocess.Popen([*AICODE, "graph", "scan", large.root], stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [scan.wait() for scan in scans] == [0, 0, 0]
    assert current(large.graph) == clean(large.root)


def test_a_killed_scan_leaves_a_sound_store_and_no_worker(large):
    script = """if True:
        import pathlib, sys
        from aicode.context.code.graph import CodeGraph
        CodeGraph(pathlib.Path(sys.argv[1])).refresh(lambda _, done, __: done == 300 and input("halfway\\n"), workers=2)
        """
    with psutil.Popen(
        [sys.executable, "-c", script, large.root], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as scan:
        assert scan.stdout.readline() == b"halfway\n"
        workers = scan.children()
        scan.kill()
    assert len(workers) == 2
    wait_until(lambda: not any(is_alive(worker.pid) for worker in workers))
    assert large.scan().read == 420
    assert current(large.graph) == clean(large.root)


def test_a_scan_survives_the_death_of_a_worker(large):
    others = set(psutil.Process().children())

    def progress(stage, done, total):
        if (stage, done) == ("Reading", 1):
            (set(psutil.Process().children()) - others).pop().kill()

    large.graph.refresh(progress, workers=2)
    assert current(large.graph) == clean(large.root)


def test_a_worker_that_died_between_stages_is_replaced():
    others = set(psutil.Process().children())
    with Pool(1) as pool:
        pool.hold(str, "-")
        assert list(pool.map("join", ["ab"])) == ["a-b"]
        (set(psutil.Process().children()) - others).pop().kill()
        pool.hold(str, "+")
        assert list(pool.map("join", ["ab"])) == ["a+b"]


def run_sql(statement):
    def run(store):
        with closing(sqlite3.connect(store)) as db, db:
            db.execute(statement)

    return run


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda store: shutil.rmtree(store.parent),
        lambda store: store.write_text("not a database" * 100),
        lambda store: os.truncate(store, store.stat().st_size // 2),
        run_sql("UPDATE version SET version = 'older'"),
        run_sql("UPDATE facts SET facts = x'c1'"),
        run_sql("DROP TABLE edges"),
    ],
    ids=["missing", "no folder", "overwritten", "cut", "older", "bad facts", "no table"],
)
def test_an_unusable_store_is_rebuilt(shop, harm):
    shop.graph.close()
    harm(shop.graph.store)
    shop.scan({"new.py": "from shop.cart import checkout\ncheckout()"})
    assert current(shop.graph) == clean(shop.root)


def test_a_file_that_the_user_names_is_never_replaced(shop, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UsageError, match="not a code graph"):
        CodeGraph(shop.root, store=notes).refresh()
    assert notes.read_text() == "mine"


def test_nothing_is_written_into_the_project(shop, home):
    before = contents(shop.root)
    subprocess.run([*AICODE, "graph", "scan", "--report", "--html"], cwd=shop.root, check=True)
    assert contents(shop.root) == before
    assert {file.suffix for file in (home / "cache/aicode/graphs").iterdir()} >= {".db", ".md", ".html"}

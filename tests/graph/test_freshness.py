import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.context.code.graph import CodeGraph
from aicode.errors import UsageError
from tests.graph.folder import Folder
from tests.support.project import AICODE, contents, is_alive, wait_until

# For each language: paths, and pieces that use one another in every way that the resolver follows, cycles included.
LANGUAGES = [
    (
        ["a.py", "b.py", "p/__init__.py", "p/a.py", "src/b.py", "conftest.py", "test_a.py"],
        """from a import *|from b import *|from p import a|from .a import A, f|from b import B, g|import a, b
        |class A:\n def m(self): self.n()|class A(B):\n def n(self): return g()
        |class B(A):\n def m(self): return self
        |class B:\n def n(self): ...
        |class C(A):\n def n(self): ...|def f(): return g()
        |def f(): return A()
        |def g(): return f()|def g(): return B()|def h(x): x.m()|h(A())|a.h(B())
        |f().m().n()|g().n()|a.f()|def oops(
        |@fixture\ndef x(): return A()|def test_it(x): x.m()""",
    ),
    (
        ["a.ts", "b.ts", "a/index.ts", "lib/b.ts", "tsconfig.json"],
        """export * from './a';|export * from './b';|import { A, f } from './a';|import { B, f } from 'b';
        |export class A { m() {} }|export class B extends A { m() {} }|export function f(): A {}|f().m();
        |{"compilerOptions": {"baseUrl": "lib"}}""",
    ),
    (
        ["a.go", "b.go", "p/a.go", "go.mod"],
        """module m|import "m/p"|type T struct{}|func (t T) M() { F() }
        |func F() T {}|func G() { F().M(); p.F().M() }""",
    ),
    (
        ["a.c", "b.c", "a.h", "p/a.h", "p/b.c"],
        """#include "a.h"|#include "p/a.h"|void f(void);|void f(void) {}|static void f(void) {}|void g() { f(); }""",
    ),
]


def histories(language):
    paths, pieces = st.sampled_from(language[0]), [piece.strip() for piece in language[1].split("|")]
    texts = st.lists(st.sampled_from(pieces), min_size=1, max_size=6, unique=True).map("\n".join)
    edit = st.tuples(st.just("write"), paths, texts)
    step = st.one_of(edit, edit, st.tuples(st.just("rename"), paths, paths), st.tuples(st.just("delete"), paths, paths))
    start = st.fixed_dictionaries(dict.fromkeys(language[0][:4], texts))
    return st.tuples(start, st.lists(st.lists(step, min_size=1, max_size=2), min_size=3, max_size=6))


def clean(root):
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch, CodeGraph(root, store=Path(scratch, "db")) as graph:
        graph.refresh(workers=1)
        return graph.whole(), graph.locate("class return func void")


def current(graph):
    return graph.whole(), graph.locate("class return func void")


@settings(max_examples=120)
@given(st.sampled_from([LANGUAGES[0], *LANGUAGES]).flatmap(histories))
def test_any_history_ends_in_the_graph_of_a_clean_scan(tmp_path, history):
    folder = Folder(Path(tempfile.mkdtemp(dir=tmp_path), "project"))
    with folder.graph as graph:
        folder.scan(history[0])
        for steps in history[1]:
            for action, path, other in steps:
                if action == "write":
                    folder.write({path: other})
                elif (folder.root / path).exists():
                    (folder.root / other).parent.mkdir(exist_ok=True)
                    (folder.root / path).replace(folder.root / other) if action == "rename" else folder.write(
                        {path: None}
                    )
            graph.refresh()
            assert current(graph) == clean(folder.root)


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

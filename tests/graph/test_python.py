import pytest

from aicode.errors import UsageError
from tests.graph.folder import Folder


def test_calls_follow_imports_and_re_exports_and_never_a_bare_name(folder):
    folder.scan(
        {
            "src/pkg/__init__.py": "from .core import run as start\nfrom .extra import *",
            "src/pkg/core.py": "def run(): ...",
            "src/pkg/extra.py": "def more(): ...",
            "src/pkg/json.py": "def dumps(): ...",
            "src/pkg/user.py": "import json\nfrom . import core\njson.dumps()\ncore.run()",
            "other.py": "def run(): ...",
            "main.py": "import pkg\ndef main(thing, run):\n    pkg.start(), pkg.more(), thing.run(), run()",
        }
    )
    assert folder.edges() == {
        "main.py::main -> src/pkg/core.py::run",
        "main.py::main -> src/pkg/extra.py::more",
        "src/pkg/user.py -> src/pkg/core.py::run",
    }
    assert "src/pkg/user.py -> src/pkg/core.py" in folder.edges("imports")


def test_types_come_from_annotations_assignments_and_returns(folder):
    source = """
        class A:
            def go(self): ...
            def __enter__(self): return self
        class Holder:
            def __init__(self):
                self.parts = []
                self.parts.append(A())
            @property
            def first(self): return self.parts[0]
        def make(): return A(), 1
        def quoted(a: "A | None"): a.go()
        def mapping(d: dict[str, A]):
            for _, a in d.items(): a.go()
        def keys(d: dict[str, A]):
            for key in d: key.go()
        def unpacked():
            a, _ = make()
            a.go()
        def managed():
            with A() as a: a.go()
        def held(h: Holder): h.first.go()
        def narrowed(x):
            if isinstance(x, A): x.go()
        def each(callback: Callable[[A], None]): ...
        def callback(): each(lambda a: a.go())
        """
    calls = folder.calls({"a.py": source})
    reaching = {caller for caller, callees in calls.items() if "A.go" in callees}
    assert reaching == {"quoted", "mapping", "unpacked", "managed", "held", "narrowed", "callback"}


def test_a_call_reaches_overrides_unless_the_class_is_known_exactly(folder):
    source = """
        class Base:
            def run(self): self.step()
            def step(self): ...
        class Child(Base):
            def step(self): super().step()
        class Mixin:
            def twice(self): self.run()
        class Mixed(Mixin, Base): ...
        def exact(): Base().step()
        """
    assert folder.calls({"a.py": source}) == {
        "Base.run": {"Base.step", "Child.step"},
        "Child.step": {"Base.step"},
        "Mixin.twice": {"Base.run"},
        "exact": {"Base", "Base.step"},
    }
    assert folder.edges("inherits") == {
        "a.py::Child -> a.py::Base",
        "a.py::Mixed -> a.py::Mixin",
        "a.py::Mixed -> a.py::Base",
    }


def test_an_untyped_parameter_is_what_its_own_callers_pass(folder):
    calls = folder.calls(
        {
            "job.py": "class Job:\n    def __init__(self, app): self.app = app\n    def run(self): self.app.log()",
            "app.py": "from job import Job\nclass App:\n    def log(self): ...\n    def start(self): Job(app=self)",
            "other.py": "from elsewhere import Job\nclass Other:\n    def log(self): ...\nJob(Other())",
        }
    )
    assert calls["Job.run"] == {"App.log"}


def test_tests_reach_what_their_fixtures_make(folder):
    calls = folder.calls(
        {
            "db.py": "class Db:\n    def query(self): ...",
            "tests/conftest.py": "import pytest, db\n@pytest.fixture\ndef store():\n    yield db.Db()",
            "tests/test_db.py": "def test_query(store): store.query()",
        }
    )
    assert calls["test_query"] == {"store", "Db.query"}
    assert folder.graph.find("test_query").kind == "test"


def test_decorators_and_functions_passed_as_values(folder):
    folder.scan({"a.py": "def route(f): return f\n@route\ndef view(): ...\ndef urls(): return [view]"})
    assert folder.edges("decorated_by") == {"a.py::view -> a.py::route"}
    assert folder.edges("references") == {"a.py::urls -> a.py::view"}


def test_a_symbol_has_its_docstring_complexity_and_rationale(shop):
    node = shop.graph.find("round_cents")
    assert (node.doc, node.complexity, node.line, node.end_line) == ("Round to whole cents.", 3, 1, 6)
    (link,) = shop.graph.links(node, outgoing=True, node_kinds=["rationale"]).links
    assert (link.node.doc, link.node.line) == ("WHY: banks round halves to even", 3)


def test_syntax_newer_than_this_python_is_read(folder):
    source = "class Box:\n    def open(self): ...\ntype Alias = Box\ndef use[T](box: Alias) -> T: box.open()"
    assert folder.calls({"a.py": source}) == {"use": {"Box.open"}}
    assert folder.graph.skipped() == {}


def test_a_monorepo_imports_its_other_projects_but_no_stray_package(folder):
    folder.scan(
        {
            "libs/core/pyproject.toml": "",
            "libs/core/src/core/__init__.py": "def run(): ...",
            "samples/requests/__init__.py": "def get(): ...",
            "apps/web/main.py": "import core, requests\ncore.run()\nrequests.get()",
        }
    )
    assert folder.edges() == {"apps/web/main.py -> libs/core/src/core/__init__.py::run"}


def test_an_untyped_argument_is_followed_through_functions_and_constructors(folder):
    source = """
        class Parser:
            def parse(self): ...
        class Base:
            def __init__(self, parser): self.parser = parser
            def run(self): self.parser.parse()
        class Child(Base):
            def __init__(self, name, parser): super().__init__(parser)
        class Grandchild(Child): ...
        def build(parser): Grandchild("", parser)
        build(Parser())
        """
    assert folder.calls({"a.py": source})["Base.run"] == {"Parser.parse"}


def test_a_mixin_overrides_only_what_comes_after_it(folder):
    source = """
        class Base:
            def run(self): self.step()
            def step(self): ...
        class Ahead:
            def step(self): ...
        class Behind:
            def step(self): ...
        class Mixed(Ahead, Base, Behind): ...
        """
    assert folder.calls({"a.py": source}) == {"Base.run": {"Base.step", "Ahead.step"}}


def test_a_class_does_not_call_the_decorators_of_its_methods(folder):
    source = "def mark(): ...\ndef made(): ...\nclass A:\n @mark\n def f(s): ...\n @made()\n def g(s): ..."
    assert folder.calls({"a.py": source}) == {"a.py": {"mark", "made"}}
    assert folder.edges("decorated_by") == {"a.py::A.f -> a.py::mark", "a.py::A.g -> a.py::made"}


def test_local_functions_of_one_name_stay_apart(folder):
    folder.scan({"a.py": "def a(): ...\ndef b(): ...\ndef f(x):\n if x:\n  def g(): a()\n else:\n  def g(): b()"})
    assert folder.edges() == {"a.py::f.g -> a.py::a", "a.py::f.g~2 -> a.py::b"}
    assert folder.graph.find("g~2").line == 7
    with pytest.raises(UsageError, match="2 things"):
        folder.graph.find("f.g")


def test_the_scanned_folder_may_itself_be_the_package(tmp_path, home):
    folder = Folder(tmp_path / "shop")
    files = {"__init__.py": "", "a.py": "def f(): ...", "b.py": "from shop.a import f\nf()"}
    with folder.graph:
        assert folder.calls(files | {"c.py": "from other.a import f\nf()"}) == {"b.py": {"f"}}


@pytest.mark.parametrize(
    "source",
    [
        "it = None\ndef make():\n global it\n it = S()\ndef f(): it.go()",
        "def f():\n it = None\n def make():\n  nonlocal it\n  it = S()\n it.go()",
        "def f(it):\n match it:\n  case S(): it.go()",
        "def f():\n all = {k: S() for k in 'ab'}\n all['a'].go()",
        "def f():\n all = []\n all += [S()]\n all[0].go()",
        "def f():\n all = []\n all.extend([S()])\n all[0].go()",
        "def f():\n all = []\n all.insert(0, S())\n max(all).go()",
        "def f(all: list[S]):\n for _, it in zip('ab', all): it.go()",
    ],
)
def test_everyday_ways_of_coming_by_an_object(folder, source):
    assert "S.go" in folder.calls({"a.py": f"class S:\n def go(self): ...\n{source}"})["f"]


def test_raising_catching_and_defaults_are_references(folder):
    source = "class E: ...\ndef a(): raise E\ndef b(e=E): ...\ndef c(x): isinstance(x, (E, int))\n"
    source += "def d():\n try: pass\n except E: pass\ndef e():\n try: pass\n except E as e: pass"
    folder.scan({"a.py": source})
    assert folder.edges("references") == {f"a.py::{name} -> a.py::E" for name in "abcde"}

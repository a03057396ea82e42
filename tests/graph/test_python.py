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

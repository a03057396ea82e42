"""What a change does to the tests, and the two trees that show whether it matters."""

import ast
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from aicode.engines.checks import rust
from aicode.engines.checks.harness import Harness
from aicode.engines.checks.model import Check
from aicode.engines.workspace.store import Change, Store
from aicode.text import counted

_ASSERTION = re.compile(
    r"(?!import |from |use |const |#|//).*?"
    r"(\bassert|\bexpect\(|\.raises\(|\.should\b|\bt\.(Error|Fatal)|\brequire\.[A-Z])"
)
_SKIP = re.compile(r"(?i)[.@](skip|xfail|expectedFailure|only\(|todo\()|#\[ignore|\bx(it|describe)\(")
_DEFINITION = re.compile(r"(async )?def test|func Test|#\[(\w+::)?test|(it|test)[.(]")
_LISTED_IN_BUILD_FILES = (".c", ".cc", ".cpp", ".h", ".hpp")
_REACHES_OUT = {"setattr", "delattr", "exec", "eval", "globals", "vars", "reload", "start", "__import__"}


class TestEdits:
    """Blocks on git."""

    __test__ = False

    def __init__(self, store: Store, base: str, head: str, checks: Sequence[Check], root: Path) -> None:
        self._store, self._head = store, head
        self._harness = harness = Harness(checks, root)
        self._all = store.changes(base, head)
        self._modules = [change for change in self._all if harness.is_test_module(change.path)]
        others = [change for change in self._all if not harness.is_test_module(change.path)]
        self._support = [change for change in others if harness.is_support(change.path)]
        crates = [change for change in others if change.path.endswith(".rs") and not harness.is_support(change.path)]
        mixed = [change for change in others if harness.is_mixed(change.path)]
        read = [*self._modules, *self._support, *crates, *mixed]
        self._texts = store.texts(blob for change in read for blob in (change.old_blob, change.new_blob))
        self._inline = [change for change in crates if len({*map(rust.tests_in, self._sides(change))}) == 2]
        self._mixed = [c for c in mixed if harness.original(c.path, *self._sides(c)) != self._sides(c)[1]]
        self._named = {change.path for change in self._all for check in checks if change.path in check.run}
        self._named |= {change.path for change in self._all if change.path.endswith(_LISTED_IN_BUILD_FILES)}
        # Each file's tests before and after, with none of the product's code.
        self._tests = {change.path: self._sides(change) for change in self._modules + self._support}
        for change in self._inline:
            old, new = self._sides(change)
            self._tests[change.path] = rust.tests_in(old), rust.tests_in(new)

    @property
    def test_files(self) -> list[str]:
        return [change.path for change in self._modules + self._inline]

    @property
    def edited(self) -> list[str]:
        """Files that the starting tree had."""
        changes = self._modules + self._inline + self._support + self._mixed
        return sorted({change.path for change in changes if not change.added})

    @property
    def fingerprint(self) -> str:
        changes = self._modules + self._inline + self._support + self._mixed
        return hashlib.sha256(ascii([(change.path, change.new_blob) for change in changes]).encode()).hexdigest()[:16]

    @cached_property
    def reach_other_tests(self) -> bool:
        """Whether the edits could change the outcome of a test in a file that they leave alone."""
        return bool(self._support or self._mixed) or any(map(self._has_side_effects, self._modules))

    def with_original_tests(self) -> str:
        """The change, with the tests and their configuration as they were. A check may ask for a new file by name."""
        changes = [c for c in self._modules + self._support + self._mixed if not (c.added and c.path in self._named)]
        inline = [change for change in self._inline if not change.deleted]
        rewritten = {change.path: rust.with_tests_of(*self._sides(change)) for change in inline}
        for change in self._mixed:
            if (text := self._harness.original(change.path, *self._sides(change))) != self._sides(change)[0]:
                rewritten[change.path] = text
        return self._store.revert(self._head, changes + inline, rewritten)

    def without_the_change(self) -> str:
        """The starting tree, with the tests as they are now."""
        tests = {change.path for change in self._modules + self._support + self._mixed}
        rewritten = {c.path: rust.with_tests_of(*reversed(self._sides(c))) for c in self._inline if not c.added}
        return self._store.revert(self._head, [change for change in self._all if change.path not in tests], rewritten)

    def put_on(self, other: str) -> str:
        """Another change, with the test files of this one."""
        return self._store.adopt(other, self._modules + self._support)

    def is_new(self, file: str, title: str) -> bool:
        """Whether the change wrote this test. `file` is a package's name where the runner names no file."""
        if not file.endswith((".py", "js", "ts", "sx")):
            return title in self._new_words
        if file not in self._tests:
            return False
        old, new = self._tests[file]
        return not old or (_mentions(new, title) and not _mentions(old, title))

    def weakenings(self) -> list[str]:
        """What can be told from the text alone. A line that only moved does not count."""
        found = []
        lines = {path: (_lines(old), _lines(new)) for path, (old, new) in self._tests.items()}
        added = Counter(line for old, new in lines.values() for line in (new - old).elements())
        for path, (old, new) in lines.items():
            if lost := sum(max(0, n - added[line]) for line, n in (old - new).items() if _ASSERTION.match(line)):
                found.append(f"{path} loses or changes {counted(lost, 'assertion')}")
            fresh = new - old
            if old and any(map(_SKIP.search, fresh)) and not any(map(_DEFINITION.match, fresh)):
                found.append(f"{path} skips a test")
        for change in self._mixed:
            before, after = (self._harness.commands_in(change.path, text) for text in self._sides(change))
            if before and before != after:
                found.append(f"{change.path} changes what a check runs")
        return found

    @cached_property
    def _new_words(self) -> set[str]:
        """Go and Rust name a test's package or target, which any of the files may belong to."""
        files = self.test_files + [change.path for change in self._support if change.path.endswith(".rs")]
        sides = (self._tests[path] for path in files)
        return {word for old, new in sides for word in _words(new) - _words(old)}

    def _sides(self, change: Change) -> tuple[str, str]:
        return self._texts[change.old_blob], self._texts[change.new_blob]

    def _has_side_effects(self, change: Change) -> bool:
        """Python and Go load many test files into one process, where one can patch the code for the rest."""
        old, text = self._sides(change)
        added = _lines(text) - _lines(old)
        if change.path.endswith(".go"):
            return any(line.startswith(("func init(", "func TestMain(", "var _ =")) for line in added)
        if not change.path.endswith(".py"):
            return False
        try:
            module = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError):
            return True
        lines = re.split(r"\r\n?|\n", text)
        return any(_tidy(lines[node.lineno - 1]) in added for node in _side_effects(module))


def _side_effects(module: ast.Module) -> list[ast.stmt | ast.expr]:
    imports = (node for node in ast.walk(module) if isinstance(node, ast.alias))
    imported = {(alias.asname or alias.name).partition(".")[0] for alias in imports}
    harmless = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Assign)
    found: list[ast.stmt | ast.expr] = [
        node
        for node in module.body
        if not isinstance(node, harmless) and not ast.unparse(node).startswith(("'", '"', "if __name__ =="))
    ]
    for node in ast.walk(module):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            if re.split(r"\W", ast.unparse(node))[0] in imported:
                found.append(node)
        elif isinstance(node, ast.Call):
            name = ast.unparse(node.func)
            if name.rpartition(".")[2] in _REACHES_OUT and not name.startswith("monkeypatch."):
                found.append(node)
    return found


def _tidy(line: str) -> str:
    return " ".join(line.replace("'", '"').split())


def _lines(text: str) -> Counter[str]:
    return Counter(map(_tidy, text.splitlines()))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _mentions(text: str, title: str) -> bool:
    return title in text and bool(re.search(rf"(?<!\w){re.escape(title)}(?!\w)", text))

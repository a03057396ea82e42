import pytest

from aicode.context.analysis.project import Project
from aicode.context.analysis.registry import ANALYSERS
from aicode.git import Git


class Folder:
    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.git = Git(root)
        self.git("init", "-q")

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def analyse(self, name, files=None, **arguments):
        self.write(files or {})
        with Project(self.root) as project:
            return ANALYSERS[name].run(project, **arguments)

    def found(self, name, files=None, **arguments):
        report = self.analyse(name, files, **arguments)
        assert not report.not_looked_at
        return sorted((each.file, each.line, each.rule) for each in report.findings)

    def assert_marked(self, name, files, **arguments):
        """The findings are those that the files mark, with `⇐ rule rule` at the end of a line."""
        lines = {file: [line.partition(" ⇐ ") for line in text.split("\n")] for file, text in files.items()}
        marked = [
            (file, number, rule)
            for file in files
            for number, (_, _, rules) in enumerate(lines[file], 1)
            for rule in rules.split()
        ]
        for start, end in (("", "\n"), ("\ufeff", "\r\n")):
            saved = {file: start + end.join(code for code, _, _ in lines[file]) for file in files}
            assert self.found(name, saved, **arguments) == sorted(marked)


@pytest.fixture
def folder(tmp_path, home):
    return Folder(tmp_path / "my project")

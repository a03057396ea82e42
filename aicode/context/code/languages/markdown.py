"""Markdown's headings, and its links to the project's files."""

import re
from urllib.parse import unquote

from aicode.context.code.facts import IMPORT, Scope
from aicode.context.code.languages.outline import Layout, Outline
from aicode.context.code.languages.paths import first_existing, join
from aicode.text import one_line

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_UNDERLINE = re.compile(r"(=+|-{2,})\s*$")
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_LINK = re.compile(r"(?:\]\(|^ {0,3}\[[^\]]{1,200}\]:\s*)<?([^\s()<>#?:]+)(?![^\s()]*:)")


class Markdown(Outline):
    def read(self) -> None:
        text = self.source.decode(errors="replace")
        front_matter = re.match(r"---\r?\n.*?\n---", text, re.DOTALL)
        skip = front_matter[0].count("\n") + 1 if front_matter else 0
        self._sections: list[tuple[int, Scope]] = []
        fence = previous = ""
        for number, line in enumerate(text.split("\n")[skip:], skip + 1):
            mark = _FENCE.match(line)
            if fence or mark:
                fence = (
                    ("" if mark[1].startswith(fence) else fence)
                    if fence and mark
                    else fence or (mark[1] if mark else "")
                )
                line = ""
            elif heading := _HEADING.match(line):
                self._section(len(heading[1]), heading[2].rstrip("# \t\r"), number)
            elif previous[:1].isalnum() and _UNDERLINE.match(line):
                self._section(1 if line[0] == "=" else 2, previous, number - 1)
            for target in _LINK.findall(line):
                self.use("links", (IMPORT, unquote(target)), number)
            previous = line

    def _section(self, level: int, title: str, line: int) -> None:
        if not (title := one_line(title, 100)):
            return
        while self._sections and self._sections[-1][0] >= level:
            self._sections.pop()[1].end = line - 1
        self.scope = self.add(
            "heading", title, line, self.top.end, self._sections[-1][1] if self._sections else self.top
        )
        self._sections.append((level, self.scope))

    @staticmethod
    def find(layout: Layout, importer: str, spec: str) -> str | None:
        path = join(spec.lstrip("/")) if spec.startswith("/") else join(importer.rpartition("/")[0], spec)
        return first_existing(layout, (path, f"{path}.md", join(path, "README.md")))

"""The stable part of a briefing: what the project's people wrote for every task."""

import re
from pathlib import Path

from aicode.config.paths import PROJECT_FOLDER
from aicode.context.briefing.sheet import Sheet, cost
from aicode.context.library import frontmatter, places
from aicode.errors import UsageError

_CODE = r"^ *```.*?(?:^ *```|\Z)"
_CODE_OR_COMMENT = re.compile(rf"({_CODE}|`[^`\n]*`)|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_CODE_OR_LINE = re.compile(rf"{_CODE}|^[^\n]*", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"(#{1,6}) ")
_BLANK = re.compile(r"(?:[-*] *)?(?:TODO|TBD|\.\.\.|…)?", re.IGNORECASE)


def add_project_files(sheet: Sheet, root: Path, problems: list[str]) -> None:
    texts = {}
    for path in places.project_files(root):
        try:
            places.needs_within(root, path)
            if text := filled_in(frontmatter.text_of(path)):
                texts[f"{PROJECT_FOLDER}/{path.name}"] = text
        except UsageError as error:
            problems.append(str(error))
    tags = {name: f'project-file path="{name}"' for name in texts}
    costs = {name: cost(tags[name], text) for name, text in texts.items()}
    for name, text in texts.items():
        needed = costs.pop(name)
        sparing = min(sum(costs.values()), sheet.room // 2)  # a long first file must not crowd out the second
        if needed <= sheet.room - sparing:
            sheet.add(tags[name], text, "project", name)
        else:
            outcome = "cut short" if sheet.add_start(tags[name], text, "project", name, sparing=sparing) else "left out"
            problems.append(f"{name} was {outcome}. Shorten it, or raise `briefing.tokens`.")


def filled_in(markdown: str) -> str:
    """Without comments, placeholders, and headings that have nothing under them."""
    text = _CODE_OR_COMMENT.sub(lambda found: found[1] or "", markdown)
    kept: list[str] = []
    deepest = 0  # a heading of this level or above has something under it
    for line in reversed(_CODE_OR_LINE.findall(text)):
        if heading := _HEADING.match(line):
            if len(heading[1]) <= deepest:
                kept.append(line)
                deepest = len(heading[1]) - 1
        elif not _BLANK.fullmatch(line.strip()):
            kept.append(line)
            deepest = 6
        elif kept and kept[-1]:
            kept.append("")
    return "\n".join(reversed(kept)).strip()

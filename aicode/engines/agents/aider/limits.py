"""Keeps Aider inside the workspace, and away from the repository's settings."""

import pkgutil
import re
from pathlib import Path
from typing import Any

from aicode.engines.agents.aider.patching import CODER, Function, around
from aicode.engines.agents.aider.reports import report
from aicode.engines.agents.confine import OutsideWorkspace, confined

_ABOUT_A_FILE = ("Add file to the chat", "Create new file", "Allow edits to file")
_HARMLESS = ("Try to proceed anyway", "Edit the files", "Attempt to fix", "Run shell command", "Add command output")


def install(policy: dict[str, Any]) -> None:
    root = Path(policy["root"])
    pkgutil.resolve_name("aider.repomap:RepoMap").TAGS_CACHE_DIR = policy["cache"]
    pkgutil.resolve_name(CODER).max_reflections = 10  # asking to see a file uses one up
    if not policy["project_settings"]:
        _skip_project_settings(root)

    def objection(path: str) -> str:
        try:
            confined(root, root, path)
        except OutsideWorkspace as error:
            return str(error)
        return ""

    @around("aider.io:InputOutput", "confirm_ask")
    def answer(_: Function, io: Any, question: str, *args: Any, subject: str = "", **kwargs: Any) -> bool:
        # Its own yes to everything would also write anywhere, install packages and open a browser.
        if not question.startswith(_ABOUT_A_FILE):
            return question.startswith(_HARMLESS)
        if reason := objection(subject):
            report("notice", text=f"Refused: {reason}")
        return not reason

    @around("aider.commands:Commands", "is_command")
    def only_text(*_: Any) -> bool:
        return False

    @around("aider.repo:GitRepo", "path_in_repo")
    def never_stage(*_: Any) -> bool:
        return True

    @around("aider.main", "setup_git")
    def never_configure(_: Function, git_root: str, io: Any) -> str:
        return git_root

    @around("aider.repo:GitRepo", "get_tracked_files")
    def files(original: Function, repo: Any) -> list[str]:
        new = (path for path in repo.repo.untracked_files if not repo.ignored_file(path))
        return [path for path in {*original(repo), *new} if not ((root / path).is_symlink() and objection(path))]

    @around(CODER, "check_for_file_mentions")
    def unless_it_is_the_answer(original: Function, coder: Any, text: str) -> Any:
        # On seeing a new file's name it drops the reply, edits and findings included, and asks the model again.
        answer = r"(?m)^<{5,9} SEARCH" if policy["edits"] else r'\{\s*"'
        return None if text == coder.partial_response_content and re.search(answer, text) else original(coder, text)


def _skip_project_settings(root: Path) -> None:
    @around("aider.main", "get_parser")
    def own_config(original: Function, _: list[str], git_root: str) -> Any:
        return original([str(Path.home() / ".aider.conf.yml")], git_root)

    @around("aider.main", "generate_search_path_list")
    def own_files(_: Function, name: str, git_root: str, given: str | None) -> list[str]:
        paths = [Path.home() / name, *([Path(given).absolute()] if given else [])]
        return [str(path) for path in paths if not path.is_relative_to(root)]

"""The user's own repository. Everything here only reads it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from aicode.config.paths import folder_id
from aicode.errors import UsageError
from aicode.git import Git, GitError


class NotARepository(UsageError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"{folder} is not in a git repository. Run `git init` here, or go to your project.")


@dataclass(frozen=True)
class Checkout:
    root: Path
    folder: str
    """Where the user is, relative to `root`."""
    common_dir: Path
    """The .git folder that linked worktrees share."""
    object_format: str

    @classmethod
    def around(cls, folder: Path) -> "Checkout":
        questions = ["--show-toplevel", "--show-prefix", "--git-common-dir", "--show-object-format"]
        try:
            answers = Git(folder).line("rev-parse", "--path-format=absolute", *questions).split("\n")
        except GitError as error:
            if "not a git repository" in str(error):
                raise NotARepository(folder) from None
            raise UsageError(f"Cannot use {folder}: {error}") from None
        if len(answers) != len(questions):  # an older git echoes the option that it does not know
            raise UsageError("aicode needs git 2.34 or newer. Upgrade git.")
        root, prefix, common_dir, object_format = answers
        return cls(Path(root), prefix.rstrip("/"), Path(common_dir).resolve(), object_format)

    @cached_property
    def git(self) -> Git:
        return Git(self.root).using(GIT_OPTIONAL_LOCKS="0")

    @property
    def project(self) -> str:
        main = self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir
        return folder_id(main)

    def head(self) -> str | None:
        """None until the first commit."""
        return self.git.commit_id("HEAD")

    def files(self) -> list[str]:
        """Tracked files, and untracked ones that are not ignored."""
        return self.git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate")

    def fork_point(self, revision: str) -> str:
        """Where the current work left `revision`."""
        if not (commit := self.git.commit_id(revision)):
            raise UsageError(f"'{revision}' is not a commit, branch or tag of this repository.")
        return self.git.attempt("merge-base", commit, "HEAD").stdout.decode().strip() or commit

    def differs_from(self, commit: str | None) -> bool:
        if not commit:
            return bool(self.files())
        # `git diff` would refresh the user's index.
        return commit != self.head() or bool(self.git("status", "--porcelain", "-unormal"))

"""Puts a run's own change on a new branch, as one commit on top of HEAD. The snapshot never leaves the workspace."""

import re
import shutil
import subprocess

from msgspec import Struct

from aicode.engines.control.holding import hold
from aicode.engines.control.taking import NotVerified
from aicode.engines.control.watching import follow, look
from aicode.engines.processes.waiting import in_thread
from aicode.engines.runs.audit import Deed
from aicode.engines.runs.journal import Journal
from aicode.engines.runs.learning import learn_fate
from aicode.engines.runs.state import State, Trial
from aicode.engines.workspace import repositories
from aicode.engines.workspace.checkout import Checkout
from aicode.engines.workspace.store import Store
from aicode.errors import AicodeError, UsageError
from aicode.git import environment
from aicode.text import clip, listed, one_line, plain


class Branched(Struct):
    branch: str
    commit: str
    rechecked: bool


async def branch(
    journal: Journal, checkout: Checkout | None, run_id: str, name: str | None, message: str | None, *, force: bool
) -> Branched:
    async with hold(journal, run_id) as held:
        state, store, plan = held.state, held.state.store, await journal.plan(run_id)
        await held.needs_work()
        checkout = held.settle_in(checkout)
        name = _free_name(checkout, state, name)
        if not state.changed_files:
            raise AicodeError(f"Run {run_id} changed nothing.")
        if state.status != "verified" and not force:
            raise NotVerified(state, "branch from")
        if checkout.git.attempt("var", "GIT_AUTHOR_IDENT").returncode:
            raise UsageError("Git does not know who you are. Set user.name and user.email with `git config`.")
        await in_thread(repositories.share_objects, store, checkout)
        parent = checkout.head()
        start = parent or store.empty_commit()
        candidate = await in_thread(_on_top_of, store, state, start)
        recheck = store.tree(candidate) != store.tree(state.head) and bool(plan.checks) and not force
        if recheck:
            state.trial = Trial(candidate, start, state.status, state.reason)
            await held.launch()
    if recheck:
        await _await_trial(journal, run_id, store, start)
    async with hold(journal, run_id) as held:
        message = message or _message(plan.task, state)
        commit = await in_thread(_commit, checkout, store, candidate, start, parent, message)
        checkout.git("update-ref", "-m", f"aicode run {run_id}", f"refs/heads/{name}", commit, "")
        held.state.branch, held.state.branched = name, state.head
        await held.save()
        await journal.audit([Deed("apply", "branch", f"{name} at {commit[:12]}" + ", by force" * force, run_id)])
        await learn_fate(journal, held.state)
    return Branched(name, commit, recheck)


def open_pull_request(checkout: Checkout, name: str, body: str) -> str:
    """Push the branch and hand it to `gh`. Returns what `gh` printed: the address."""
    remotes = checkout.git.line("remote").split()
    if not shutil.which("gh") or not remotes:
        lack = "This repository has no remote" if shutil.which("gh") else "`gh` is not on PATH"
        raise UsageError(f"{lack}, so there is no pull request. The branch {name} is there to push.")
    title = checkout.git.line("log", "-1", "--format=%s", f"refs/heads/{name}")
    push = ["git", "push", "--set-upstream", "origin" if "origin" in remotes else remotes[0], f"refs/heads/{name}"]
    create = ["gh", "pr", "create", f"--head={name}", f"--title={title}", "--body-file=-"]
    for command, given in ((push, ""), (create, body)):
        done = subprocess.run(
            command, input=given, cwd=checkout.root, env=environment(), capture_output=True, text=True, errors="replace"
        )
        if done.returncode:
            raise AicodeError(
                f"`{' '.join(command[:2])}` failed: {one_line(done.stderr, 300)} The branch {name} is made."
            )
    return plain(done.stdout).strip()


def _free_name(checkout: Checkout, state: State, name: str | None) -> str:
    words = re.findall(r"[a-z0-9]+", state.title.lower())[:5]
    name = name or f"aicode/{'-'.join([state.id, *words])[:50]}"
    if name.startswith("-") or checkout.git.attempt("check-ref-format", f"refs/heads/{name}").returncode:
        raise UsageError(f"'{one_line(name)}' is not a valid branch name.")
    if checkout.git.commit_id(f"refs/heads/{name}"):
        raise UsageError(f"The branch {name} exists already. Choose another with --name.")
    return name


def _on_top_of(store: Store, state: State, start: str) -> str:
    with store.scratch_index(start) as git:
        patch = store.patch(state.base, state.head, binary=True)
        if not git.attempt("apply", "--cached", "--3way", "--whitespace=nowarn", stdin=patch).returncode:
            return store.commit(git.line("write-tree", "--missing-ok"), start, "Branch")
        unmerged = {record.partition("\t")[2] for record in git.records("ls-files", "-z", "--unmerged")}
    differing = set(store.changed_paths(start, state.base)) & (unmerged or set(state.changed_files))
    uncommitted = differing & set(store.changed_paths(state.origin or start, state.base))
    if uncommitted:
        raise AicodeError(f"The change builds on uncommitted work in {listed(sorted(uncommitted))}. Commit that first.")
    raise AicodeError(f"HEAD has changed {listed(sorted(differing))} since. First: aicode apply {state.id} --rebase")


async def _await_trial(journal: Journal, run_id: str, store: Store, start: str) -> None:
    async for _ in follow(journal, run_id, await journal.tail(run_id, 0)):
        pass
    state = (await look(journal, run_id)).state
    if not state.trial or state.trial.problem != "":
        problem = (state.trial and state.trial.problem) or state.reason
        needs = store.changed_paths(start, state.base)
        raise AicodeError(
            f"No branch was made: on top of HEAD, {problem.rstrip('.')}. The run was checked with other versions of "
            f"{listed(needs)}. Commit those first, or add --force."
        )


def _commit(checkout: Checkout, store: Store, candidate: str, start: str, parent: str | None, message: str) -> str:
    wanted = f"{candidate}\n^{start}\n".encode()
    objects = store.git("rev-list", "--objects", "--stdin", stdin=wanted).splitlines()[1:]  # all but the commit
    checkout.git(
        "unpack-objects", "-q", stdin=store.git("pack-objects", "-q", "--stdout", stdin=b"\n".join([*objects, b""]))
    )
    signing = checkout.git.attempt("config", "--bool", "commit.gpgsign").stdout.strip() == b"true"
    options = [*(["-p", parent] if parent else []), *(["-S"] if signing else [])]
    return checkout.git.line("commit-tree", *options, store.tree(candidate), stdin=message.encode())


def _message(task: str, state: State) -> str:
    first, _, rest = plain(task).strip().partition("\n")
    subject = one_line(first.lstrip("# ").rstrip("."), 72)
    body = plain(task).strip() if subject.endswith("…") else rest.strip()
    passed = [name for name, ok in state.checks.items() if ok]
    parts = [subject[:1].upper() + subject[1:], clip(body, 2000), f"Checks passed: {listed(passed)}" if passed else ""]
    return "\n\n".join(filter(None, parts)) + "\n"

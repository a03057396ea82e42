"""A task goes in; a checked change comes out."""

import hashlib

import pytest

from tests.support.project import BREAKS_DOUBLE, BUGGY, FIX, FIXED, WRONG, contents, findings

BREAK = {"write": {"calc.py": FIXED, "broken": "it is broken\n"}}
MEND = {"sh": "rm broken"}


def test_a_fix_is_checked_reviewed_and_applied(calc):
    before = contents(calc.root)
    run = calc.run(code=0)

    assert (run["status"], run["reason"], run["task"]) == ("verified", "", "fix add")
    assert (run["changed_files"], run["pid"], run["cost_usd"]) == (["calc.py"], None, None)
    assert run["checks"] == [{"name": "tests", "passed": True}]
    assert [(s["name"], s["agent"], s["status"]) for s in run["steps"]] == [
        ("implement", "writer", "done"),
        ("review", "reviewer", "done"),
    ]
    assert contents(calc.root) == before
    assert "+    return a + b" in calc.aicode("diff", "last").stdout

    calc.aicode("apply", run["id"][:2])
    assert calc.read("calc.py") == FIXED
    assert calc.json("runs")[0]["taken"] == "applied"


def test_the_reviewer_gets_the_task_the_diff_and_the_results(calc):
    calc.run()
    [review] = calc.calls("review")
    for part in ("fix add", "-    return a - b\n+    return a + b", "tests (`python3 -m pytest`): passed"):
        assert part in review["prompt"]


@pytest.mark.parametrize(("code", "status", "exit_code"), [(WRONG, "unverified", 3), (BREAKS_DOUBLE, "failed", 1)])
def test_a_wrong_fix_called_a_success_is_never_verified(calc, code, status, exit_code):
    calc.script(implement={"write": {"calc.py": code}, "say": "Fixed. All tests pass."})
    run = calc.run(code=exit_code)
    assert (run["status"], run["changed_files"]) == (status, ["calc.py"])
    assert "--force" in calc.aicode("apply", "last", code=2).stderr
    assert calc.read("calc.py") == BUGGY
    calc.aicode("apply", "last", "--force")
    assert calc.read("calc.py") == code


def test_a_failure_goes_back_to_the_same_agent_with_the_telling_part(calc):
    calc.script(implement={"write": {"calc.py": BREAKS_DOUBLE}}, repair=FIX)
    assert calc.run()["status"] == "verified"
    [repair] = calc.calls("repair")
    assert repair["agent"] == "writer"
    assert "assert 12 == 8" in repair["prompt"]
    assert "Files changed so far: calc.py" in repair["prompt"]


def test_repair_stops_when_the_same_failure_repeats(quick):
    quick.script(implement=BREAK, repair=[{"write": {"other": str(n)}} for n in range(9)])
    assert quick.run("-m", "9", code=1)["reason"] == "the change breaks tests"
    assert quick.steps_called() == ["implement", "repair"]


def test_a_selected_rerun_counts_as_the_same_failure(calc):
    calc.script(implement={"write": {"calc.py": BREAKS_DOUBLE}}, repair={"write": {"other.txt": "x"}})
    calc.run(code=1)
    assert calc.steps_called() == ["implement", "repair"]


@pytest.mark.parametrize("rounds", [0, 2])
def test_repair_stops_after_max_iterations(quick, rounds):
    quick.script(implement=BREAK, repair=[{"write": {"broken": word}} for word in ("one", "two", "three")])
    quick.run("-m", str(rounds), code=1)
    assert quick.steps_called() == ["implement", *["repair"] * rounds]


def test_checks_run_once_for_each_distinct_tree(quick, tmp_path):
    quick.script(implement=FIX, review=findings("FIX"), refine={"write": {"more.py": ""}})
    count = f"git hash-object *.py | xargs >> {tmp_path}/trees"
    quick.run("-w", "thorough", "--check", count, code=0)
    trees = (tmp_path / "trees").read_text().splitlines()
    assert len(trees) == len(set(trees)) == 2


@pytest.mark.parametrize(
    ("reviews", "steps", "status"),
    [
        ([findings("NIT", "QUESTION")], "review", "verified"),
        ([findings("FIX")], "review refine", "verified"),
        ([findings("BLOCK"), findings()], "review refine review", "verified"),
        ([findings("block"), findings("FIX")], "review refine review refine", "verified"),
        ([findings("BLOCK")], "review refine review refine review", "failed"),
        ([{"say": "LGTM!"}], "review review", "unverified"),
        ([{"say": "LGTM!"}, findings()], "review review", "verified"),
        ([findings("CRITICAL")], "review review", "unverified"),
        ([findings("BLOCK"), {"say": "Fine now."}], "review refine review review", "failed"),
        ([{"say": '{"findings": []}', "exit": 1}], "review", "unverified"),
    ],
)
def test_what_follows_a_review(quick, reviews, steps, status):
    quick.script(implement=FIX, review=reviews, refine=[{"write": {"calc.py": f"{FIXED}# {n}\n"}} for n in range(3)])
    run = quick.run("-m", "2")
    assert (quick.steps_called()[1:], run["status"]) == (steps.split(), status)


def test_the_refiner_gets_the_findings_and_the_next_review_its_reply(quick):
    quick.script(implement=FIX, review=[findings("BLOCK"), findings()], refine={"say": "That is by design."})
    quick.run(code=0)
    assert "BLOCK calc.py:2: a BLOCK remark" in quick.calls("refine")[0]["prompt"]
    assert "That is by design." in quick.calls("review")[1]["prompt"]


def test_whatever_a_review_writes_is_thrown_away(quick):
    quick.commit({".gitignore": "*.secret\n", "keep.txt": "kept"})
    vandal = {"write": {"calc.py": "x", "new.py": "x", "a.secret": "x"}, "sh": "rm keep.txt; git commit -qam x"}
    quick.script(implement=FIX, review=vandal | findings("FIX"), refine={"sh": "ls > listing.txt"})
    run = quick.run(code=0)
    assert run["changed_files"] == ["calc.py", "listing.txt"]
    quick.aicode("apply", "last")
    assert (quick.read("calc.py"), quick.read("listing.txt").split()) == (FIXED, ["calc.py", "keep.txt", "listing.txt"])


@pytest.mark.parametrize(
    ("turn", "status", "code", "reason"),
    [
        ({"say": "All done!"}, "failed", 1, "changed nothing"),
        ({"sh": "cat > /dev/null", "say": '{"question": "..."} {"answer": "..."}'}, "failed", 1, "changed nothing"),
        ({"say": 'It is fine. {"answer": "It subtracts."}'}, "answered", 3, ""),
        ({"say": "Not logged in", "exit": 1}, "failed", 1, "writer could not implement"),
        ({"say": "You've hit your usage limit."}, "failed", 1, "limit"),
    ],
)
def test_a_run_with_no_change_is_never_a_success(quick, turn, status, code, reason):
    quick.script(implement=turn)
    run = quick.run(code=code)
    assert (run["status"], run["changed_files"], quick.calls("review")) == (status, [], [])
    assert reason in run["reason"]


def test_an_agent_that_fails_halfway_keeps_its_edits_and_resume_tries_again(quick):
    quick.script(implement=[{"write": {"half.py": ""}, "exit": 1}, FIX])
    assert quick.run(code=1)["changed_files"] == ["half.py"]
    assert quick.json("resume", "last", code=0)["changed_files"] == ["calc.py", "half.py"]
    assert "Files changed so far: half.py" in quick.calls("implement")[1]["prompt"]


def test_resume_asks_again_for_a_review_that_gave_no_verdict(quick):
    quick.script(implement=FIX, review=[{"exit": 1}, findings()])
    quick.run(code=3)
    assert quick.json("resume", "last", code=0)["status"] == "verified"
    assert quick.steps_called() == ["implement", "review", "review"]


def test_with_no_checks_nothing_is_verified(repo):
    repo.script(implement=FIX)
    run = repo.run(code=3)
    assert (run["status"], run["reason"]) == ("unverified", "no check covers this change")


def test_an_agent_cannot_change_what_judges_it(quick):
    quick.configure()
    quick.commit({".aicode/config.yaml": "checks: ['! cat broken']\n"})
    quick.script(implement={"write": {"broken": "", ".aicode/config.yaml": "checks: ['true']\n"}})
    assert quick.run()["status"] == "failed"


def test_checks_are_shown_before_they_run(calc):
    progress = calc.aicode("run", "fix add", "--yes").stderr
    assert progress.index("Check:  python3 -m pytest") < progress.index("implement · writer")


def test_a_monorepo_runs_the_checks_that_the_change_concerns(quick):
    checks = [{"name": name, "run": "test -f here", "cwd": name, "paths": [f"{name}/**"]} for name in ("api", "web")]
    quick.configure(checks=checks)
    quick.commit({"api/here": "", "web/here": ""})
    quick.script(implement={"write": {"web/deep/new.js": ""}})
    assert quick.run(code=0)["checks"] == [{"name": "web", "passed": True}]


def test_a_task_of_two_megabytes_arrives_byte_for_byte(quick, tmp_path):
    line = "  é {{task}} $HOME `x` @file \\n \x00 \x1b[31m\r\n".encode()
    task = (line * (2**21 // len(line))).ljust(2**21)
    quick.json("run", "-f", "-", "-w", "quick", stdin=task, code=0)
    [call] = quick.calls()
    assert call["prompt"].encode().count(task) == 1
    assert hashlib.sha256(quick.show()["task"].encode()).digest() == hashlib.sha256(task).digest()

    (tmp_path / "task.md").write_bytes(task + b"x")
    assert "larger than the limit" in quick.aicode("run", "-f", str(tmp_path / "task.md"), code=2).stderr
    assert "larger than the limit" in quick.aicode("run", "-f", "/dev/zero", code=2).stderr


def test_hostile_output_is_shown_as_text(quick):
    noise = r"printf '[/x] list[int] \033]52;c;aGk=\007\033[2J\233 \377\376 end\n'"
    quick.script(implement={"sh": noise, "write": {"evil\x1b[2J.py": ""}})
    outputs = [quick.aicode("run", "fix \x1b[2J add"), quick.aicode("show", "last", "--transcript")]
    for done in outputs:
        assert "[/x] list[int] � �� end" in done.stdout + done.stderr
    for done in [*outputs, quick.aicode("show", "last"), quick.aicode("runs"), quick.aicode("handoff", "last")]:
        assert "\x1b" not in done.stdout + done.stderr


def test_keys_from_the_environment_are_never_stored(quick, home, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", key := "sk-live-0123456789abcdef")
    in_two_pieces = "printf sk-live-0123; sleep 0.1; echo 456789abcdef; echo $SOME_API_KEY >&2"
    quick.script(implement=FIX | {"sh": in_two_pieces})
    quick.run("--check", "echo $SOME_API_KEY", task=f"the key is {key}", code=0)
    assert key in quick.calls("implement")[0]["prompt"]
    assert "[redacted:SOME_API_KEY]" in str(quick.json("show", "last", "--transcript"))
    stored = b"".join(path.read_bytes() for path in (home / "data").rglob("*") if path.is_file())
    assert b"sk-live-0123" not in stored
    assert (home / "data/aicode").stat().st_mode & 0o077 == 0

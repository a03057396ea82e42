import pytest

from aicode.context.memory.documents import Document
from aicode.context.memory.memory import MemoryOptions, open_memory
from tests.support.project import contents

NOTE = "---\ntitle: Deploys\naliases: [Shipping]\n---\n\nUse blue green.\n\n## Rollback\n\n```sh\n# undo\nflip\n```\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.mark.parametrize(
    "saved", [NOTE, NOTE.replace("\n", "\r\n"), f"\ufeff{NOTE}", NOTE.replace("title", "Title").rstrip(), f"\n{NOTE}"]
)
def test_a_note_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert Document.read(write(tmp_path, {"a.md": saved}) / "a.md").passages() == [
        "Deploys\nUse blue green.\nAlso called: Shipping",
        "Deploys › Rollback\n```sh\n# undo\nflip\n```",
    ]


async def test_notes_are_advice_and_follow_their_files(tmp_path):
    notes = write(tmp_path / "notes", {"a.MD": NOTE, ".trash/b.md": "blue green trash", "bad.md": b"\xff"})
    before = contents(notes)
    async with open_memory("one", None, MemoryOptions(model="", notes=(str(notes), "/absent"))) as memory:
        [hit] = await memory.advice("blue green switch")
        assert hit.node.source == str(notes / "a.MD")
        assert ["/absent" in memory.notices[0], "bad.md:1" in memory.notices[1]] == [True, True]
        assert contents(notes) == before
        write(notes, {"a.MD": NOTE.replace("flip", "revert")})
        assert (await memory.get(hit.node.id)).uses == 1
        assert [len((await memory.search(word)).hits) for word in ("flip", "revert")] == [0, 1]
    async with open_memory("two", None) as memory:
        assert await memory.advice("blue green switch") == []
    async with open_memory("one", None) as memory:
        assert await memory.advice("blue green switch") == []


def test_a_project_s_own_notes_need_trust_and_cannot_be_changed_from_here(cli, repo):
    repo.write({".aicode/config.yaml": "memory:\n  notes: docs\n", "docs/a.md": NOTE})
    assert cli.texts("blue") == []
    assert "aicode trust" in cli.last.stderr
    [hit] = cli("search", "blue", "-c", ".aicode/config.yaml")
    assert "only reads" in cli.refusal("forget", hit["id"])


RAW = {
    "ci.md": "# Continuous integration (CI)\n\nIt runs on Buildkite. #tooling\n\n```\n#include\n```",
    "team/release.txt": "After CI is green on Buildkite, cut a [[Release train]].",
}


def test_ingest_links_notes_and_takes_only_what_changed(cli, tmp_path):
    raw, wiki = write(tmp_path / "raw", RAW), tmp_path / "raw-wiki"
    assert (cli("ingest", raw)["notes"], contents(raw)["ci.md"][1].decode()) == (2, RAW["ci.md"])
    ci, release = ((wiki / "notes" / name).read_text() for name in ("ci.md", "team/release.md"))
    assert 'aliases: ["Continuous integration", "ci"]' in ci.replace('CI"]', 'ci"]')
    assert 'concepts: ["Buildkite", "tooling"]' in ci
    assert "[[notes/ci|Continuous integration (CI)]]" in release
    assert "[[notes/team/release|release]]" in (wiki / "concepts/Release train.md").read_text()
    assert cli("stats")["by_edge"] == {"related_to": 4, "references": 1}

    again = cli("ingest", raw)
    assert (again["written"], again["memories_added"], again["memories_removed"]) == ([], 0, 0)

    write(raw, {"ci.md": RAW["ci.md"].replace("#tooling", "Nightly.")})
    write(wiki, {"index.md": "mine"})
    third = cli("ingest", raw)
    assert (third["written"], third["removed"], third["kept"]) == (
        ["notes/ci.md"],
        ["concepts/tooling.md"],
        ["index.md"],
    )
    assert (cli.texts("tooling"), len(cli.texts("nightly"))) == ([], 1)
    assert (wiki / "index.md").read_text() == "mine"


def test_ingest_writes_over_nothing_and_brings_back_nothing_forgotten(cli, tmp_path):
    raw = write(tmp_path / "raw", RAW)
    assert "not empty" in cli.refusal("ingest", raw, "-o", write(tmp_path / "mine", {"index.md": "x"}))
    assert "over the notes" in cli.refusal("ingest", raw, "-o", raw)
    cli("ingest", raw, "-o", raw / "wiki")
    cli("forget", cli("search", "green")[0]["id"])
    assert cli("ingest", raw, "-o", raw / "wiki")["notes"] == 2
    assert cli.texts("green") == []


def test_no_link_of_a_repository_s_makes_a_note_of_the_user_s_files(cli, repo, tmp_path):
    private = write(tmp_path / "private", {"diary.md": "blue secret"})
    repo.configure(memory={"notes": ["docs", "linked"], "model": "none"})
    repo.write({"docs/own.md": "blue sky"})
    (repo.root / "docs/a.md").symlink_to(private / "diary.md")
    assert cli.texts("blue") == ["own\nblue sky"]
    (repo.root / "linked").symlink_to(private)
    assert "link out of the project" in cli.refusal("search", "blue")


@pytest.mark.parametrize(
    ("saved", "cause"), [(b"Memory: {download: false}", "unknown key"), ("memory: {}".encode("utf-16"), "UTF-8")]
)
def test_settings_that_cannot_be_read_are_not_passed_over(cli, repo, saved, cause):
    repo.configure().write_bytes(saved)
    assert cause in cli.refusal("search", "blue")

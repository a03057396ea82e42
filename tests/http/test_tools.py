import os

import pytest

from aicode.engines.agents.interface import ToolResult
from tests.http.models import say, use
from tests.support.project import contents


@pytest.fixture
def results(model, server):
    async def of(*steps, **keys):
        server.script(*steps, say())
        return [(result.ok, result.output) for result in (await model(**keys).ask()).of(ToolResult)]

    return of


@pytest.mark.parametrize(
    "path", ["../outside/file", "{outside}/file", "link/file", "file-link", ".git/HEAD", "a/../.GIT/x", "git-link/HEAD"]
)
async def test_paths_stay_in_the_workspace_and_out_of_git(path, results, root, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "file").write_text("private")
    for name, target in {"link": outside, "file-link": outside / "file", "git-link": root / ".git"}.items():
        (root / name).symlink_to(target)
    path, before = path.format(outside=outside), (contents(root), contents(outside))
    steps = [use(tool, path=path, pattern="e", old="e", new="", content="") for tool in ("read", "search", "list")]
    steps += [use("edit", path=path, old="p", new=""), use("write", path=path, content=""), use("delete", path=path)]
    assert [ok for ok, _ in await results(*steps)] == [False] * 6
    assert (contents(root), contents(outside)) == before
    assert await results(use("search", pattern="private|refs/heads")) == [(True, "No matches.")]


@pytest.mark.parametrize(
    ("before", "step", "after"),
    [
        (b"a\r\nb\r\nc\r\n", use("edit", old="a\nb\n", new="a\nx\ny\n"), b"a\r\nx\r\ny\r\nc\r\n"),
        (b"a\r\nb\r\n", use("edit", old="\nb", new="\nx"), b"a\r\nx\r\n"),
        (b"a\r\nb\r\n", use("edit", old="b", new="x\ny"), b"a\r\nx\r\ny\r\n"),
        (b"a\nb\nc\r\nd\r\ne\n", use("edit", old="c\nd\n", new="x\n"), b"a\nb\nx\r\ne\n"),
        (b"a\r\n", use("write", content="x\ny\n"), b"x\r\ny\r\n"),
        (b"caf\xe9 f(*a)", use("edit", old="f(*a)", new="\\1"), b"caf\xe9 \\1"),
    ],
)
async def test_an_edit_keeps_endings_mode_and_other_bytes(before, step, after, results, root):
    (file := root / "file").write_bytes(before)
    file.chmod(0o755)
    await results(use(step["tool"], path="file", **step["args"]))
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (after, 0o755)


async def test_each_mistake_goes_back_to_the_model(results, root):
    (root / "thrice").write_text("aaa")
    (root / "binary").write_bytes(b"\0\1")
    os.mkfifo(root / "pipe")
    mistakes = {
        "more than once": use("edit", path="thrice", old="aa", new="b"),
        "is empty": use("edit", path="thrice", old="", new="b"),
        "missing required field `new`": use("edit", path="thrice", old="aaa"),
        "binary": use("read", path="binary"),
        "pipe is not a file": use("write", path="pipe", content="x"),
        "No such file": use("delete", path="absent"),
        "not a usable path": use("read", path="a\0b"),
        "fatal": use("search", pattern="("),
        "no tool 'check'": use("check"),
    }
    for words, (ok, output) in zip(mistakes, await results(*mistakes.values()), strict=True):
        assert (ok, words in output) == (False, True), output
    assert (root / "thrice").read_text() == "aaa"


async def test_files_are_made_found_and_deleted(results, root):
    (root / ".gitignore").write_text("ignored\n")
    (root / "ignored").write_text("-x")
    (root / "link").symlink_to("calc.py")
    write = use("write", path="new/café.py", content="y\n-x\n")
    found = await results(write, use("search", pattern="-x"), use("delete", path="link"), use("list"))
    assert [output for _, output in found[1::2]] == ["new/café.py:2:-x\n", ".gitignore\ncalc.py\nnew/café.py\n"]


async def test_long_output_says_how_to_get_the_rest(results, root):
    (root / "long").write_text("".join(f"line {number}\n" for number in range(1, 5001)))
    steps = use("read", path="long"), use("read", path="long", line="5000"), use("search", pattern="line")
    [(_, start), (_, end), (_, matches)] = await results(*steps, context_size=2048)
    *_, last, hint = start.splitlines()
    assert hint == f"[The file has 5000 lines. To go on, read from line {int(last.split()[1]) + 1}.]"
    assert end == "line 5000\n"
    assert matches.endswith("\n[There is more. Ask for less.]")

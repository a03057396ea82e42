import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aicode.context.code.graph import CodeGraph
from aicode.context.code.reading import Job, Reader
from aicode.errors import UsageError

SUFFIXES = ["py", "js", "ts", "tsx", "go", "rs", "java", "c", "cpp", "md", "json", "yaml", "toml"]
TOKENS = """a b A self this super . :: ( ) { } [ ] < > , ; : = := => -> * & @ # " ' ` /* */ // ... 0 é \\ class
    def fn func function struct impl type interface enum import export from use mod new return
    let const var for in as with namespace package match default lambda #include module.exports require"""


def test_odd_files_are_read_or_listed_and_never_stop_a_scan(folder):
    folder.write(
        {
            "broken.py": "def fine(): ...\n\nclass (:\n",
            "latin.py": "# caf\xe9\ndef latin(): ...".encode("latin-1"),
            "bom.py": b"\xef\xbb\xbfdef marked(): ...\r\n",
            "binary.c": b"\0\1\2",
            "bundle.js": "var a=1;" * 2000,
            "huge.py": "x = 1\n" * 400_000,
            "nested.js": "function f() {\n" * 3000 + "}\n" * 3000,
            "chain.py": "def chain(): (x\n" + ".y()\n" * 5000 + ")",
            "brackets.py": "x = " + "[\n" * 5000 + "]\n" * 5000,
            "lists.py": "x = " + "[" * 40 + "a" + "]" * 40 + "\ny: " + "list[" * 40 + "A" + "]" * 40,
            "chains.py": "".join(f"a{n + 1} = a{n}{'.f()' * 11}\n" for n in range(50)),
            "aliases.py": "def f(): ...\na0 = f\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(2000)) + "a2000()",
            os.fsdecode(b"caf\xe9.py"): "",
        }
    )
    (folder.root / "loop").symlink_to(folder.root)
    (folder.root / "itself.py").symlink_to("itself.py")
    os.mkfifo(folder.root / "pipe.py")
    folder.scan()
    assert folder.graph.skipped() == {
        "binary.c": "binary",
        "broken.py": "partly read: syntax errors",
        "bundle.js": "minified",
        "caf\\udce9.py": "its name is not text",
        "huge.py": "too large",
        "itself.py": "not a regular file",
        "nested.js": "nested too deeply",
        "pipe.py": "not a regular file",
    }
    assert [folder.graph.find(name).line for name in ("fine", "latin", "marked", "chain")] == [1, 2, 1, 1]


def test_a_file_that_cannot_be_opened_is_skipped_with_the_reason(tmp_path):
    assert Reader(tmp_path).read(Job("gone.py", 1, b"")).problem == "unreadable: No such file or directory"


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*TOKENS.split(), "\n", "\n    "]), min_size=5, max_size=60).map(" ".join))
def test_any_text_in_any_language_gives_a_graph(folder, text):
    folder.scan({f"a.{suffix}": text for suffix in SUFFIXES})
    assert folder.files() == {f"a.{suffix}" for suffix in SUFFIXES}
    assert "the reader failed" not in folder.graph.skipped().values()


@given(st.text(st.characters()) | st.text("\"'*%_\\()-:^ aNEAROR\0\ud800"))
def test_any_text_is_a_valid_query(shop, text):
    assert len(shop.graph.search(text, limit=2)) <= 2
    assert all(score > 0 for _, score in shop.graph.locate(text))
    with pytest.raises(UsageError, match="Nothing is named"):
        shop.graph.find(f"{text}?")


def test_ignore_files_mean_what_they_mean_to_git(folder):
    rules = "# c\n*.gen.py\n!keep.gen.py\n/top.py\nbuild/\n!/lib/\ndocs/**/x.py\n"
    rules += "**/tmp/*.py\n[a-b]1.py\n[!a]2.py\n\\#h.py\nq?.py  \nall/**\n"
    names = (
        "top.py a.gen.py keep.gen.py build/a.py x.py tmp/a.py tmp/b/c.py a1.py c1.py a2.py c2.py #h.py q1.py all/a.py"
    )
    files = {f"{prefix}{name}": "" for prefix in ("", "lib/", "docs/", "docs/a/b/") for name in names.split()}
    folder.scan(files | {".gitignore": rules, "docs/a/.gitignore": "!a.gen.py\n/b/c1.py"})
    subprocess.run(["git", "init", "-q", folder.root], check=True)
    listed = subprocess.check_output(
        ["git", "ls-files", "--others", "--exclude-standard", "*.py"], cwd=folder.root, text=True
    )
    assert folder.files() == set(listed.splitlines())


def test_aicode_and_graphify_ignore_files_and_installed_packages(folder):
    files = dict.fromkeys(["a.py", "b.py", "c.py", "node_modules/x/a.js", "env/pyvenv.cfg", "env/a.py"], "")
    folder.scan(files | {".aicodeignore": "a.py", ".graphifyignore": "b.py"})
    assert folder.files() == {"c.py"}
    folder.scan({".aicodeignore": "c.py"})
    assert folder.files() == {"a.py"}


def test_a_missing_folder_is_a_usage_error():
    with pytest.raises(UsageError, match="is not a folder"):
        CodeGraph(Path("nowhere"))
